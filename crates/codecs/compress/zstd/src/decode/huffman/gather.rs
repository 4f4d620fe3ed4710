//! Turning the table entries that lanes have stored into their literals. Vectors do that for less than a lane's own
//! loop could.

use zcodecs_simd::window_mut;

use super::table::IS_PAIR_SHIFT;
use crate::decode::cpu::Portable;

/// The most streams that are decoded side by side.
pub const LANES: usize = 8;
/// How many literals a lane may give in one batch: whole rounds and whole vectors, of singles and of pairs. More would
/// spare calls, and crowd the tables out of the first cache.
pub const BATCH_LEN: usize = 320;

/// Each lane's literals.
pub type Literals = [[u8; BATCH_LEN]; LANES];
pub type SingleEntries = [u16; LANES * BATCH_LEN];
pub type PairEntries = [u32; LANES * BATCH_LEN / 2];

/// Both functions read `len` entries of each of the first `lanes` lanes, and may write any bytes after the literals.
pub trait Gather: Copy {
    /// Whether the lanes' entries alternate in memory, rather than lie lane after lane.
    const INTERLEAVES: bool = false;

    #[inline(always)]
    fn singles(self, entries: &SingleEntries, len: usize, lanes: usize, literals: &mut Literals) {
        for (literals, entries) in literals[..lanes].iter_mut().zip(entries.as_chunks::<BATCH_LEN>().0) {
            for (literal, entry) in literals.iter_mut().zip(&entries[..len]) {
                *literal = (entry >> 8) as u8;
            }
        }
    }

    /// Returns how many literals each lane has.
    #[inline(always)]
    fn pairs(
        self,
        entries: &PairEntries,
        len: usize,
        lanes: usize,
        literals: &mut Literals,
    ) -> [usize; LANES] {
        let mut counts = [0; LANES];
        for (lane, entries) in entries.as_chunks::<{ BATCH_LEN / 2 }>().0[..lanes].iter().enumerate() {
            let (groups, rest) = entries[..len].as_chunks();
            let (literals, mut count) = (&mut literals[lane], 0);
            for group in groups {
                let (packed, len) = self.pack_four(group);
                *window_mut(literals, count).expect("an entry gives two literals at most") = packed;
                count += len;
            }
            counts[lane] = count + pack(rest, &mut literals[count..]);
        }
        counts
    }

    /// The literals of four entries of pairs, and how many they are.
    #[inline(always)]
    fn pack_four(self, entries: &[u32; 4]) -> ([u8; 8], usize) {
        let mut literals = [0; 8];
        let len = pack(entries, &mut literals);
        (literals, len)
    }
}

/// Writes the literals of entries of pairs, and returns how many they are.
#[inline(always)]
fn pack(entries: &[u32], literals: &mut [u8]) -> usize {
    entries.iter().fold(0, |count, entry| {
        literals[count..count + 2].copy_from_slice(&entry.to_le_bytes()[2..]);
        count + 1 + (entry >> IS_PAIR_SHIFT & 1) as usize
    })
}

/// For each set of pairs among some entries of `stride` bytes, which end in their symbols: the shuffle that gathers
/// their literals.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
const fn packings<const SETS: usize>(stride: u8) -> [[u8; 16]; SETS] {
    let (mut packings, mut pairs) = ([[0; 16]; SETS], 0);
    while pairs < SETS {
        let (mut entry, mut count) = (0, 0);
        while entry < 16 / stride {
            packings[pairs][count] = (entry + 1) * stride - 2;
            packings[pairs][count + 1] = (entry + 1) * stride - 1;
            count += 1 + (pairs >> entry & 1);
            entry += 1;
        }
        pairs += 1;
    }
    packings
}

impl Gather for Portable {}

