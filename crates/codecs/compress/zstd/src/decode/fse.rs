//! FSE: reading a distribution, and building its decoding table (4.1.1).

use super::IS_MICROCONTROLLER;
use super::cpu::{Portable, on_best_cpu};
use super::flaw::Flaw;
use super::frame::little_endian;
use crate::format::{self, Alphabet, MIN_FSE_LOG};

/// More than any alphabet has.
pub const MAX_SYMBOLS: usize = 64;
const MAX_STATES: usize = 512;
/// Where a table's entry has the base of its next state (16 bits), and how many bits are added to it (8 bits).
pub const NEXT_BASE_SHIFT: u32 = 32;
pub const NEXT_BITS_SHIFT: u32 = 56;
/// Where it has how many bits are added to its value, whose base is the low 32 bits.
pub const VALUE_BITS_SHIFT: u32 = 48;

/// A symbol's entry, with no next state.
#[inline(always)]
pub fn entry(base: u32, extra_bits: u8) -> u64 {
    u64::from(base) | u64::from(extra_bits) << VALUE_BITS_SHIFT
}

/// For each accuracy, what the step of the spread must be multiplied by to give 1.
const INVERSE_STEPS: [usize; 5] = {
    let (mut inverses, mut index) = ([1; 5], 0);
    while index < inverses.len() {
        let size = 1 << MIN_FSE_LOG << index;
        while inverses[index] * (size / 2 + size / 8 + 3) % size != 1 {
            inverses[index] += 1;
        }
        index += 1;
    }
    inverses
};

/// How many states of an FSE table each symbol has.
#[derive(Clone, Debug)]
pub struct Distribution {
    counts: [i16; MAX_SYMBOLS],
    len: usize,
    /// The table has `1 << log` states.
    pub log: u32,
}

impl Distribution {
    pub fn predefined(alphabet: &Alphabet) -> Self {
        let (mut counts, len) = ([0; MAX_SYMBOLS], alphabet.predefined.len());
        counts.iter_mut().zip(alphabet.predefined).for_each(|(count, share)| *count = *share);
        Self { counts, len, log: alphabet.predefined_log }
    }

    /// Reads a description from the front of `input`.
    pub fn read(input: &mut &[u8], symbols: usize, max_log: u32) -> Result<Self, Flaw> {
        read(input, symbols, max_log)
    }

    #[inline(always)]
    fn parse(input: &mut &[u8], symbols: usize, max_log: u32) -> Result<Self, Flaw> {
        let bytes = *input;
        let peek = |position: usize| {
            let rest = bytes.get(position / 8..).unwrap_or_default();
            let word =
                rest.first_chunk().map_or_else(|| little_endian(rest) as u32, |w| u32::from_le_bytes(*w));
            word >> (position % 8)
        };
        let log = (peek(0) & 15) + MIN_FSE_LOG;
        if log > max_log {
            return Err(Flaw::Distribution);
        }
        let (mut counts, mut len, mut position) = ([0; MAX_SYMBOLS], 0, 4);
        let (mut left, mut width) = (1u32 << log, log);
        while left > 0 {
            if len >= symbols {
                return Err(Flaw::Distribution);
            }
            // The value is from 0 to `left + 1`, and the lowest ones take a bit less.
            let bits = peek(position);
            let short_values = (2 << width) - (left + 2);
            let low = bits & ((1 << width) - 1);
            let is_long = low >= short_values;
            let extra = (bits >> width & u32::from(is_long)) * ((1 << width) - short_values);
            let value = low + extra;
            position += width as usize + usize::from(is_long);
            counts[len % MAX_SYMBOLS] = value as i16 - 1;
            left -= value.abs_diff(1);
            len += 1;
            width = 31 - (left + 1).leading_zeros();
            // A count of 0 is followed by how many more there are, in fields of two bits, of which 3 goes on.
            let mut more_zeros = value == 1;
            while more_zeros && len < symbols {
                let zeros = peek(position) & 3;
                position += 2;
                len += zeros as usize;
                more_zeros = zeros == 3;
            }
        }
        *input = bytes.get(position.div_ceil(8)..).ok_or(Flaw::Distribution)?;
        Ok(Self { counts, len, log })
    }

    /// The count of each symbol up to the last one present, in which -1 means "less than one".
    pub fn counts(&self) -> &[i16] {
        self.counts.get(..self.len).unwrap_or_default()
    }

    #[inline(always)]
    fn fill(&self, cpu: impl NextStates, bases: &[u32], extra_bits: &[u8], table: &mut [u64]) {
        let size = 1 << self.log;
        let mut spread = [0; MAX_STATES + 32];
        let mut stride = 1;
        if IS_MICROCONTROLLER || self.counts.iter().fold(0, |all, count| all | count) < 0 {
            format::spread_symbols(self.counts(), spread.get_mut(..size).unwrap_or_default());
        } else {
            // No state is set aside, so the spread is a multiplication, which its inverse undoes.
            stride = INVERSE_STEPS[(self.log - MIN_FSE_LOG) as usize];
            let mut start = 0;
            for (symbol, &count) in self.counts().iter().enumerate() {
                let end = start + count as usize;
                // Whole vectors overshoot by less than 32, and the next symbol overwrites that.
                loop {
                    spread[start % MAX_STATES..][..32].fill(symbol as u8);
                    start += 32;
                    if start >= end {
                        break;
                    }
                }
                start = end;
            }
        }
        // At first an entry holds only its rank, which counts up from its symbol's count.
        let mut next = [0; MAX_SYMBOLS];
        for (((next, &base), &bits), count) in next.iter_mut().zip(bases).zip(extra_bits).zip(&self.counts) {
            *next = entry(base, bits) | u64::from(count.unsigned_abs()) << NEXT_BASE_SHIFT;
        }
        let mask = (size - 1) % MAX_STATES;
        let mut index = 0;
        let table = table.get_mut(..size).unwrap_or_default().as_chunks_mut::<4>().0;
        for entries in table.iter_mut() {
            for entry in entries {
                let next = &mut next[usize::from(spread[index & mask]) % MAX_SYMBOLS];
                *entry = *next;
                *next += 1 << NEXT_BASE_SHIFT;
                index += stride;
            }
        }
        for entries in table {
            cpu.set_next_states(entries, self.log);
        }
    }
}

