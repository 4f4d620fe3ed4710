//! Python's buffers as slices. All the `unsafe` of this crate is here.
//!
//! A buffer stays in place for as long as it is held. As with NumPy and zlib, nothing stops another Python thread
//! from using it meanwhile, so callers must not change a buffer that a call reads, nor touch one that it writes.

use std::ops::Range;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zcodecs::{ArrayView, ArrayViewMut, Result};

/// Memory to read, with no negative stride and no gap. The bytes in a gap may be another object's, and in use.
///
/// An array of elements comes with an extra first axis, because a buffer with no axes has no shape to read.
pub struct Buffer {
    held: PyUntypedBuffer,
    strides: Vec<usize>,
    /// From the first item to the end of the last.
    len: usize,
}

impl FromPyObject<'_, '_> for Buffer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let held = PyUntypedBuffer::get(&object)?;
        // Overwriting references would crash the interpreter.
        if held.format().to_bytes().contains(&b'O') || held.suboffsets().is_some() {
            return Err(PyTypeError::new_err("a buffer of objects or pointers is not supported"));
        }
        let scattered = || PyValueError::new_err("a buffer cannot have gaps or negative strides");
        let axes = || held.shape().iter().copied().zip(held.strides().iter().copied());
        let strides =
            axes().map(|(count, stride)| if count > 1 { usize::try_from(stride).ok() } else { Some(0) });
        let strides: Vec<_> = strides.collect::<Option<_>>().ok_or_else(scattered)?;
        if held.len_bytes() == 0 {
            return Ok(Self { held, strides, len: 0 });
        }
        // From the least stride up, each axis must step over just what those before it span. A stride of 0 repeats.
        let mut rising: Vec<_> = axes().filter(|&(count, stride)| count > 1 && stride > 0).collect();
        rising.sort_unstable_by_key(|&(_, stride)| stride);
        let len = rising.into_iter().try_fold(held.item_size(), |len, (count, stride)| {
            len.checked_mul(count).filter(|_| stride.unsigned_abs() == len)
        });
        Ok(Self { len: len.ok_or_else(scattered)?, strides, held })
    }
}

impl Buffer {
    /// The length along each axis but the extra one.
    pub fn shape(&self) -> &[usize] {
        self.held.shape().get(1..).unwrap_or_default()
    }

    /// The strides in bytes along each axis but the extra one.
    pub fn strides(&self) -> &[usize] {
        self.strides.get(1..).unwrap_or_default()
    }

    pub fn item_size(&self) -> usize {
        self.held.item_size()
    }

    pub fn view(&self) -> Result<ArrayView<'_>> {
        ArrayView::strided(self.as_ref(), self.shape(), self.strides(), self.item_size())
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.held.buf_ptr().addr();
        start..start + self.len
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: the exporter keeps its items in place until `held` is dropped, and `extract` has checked that
        // they fill the `len` bytes from the first. `Output::new` refuses to write over a call's inputs.
        unsafe { std::slice::from_raw_parts(self.held.buf_ptr().cast(), self.len) }
    }
}

/// Memory to write, which none of a call's other buffers share.
pub struct Output(Buffer);

impl Output {
    /// `inputs` must be all that the call reads, but for those that get [`check_apart`](Self::check_apart).
    pub fn new<'a>(output: Buffer, inputs: impl IntoIterator<Item = &'a Buffer>) -> PyResult<Self> {
        if output.held.readonly() {
            return Err(PyValueError::new_err("the output is read-only"));
        }
        let output = Self(output);
        inputs.into_iter().try_for_each(|input| output.check_apart(input)).map(|()| output)
    }

    pub fn check_apart(&self, input: &Buffer) -> PyResult<()> {
        let (written, read) = (self.0.addresses(), input.addresses());
        if written.start.max(read.start) < written.end.min(read.end) {
            return Err(PyValueError::new_err("the output shares memory with another buffer"));
        }
        Ok(())
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        self.parts().0
    }

    pub fn view(&mut self) -> Result<ArrayViewMut<'_>> {
        let (bytes, layout) = self.parts();
        ArrayViewMut::strided(bytes, layout.shape(), layout.strides(), layout.item_size())
    }

    /// The buffer is only for its layout.
    fn parts(&mut self) -> (&mut [u8], &Buffer) {
        let bytes = match self.0.len {
            0 => &mut [],
            // SAFETY: as for reading. The buffer is writable, and no other slice of this call overlaps it.
            len => unsafe { std::slice::from_raw_parts_mut(self.0.held.buf_ptr().cast(), len) },
        };
        (bytes, &self.0)
    }
}

/// A new `bytes` that `write` sets. Unlike with `PyBytes::new_with`, pages take no memory until they are written.
pub fn new_bytes<'py>(
    py: Python<'py>,
    len: usize,
    write: impl FnOnce(&mut [u8]) -> PyResult<()>,
) -> PyResult<Bound<'py, PyBytes>> {
    // Python shares the shortest ones.
    if len < 2 {
        return PyBytes::new_with(py, len, write);
    }
    let bytes = py.get_type::<PyBytes>().call1((len,))?.cast_into::<PyBytes>()?;
    // SAFETY: `bytes(len)` has `len` zeros. It is new, so nothing else refers to it or has hashed it.
    write(unsafe {
        std::slice::from_raw_parts_mut(pyo3::ffi::PyBytes_AsString(bytes.as_ptr()).cast(), len)
    })?;
    Ok(bytes)
}
