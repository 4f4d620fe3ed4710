//! Turning sequences into codes and extra bits, and gathering the literals between them.

use core::hint::select_unpredictable as select;

use super::distribution::MAX_SYMBOLS;
use crate::encode::sequences::Slot;
use crate::format::{Alphabet, LITERAL_LENGTHS, MATCH_LENGTHS};

/// How often each code occurs: of literal lengths, offsets and match lengths, as the format orders them.
pub type Counts = [[u32; MAX_SYMBOLS]; 3];

/// A sequence as it is written.
#[derive(Clone, Copy)]
pub struct Coded {
    /// In the order of [`Counts`].
    pub codes: [u32; 3],
    pub extra_bits: u64,
    pub extra_count: u32,
}

impl Coded {
    #[inline(always)]
    fn pack(self) -> Slot {
        let [a, b, c] = self.codes;
        [
            self.extra_bits as u32,
            (self.extra_bits >> 32) as u32,
            a | b << 8 | c << 16 | self.extra_count << 24,
        ]
    }

    #[inline(always)]
    pub fn unpack(&[low, high, bytes]: &Slot) -> Self {
        Self {
            codes: [bytes & 0xff, bytes >> 8 & 0xff, bytes >> 16 & 0xff],
            extra_bits: u64::from(low) | u64::from(high) << 32,
            extra_count: bytes >> 24,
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

/// Replaces each sequence of `data` with its [`Coded`] form and counts the codes. Copies the literals to
/// `literals`, and returns how many there are.
#[inline(always)]
pub fn code_sequences(
    data: &[u8],
    slots: &mut [Slot],
    repeats: &mut [u32; 3],
    counts: &mut Counts,
    literals: &mut [u8],
) -> usize {
    let (mut position, mut gathered) = (0u32, 0u32);
    let mut latest = *repeats;
    for slot in slots {
        let [literal_len, match_len, distance] = *slot;
        let (from, to, len) = (position as usize, gathered as usize, literal_len as usize);
        match data.get(from..from + 32) {
            Some(source) if len <= 32 => literals[to..to + 32].copy_from_slice(source),
            _ => literals[to..to + len].copy_from_slice(&data[from..from + len]),
        }
        position += literal_len + match_len;
        gathered += literal_len;

        let offset = offset_value(&mut latest, distance, literal_len > 0);
        let offset_code = (offset | 1).ilog2();
        let (literal_code, literal_count) = literal_length_code(literal_len);
        let (match_code, match_count) = match_length_code(match_len);
        let low_bits = |value: u32, count: u32| u64::from(value & ((1 << count) - 1));
        let mut extra_bits = low_bits(offset, offset_code);
        extra_bits = extra_bits << match_count | low_bits(match_len - 3, match_count);
        extra_bits = extra_bits << literal_count | low_bits(literal_len, literal_count);
        let codes = [literal_code, offset_code, match_code];
        for (counts, code) in counts.iter_mut().zip(codes) {
            counts[code as usize % MAX_SYMBOLS] += 1;
        }
        *slot = Coded { codes, extra_bits, extra_count: offset_code + match_count + literal_count }.pack();
    }
    *repeats = latest;
    let rest = &data[position as usize..];
    literals[gathered as usize..][..rest.len()].copy_from_slice(rest);
    gathered as usize + rest.len()
}
