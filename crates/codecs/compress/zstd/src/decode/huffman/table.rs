//! The look-up tables of a Huffman code (4.2.1.3). Both are indexed by the next 11 bits.

use super::weights::{WEIGHTS, Weights};
use crate::decode::cpu::on_best_cpu;
use crate::format::MAX_HUFFMAN_BITS;

pub const TABLE_LEN: usize = 1 << MAX_HUFFMAN_BITS;

/// The length of the first code in the low byte, and its symbol in the high one.
pub type Singles = [u16; TABLE_LEN];

/// The first two codes, or one if two do not fit. From the lowest byte: their total length, 1 if they are two, and
/// their symbols.
pub type Pairs = [u32; TABLE_LEN];
pub const IS_PAIR_SHIFT: u32 = 8;

/// The symbols in the order of their codes: by weight, and then by value.
pub struct Sorted {
    symbols: [u8; 256],
    /// Where the symbols of each weight start.
    starts: [u16; WEIGHTS + 1],
    max_bits: u32,
}

impl Sorted {
    pub const EMPTY: Self = Self { symbols: [0; 256], starts: [0; WEIGHTS + 1], max_bits: 0 };

    pub fn set(&mut self, code: &Weights) {
        let len = code.len.next_multiple_of(2);
        let (mut fronts, mut backs) = ([0u32; 16], [0u32; 16]);
        let mut end = len as u16 - code.counts.iter().sum::<u16>();
        backs[0] = end.into();
        for weight in 1..WEIGHTS {
            (self.starts[weight], fronts[weight]) = (end, end.into());
            end += code.counts[weight];
            backs[weight] = end.into();
        }
        (self.starts[WEIGHTS], self.max_bits) = (end, code.max_bits);
        // Neighbours often share a weight. From both ends at once, fewer wait for the same counter.
        for low in 0..len / 2 {
            let high = len - 1 - low;
            let front = &mut fronts[usize::from(code.weights[low % 256] % 16)];
            self.symbols[*front as usize % 256] = low as u8;
            *front += 1;
            let back = &mut backs[usize::from(code.weights[high % 256] % 16)];
            *back -= 1;
            self.symbols[*back as usize % 256] = high as u8;
        }
    }

    /// How often, out of 256, two codes fit one look-up, if symbols are as frequent as their codes imply.
    pub fn pair_share(&self) -> usize {
        let mut shares = [0; WEIGHTS];
        for (bits, symbols) in self.by_length() {
            shares[bits as usize] = symbols.len() * (TABLE_LEN >> bits);
        }
        let (mut no_longer, mut pairs) = (0, 0);
        for bits in 1..WEIGHTS {
            no_longer += shares[bits];
            pairs += no_longer * shares[WEIGHTS - 1 - bits];
        }
        pairs / (TABLE_LEN * TABLE_LEN / 256)
    }

    /// Each length of code, from the longest, with its symbols.
    #[inline(always)]
    fn by_length(&self) -> impl Iterator<Item = (u32, &[u8])> {
        (1..self.max_bits as usize + 1).map(|weight| {
            let range = usize::from(self.starts[weight])..usize::from(self.starts[weight + 1]);
            (self.max_bits + 1 - weight as u32, &self.symbols[range])
        })
    }
}

on_best_cpu! {
    pub fn build_singles(_cpu, sorted: &Sorted, table: &mut Singles) {
        let mut rest = &mut table[..];
        for (bits, symbols) in sorted.by_length() {
            let (span, part);
            span = TABLE_LEN >> bits;
            (part, rest) = rest.split_at_mut(symbols.len() * span);
            match span {
                1 => fill::<1>(part, symbols, bits),
                2 => fill::<2>(part, symbols, bits),
                4 => fill::<4>(part, symbols, bits),
                8 => fill::<8>(part, symbols, bits),
                _ => {
                    for (index, entries) in part.as_chunks_mut().0.iter_mut().enumerate() {
                        *entries = [single(symbols[index >> (MAX_HUFFMAN_BITS - 4 - bits)], bits); 16];
                    }
                }
            }
        }
    }
}

