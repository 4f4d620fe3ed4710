//! What the hot loops need from a CPU, beyond the shared vector operations.

pub use zcodecs_kernels::vectors::Portable;
use zcodecs_kernels::vectors::Vectors;

use super::repeats::Repeats;

pub trait Cpu: Vectors + 'static {
    /// The repeat offsets, in the form that suits this CPU.
    #[inline(always)]
    fn repeats(self, offsets: [u32; 3]) -> impl Repeats + 'static {
        offsets
    }

    /// The lowest `count` bits, with `count` below 64.
    #[inline(always)]
    fn low_bits(self, value: u64, count: u32) -> u64 {
        value & !u64::MAX.wrapping_shl(count)
    }
}

impl Cpu for Portable {}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl Cpu for zcodecs_simd::Simd128 {}

#[cfg(target_arch = "aarch64")]
impl Cpu for zcodecs_simd::Neon {}

#[cfg(target_arch = "x86_64")]
impl Cpu for zcodecs_simd::Avx2 {
    #[inline(always)]
    fn repeats(self, offsets: [u32; 3]) -> impl Repeats + 'static {
        super::repeats::InVector::new(self, offsets)
    }

    // Left to itself, the compiler masks `count` before every BZHI.
    #[inline(always)]
    fn low_bits(self, value: u64, count: u32) -> u64 {
        zcodecs_simd::kernel! {
            fn low_bits(_cpu: Avx2, value: u64, count: u32) -> u64 {
                zcodecs_simd::arch::_bzhi_u64(value, count)
            }
        }
        low_bits(self, value, count)
    }
}

/// Defines a function that takes a [`Cpu`] first, and is called without it: it runs on the best one.
///
/// Unlike a closure's captures, its arguments tell the compiler that they do not alias.
macro_rules! on_best_cpu {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident($cpu:ident $(, $argument:ident: $type:ty)* $(,)?)
        $(-> $result:ty)? $body:block) => {
        $(#[$attribute])*
        #[inline(always)]
        $visibility fn $name($($argument: $type),*) $(-> $result)? {
            #[cfg(target_arch = "x86_64")]
            if let Some(cpu) = zcodecs_simd::Avx2::detect() {
                zcodecs_simd::kernel! {
                    fn avx2($cpu: Avx2 $(, $argument: $type)*) $(-> $result)? $body
                }
                // Each loop has a function, and so all the registers, to itself.
                #[inline(never)]
                fn apart(cpu: zcodecs_simd::Avx2 $(, $argument: $type)*) $(-> $result)? {
                    avx2(cpu $(, $argument)*)
                }
                return apart(cpu $(, $argument)*);
            }
            #[cfg(target_arch = "aarch64")]
            if let Some(cpu) = zcodecs_simd::Neon::detect() {
                #[inline(never)]
                fn neon($cpu: zcodecs_simd::Neon $(, $argument: $type)*) $(-> $result)? $body
                return neon(cpu $(, $argument)*);
            }
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            if let Some(cpu) = zcodecs_simd::Simd128::detect() {
                #[inline(never)]
                fn simd128($cpu: zcodecs_simd::Simd128 $(, $argument: $type)*) $(-> $result)? $body
                return simd128(cpu $(, $argument)*);
            }
            #[inline(never)]
            fn portable($cpu: $crate::decode::cpu::Portable $(, $argument: $type)*) $(-> $result)? $body
            portable($crate::decode::cpu::Portable $(, $argument)*)
        }
    };
}
pub(super) use on_best_cpu;
