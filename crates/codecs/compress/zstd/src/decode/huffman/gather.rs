//! Turning the table entries that lanes have stored into their literals. Vectors do that for less than a lane's own
//! loop could.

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
            let mut count = 0;
            for entry in &entries[..len] {
                literals[lane][count..count + 2].copy_from_slice(&entry.to_le_bytes()[2..]);
                count += 1 + (entry >> IS_PAIR_SHIFT & 1) as usize;
            }
            counts[lane] = count;
        }
        counts
    }
}

impl Gather for Portable {}

#[cfg(target_arch = "aarch64")]
impl Gather for zcodecs_simd::Neon {}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl Gather for zcodecs_simd::Simd128 {}

/// x86 retires two stores in a cycle only if they share a cache line. So there the entries form rows with one of each
/// lane, which are transposed here.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use zcodecs_simd::arch::*;
    use zcodecs_simd::{Avx2, kernel, store, window_mut};

    use super::*;

    /// For each set of pairs among eight entries, the shuffle that drops the second byte of the others.
    const PACKINGS: &[[u8; 16]; 256] = &{
        let (mut packings, mut pairs) = ([[0; 16]; 256], 0);
        while pairs < 256 {
            let (mut byte, mut count) = (0, 0);
            while byte < 16 {
                if byte % 2 == 0 || pairs >> (byte / 2) & 1 == 1 {
                    packings[pairs][count] = byte;
                    count += 1;
                }
                byte += 1;
            }
            pairs += 1;
        }
        packings
    };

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

        fn pack(_cpu: Avx2, symbols: __m128i, pairs: u8) -> [u8; 16] {
            cast(_mm_shuffle_epi8(symbols, cast(PACKINGS[usize::from(pairs)])))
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
                    *target = pack(self, symbols, pairs);
                    *end += 8 + u32::from(pairs).count_ones() as usize;
                }
            }
            // The last tile's rows past `len` have counted as one literal each.
            ends.map(|end| end.saturating_sub(8 * tiles.len() - len))
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        fn interleaved<T: Copy, const N: usize>(entries: &[T; N]) -> [T; N] {
            core::array::from_fn(|index| entries[index % LANES * (N / LANES) + index / LANES])
        }

        #[test]
        fn vectors_gather_the_portable_literals() {
            let Some(cpu) = Avx2::detect() else { return };
            let (mut expected, mut actual) = ([[0; BATCH_LEN]; LANES], [[0; BATCH_LEN]; LANES]);
            for len in 0..=BATCH_LEN {
                let noise = zcodecs_test_support::noise(len as u64, size_of::<SingleEntries>());
                let (singles, pairs) = (zcodecs_simd::load(&noise), zcodecs_simd::load(&noise));
                Portable.singles(&singles, len, LANES, &mut expected);
                cpu.singles(&interleaved(&singles), len, LANES, &mut actual);
                assert!((0..LANES).all(|lane| actual[lane][..len] == expected[lane][..len]));

                let lens = Portable.pairs(&pairs, len / 2, LANES, &mut expected);
                assert_eq!(cpu.pairs(&interleaved(&pairs), len / 2, LANES, &mut actual), lens);
                assert!((0..LANES).all(|lane| actual[lane][..lens[lane]] == expected[lane][..lens[lane]]));
            }
        }
    }
}
