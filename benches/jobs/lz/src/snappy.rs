//! Raw Snappy, beside the crate `snap`.

use harness::{Direction, Job, Role, Sample};
use zcodecs_snappy::{Decoder, Encoder};

fn snap_encoder(_: &Sample) -> impl FnMut(&[u8], &mut [u8]) -> usize + use<> {
    let mut encoder = snap::raw::Encoder::new();
    move |data, output| encoder.compress(data, output).unwrap()
}

fn snap_decode(data: &[u8], output: &mut [u8]) -> usize {
    snap::raw::Decoder::new().decompress(data, output).unwrap()
}

pub fn jobs() -> Vec<Job> {
    vec![
        Job::new("snappy decode", Direction::Decode, snap_encoder)
            .with(Role::Ours, "ours", |_| |data, output| Decoder::new().decompress(data, output).unwrap())
            .with(Role::Peer, "snap", |_| snap_decode),
        Job::new("snappy encode", Direction::Encode, |_| snap_decode)
            .with(Role::Ours, "ours", |_| {
                let mut encoder = Encoder::new();
                move |data, output| encoder.compress(data, output).unwrap()
            })
            .with(Role::Peer, "snap", snap_encoder),
    ]
}