#[cfg(target_arch = "aarch64")]
impl Gather for zcodecs_simd::Neon {
    #[inline(always)]
    fn pack_four(self, entries: &[u32; 4]) -> ([u8; 8], usize) {
        zcodecs_simd::kernel! {
            fn pack_four(_cpu: Neon, entries: &[u32; 4]) -> ([u8; 8], usize) {
                use bytemuck::cast;
                use zcodecs_simd::arch::*;
                // Each pair adds its bit to a set, and 16 to a count above that.
                let is_pair = vtstq_u32(cast(*entries), vdupq_n_u32(1 << IS_PAIR_SHIFT));
                let sum = vaddvq_u32(vandq_u32(is_pair, cast([17u32, 18, 20, 24]))) as usize;
                let packed = vqtbl1q_u8(cast(*entries), cast(const { &packings::<16>(4) }[sum % 16]));
                (cast(vget_low_u8(packed)), 4 + sum / 16)
            }
        }
        pack_four(self, entries)
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl Gather for zcodecs_simd::Simd128 {
    #[inline(always)]
    fn pack_four(self, entries: &[u32; 4]) -> ([u8; 8], usize) {
        use zcodecs_simd::{arch::*, load};
        let entries: v128 = load(bytemuck::bytes_of(entries));
        let pairs = u32x4_bitmask(u32x4_shl(entries, 31 - IS_PAIR_SHIFT));
        let packed = u8x16_swizzle(entries, load(&const { &packings::<16>(4) }[usize::from(pairs) % 16]));
        (u64x2_extract_lane::<0>(packed).to_le_bytes(), 4 + pairs.count_ones() as usize)
    }
}

/// x86 retires two stores in a cycle only if they share a cache line. So there the entries form rows with one of each
/// lane, which are transposed here.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use zcodecs_simd::arch::*;
    use zcodecs_simd::{Avx2, kernel, store};

    use super::*;

    kernel! {
        /// The high bytes of each column of 32 rows.
        fn transpose_singles(_cpu: Avx2, rows: &[[u16; LANES]; 32]) -> [__m256i; LANES] {
            // Shuffles stay within a vector's halves, so those take rows that are 16 apart.
            let row = |index: usize| _mm256_set_m128i(cast(rows[index + 16]), cast(rows[index]));
            let mut words = [_mm256_setzero_si256(); LANES];
            for (index, word) in words.iter_mut().enumerate() {
                let odd = _mm256_and_si256(row(2 * index + 1), _mm256_set1_epi16(-0x100));
                *word = _mm256_or_si256(_mm256_srli_epi16::<8>(row(2 * index)), odd);
            }
            // Three perfect shuffles transpose eight by eight.
            for _ in 0..3 {
                let old = words;
                for index in 0..4 {
                    words[2 * index] = _mm256_unpacklo_epi16(old[index], old[index + 4]);
                    words[2 * index + 1] = _mm256_unpackhi_epi16(old[index], old[index + 4]);
                }
            }
            words
        }

        /// For each column of 8 rows: its symbols, and a bit for each pair among its first `len` entries.
        fn transpose_pairs(_cpu: Avx2, rows: &[[u32; LANES]; 8], len: usize) -> ([[__m128i; 2]; 4], [u32; LANES]) {
            let rows: [__m256i; 8] = cast(*rows);
            let mut pairs = _mm256_setzero_si256();
            for row in rows.into_iter().rev() {
                let is_pair = _mm256_and_si256(row, _mm256_set1_epi32(1 << IS_PAIR_SHIFT));
                pairs = _mm256_add_epi32(_mm256_add_epi32(pairs, pairs), is_pair);
            }
            let pairs = _mm256_srli_epi32::<{ IS_PAIR_SHIFT as i32 }>(pairs);
            let mut words = [_mm256_setzero_si256(); 4];
            for (index, word) in words.iter_mut().enumerate() {
                *word = _mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(rows[2 * index]), rows[2 * index + 1]);
            }
            // Two perfect shuffles transpose four by four: columns 0 to 3 in the low halves, and 4 to 7 in the high.
            for _ in 0..2 {
                let old = words;
                for index in 0..2 {
                    words[2 * index] = _mm256_unpacklo_epi32(old[index], old[index + 2]);
                    words[2 * index + 1] = _mm256_unpackhi_epi32(old[index], old[index + 2]);
                }
            }
            (cast(words), cast(_mm256_and_si256(pairs, _mm256_set1_epi32((1 << len.min(8)) - 1))))
        }

        fn pack_eight(_cpu: Avx2, symbols: __m128i, pairs: u8) -> [u8; 16] {
            cast(_mm_shuffle_epi8(symbols, cast(const { &packings::<256>(2) }[usize::from(pairs)])))
        }
    }

