//! Runs one job on QEMU's Cortex-M4 for `measure.py`. It links no library code, so that a job pays for all that it uses.
#![no_std]

use core::arch::asm;
use core::hint::black_box;
use core::slice;

/// Turns the input into the output, given a workspace, and returns the output's length.
pub type Job = fn(&[u8], &mut [u8], &mut [u8]) -> Option<usize>;

/// The job that this build is for.
pub const JOB: &[u8] = match option_env!("JOB") {
    Some(name) => name.as_bytes(),
    None => b"nothing",
};

/// A stream arrives in pieces of this length, and leaves in pages.
pub const PACKET_LEN: usize = 256;
pub const PAGE_LEN: usize = 1024;

// The stack starts where `link.x` says, and grows down to here.
const STACK_END: usize = 0x2000_0000;
/// QEMU has put the input here, behind its length.
const INPUT: usize = 0x2010_0000;
const OUTPUT: usize = 0x2018_0000;
const OUTPUT_LEN: usize = 0x8_0000;
/// The workspace, or a peer's heap.
pub const SPARE: usize = 0x2020_0000;

const PAINT: u32 = 0xa5c3_96e1;
/// SysTick's registers: control, reload and the current value, which counts down in 24 bits.
const SYSTICK: *mut u32 = 0xe000_e010_usize as _;
const TICK_MASK: u32 = 0xff_ffff;
/// The register that turns the FPU on, in whose registers the compiler may keep anything.
const CPACR: *mut u32 = 0xe000_ed88_usize as _;

/// Writes to the host's file `result` the ticks, the stack, the workspace plus the heap, and then the output.
/// A job that fails writes nothing.
#[inline(always)]
pub fn run(job: Job, workspace_len: usize, heap_peak: fn() -> usize) -> ! {
    // SAFETY: these are the board's registers and parts of its RAM that nothing else uses. No interrupt is on.
    unsafe {
        CPACR.write_volatile(0xf << 20);
        let top: usize;
        asm!("mov {}, sp", out(reg) top);
        let mut word = STACK_END;
        while word < top {
            (word as *mut u32).write_volatile(PAINT);
            word += 4;
        }
        let input = slice::from_raw_parts((INPUT + 4) as *const u8, *(INPUT as *const usize));
        let output = slice::from_raw_parts_mut(OUTPUT as *mut u8, OUTPUT_LEN);
        let workspace = slice::from_raw_parts_mut(SPARE as *mut u8, workspace_len);
        SYSTICK.add(1).write_volatile(TICK_MASK);
        SYSTICK.write_volatile(0b101);
        let before = SYSTICK.add(2).read_volatile();
        let len = black_box(job)(input, output, workspace);
        let ticks = before.wrapping_sub(SYSTICK.add(2).read_volatile()) & TICK_MASK;
        word = STACK_END;
        while (word as *const u32).read_volatile() == PAINT {
            word += 4;
        }
        if let Some(len) = len {
            let figures = [ticks as usize, top - word, workspace_len + heap_peak()];
            let file = host(SYS_OPEN, [c"result".as_ptr().expose_provenance(), WRITE_BINARY, 6]);
            host(SYS_WRITE, [file, figures.as_ptr().expose_provenance(), size_of_val(&figures)]);
            host(SYS_WRITE, [file, OUTPUT, len]);
        }
    }
    exit()
}

// From Arm's "Semihosting for AArch32 and AArch64".
const SYS_OPEN: u32 = 1;
const SYS_WRITE: u32 = 5;
const SYS_EXIT_EXTENDED: u32 = 0x20;
const WRITE_BINARY: usize = 5;
const APPLICATION_EXIT: usize = 0x2_0026;

/// Ends the emulator.
pub fn exit() -> ! {
    loop {
        // SAFETY: the arguments hold no pointer.
        unsafe { host(SYS_EXIT_EXTENDED, [APPLICATION_EXIT, 0, 0]) };
    }
}

#[inline(always)]
unsafe fn host(operation: u32, arguments: [usize; 3]) -> usize {
    let result;
    // SAFETY: the host reads only the arguments and what they point to.
    unsafe { asm!("bkpt 0xab", inout("r0") operation as usize => result, in("r1") &arguments) };
    result
}
