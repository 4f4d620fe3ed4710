//! zstd encoding, beside libzstd and zrip. No contender writes a checksum.

mod strong;

use harness::{Direction, Job, Role, Sample};
use zcodecs_zstd::{Encoder, Hints, Settings};

/// The row for one level: ours and libzstd, which both see only bytes.
fn job(level: i32) -> Job {
    row(format!("zstd encode {level}"), level, |_| Hints::NONE)
}

/// The same, with the hints that a chain gives.
fn job_with_hints(level: i32) -> Job {
    row(format!("zstd encode {level} with hints"), level, |sample| {
        Hints::for_array(sample.item_size, &sample.chunk_shape)
    })
}

fn row(name: String, level: i32, hints: fn(&Sample) -> Hints) -> Job {
    Job::new(name, Direction::Encode, |_| {
        let mut decoder = zstd::bulk::Decompressor::new().unwrap();
        move |frame: &[u8], output: &mut [u8]| decoder.decompress_to_buffer(frame, output).unwrap()
    })
    .with(Role::Ours, "ours", move |sample| {
        let settings = Settings::new(level).with_checksum(false).with_hints(hints(sample));
        let mut encoder = Encoder::new();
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
    [-8, -7, -1, 1, 2, 3, 4]
        .map(with_zrip)
        .into_iter()
        .chain(strong::jobs())
        .chain([1, 3, 9].map(job_with_hints))
        .collect()
}
