//! Allocation for codec authors: it fails with an error, never with an abort.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

pub use bytemuck::Zeroable;

use crate::{Error, ErrorKind, Result};

#[cold]
fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "out of memory")
}

/// `len` zeroed items. The system supplies large ones lazily, so untouched pages cost nothing.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| out_of_memory())
}

/// A zeroed table that never passes through the stack.
#[doc(hidden)]
pub fn zeroed_box<T: Zeroable>() -> Result<Box<T>> {
    bytemuck::allocation::try_zeroed_box().map_err(|()| out_of_memory())
}

/// A default value on the heap. It is in an array, because only a vector can be allocated without aborting.
// Out of line, so that the value's copy on the stack is gone before the caller's work starts.
#[inline(never)]
pub(crate) fn default_box<T: Default>() -> Result<Box<[T; 1]>> {
    let mut items = Vec::new();
    items.try_reserve_exact(1).map_err(|_| out_of_memory())?;
    items.push(T::default());
    items.try_into().map_err(|_| out_of_memory())
}

/// Makes room for `additional` more items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    items.try_reserve(additional).map_err(|_| out_of_memory())
}

/// The first `len` items of a reused buffer, which is replaced if it is too short. Their values are arbitrary.
#[inline]
pub fn room<T: Zeroable>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    if buffer.len() < len {
        // Freed first, so that both never exist at once.
        *buffer = Vec::new();
        *buffer = zeroed(len)?;
    }
    Ok(&mut buffer[..len])
}

/// Runs `encode` on a buffer of `max_len` bytes, and keeps as many as it says that it wrote.
#[doc(hidden)]
pub fn encode_to_vec(max_len: usize, encode: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut buffer = zeroed(max_len)?;
    let len = encode(&mut buffer)?;
    buffer.truncate(len);
    buffer.shrink_to_fit();
    Ok(buffer)
}

/// Decodes to at most `limit` bytes when the size is not known beforehand.
///
/// `declared` is the size that the input states, once it has been checked against what an input of that
/// length could produce. Without one, `decode` gets ever larger buffers while it fails with
/// [`ErrorKind::OutputTooSmall`].
#[doc(hidden)]
pub fn decode_to_vec(
    encoded_len: usize,
    declared: Option<u64>,
    limit: usize,
    decode: impl FnMut(&mut [u8]) -> Result<usize>,
) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    let len = decode_growing(&mut buffer, encoded_len, declared, limit, decode)?;
    buffer.truncate(len);
    buffer.shrink_to_fit();
    Ok(buffer)
}

/// [`decode_to_vec`] into a reused buffer. Returns the decoded length.
#[doc(hidden)]
pub fn decode_growing(
    buffer: &mut Vec<u8>,
    encoded_len: usize,
    declared: Option<u64>,
    limit: usize,
    mut decode: impl FnMut(&mut [u8]) -> Result<usize>,
) -> Result<usize> {
    let past_limit =
        || Error::new(ErrorKind::Limit, format!("decodes to more than the limit of {limit} bytes"));
    if let Some(declared) = declared {
        let len = usize::try_from(declared).ok().filter(|&len| len <= limit).ok_or_else(past_limit)?;
        return decode(room(buffer, len)?);
    }
    let mut len = encoded_len.saturating_mul(4).max(buffer.len()).max(256).min(limit);
    loop {
        match decode(room(buffer, len)?) {
            Err(error) if error.kind() == ErrorKind::OutputTooSmall => {
                if len == limit {
                    return Err(past_limit());
                }
                len = len.saturating_mul(4).min(limit);
            }
            result => return result,
        }
    }
}

/// The first `len` bytes of `output`, or [`ErrorKind::OutputTooSmall`].
#[inline]
pub fn output_prefix(output: &mut [u8], len: usize) -> Result<&mut [u8]> {
    output
        .get_mut(..len)
        .ok_or_else(|| Error::new(ErrorKind::OutputTooSmall, "the output buffer is too small"))
}
