//! Decoding frames that libzstd wrote.

use harness::{Direction, Job, Role};

fn job(level: i32) -> Job {
    Job::new(format!("zstd decode {level}"), Direction::Decode, move |_| {
        let mut encoder = zstd::bulk::Compressor::new(level).unwrap();
        move |data: &[u8], output: &mut [u8]| encoder.compress_to_buffer(data, output).unwrap()
    })
    .with(Role::Ours, "ours", |_| {
        let mut decoder = zcodecs_zstd::Decoder::new();
        move |data: &[u8], output: &mut [u8]| decoder.decompress(data, output).unwrap()
    })
    .with(Role::Peer, "libzstd", |_| {
        let mut decoder = zstd::bulk::Decompressor::new().unwrap();
        move |data: &[u8], output: &mut [u8]| decoder.decompress_to_buffer(data, output).unwrap()
    })
    .with(Role::Shown, "zrip", |_| {
        let mut decoder = zrip::DecompressContext::new();
        move |data: &[u8], output: &mut [u8]| decoder.decompress_to_slice(data, output).unwrap()
    })
    .with(Role::Shown, "ruzstd", |_| {
        let mut decoder = ruzstd::decoding::FrameDecoder::new();
        move |data: &[u8], output: &mut [u8]| decoder.decode_all(data, output).unwrap()
    })
}

pub fn jobs() -> Vec<Job> {
    [1, 3, 19].map(job).into()
}
