//! The byte-aligned LZ77 formats.

mod blosclz;
mod lz4;
mod snappy;

use harness::Job;

pub fn jobs() -> Vec<Job> {
    [lz4::jobs(), snappy::jobs(), blosclz::jobs()].into_iter().flatten().collect()
}
