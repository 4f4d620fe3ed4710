//! The C library, loaded at run time from conda-forge's `zfp` package in the cache.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use harness::Sample;
use libloading::Library;
use zcodecs_zfp::Mode;

type Handle = *mut c_void;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let path = harness::corpus::cache().join("zfp/lib").join(libloading::library_filename("zfp"));
    // SAFETY: libzfp runs no code of its own when it is loaded.
    unsafe { Library::new(&path) }.unwrap_or_else(|error| panic!("{error}; benches/run installs libzfp"))
});

/// Calls a function of the library, which is looked up once. The types must be those of `zfp.h`.
macro_rules! call {
    ($name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
        static FUNCTION: LazyLock<Function> =
            LazyLock::new(|| *unsafe { LIBRARY.get::<Function>(stringify!($name).as_bytes()) }.unwrap());
        FUNCTION($($argument),*)
    }};
}

/// A stream and a field that are set up for one array's chunks, and live until the process ends.
pub struct Context {
    stream: Handle,
    field: Handle,
}

impl Context {
    pub fn new(sample: &Sample, mode: Mode) -> Self {
        let names = ["int32", "int64", "float32", "float64"];
        let scalar = 1 + names.iter().position(|&name| name == sample.data_type).unwrap() as c_int;
        let rank = sample.chunk_shape.len();
        let [x, y, z, w] =
            std::array::from_fn(|axis| sample.chunk_shape.iter().rev().nth(axis).map_or(0, |&n| n));
        // SAFETY: the signatures are those of `zfp.h`, and a length of zero marks a missing dimension.
        unsafe {
            let stream = call!(zfp_stream_open(null_mut() => Handle) -> Handle);
            let field = call!(
                zfp_field_4d(null_mut() => Handle, scalar => c_int, x => usize, y => usize, z => usize, w => usize) -> Handle
            );
            match mode {
                Mode::FixedAccuracy(tolerance) => {
                    call!(zfp_stream_set_accuracy(stream => Handle, tolerance => f64) -> f64);
                }
                Mode::FixedRate(rate) => {
                    call!(
                        zfp_stream_set_rate(stream => Handle, rate => f64, scalar => c_int, rank as c_uint => c_uint, 0 => c_int) -> f64
                    );
                }
                _ => call!(zfp_stream_set_reversible(stream => Handle)),
            }
            Self { stream, field }
        }
    }

    /// `output` must have room for the worst case.
    pub fn compress(&mut self, chunk: &[u8], output: &mut [u8]) -> usize {
        let (array, bytes) = (chunk.as_ptr().cast_mut(), output.as_mut_ptr());
        // SAFETY: the harness gives a whole chunk, which is only read, and twice its size to write to.
        self.run(array, bytes, output.len(), |stream, field| unsafe {
            call!(zfp_compress(stream => Handle, field => Handle) -> usize)
        })
    }

    /// `encoded` must be a whole stream.
    pub fn decompress(&mut self, encoded: &[u8], output: &mut [u8]) -> usize {
        let (array, bytes) = (output.as_mut_ptr(), encoded.as_ptr().cast_mut());
        // SAFETY: the harness gives an encoder's output, which is only read, and room for a chunk.
        self.run(array, bytes, encoded.len(), |stream, field| unsafe {
            call!(zfp_decompress(stream => Handle, field => Handle) -> usize)
        });
        output.len()
    }

    fn run(
        &mut self,
        array: *mut u8,
        bytes: *mut u8,
        len: usize,
        code: fn(Handle, Handle) -> usize,
    ) -> usize {
        assert!(array.cast::<u64>().is_aligned() && bytes.cast::<u64>().is_aligned());
        // SAFETY: the signatures are those of `zfp.h`, and both buffers outlive the call of `code`.
        unsafe {
            let bits = call!(stream_open(bytes => *mut u8, len => usize) -> Handle);
            call!(zfp_stream_set_bit_stream(self.stream => Handle, bits => Handle));
            call!(zfp_field_set_pointer(self.field => Handle, array => *mut u8));
            let len = code(self.stream, self.field);
            call!(stream_close(bits => Handle));
            len
        }
    }
}
