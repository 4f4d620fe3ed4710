//! Both sides do as Blosc does: what does not shrink is stored, and a stream of the full length is a stored one.
//!
//! Each side judges by samples whether to try. Where only one does, the row sets its compression against the other's copy.

use std::ffi::c_int;

use blosc_src as _;
use harness::{Direction, Job, Role};
use zcodecs_blosclz::{Decoder, Encoder};

unsafe extern "C" {
    fn blosclz_compress(level: c_int, _: *const u8, _: c_int, _: *mut u8, _: c_int, split: c_int) -> c_int;
    fn blosclz_decompress(_: *const u8, _: c_int, _: *mut u8, _: c_int) -> c_int;
}

fn store(data: &[u8], output: &mut [u8]) -> usize {
    output[..data.len()].copy_from_slice(data);
    data.len()
}

/// `encode` returns 0 when it gives up.
fn or_store(mut encode: impl FnMut(&[u8], &mut [u8]) -> usize) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    move |data, output| match encode(data, &mut output[..data.len() - 1]) {
        0 => store(data, output),
        len => len,
    }
}

fn unless_stored(decode: fn(&[u8], &mut [u8]) -> usize) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    move |data, output| if data.len() == output.len() { store(data, output) } else { decode(data, output) }
}

fn c_encoder(level: u8) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    or_store(move |data, output| {
        let (len, room) = (data.len() as c_int, output.len() as c_int);
        // SAFETY: the lengths are the slices' own.
        unsafe { blosclz_compress(level.into(), data.as_ptr(), len, output.as_mut_ptr(), room, 1) as usize }
    })
}

fn c_decode(data: &[u8], output: &mut [u8]) -> usize {
    let (len, room) = (data.len() as c_int, output.len() as c_int);
    // SAFETY: the lengths are the slices' own.
    unsafe { blosclz_decompress(data.as_ptr(), len, output.as_mut_ptr(), room) as usize }
}

fn encode(level: u8) -> Job {
    Job::new(format!("blosclz encode {level}"), Direction::Encode, |_| unless_stored(c_decode))
        .with(Role::Ours, "ours", move |_| {
            let mut encoder = Encoder::new();
            or_store(move |data, output| encoder.compress(data, output, level).unwrap_or(0))
        })
        .with(Role::Peer, "c-blosc", move |_| c_encoder(level))
}

pub fn jobs() -> Vec<Job> {
    let decode = Job::new("blosclz decode", Direction::Decode, |_| c_encoder(5))
        .with(Role::Ours, "ours", |_| {
            unless_stored(|data, output| Decoder::new().decompress(data, output).unwrap())
        })
        .with(Role::Peer, "c-blosc", |_| unless_stored(c_decode));
    vec![decode, encode(1), encode(5), encode(9)]
}