on_best_cpu! {
    fn read(_cpu, input: &mut &[u8], symbols: usize, max_log: u32) -> Result<Distribution, Flaw> {
        Distribution::parse(input, symbols, max_log)
    }
}

on_best_cpu! {
    /// Sets the first `1 << log` entries. Each is its symbol's [`entry`], with a next state.
    pub fn build_table(cpu, distribution: &Distribution, bases: &[u32], extra_bits: &[u8], table: &mut [u64]) {
        distribution.fill(cpu, bases, extra_bits, table);
    }
}

trait NextStates: Copy {
    /// [`set_next_state`] for four entries.
    #[inline(always)]
    fn set_next_states(self, entries: &mut [u64; 4], log: u32) {
        entries.iter_mut().for_each(|entry| set_next_state(entry, log));
    }
}

impl NextStates for Portable {}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl NextStates for zcodecs_simd::Simd128 {}

#[cfg(target_arch = "x86_64")]
use zcodecs_simd::Avx2 as Vector;
#[cfg(target_arch = "aarch64")]
use zcodecs_simd::Neon as Vector;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
impl NextStates for Vector {
    #[inline(always)]
    fn set_next_states(self, entries: &mut [u64; 4], log: u32) {
        set_next_states(self, entries, log);
    }
}

/// Turns an entry's rank into the base and the bits of its next state. A symbol with `count` states has the ranks from
/// `count` to twice that. Each takes the bits that scale it to the table's size or more, so together they cover it.
#[inline(always)]
fn set_next_state(entry: &mut u64, log: u32) {
    let rank = u32::from((*entry >> NEXT_BASE_SHIFT) as u16);
    let bits = log - (rank | 1).ilog2();
    let base = (rank << bits) - (1 << log);
    *entry ^= u64::from(rank ^ base) << NEXT_BASE_SHIFT | u64::from(bits) << NEXT_BITS_SHIFT;
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    /// [`set_next_state`] for four entries. A float's exponent serves as the logarithm.
    fn set_next_states(_cpu: Avx2, entries: &mut [u64; 4], log: u32) {
        use zcodecs_simd::arch::*;
        let old: __m256i = bytemuck::cast(*entries);
        let ranks = _mm256_and_si256(old, _mm256_set1_epi64x(0xffff << NEXT_BASE_SHIFT));
        let exponents = _mm256_srli_epi32::<23>(_mm256_castps_si256(_mm256_cvtepi32_ps(ranks)));
        let bits = _mm256_sub_epi32(_mm256_set1_epi64x(i64::from(127 + log) << 32), exponents);
        let bases = _mm256_sub_epi32(_mm256_sllv_epi32(ranks, bits), _mm256_set1_epi64x(1 << 32 << log));
        let next = _mm256_or_si256(bases, _mm256_slli_epi32::<{ NEXT_BITS_SHIFT as i32 - 32 }>(bits));
        *entries = bytemuck::cast(_mm256_or_si256(_mm256_xor_si256(old, ranks), next));
    }
}

#[cfg(target_arch = "aarch64")]
zcodecs_simd::kernel! {
    /// [`set_next_state`] for four entries. All that changes is in their high words.
    fn set_next_states(_cpu: Neon, entries: &mut [u64; 4], log: u32) {
        use zcodecs_simd::arch::*;
        let [a, b]: [uint32x4_t; 2] = bytemuck::cast(*entries);
        let (low, high) = (vuzp1q_u32(a, b), vuzp2q_u32(a, b));
        let ranks = vandq_u32(high, vdupq_n_u32(0xffff));
        let bits = vsubq_u32(vclzq_u32(ranks), vdupq_n_u32(31 - log));
        let bases = vsubq_u32(vshlq_u32(ranks, vreinterpretq_s32_u32(bits)), vdupq_n_u32(1 << log));
        let next = vorrq_u32(bases, vshlq_n_u32::<{ NEXT_BITS_SHIFT as i32 - 32 }>(bits));
        let high = vorrq_u32(veorq_u32(high, ranks), next);
        *entries = bytemuck::cast([vzip1q_u32(low, high), vzip2q_u32(low, high)]);
    }
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    #[test]
    fn vectors_give_the_portable_next_states() {
        let Some(cpu) = Vector::detect() else { return };
        for log in MIN_FSE_LOG..=MAX_STATES.ilog2() {
            for rank in 1..2u64 << log {
                let mut entries = [0, 1, 0x1f_0000_8000_0000, 0xff_0000_ffff_ffff]
                    .map(|rest| rest | rank << NEXT_BASE_SHIFT);
                let mut expected = entries;
                expected.iter_mut().for_each(|entry| set_next_state(entry, log));
                set_next_states(cpu, &mut entries, log);
                assert_eq!(entries, expected);
            }
        }
    }
}
