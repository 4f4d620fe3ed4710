//! ISA-L's igzip, loaded from where `benches/run` installs it.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

use libloading::Library;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let path = harness::corpus::cache().join("isa-l/lib").join(libloading::library_filename("isal"));
    // SAFETY: loading this library has no preconditions.
    unsafe { Library::new(path) }.unwrap_or_else(|error| panic!("{error}; benches/run installs the peers"))
});

/// `struct isal_zstream` of `igzip_lib.h`.
#[repr(C)]
struct Stream {
    next_in: *const u8,
    avail_in: u32,
    total_in: u32,
    next_out: *mut u8,
    avail_out: u32,
    total_out: u32,
    hufftables: *mut c_void,
    level: u32,
    level_buf_size: u32,
    level_buf: *mut u8,
    end_of_stream: u16,
    flush: u16,
    gzip_flag: u16,
    hist_bits: u16,
    /// Room for `struct isal_zstate`, which has about 82 KiB.
    internal_state: [u64; 16 << 10],
}

/// One call at ISA-L's level 1, with the level buffer that its header suggests by default.
pub fn encoder() -> impl FnMut(&[u8], &mut [u8]) -> usize {
    type Init = unsafe extern "C" fn(*mut Stream);
    type Deflate = unsafe extern "C" fn(*mut Stream) -> c_int;
    // SAFETY: these are the functions' types, the library is never unloaded, and zeros are a valid `Stream`.
    let (init, deflate, mut stream): (Init, Deflate, Box<Stream>) = unsafe {
        (
            *LIBRARY.get(b"isal_deflate_stateless_init").unwrap(),
            *LIBRARY.get(b"isal_deflate_stateless").unwrap(),
            Box::new(std::mem::zeroed()),
        )
    };
    let mut level_buf = vec![0u8; 276 << 10];
    move |data, output| {
        // SAFETY: the stream is writable and large enough.
        unsafe { init(&mut *stream) };
        (stream.next_in, stream.avail_in) = (data.as_ptr(), data.len().try_into().unwrap());
        (stream.next_out, stream.avail_out) = (output.as_mut_ptr(), output.len().try_into().unwrap());
        (stream.level_buf, stream.level_buf_size) = (level_buf.as_mut_ptr(), level_buf.len() as u32);
        (stream.level, stream.end_of_stream, stream.gzip_flag) = (1, 1, 1);
        // SAFETY: each pointer is to as many bytes as the stream says.
        assert_eq!(unsafe { deflate(&mut *stream) }, 0);
        stream.total_out as usize
    }
}
