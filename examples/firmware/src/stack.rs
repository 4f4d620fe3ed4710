//! Measures the stack by painting its free part, and looking afterwards for the lowest word that changed.

const PAINT: u32 = 0xa5c3_96e1;

unsafe extern "C" {
    static _stack_end: u32;
}

#[inline(never)]
pub fn measure<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let (bottom, top) = (&raw const _stack_end as usize, cortex_m::register::msp::read() as usize);
    // Plain loops, because a call would put its frame where the paint goes.
    let mut word = bottom;
    while word < top {
        // SAFETY: nothing lives below the stack pointer, and interrupts are unused.
        unsafe { (word as *mut u32).write_volatile(PAINT) };
        word += 4;
    }
    let result = in_own_frame(work);
    word = bottom;
    // SAFETY: as above.
    while word < top && unsafe { (word as *const u32).read_volatile() } == PAINT {
        word += 4;
    }
    (result, top - word)
}

#[inline(never)]
fn in_own_frame<R>(work: impl FnOnce() -> R) -> R {
    work()
}
