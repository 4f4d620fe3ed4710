//! The few operations of the hot loops that a CPU can do better than portable code.

pub trait Cpu: Copy {
    /// The lowest `count` bits, with `count` below 64.
    #[inline(always)]
    fn low_bits(self, value: u64, count: u32) -> u64 {
        value & !u64::MAX.wrapping_shl(count)
    }

    /// The first `period` bytes, from 1 to 16, repeated to fill 32.
    #[inline(always)]
    fn repeat(self, bytes: [u8; 16], period: usize) -> [u8; 32] {
        REPEATS[period].map(|index| bytes[usize::from(index & 15)])
    }
}

/// For each period, where each of 32 bytes comes from.
static REPEATS: [[u8; 32]; 17] = {
    let mut table = [[0; 32]; 17];
    let mut index = 32;
    while index < 17 * 32 {
        table[index / 32][index % 32] = (index % 32 % (index / 32)) as u8;
        index += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub struct Portable;

impl Cpu for Portable {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use zcodecs_simd::arch::*;
    use zcodecs_simd::{Avx2, kernel};

    kernel! {
        fn low_bits(_cpu: Avx2, value: u64, count: u32) -> u64 {
            _bzhi_u64(value, count)
        }

        fn shuffle(_cpu: Avx2, bytes: [u8; 16], indexes: [u8; 32]) -> [u8; 32] {
            cast(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(bytes)), cast(indexes)))
        }
    }

    impl super::Cpu for Avx2 {
        #[inline(always)]
        fn low_bits(self, value: u64, count: u32) -> u64 {
            low_bits(self, value, count)
        }

        #[inline(always)]
        fn repeat(self, bytes: [u8; 16], period: usize) -> [u8; 32] {
            shuffle(self, bytes, super::REPEATS[period])
        }
    }
}

/// Evaluates `$body` with `$cpu` bound to the best [`Cpu`], in a function of its own that has its features.
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {
        match () {
            #[cfg(target_arch = "x86_64")]
            () if let Some($cpu) = zcodecs_simd::Avx2::detect() => zcodecs_simd::dispatch(
                #[inline(always)]
                || $body,
            ),
            () => {
                let $cpu = $crate::decode::cpu::Portable;
                $body
            }
        }
    };
}
pub(super) use with_cpu;