    impl Gather for Avx2 {
        const INTERLEAVES: bool = true;

        #[inline(always)]
        fn singles(self, entries: &SingleEntries, len: usize, lanes: usize, literals: &mut Literals) {
            let tiles = entries.as_chunks().0.as_chunks().0;
            for (index, rows) in tiles[..len.div_ceil(32)].iter().enumerate() {
                for (literals, column) in literals[..lanes].iter_mut().zip(transpose_singles(self, rows)) {
                    store(&mut literals[32 * index..], column);
                }
            }
        }

        #[inline(always)]
        fn pairs(
            self,
            entries: &PairEntries,
            len: usize,
            lanes: usize,
            literals: &mut Literals,
        ) -> [usize; LANES] {
            let (tiles, mut ends) = (&entries.as_chunks().0.as_chunks().0[..len.div_ceil(8)], [0; LANES]);
            for (index, rows) in tiles.iter().enumerate() {
                // The columns pass through memory, from where they are cheaper to fetch than from vectors.
                let mut columns = transpose_pairs(self, rows, len - 8 * index);
                core::hint::black_box(&mut columns);
                for (lane, end) in ends[..lanes].iter_mut().enumerate() {
                    let (symbols, pairs) = (columns.0[lane % 4][lane / 4], columns.1[lane] as u8);
                    let target =
                        window_mut(&mut literals[lane], *end).expect("a tile gives 16 literals at most");
                    *target = pack_eight(self, symbols, pairs);
                    *end += 8 + u32::from(pairs).count_ones() as usize;
                }
            }
            // The last tile's rows past `len` have counted as one literal each.
            ends.map(|end| end.saturating_sub(8 * tiles.len() - len))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out<C: Gather, T: Copy, const N: usize>(entries: &[T; N]) -> [T; N] {
        let place =
            |index: usize| if C::INTERLEAVES { index % LANES * (N / LANES) + index / LANES } else { index };
        core::array::from_fn(|index| entries[place(index)])
    }

    fn check<C: Gather>(cpu: C) {
        let (mut expected, mut actual) = ([[0; BATCH_LEN]; LANES], [[0; BATCH_LEN]; LANES]);
        for len in 0..=BATCH_LEN {
            let noise = zcodecs_test_support::noise(len as u64, size_of::<SingleEntries>());
            let (singles, pairs) = (zcodecs_simd::load(&noise), zcodecs_simd::load(&noise));
            Portable.singles(&singles, len, LANES, &mut expected);
            cpu.singles(&laid_out::<C, _, _>(&singles), len, LANES, &mut actual);
            assert!((0..LANES).all(|lane| actual[lane][..len] == expected[lane][..len]));

            let lens = Portable.pairs(&pairs, len / 2, LANES, &mut expected);
            assert_eq!(cpu.pairs(&laid_out::<C, _, _>(&pairs), len / 2, LANES, &mut actual), lens);
            assert!((0..LANES).all(|lane| actual[lane][..lens[lane]] == expected[lane][..lens[lane]]));
        }
    }

    #[test]
    fn vectors_gather_the_portable_literals() {
        zcodecs_kernels::with_vectors!(|cpu| check(cpu));
    }
}
