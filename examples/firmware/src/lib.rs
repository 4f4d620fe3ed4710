//! What the programs share: the start, files on the debugger's host, and meters for the heap and the stack.
#![no_std]

extern crate alloc;

pub mod heap;
mod stack;

use alloc::ffi::CString;
use alloc::vec::Vec;

use semihosting::fs::File;
use semihosting::io::Read;

/// Sets up the heap, runs `program`, and ends the emulator. An error or a panic makes it exit with a failure.
pub fn run(program: fn() -> zcodecs::Result<()>) -> ! {
    heap::init();
    if let Err(error) = program() {
        panic!("{error}");
    }
    semihosting::process::exit(0)
}

/// The contents of a file on the host.
pub fn read_file(path: &str) -> Vec<u8> {
    let read = || {
        let mut file = File::open(CString::new(path).ok()?).ok()?;
        let mut bytes = alloc::vec![0; file.metadata().ok()?.len() as usize];
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    // `expect` would bring in `Debug` and its Unicode tables, which are large.
    read().unwrap_or_else(|| panic!("cannot read {path}"))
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
