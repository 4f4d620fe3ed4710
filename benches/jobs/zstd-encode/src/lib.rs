//! zstd encoding, beside libzstd and zrip. No contender writes a checksum.

mod strong;

use harness::{Direction, Job, Role};
use zcodecs_zstd::{Encoder, Settings};

/// The row for one level: ours and libzstd.
fn job(level: i32) -> Job {
    Job::new(format!("zstd encode {level}"), Direction::Encode, |_| {
        let mut decoder = zstd::bulk::Decompressor::new().unwrap();
        move |frame: &[u8], output: &mut [u8]| decoder.decompress_to_buffer(frame, output).unwrap()
    })
    .with(Role::Ours, "ours", move |_| {
        let (mut encoder, settings) = (Encoder::new(), Settings::new(level).with_checksum(false));
        move |data: &[u8], output: &mut [u8]| encoder.compress(data, output, settings).unwrap()
    })
    .with(Role::Peer, "libzstd", move |_| {
        let mut encoder = zstd::bulk::Compressor::new(level).unwrap();
        move |data: &[u8], output: &mut [u8]| encoder.compress_to_buffer(data, output).unwrap()
    })
}

pub fn jobs() -> Vec<Job> {
    let with_zrip = |level| {
        job(level).with(Role::Shown, "zrip", move |_| {
            let mut encoder = zrip::CompressContext::new(level).unwrap();
            encoder.set_content_checksum(false);
            move |data: &[u8], output: &mut [u8]| encoder.compress_into(data, output).unwrap()
        })
    };
    [-8, -7, -1, 1, 2, 3, 4].map(with_zrip).into_iter().chain(strong::jobs()).collect()
}
