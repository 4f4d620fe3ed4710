//! The vector operations that LZ77 coders need, for each kind of CPU.

/// How many bytes each operation covers.
pub const WIDTH: usize = 32;

/// The bytes of one operation.
pub type Block = [u8; WIDTH];

const HALF: usize = WIDTH / 2;

/// Half of a [`Block`].
pub type Half = [u8; HALF];

/// A CPU's way to run the operations. All give the same results. [`with_vectors!`](crate::with_vectors)
/// picks the fastest.
pub trait Vectors: Copy {
    /// The first `period` bytes of `source`, over and over. `period` is at least 1.
    fn repeat(self, source: &Block, period: usize) -> Block;

    /// [`repeat`](Self::repeat) for half a block.
    fn repeat_half(self, source: &Half, period: usize) -> Half;

    /// How many bytes `a` and `b` share at their start.
    fn common_prefix(self, a: &Block, b: &Block) -> usize;

    /// A bit for each byte that is the same in `a` and `b`, the first byte's lowest.
    fn equal_bits(self, a: &Block, b: &Block) -> u32;
}

/// Plain integer code, for any CPU.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn repeat(self, source: &Block, period: usize) -> Block {
        if period >= WIDTH {
            return *source;
        }
        let halves = source.as_chunks::<HALF>().0;
        let (mut low, mut high) = (u128::from_le_bytes(halves[0]), u128::from_le_bytes(halves[1]));
        if period <= HALF {
            low = repeat_word(low, period);
            // The high half starts part of the way through a period.
            let phase = 8 * u32::from(PERIODS[period].phase);
            high = low >> phase | (low >> phase).unbounded_shl(u128::BITS - phase);
        } else {
            let kept = 8 * (period - HALF);
            high = high & ((1 << kept) - 1) | low << kept;
        }
        let mut block = [0; WIDTH];
        block[..HALF].copy_from_slice(&low.to_le_bytes());
        block[HALF..].copy_from_slice(&high.to_le_bytes());
        block
    }

    #[inline(always)]
    fn repeat_half(self, source: &Half, period: usize) -> Half {
        if period >= HALF { *source } else { repeat_word(u128::from_le_bytes(*source), period).to_le_bytes() }
    }

    #[inline(always)]
    fn common_prefix(self, a: &Block, b: &Block) -> usize {
        common_prefix(a, b)
    }

    #[inline(always)]
    fn equal_bits(self, a: &Block, b: &Block) -> u32 {
        const LOW_BITS: u32 = 0x7f7f_7f7f;
        let words = a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0);
        words.rfold(0, |bits, (a, b)| {
            let difference = u32::from_le_bytes(*a) ^ u32::from_le_bytes(*b);
            // Only a byte of 0 keeps its top bit clear. The product moves the four top bits side by side.
            let tops = !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
            bits << 4 | tops.wrapping_mul(0x0020_4081) >> 28
        })
    }
}

/// How many bytes `a` and `b` share at their start.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (x, y) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        let difference = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(x, y)| x == y).count()
}

#[derive(Clone, Copy)]
struct Period {
    /// A 1 in the first byte of each period.
    starts: u128,
    /// What is left of half a block after its whole periods.
    phase: u8,
}

static PERIODS: [Period; HALF + 1] = {
    let mut periods = [Period { starts: 0, phase: 0 }; HALF + 1];
    let mut period = 1;
    while period <= HALF {
        let mut start = 0;
        while start < HALF {
            periods[period].starts |= 1 << (8 * start);
            start += period;
        }
        periods[period].phase = (HALF % period) as u8;
        period += 1;
    }
    periods
};

/// The low `period` bytes of `word`, over and over.
#[inline(always)]
fn repeat_word(word: u128, period: usize) -> u128 {
    (word & u128::MAX >> (8 * (HALF - period))).wrapping_mul(PERIODS[period].starts)
}

