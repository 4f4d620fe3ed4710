//! An allocator that counts what each thread takes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a piece of work has allocated on its own thread.
#[derive(Clone, Copy, Debug)]
pub struct Allocations {
    /// How many allocations there were.
    pub count: usize,
    /// The size of the largest.
    pub largest: usize,
    /// The most bytes that were held at once.
    pub peak: usize,
    /// The bytes that are still held.
    pub held: usize,
}

const NONE: Allocations = Allocations { count: 0, largest: 0, peak: 0, held: 0 };

thread_local! {
    static SO_FAR: Cell<Allocations> = const { Cell::new(NONE) };
}

struct Counting;

fn note(size: usize) {
    let Allocations { count, largest, peak, held } = SO_FAR.get();
    let held = held.saturating_add(size);
    SO_FAR.set(Allocations { count: count + 1, largest: largest.max(size), peak: peak.max(held), held });
}

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        SO_FAR.set(Allocations { held: SO_FAR.get().held.saturating_sub(layout.size()), ..SO_FAR.get() });
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs `work`, and counts its allocations.
pub fn allocations(work: impl FnOnce()) -> Allocations {
    SO_FAR.set(NONE);
    work();
    SO_FAR.get()
}
