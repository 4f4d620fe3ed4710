//! LZ4 blocks, beside liblz4.

use std::ffi::c_int;

use harness::{Direction, Job, Role, Sample};
use lz4_sys as _;
use zcodecs_lz4::{Decoder, Encoder, Mode};

type Compress = unsafe extern "C" fn(*mut u64, *const u8, *mut u8, c_int, c_int, c_int) -> c_int;

unsafe extern "C" {
    safe fn LZ4_sizeofStateHC() -> c_int;
    fn LZ4_compress_fast_extState(
        _: *mut u64,
        _: *const u8,
        _: *mut u8,
        _: c_int,
        _: c_int,
        _: c_int,
    ) -> c_int;
    fn LZ4_compress_HC_extStateHC(
        _: *mut u64,
        _: *const u8,
        _: *mut u8,
        _: c_int,
        _: c_int,
        _: c_int,
    ) -> c_int;
}

fn c_encoder(compress: Compress, setting: i32) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    let mut state = vec![0; LZ4_sizeofStateHC() as usize / 8 + 1];
    move |data, output| {
        let (len, room) = (data.len() as c_int, output.len() as c_int);
        // SAFETY: the state has the larger encoder's size, and the lengths are the slices' own.
        unsafe {
            compress(state.as_mut_ptr(), data.as_ptr(), output.as_mut_ptr(), len, room, setting) as usize
        }
    }
}

fn c_decode(data: &[u8], output: &mut [u8]) -> usize {
    let (len, room) = (data.len() as c_int, output.len() as c_int);
    // SAFETY: the lengths are the slices' own.
    let len =
        unsafe { lz4_sys::LZ4_decompress_safe(data.as_ptr().cast(), output.as_mut_ptr().cast(), len, room) };
    len.try_into().expect("liblz4 reads the block")
}

fn decode(name: &str, compress: Compress, setting: i32) -> Job {
    Job::new(name, Direction::Decode, move |_| c_encoder(compress, setting))
        .with(Role::Ours, "ours", |_| |data, output| Decoder::new().decompress(data, output).unwrap())
        .with(Role::Peer, "liblz4", |_| c_decode)
        .with(Role::Shown, "lz4_flex", |_| {
            |data, output| lz4_flex::block::decompress_into(data, output).unwrap()
        })
}

fn ours(name: &str, mode: Mode) -> Job {
    Job::new(name, Direction::Encode, |_| c_decode).with(Role::Ours, "ours", move |_: &Sample| {
        let mut encoder = Encoder::new();
        move |data: &[u8], output: &mut [u8]| encoder.compress(data, output, mode).unwrap()
    })
}

fn encode(name: &str, mode: Mode, compress: Compress, setting: i32) -> Job {
    ours(name, mode).with(Role::Peer, "liblz4", move |_| c_encoder(compress, setting))
}

pub fn jobs() -> Vec<Job> {
    let (fast, high) = (LZ4_compress_fast_extState, LZ4_compress_HC_extStateHC);
    let mut jobs = vec![
        decode("lz4 decode", fast, 1),
        encode("lz4 encode", Mode::Fast(1), fast, 1),
        ours("lz4 encode, beside lz4_flex", Mode::Fast(1)).with(Role::Peer, "lz4_flex", |_| {
            |data, output| lz4_flex::block::compress_into(data, output).unwrap()
        }),
        // What Blosc asks for at its default level.
        encode("lz4 encode, acceleration 5", Mode::Fast(5), fast, 5),
    ];
    jobs.extend(
        [1, 5, 9, 12]
            .map(|level| encode(&format!("lz4hc encode {level}"), Mode::High(level), high, level.into())),
    );
    jobs
}
