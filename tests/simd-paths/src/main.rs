//! Holds the kernels to their definitions on an emulated CPU, with no operating system. `run` starts it.
#![no_std]
#![no_main]

mod checksums;
mod machine;
mod shuffles;

use core::fmt::Write;
use core::hint::black_box;

use machine::{Console, Token};

const MAX_LEN: usize = 40_000;

fn main() -> ! {
    // Each crate takes the best path that it detects, which is then this one.
    let token = Token::detect().expect("the CPU has the path under test");
    let mut noise = [0; MAX_LEN];
    let mut state = black_box(1_u64);
    noise.fill_with(|| {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 56) as u8
    });
    let (shuffles, checksums) = (shuffles::check_all(&noise), checksums::check_all(&noise));
    _ = writeln!(Console, "passed: {shuffles} shuffles and {checksums} checksums with {token:?}");
    machine::exit()
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    _ = writeln!(Console, "failed: {info}");
    machine::exit()
}