/// For each period, the index that each byte repeats. Those above 15, which a shuffle cannot reach, are
/// the byte's own, and `0x80` stands for them.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
const REPEATED_INDEXES: &[Block; WIDTH + 1] = &const {
    #[repr(align(32))]
    struct Aligned([Block; WIDTH + 1]);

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

#[cfg(target_arch = "x86_64")]
mod x86 {
    use zcodecs_simd::{Avx2, arch::*, kernel, load, store};

    use super::{Block, Half, REPEATED_INDEXES, Vectors, WIDTH};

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

        fn equal_bits(_cpu: Avx2, a: &Block, b: &Block) -> u32 {
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b))) as u32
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
            equal_bits(self, a, b).trailing_ones() as usize
        }

        #[inline(always)]
        fn equal_bits(self, a: &Block, b: &Block) -> u32 {
            equal_bits(self, a, b)
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use zcodecs_simd::{Neon, arch::*, kernel, load, store};

    use super::{Block, HALF, Half, REPEATED_INDEXES, Vectors, WIDTH};

    kernel! {
        fn repeat(_cpu: Neon, source: &Block, period: usize) -> Block {
            let [low, high]: [uint8x16_t; 2] = load(source);
            let indexes: [uint8x16_t; 2] = load(&REPEATED_INDEXES[period.min(WIDTH)]);
            let mut block = [0; WIDTH];
            // TBX keeps a lane whose index is out of range.
            store(&mut block, [vqtbl1q_u8(low, indexes[0]), vqtbx1q_u8(high, low, indexes[1])]);
            block
        }

        fn repeat_half(_cpu: Neon, source: &Half, period: usize) -> Half {
            let mut half = [0; HALF];
            store(&mut half, vqtbl1q_u8(load(source), load(&REPEATED_INDEXES[period.min(WIDTH)])));
            half
        }

        /// Each lane keeps its own bit, and three rounds of pairwise sums gather eight lanes into a byte.
        fn equal_bits(_cpu: Neon, a: &Block, b: &Block) -> u32 {
            let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
            let low = vandq_u8(vceqq_u8(load(a), load(b)), weights);
            let high = vandq_u8(vceqq_u8(load(&a[HALF..]), load(&b[HALF..])), weights);
            let pairs = vpaddq_u8(low, high);
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)))
        }

        /// NEON has no instruction that gathers a bit of each byte. A narrowing shift gathers four.
        fn common_half(_cpu: Neon, a: &[u8], b: &[u8]) -> usize {
            let nibbles = vshrn_n_u16::<4>(vreinterpretq_u16_u8(vceqq_u8(load(a), load(b))));
            vget_lane_u64::<0>(vreinterpret_u64_u8(nibbles)).trailing_ones() as usize / 4
        }
    }

    impl Vectors for Neon {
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
            match common_half(self, a, b) {
                HALF => HALF + common_half(self, &a[HALF..], &b[HALF..]),
                len => len,
            }
        }

        #[inline(always)]
        fn equal_bits(self, a: &Block, b: &Block) -> u32 {
            equal_bits(self, a, b)
        }
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm {
    use zcodecs_simd::{Simd128, arch::*, load, store};

    use super::{Block, HALF, Half, REPEATED_INDEXES, Vectors, WIDTH};

    impl Vectors for Simd128 {
        #[inline(always)]
        fn repeat(self, source: &Block, period: usize) -> Block {
            let indexes = &REPEATED_INDEXES[period.min(WIDTH)];
            let (low, high_indexes) = (load(source), load(&indexes[HALF..]));
            let own = v128_and(load(&source[HALF..]), i8x16_lt(high_indexes, i8x16_splat(0)));
            let mut block = [0; WIDTH];
            store(&mut block, i8x16_swizzle(low, load(indexes)));
            store(&mut block[HALF..], v128_or(i8x16_swizzle(low, high_indexes), own));
            block
        }

        #[inline(always)]
        fn repeat_half(self, source: &Half, period: usize) -> Half {
            let mut half = [0; HALF];
            store(&mut half, i8x16_swizzle(load(source), load(&REPEATED_INDEXES[period.min(WIDTH)])));
            half
        }

        #[inline(always)]
        fn common_prefix(self, a: &Block, b: &Block) -> usize {
            self.equal_bits(a, b).trailing_ones() as usize
        }

        #[inline(always)]
        fn equal_bits(self, a: &Block, b: &Block) -> u32 {
            let equal = |at: usize| u32::from(i8x16_bitmask(i8x16_eq(load(&a[at..]), load(&b[at..]))));
            equal(0) | equal(HALF) << HALF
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
            #[cfg(target_arch = "aarch64")]
            if let Some($cpu) = $crate::vectors::simd::Neon::detect() {
                let result = $body;
                break 'chosen result;
            }
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            if let Some($cpu) = $crate::vectors::simd::Simd128::detect() {
                let result = $body;
                break 'chosen result;
            }
            let $cpu = $crate::vectors::Portable;
            let result = $body;
            break 'chosen result;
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
            let half = cpu.repeat_half(source.first_chunk().unwrap(), period);
            assert_eq!(half, core::array::from_fn(|index| source[index % period]));
        }
        for shared in 0..=WIDTH {
            let other = core::array::from_fn(|index| source[index] ^ u8::from(index == shared));
            assert_eq!(cpu.common_prefix(&source, &other), shared);
            assert_eq!(cpu.equal_bits(&source, &other), !1u32.unbounded_shl(shared as u32));
            let mostly_other =
                core::array::from_fn(|index| source[index] ^ u8::from(index != shared) << (index % 8));
            assert_eq!(cpu.equal_bits(&source, &mostly_other), 1u32.unbounded_shl(shared as u32));
        }
    }

    #[test]
    fn every_cpu_follows_the_definitions() {
        check(Portable);
        with_vectors!(|cpu| check(cpu));
    }
}
