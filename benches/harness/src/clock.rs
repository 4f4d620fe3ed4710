//! What a pass costs: its time, or under `benches/instructions` a nanosecond for each instruction.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub fn cost(work: impl FnOnce()) -> Duration {
    let Some(path) = env::var_os("ZCODECS_INSTRUCTIONS") else {
        let start = Instant::now();
        work();
        return start.elapsed();
    };
    // Reading the count takes about a thousand instructions, and a pass takes millions.
    let count = || {
        thread::yield_now();
        u64::from_le_bytes(fs::read(&path).unwrap().try_into().expect("QEMU runs with the counter"))
    };
    let start = count();
    work();
    Duration::from_nanos(count() - start)
}
