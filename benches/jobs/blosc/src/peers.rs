//! The C libraries.
//!
//! The crate `blosc-src` builds c-blosc without its AVX2 kernels, so conda-forge's build runs too. That and
//! c-blosc2 are loaded at run time, because all three share names.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::LazyLock;

use libloading::Library;

static C_BLOSC: LazyLock<Library> = LazyLock::new(|| open("blosc"));
static C_BLOSC2: LazyLock<Library> = LazyLock::new(|| {
    let library = open("blosc2");
    // SAFETY: the signature is that of blosc2.h.
    unsafe { function::<unsafe extern "C" fn()>(&library, "blosc2_init")() };
    library
});

fn open(name: &str) -> Library {
    let path = harness::corpus::cache().join("blosc2/lib").join(libloading::library_filename(name));
    // SAFETY: loading these libraries has no preconditions.
    unsafe { Library::new(path) }.unwrap_or_else(|error| panic!("{error}; benches/run installs the peers"))
}

/// # Safety
/// `F` must be the function's type.
unsafe fn function<F: Copy>(library: &Library, name: &str) -> F {
    // SAFETY: the caller vouches for the type, and the libraries are never unloaded.
    *unsafe { library.get(name.as_bytes()) }.expect("the library has the function")
}

fn length(result: c_int) -> usize {
    result.try_into().expect("the peer succeeds")
}

/// One of c-blosc2's four shuffles, such as `bitunshuffle`.
pub fn c_blosc2_shuffle(name: &str, item_size: usize) -> impl FnMut(&[u8], &mut [u8]) -> usize + use<> {
    type Shuffle = unsafe extern "C" fn(i32, i32, *const u8, *mut u8) -> i32;
    // SAFETY: the signature is that of blosc2.h.
    let shuffle: Shuffle = unsafe { function(&C_BLOSC2, &format!("blosc2_{name}")) };
    move |data, output| {
        let output = &mut output[..data.len()];
        // SAFETY: both buffers have the given length.
        length(unsafe { shuffle(item_size as i32, data.len() as i32, data.as_ptr(), output.as_mut_ptr()) })
    }
}

/// What a frame is written with. `shuffle` is 0 for none, 1 for bytes and 2 for bits.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub cname: &'static str,
    pub clevel: u8,
    pub shuffle: u8,
}

type Compress = unsafe extern "C" fn(
    c_int,
    c_int,
    usize,
    usize,
    *const c_void,
    *mut c_void,
    usize,
    *const c_char,
    usize,
    c_int,
) -> c_int;
type Decompress = unsafe extern "C" fn(*const c_void, *mut c_void, usize, c_int) -> c_int;

/// A build of c-blosc. It has no context to reuse.
#[derive(Clone, Copy)]
pub struct CBlosc(Compress, Decompress);

impl CBlosc {
    pub fn from_conda() -> Self {
        // SAFETY: the signatures are those of blosc.h.
        unsafe { Self(function(&C_BLOSC, "blosc_compress_ctx"), function(&C_BLOSC, "blosc_decompress_ctx")) }
    }

    pub fn from_crate() -> Self {
        Self(blosc_src::blosc_compress_ctx, blosc_src::blosc_decompress_ctx)
    }

    pub fn encoder(self, recipe: Recipe, item_size: usize) -> impl FnMut(&[u8], &mut [u8]) -> usize {
        let cname = CString::new(recipe.cname).expect("the name has no NUL");
        let (clevel, shuffle) = (recipe.clevel.into(), recipe.shuffle.into());
        move |data, output| {
            let (source, target, room) = (data.as_ptr().cast(), output.as_mut_ptr().cast(), output.len());
            // SAFETY: both buffers have the given lengths.
            length(unsafe {
                self.0(clevel, shuffle, item_size, data.len(), source, target, room, cname.as_ptr(), 0, 1)
            })
        }
    }

    pub fn decoder(self) -> impl FnMut(&[u8], &mut [u8]) -> usize {
        // SAFETY: the frames are whole, and the output has the given length.
        move |frame, output| {
            length(unsafe { self.1(frame.as_ptr().cast(), output.as_mut_ptr().cast(), output.len(), 1) })
        }
    }
}

/// `blosc2_cparams`.
#[repr(C)]
struct EncoderParameters {
    compcode: u8,
    compcode_meta: u8,
    clevel: u8,
    use_dict: c_int,
    typesize: i32,
    nthreads: i16,
    blocksize: i32,
    splitmode: i32,
    schunk: *mut c_void,
    filters: [u8; 6],
    filters_meta: [u8; 6],
    unused: [usize; 11],
}

/// `blosc2_dparams`.
#[repr(C)]
struct DecoderParameters([usize; 5]);

/// A context of c-blosc2, and the function that runs it.
struct Context(*mut c_void, unsafe extern "C" fn(*mut c_void, *const u8, i32, *mut u8, i32) -> c_int);

impl Context {
    /// # Safety
    /// `P` must be the layout of `blosc2_cparams` if `kind` is `c`, and of `blosc2_dparams` if it is `d`.
    unsafe fn new<P>(kind: char, run: &str, adjust: impl FnOnce(&mut P)) -> Self {
        // SAFETY: the signatures are those of blosc2.h.
        unsafe {
            let defaults: unsafe extern "C" fn() -> P =
                function(&C_BLOSC2, &format!("blosc2_get_blosc2_{kind}params_defaults"));
            let create: unsafe extern "C" fn(P) -> *mut c_void =
                function(&C_BLOSC2, &format!("blosc2_create_{kind}ctx"));
            let mut parameters = defaults();
            adjust(&mut parameters);
            Self(create(parameters), function(&C_BLOSC2, run))
        }
    }

    fn run(&mut self, input: &[u8], output: &mut [u8]) -> usize {
        // SAFETY: the context is live, and both buffers have the given lengths.
        length(unsafe {
            self.1(self.0, input.as_ptr(), input.len() as i32, output.as_mut_ptr(), output.len() as i32)
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the signature is that of blosc2.h, and the context is live.
        unsafe { function::<unsafe extern "C" fn(*mut c_void)>(&C_BLOSC2, "blosc2_free_ctx")(self.0) }
    }
}

pub fn c_blosc2_encoder(recipe: Recipe, item_size: usize) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    let compcode =
        ["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"].iter().position(|&name| name == recipe.cname);
    let adjust = |parameters: &mut EncoderParameters| {
        parameters.compcode = compcode.expect("the compressor is blosc's") as u8;
        parameters.clevel = recipe.clevel;
        parameters.typesize = item_size as i32;
        parameters.filters[5] = recipe.shuffle;
    };
    // SAFETY: the layout is that of blosc2.h.
    let mut context = unsafe { Context::new('c', "blosc2_compress_ctx", adjust) };
    move |data, output| context.run(data, output)
}

/// It reads c-blosc's frames too.
pub fn c_blosc2_decoder() -> impl FnMut(&[u8], &mut [u8]) -> usize {
    // SAFETY: the layout is that of blosc2.h.
    let mut context = unsafe { Context::new('d', "blosc2_decompress_ctx", |_: &mut DecoderParameters| {}) };
    move |frame, output| context.run(frame, output)
}
