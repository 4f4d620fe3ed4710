//! A heap that counts what is asked of it, and that can be told to refuse.

use core::alloc::{GlobalAlloc, Layout};
use core::ptr;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use embedded_alloc::LlffHeap;

/// The size from which an allocation counts as a buffer or a table.
const LARGE: usize = 256;

static HEAP: LlffHeap = LlffHeap::empty();
// No interrupt allocates, so loads and stores are enough. A Cortex-M0 has nothing more.
static USED: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
/// Counts large allocations down. The one that takes it to 0 fails.
static UNTIL_REFUSAL: AtomicUsize = AtomicUsize::new(0);

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: every block comes from `HEAP` and returns to it.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let (LARGE.., left @ 1..) = (layout.size(), UNTIL_REFUSAL.load(Relaxed)) {
            UNTIL_REFUSAL.store(left - 1, Relaxed);
            if left == 1 {
                return ptr::null_mut();
            }
        }
        // SAFETY: the caller's promises are the same.
        let block = unsafe { HEAP.alloc(layout) };
        if !block.is_null() {
            USED.store(USED.load(Relaxed) + layout.size(), Relaxed);
            PEAK.store(PEAK.load(Relaxed).max(USED.load(Relaxed)), Relaxed);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        USED.store(USED.load(Relaxed) - layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { HEAP.dealloc(block, layout) }
    }
}

pub(crate) fn init() {
    unsafe extern "C" {
        static _heap_end: u8;
    }
    let start = cortex_m_rt::heap_start() as usize;
    // SAFETY: the memory map leaves this range to the heap, and `run` calls this once.
    unsafe { HEAP.init(start, &raw const _heap_end as usize - start) }
}

pub(crate) fn measure<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let before = USED.load(Relaxed);
    PEAK.store(before, Relaxed);
    (work(), PEAK.load(Relaxed) - before)
}

/// Runs `work` with its `nth` large allocation failing, counted from 1. Gives `None` if it made fewer.
pub fn refusing<R>(nth: usize, work: impl FnOnce() -> R) -> Option<R> {
    UNTIL_REFUSAL.store(nth, Relaxed);
    let result = work();
    let refused = UNTIL_REFUSAL.load(Relaxed) == 0;
    UNTIL_REFUSAL.store(0, Relaxed);
    refused.then_some(result)
}
