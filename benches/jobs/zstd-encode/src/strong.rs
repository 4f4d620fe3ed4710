//! The strong levels: one for each way of parsing.

use harness::Job;

pub fn jobs() -> Vec<Job> {
    [5, 9, 13, 19].map(super::job).into()
}
