//! CPU detection and vector access: the only zcodecs crate with `unsafe`.
//!
//! A token such as `Avx2` proves that the CPU has a set of features, because `detect` is the only way to
//! get one. [`kernel!`] defines a function that takes a token and may use those features' intrinsics.
//! [`dispatch`] compiles ordinary code twice, for the baseline and for AVX2 with BMI2.
//!
//! Under `--cfg zcodecs_no_simd` every `detect` gives `None`, so only portable code runs, and this crate too
//! forbids `unsafe`. `--cfg zcodecs_no_avx512` hides only that token, so that any CPU can time the AVX2 code.
//!
//! ```
//! #[cfg(target_arch = "x86_64")]
//! zcodecs_simd::kernel! {
//!     fn doubled(_cpu: Sse2, bytes: &mut [u8; 16]) {
//!         use zcodecs_simd::{arch::*, load, store};
//!         let vector: __m128i = load(bytes);
//!         store(bytes, _mm_add_epi8(vector, vector));
//!     }
//! }
//!
//! #[cfg(target_arch = "x86_64")]
//! if let Some(cpu) = zcodecs_simd::Sse2::detect() {
//!     let mut bytes = [3; 16];
//!     doubled(cpu, &mut bytes);
//!     assert_eq!(bytes, [6; 16]);
//! }
//! ```
#![no_std]
#![cfg_attr(zcodecs_no_simd, forbid(unsafe_code))]

#[cfg(feature = "std")]
extern crate std;

mod kernel;
mod memory;
mod token;
mod window;

#[cfg(target_arch = "aarch64")]
pub use core::arch::aarch64 as arch;
#[cfg(target_arch = "wasm32")]
pub use core::arch::wasm32 as arch;
#[cfg(target_arch = "x86_64")]
pub use core::arch::x86_64 as arch;

pub use kernel::dispatch;
pub use memory::{load, prefetch, store};
#[allow(unused_imports, reason = "some targets have no tokens")]
pub use token::*;
pub use window::{window, window_mut};
