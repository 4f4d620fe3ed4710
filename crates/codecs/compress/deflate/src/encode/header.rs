//! The header of a dynamic block (RFC 1951, 3.2.7).

use zcodecs_kernels::huffman::code_lengths;

use super::bits::Bits;
use super::codewords::assign_codewords;
use crate::format::*;

const HEADER_SYMBOLS: usize = HEADER_ORDER.len();

pub struct Header {
    main_count: usize,
    distance_count: usize,
    /// The code lengths with their runs collapsed: header symbols, and the values of their extra bits.
    list: [[u8; 2]; SYMBOLS],
    list_len: usize,
    lengths: [u8; HEADER_SYMBOLS],
    listed_lengths: usize,
    pub bit_len: u32,
}

fn extra_bits(symbol: usize) -> u32 {
    const BITS: [u8; 4] = [0, REPEATS[0].extra_bits, REPEATS[1].extra_bits, REPEATS[2].extra_bits];
    BITS[symbol.saturating_sub(FIRST_REPEAT - 1)].into()
}

impl Header {
    #[inline(never)]
    pub fn new(lengths: &[u8; SYMBOLS]) -> Self {
        let used =
            |lengths: &[u8]| lengths.iter().rposition(|&length| length != 0).map_or(1, |last| last + 1);
        let (main, distances) = lengths.split_at(MAIN_SYMBOLS);
        let (main_count, distance_count) = (used(main), used(distances));
        let mut header = Self {
            main_count,
            distance_count,
            list: [[0; 2]; _],
            list_len: 0,
            lengths: [0; _],
            listed_lengths: 0,
            bit_len: 0,
        };
        let mut frequencies = [0; HEADER_SYMBOLS];
        for lengths in [&main[..main_count], &distances[..distance_count]] {
            collapse_runs(lengths, |symbol, extra| {
                frequencies[symbol] += 1;
                header.list[header.list_len] = [symbol as u8, extra as u8];
                header.list_len += 1;
            });
        }
        code_lengths(&frequencies, HEADER_CODE_BITS as u32, &mut header.lengths);
        header.listed_lengths = used(&HEADER_ORDER.map(|symbol| header.lengths[usize::from(symbol)])).max(4);
        let symbol_bits =
            |symbol: usize| frequencies[symbol] * (u32::from(header.lengths[symbol]) + extra_bits(symbol));
        header.bit_len =
            14 + 3 * header.listed_lengths as u32 + (0..HEADER_SYMBOLS).map(symbol_bits).sum::<u32>();
        header
    }

    pub fn write(&self, bits: &mut Bits) {
        bits.put((self.main_count - FIRST_LENGTH) as u32, 5);
        bits.put(self.distance_count as u32 - 1, 5);
        bits.put(self.listed_lengths as u32 - 4, 4);
        for &symbol in &HEADER_ORDER[..self.listed_lengths] {
            bits.put(self.lengths[usize::from(symbol)], 3);
        }
        let mut codewords = [0; HEADER_SYMBOLS];
        assign_codewords(&self.lengths, |symbol, codeword| codewords[symbol] = codeword);
        for &[symbol, extra] in &self.list[..self.list_len] {
            let (symbol, length) = (usize::from(symbol), self.lengths[usize::from(symbol)]);
            bits.put(
                u64::from(codewords[symbol]) | u64::from(extra) << length,
                u32::from(length) + extra_bits(symbol),
            );
        }
    }
}

fn collapse_runs(mut lengths: &[u8], mut push: impl FnMut(usize, usize)) {
    let mut previous = 0;
    while let [length, ..] = *lengths {
        // One test for both kinds of run, since most lengths start neither.
        let repeated = if length == 0 { 0 } else { previous };
        let mut taken = 1;
        if lengths.first_chunk() == Some(&[repeated; 3]) {
            let longest = if length == 0 { 138 } else { 6 };
            taken = lengths.iter().take(longest).take_while(|&&other| other == length).count();
            let repeat = if length == 0 { 1 + usize::from(taken >= REPEATS[2].base.into()) } else { 0 };
            push(FIRST_REPEAT + repeat, taken - usize::from(REPEATS[repeat].base));
        } else {
            push(length.into(), 0);
        }
        (previous, lengths) = (length, &lengths[taken..]);
    }
}