/// [`build_singles`] in the least code: a pass over the symbols for each weight.
pub fn build_singles_plainly(code: &Weights, table: &mut Singles) {
    let mut entries = table.iter_mut();
    for bits in (1..code.max_bits + 1).rev() {
        for (symbol, &weight) in code.weights.iter().enumerate() {
            if u32::from(weight) == code.max_bits + 1 - bits {
                entries
                    .by_ref()
                    .take(TABLE_LEN >> bits)
                    .for_each(|entry| *entry = single(symbol as u8, bits));
            }
        }
    }
}

#[inline(always)]
fn single(symbol: u8, bits: u32) -> u16 {
    u16::from(symbol) << 8 | bits as u16
}

#[inline(always)]
fn fill<const SPAN: usize>(part: &mut [u16], symbols: &[u8], bits: u32) {
    for (entries, &symbol) in part.as_chunks_mut().0.iter_mut().zip(symbols) {
        *entries = [single(symbol, bits); SPAN];
    }
}

on_best_cpu! {
    pub fn build_pairs(_cpu, sorted: &Sorted, singles: &Singles, table: &mut Pairs) {
        let mut rest = &mut table[..];
        for (bits, symbols) in sorted.by_length() {
            let [first, others @ ..] = symbols else { continue };
            let (span, model, part);
            span = TABLE_LEN >> bits;
            (model, rest) = rest.split_at_mut(span);
            (part, rest) = rest.split_at_mut(others.len() * span);
            for (index, entry) in model.iter_mut().enumerate() {
                let [more_bits, second] = singles[(index << bits) % TABLE_LEN].to_le_bytes();
                let total = bits as u8 + more_bits;
                let (single, pair) = ([bits as u8, 0, *first, 0], [total, 1, *first, second]);
                *entry = u32::from_le_bytes(if u32::from(total) <= MAX_HUFFMAN_BITS { pair } else { single });
            }
            // The same codes follow every symbol of this length.
            match span {
                1 => vary::<1>(part, model, *first, others),
                2 => vary::<2>(part, model, *first, others),
                4 => vary::<4>(part, model, *first, others),
                _ => vary::<8>(part, model, *first, others),
            }
        }
    }
}

/// Repeats `model`, whose first symbol is `first`, for each of the `others`.
#[inline(always)]
fn vary<const N: usize>(part: &mut [u32], model: &[u32], first: u8, others: &[u8]) {
    let model = model.as_chunks::<N>().0;
    let part = part.as_chunks_mut::<N>().0;
    let varied = |entries: [u32; N], symbol: u8| entries.map(|entry| entry ^ u32::from(symbol ^ first) << 16);
    if let &[model] = model {
        part.iter_mut().zip(others).for_each(|(entries, &symbol)| *entries = varied(model, symbol));
    } else if N == 8 {
        let log = model.len().trailing_zeros();
        for (index, entries) in part.iter_mut().enumerate() {
            *entries = varied(model[index & (model.len() - 1)], others[index >> log]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plain_table_equals_the_fast_one() {
        // Weights given directly, with the last implied: codes of 1 to 11 bits, and of 2 and 3 bits with gaps.
        for description in [&[138, 0xba, 0x98, 0x76, 0x54, 0x32, 0x10][..], &[133, 0x20, 0x12, 0x01]] {
            let code = Weights::read(&mut { description }).unwrap();
            let (mut sorted, mut fast, mut plain) = (Sorted::EMPTY, [0; TABLE_LEN], [1; TABLE_LEN]);
            sorted.set(&code);
            build_singles(&sorted, &mut fast);
            build_singles_plainly(&code, &mut plain);
            assert!(fast == plain);
        }
    }
}
