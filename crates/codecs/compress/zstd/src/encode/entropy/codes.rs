//! Turning sequences into codes and extra bits.

use core::hint::select_unpredictable as select;

use super::distribution::FIRST_SYMBOLS;
use crate::encode::sequences::Slot;
use crate::format::{Alphabet, LITERAL_LENGTHS, MATCH_LENGTHS};

/// A sequence as it is written.
#[derive(Clone, Copy)]
pub struct Coded {
    pub symbols: [u8; 3],
    pub extra_bits: u64,
    pub extra_count: u32,
}

impl Coded {
    #[inline(always)]
    fn pack(self) -> Slot {
        let [a, b, c] = self.symbols;
        let [low, high] = bytemuck::cast(self.extra_bits);
        [low, high, u32::from_ne_bytes([a, b, c, self.extra_count as u8])]
    }

    #[inline(always)]
    pub fn unpack(slot: &Slot) -> Self {
        let bytes = bytemuck::bytes_of(slot);
        Self {
            symbols: [bytes[8], bytes[9], bytes[10]],
            extra_bits: zcodecs_simd::load(bytes),
            extra_count: bytes[11].into(),
        }
    }
}

/// Lengths below this are looked up. From here on, each code covers a power of two.
const LISTED: usize = 256;

/// For each length above the alphabet's least, its code and its number of extra bits.
const fn list(alphabet: &Alphabet) -> [[u8; 2]; LISTED] {
    let mut list = [[0; 2]; LISTED];
    let (mut value, mut code) = (0, 0);
    while value < LISTED {
        if alphabet.bases[code + 1] - alphabet.bases[0] == value as u32 {
            code += 1;
        }
        list[value] = [code as u8, alphabet.extra_bits[code]];
        value += 1;
    }
    list
}

#[inline(always)]
fn length_code(list: &[[u8; 2]; LISTED], value: u32) -> (u32, u32) {
    if let Some(&[code, extra_count]) = list.get(value as usize) {
        return (code.into(), extra_count.into());
    }
    let [code, extra_count] = list[LISTED - 1].map(u32::from);
    (code + value.ilog2() - extra_count, value.ilog2())
}

/// The code of a literal length, and its number of extra bits.
#[inline(always)]
pub fn literal_length_code(len: u32) -> (u32, u32) {
    length_code(&const { list(&LITERAL_LENGTHS) }, len)
}

/// The code of a match length, and its number of extra bits.
#[inline(always)]
pub fn match_length_code(len: u32) -> (u32, u32) {
    length_code(&const { list(&MATCH_LENGTHS) }, len - 3)
}

/// The value that names `distance`: 1 to 3 for a repeat offset, or else 3 more. Updates `repeats` as the
/// decoder will.
#[inline(always)]
pub fn offset_value(repeats: &mut [u32; 3], distance: u32, has_literals: bool) -> u32 {
    let [first, second, third] = *repeats;
    // Without literals the first cannot be named, the others move up, and the last name goes to `first - 1`.
    let shift = u32::from(has_literals);
    let is_first = distance == select(has_literals, first, 0);
    let mut value = select(distance == select(has_literals, 0, first - 1), 3, distance + 3);
    value = select(distance == third, 2 + shift, value);
    value = select(distance == second, 1 + shift, value);
    value = select(is_first, 1, value);
    *repeats = [distance, select(is_first, second, first), select(value <= 1 + shift, third, second)];
    value
}

/// Replaces each sequence with its [`Coded`] form.
pub fn code_sequences(#[allow(unused_mut)] mut slots: &mut [Slot], repeats: &mut [u32; 3]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Avx2::detect() {
        let groups;
        (groups, slots) = slots.as_chunks_mut();
        super::codes_avx2::code_groups(cpu, groups, repeats);
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(cpu) = zcodecs_simd::Neon::detect() {
        let groups;
        (groups, slots) = slots.as_chunks_mut();
        super::codes_neon::code_groups(cpu, groups, repeats);
    }
    slots.iter_mut().for_each(|slot| *slot = code_sequence(*slot, repeats).pack());
}

#[inline(always)]
fn code_sequence([literal_len, match_len, distance]: Slot, repeats: &mut [u32; 3]) -> Coded {
    let offset = offset_value(repeats, distance, literal_len > 0);
    let offset_code = offset.ilog2();
    let (literal_code, literal_count) = literal_length_code(literal_len);
    let (match_code, match_count) = match_length_code(match_len);
    let low_bits = |value: u32, count: u32| u64::from(value & ((1 << count) - 1));
    let mut extra_bits = low_bits(offset, offset_code);
    extra_bits = extra_bits << match_count | low_bits(match_len - 3, match_count);
    extra_bits = extra_bits << literal_count | low_bits(literal_len, literal_count);
    let codes = [literal_code, offset_code, match_code];
    let symbols = core::array::from_fn(|field| FIRST_SYMBOLS[field] + codes[field] as u8);
    Coded { symbols, extra_bits, extra_count: offset_code + match_count + literal_count }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use zcodecs_test_support::Random;

    use super::*;

    #[test]
    fn the_fastest_path_agrees_with_the_scalar_one() {
        let mut random = Random(1);
        let lengths =
            (0..300).chain((9..17).flat_map(|log| [(1 << log) - 1, 1 << log])).chain([(1 << 17) - 1]);
        let mut slots: Vec<Slot> = lengths.map(|len| [len, len + 3, len + 1]).collect();
        slots.extend((2..=30).flat_map(|log| [[1, 3, (1 << log) - 3], [1, 3, (1 << log) - 1]]));
        slots.extend((3..=30).map(|log| [0, 3, (1 << log) - 4]));
        slots.extend((0..5000).map(|_| [random.below(2), 3, 1 + random.below(5)].map(|field| field as u32)));
        let (mut repeats, mut expected_repeats) = ([1, 4, 8], [1, 4, 8]);
        let expected: Vec<_> =
            slots.iter().map(|&slot| code_sequence(slot, &mut expected_repeats).pack()).collect();
        code_sequences(&mut slots, &mut repeats);
        assert!(slots == expected && repeats == expected_repeats);
    }
}
