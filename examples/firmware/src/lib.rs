//! What the programs share: the start, a sensor, files, and meters for the heap and the stack.
#![no_std]

extern crate alloc;

pub mod files;
pub mod heap;
mod stack;

/// Sets up the heap, runs `program`, and ends the emulator. An error or a panic makes it exit with a failure.
pub fn run(program: fn() -> zcodecs::Result<()>) -> ! {
    heap::init();
    if let Err(error) = program() {
        panic!("{error}");
    }
    semihosting::process::exit(0)
}

/// The emulated board has no sensor: these are a ramp, a sawtooth and a parabola that wraps.
pub fn read_sensor(time: usize) -> [i16; 3] {
    [(time / 8) as i16, (time % 100) as i16 - 50, (time * time % 1009) as i16]
}

/// The most memory that some work had at once, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub heap: usize,
    pub stack: usize,
}

impl Usage {
    /// Runs `work`, and raises each figure to what it used.
    pub fn measure<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let ((result, stack), heap) = heap::measure(|| stack::measure(work));
        *self = Self { heap: self.heap.max(heap), stack: self.stack.max(stack) };
        result
    }
}
