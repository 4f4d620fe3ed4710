//! The vector operations that LZ77 coders need, for each kind of CPU.

/// How many bytes each operation covers.
pub const WIDTH: usize = 32;

/// The bytes of one operation.
pub type Block = [u8; WIDTH];

/// Half of a [`Block`].
pub type Half = [u8; WIDTH / 2];

/// A CPU's way to run the operations. All give the same results. [`with_vectors!`](crate::with_vectors)
/// picks the fastest.
pub trait Vectors: Copy {
    /// The first `period` bytes of `source`, over and over. `period` is at least 1.
    fn repeat(self, source: &Block, period: usize) -> Block;

    /// [`repeat`](Self::repeat) for half a block, and a period of at most that.
    fn repeat_half(self, source: &Half, period: usize) -> Half;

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
    fn repeat_half(self, source: &Half, period: usize) -> Half {
        repeat_short(source, period)
    }

    #[inline(always)]
    fn common_prefix(self, a: &Block, b: &Block) -> usize {
        crate::matching::common_prefix(a, b)
    }
}

#[inline]
fn repeat_short<const N: usize>(source: &[u8; N], period: usize) -> [u8; N] {
    if period == 1 {
        return [source[0]; N];
    }
    let mut bytes = [0; 2 * WIDTH];
    // Each copy's surplus is overwritten by the next.
    (0..N).step_by(period).for_each(|start| bytes[start..start + N].copy_from_slice(source));
    *bytes.first_chunk().expect("no source is wider than a block")
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use zcodecs_simd::{Avx2, arch::*, kernel, load, store};

    use super::{Block, Half, Vectors, WIDTH};

    #[repr(align(32))]
    struct Aligned([Block; WIDTH + 1]);

    /// For each period, the index that each byte repeats. Those above 15, which a shuffle cannot reach, are
    /// the byte's own, and `0x80` stands for them.
    const REPEATED_INDEXES: &[Block; WIDTH + 1] = &const {
        let mut rows = [[0; WIDTH]; WIDTH + 1];
        let mut cell = WIDTH;
        while cell < WIDTH * (WIDTH + 1) {
            let (period, index) = (cell / WIDTH, cell % WIDTH);
            rows[period][index] = if index % period < 16 { (index % period) as u8 } else { 0x80 };
            cell += 1;
        }
        Aligned(rows)
    }
    .0;

    kernel! {
        fn repeat(_cpu: Avx2, source: &Block, period: usize) -> Block {
            let indexes: __m256i = load(&REPEATED_INDEXES[period.min(WIDTH)]);
            let repeated = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load(source)), indexes);
            let mut block = [0; WIDTH];
            store(&mut block, _mm256_blendv_epi8(repeated, load(source), indexes));
            block
        }

        fn repeat_half(_cpu: Avx2, source: &Half, period: usize) -> Half {
            let mut half = [0; WIDTH / 2];
            store(&mut half, _mm_shuffle_epi8(load(source), load(&REPEATED_INDEXES[period.min(WIDTH)])));
            half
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
        fn repeat_half(self, source: &Half, period: usize) -> Half {
            repeat_half(self, source, period)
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
            let half = cpu.repeat_half(source.first_chunk().unwrap(), period.min(WIDTH / 2));
            assert_eq!(half, core::array::from_fn(|index| source[index % period]));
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
