//! The shuffles and blosc, beside c-blosc and c-blosc2.

mod frames;
mod peers;
mod shuffles;

use harness::Job;

pub fn jobs() -> Vec<Job> {
    shuffles::jobs().into_iter().chain(frames::jobs()).collect()
}
