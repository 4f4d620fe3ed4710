//! The one binary. `FUZZ_TARGET` names its target, since a binary for each would link every codec many times.
#![no_main]

use std::sync::LazyLock;

use zcodecs_fuzz::{CappedAllocator, Target};

#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

static TARGET: LazyLock<Target> = LazyLock::new(Target::from_environment);

libfuzzer_sys::fuzz_target!(init: TARGET.write_seeds(), |data: &[u8]| TARGET.run(data));
