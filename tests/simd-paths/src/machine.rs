//! How each machine starts, prints and stops.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt;

pub use target::{Token, exit};

#[unsafe(no_mangle)]
#[cfg_attr(target_arch = "x86_64", unsafe(link_section = ".start"))]
extern "C" fn _start() -> ! {
    crate::main()
}

pub struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(target::print);
        Ok(())
    }
}

struct NoMemory;

#[global_allocator]
static ALLOCATOR: NoMemory = NoMemory;

// SAFETY: an allocator may always fail.
unsafe impl GlobalAlloc for NoMemory {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

/// Bochs, after `bochs/rom.s`.
#[cfg(target_arch = "x86_64")]
mod target {
    pub use zcodecs_simd::Avx512 as Token;

    fn send(port: u16, byte: u8) {
        // SAFETY: both ports belong to the emulator, and touch no memory.
        unsafe { core::arch::asm!("out dx, al", in("dx") port, in("al") byte) }
    }

    pub fn print(byte: u8) {
        send(0xe9, byte);
    }

    pub fn exit() -> ! {
        loop {
            "Shutdown".bytes().for_each(|byte| send(0x8900, byte));
        }
    }
}

/// Linux's system calls, in QEMU.
#[cfg(target_arch = "aarch64")]
mod target {
    use core::arch::asm;

    pub use zcodecs_simd::Neon as Token;

    pub fn print(byte: u8) {
        // SAFETY: `write` reads one byte, which is there.
        unsafe {
            asm!("svc 0", in("x8") 64_u64, inout("x0") 1_u64 => _, in("x1") &raw const byte, in("x2") 1_u64)
        }
    }

    pub fn exit() -> ! {
        // SAFETY: `exit` does not return.
        unsafe { asm!("svc 0", in("x8") 93_u64, in("x0") 0_u64, options(noreturn)) }
    }
}

/// Node, through `host.mjs`.
#[cfg(target_arch = "wasm32")]
mod target {
    pub use zcodecs_simd::Simd128 as Token;

    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        #[link_name = "print"]
        safe fn host_print(byte: u32);
        pub safe fn exit() -> !;
    }

    pub fn print(byte: u8) {
        host_print(byte.into());
    }
}
