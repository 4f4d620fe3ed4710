//! The shuffles alone. Their speed does not depend on the values, so every array serves for every item size.

use harness::{Direction, Job, Role, Sample};
use zcodecs_shuffle::{Result, bitshuffle, bitunshuffle, shuffle, unshuffle};

use crate::peers::c_blosc2_shuffle;

/// Our function, and c-blosc2's name for the same.
type Pass = (fn(&[u8], &mut [u8], usize) -> Result<()>, &'static str);

fn job(name: String, direction: Direction, item_size: usize, (ours, peer): Pass, (_, opposite): Pass) -> Job {
    Job::new(name, direction, move |_| c_blosc2_shuffle(opposite, item_size))
        .with(Role::Ours, "ours", move |_| {
            move |data: &[u8], output: &mut [u8]| ours(data, output, item_size).map(|()| data.len()).unwrap()
        })
        .with(Role::Peer, "c-blosc2", move |_| c_blosc2_shuffle(peer, item_size))
}

fn copy(_: &Sample) -> impl FnMut(&[u8], &mut [u8]) -> usize + use<> {
    |data, output| {
        output[..data.len()].copy_from_slice(data);
        data.len()
    }
}

pub fn jobs() -> Vec<Job> {
    let kinds: [(&str, Pass, Pass); 2] = [
        ("byte shuffle", (shuffle, "shuffle"), (unshuffle, "unshuffle")),
        ("bitshuffle", (bitshuffle, "bitshuffle"), (bitunshuffle, "bitunshuffle")),
    ];
    // A row of its own, because the harness holds all contenders of a row to one result.
    let mut jobs = vec![Job::new("memcpy", Direction::Encode, copy).with(Role::Shown, "memcpy", copy)];
    for (name, forward, backward) in kinds {
        for size in [2, 4, 8] {
            jobs.push(job(format!("{name} {size} decode"), Direction::Decode, size, backward, forward));
            jobs.push(job(format!("{name} {size} encode"), Direction::Encode, size, forward, backward));
        }
    }
    jobs
}
