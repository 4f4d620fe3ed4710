//! The two vector operations that LZ77 coders need, for each kind of CPU.

/// How many bytes each operation covers.
pub const WIDTH: usize = 32;

/// The bytes of one operation.
pub type Block = [u8; WIDTH];

/// A CPU's way to run the operations. All give the same results. [`with_vectors!`](crate::with_vectors)
/// picks the fastest.
pub trait Vectors: Copy {
    /// The first `period` bytes of `source`, over and over. `period` is at least 1.
    fn repeat(self, source: &Block, period: usize) -> Block;

    /// How many bytes `a` and `b` share at their start.
    fn common_prefix(self, a: &Block, b: &Block) -> usize;
}

/// Plain integer code, for any CPU.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn repeat(self, source: &Block, period: usize) -> Block {
        if period >= WIDTH { *source } else { repeat_short(source, period) }
    }

    #[inline(always)]
    fn common_prefix(self, a: &Block, b: &Block) -> usize {
        crate::matching::common_prefix(a, b)
    }
}

#[inline]
fn repeat_short(source: &Block, period: usize) -> Block {
    if period == 1 {
        return [source[0]; WIDTH];
    }
    let mut bytes = [0; 2 * WIDTH];
    // Each copy's surplus is overwritten by the next.
    (0..WIDTH).step_by(period).for_each(|start| bytes[start..start + WIDTH].copy_from_slice(source));
    zcodecs_simd::load(&bytes)
}

/// For each period, the index that each byte repeats, or `0x80` for a byte that stays. No index is above 15.
#[cfg(target_arch = "x86_64")]
static REPEATED_INDEXES: Aligned<[Block; WIDTH + 1]> = {
    let mut rows = [[0x80; WIDTH]; WIDTH + 1];
    let mut period = 1;
    while period < WIDTH {
        let mut index = period;
        while index < WIDTH {
            rows[period][index] = (index % period) as u8;
            index += 1;
        }
        period += 1;
    }
    Aligned(rows)
};

#[cfg(target_arch = "x86_64")]
#[repr(align(32))]
struct Aligned<T>(T);

#[cfg(target_arch = "x86_64")]
mod x86 {
    use zcodecs_simd::{Avx2, arch::*, kernel, load, store};

    use super::{Block, REPEATED_INDEXES, Vectors, WIDTH};

    kernel! {
        fn repeat(_cpu: Avx2, source: &Block, period: usize) -> Block {
            let indexes: __m256i = load(&REPEATED_INDEXES.0[period.min(WIDTH)]);
            let repeated = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load(source)), indexes);
            let mut block = [0; WIDTH];
            store(&mut block, _mm256_blendv_epi8(repeated, load(source), indexes));
            block
        }

        fn common_prefix(_cpu: Avx2, a: &Block, b: &Block) -> usize {
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b))).trailing_ones() as usize
        }
    }

    impl Vectors for Avx2 {
        #[inline(always)]
        fn repeat(self, source: &Block, period: usize) -> Block {
            repeat(self, source, period)
        }

        #[inline(always)]
        fn common_prefix(self, a: &Block, b: &Block) -> usize {
            common_prefix(self, a, b)
        }
    }
}

/// Evaluates `$body` with `$cpu` bound to the fastest [`Vectors`], compiled for that CPU.
///
/// Only inlined code gains, so mark what the body calls `#[inline(always)]`.
#[macro_export]
macro_rules! with_vectors {
    (|$cpu:ident| $body:expr) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some($cpu) = $crate::vectors::simd::Avx2::detect() {
                let mut result = None;
                $crate::vectors::run_with_avx2(
                    $cpu,
                    #[inline(always)]
                    || result = Some($body),
                );
                break 'chosen result.expect("the body has run");
            }
            let $cpu = $crate::vectors::Portable;
            break 'chosen $body;
        }
    };
}

#[doc(hidden)]
pub use zcodecs_simd as simd;

#[cfg(target_arch = "x86_64")]
simd::kernel! {
    #[doc(hidden)]
    pub fn run_with_avx2(_cpu: Avx2, body: impl FnOnce()) {
        body();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(cpu: impl Vectors) {
        let source: Block = core::array::from_fn(|index| 200 - index as u8);
        for period in (1..=WIDTH + 1).chain([usize::MAX]) {
            assert_eq!(cpu.repeat(&source, period), core::array::from_fn(|index| source[index % period]));
        }
        for shared in 0..=WIDTH {
            let other = core::array::from_fn(|index| source[index] ^ u8::from(index == shared));
            assert_eq!(cpu.common_prefix(&source, &other), shared);
        }
    }

    #[test]
    fn every_cpu_follows_the_definitions() {
        check(Portable);
        with_vectors!(|cpu| check(cpu));
    }
}
