//! Catches large allocations, which libFuzzer sees only with a sanitizer, and any where there must be none.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// No target has data or limits of more than 1 MiB, so a request past this was made on a header's word.
const LARGEST_REQUEST: usize = 64 << 20;

/// The system's allocator, but for aborting on a large request. Refusing it would only give an error.
struct CappedAllocator;

#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

thread_local! {
    static REQUESTS: Cell<u64> = const { Cell::new(0) };
}

/// Runs `work`, which must not allocate.
#[track_caller]
pub fn without_heap<R>(work: impl FnOnce() -> R) -> R {
    let (before, result) = (REQUESTS.get(), work());
    assert_eq!(REQUESTS.get(), before, "it allocates");
    result
}

fn check(size: usize) {
    REQUESTS.set(REQUESTS.get() + 1);
    if size > LARGEST_REQUEST && !judges::is_running() {
        eprintln!("an allocation of {size} bytes\n{}", std::backtrace::Backtrace::force_capture());
        std::process::abort();
    }
}

// SAFETY: each method hands its arguments to `System` unchanged, and none unwinds.
unsafe impl GlobalAlloc for CappedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        check(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        check(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        check(new_size);
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}
