//! Decoding Huffman-coded literals.

use alloc::boxed::Box;

use zcodecs_core::memory;

use super::bits::Words;
use super::fault::Fault;
use super::weights::Weights;
use crate::format::MAX_HUFFMAN_BITS;

const TABLE_LEN: usize = 1 << MAX_HUFFMAN_BITS;
/// How many codes fit the 57 bits that one load gives.
const ROUND: usize = 5;

/// For any next 11 bits: the length of the code that they start with, and its symbol.
type Table = [[u8; 2]; TABLE_LEN];

#[derive(Default)]
pub struct Huffman {
    table: Option<Box<Table>>,
    is_built: bool,
}

impl Huffman {
    pub fn forget(&mut self) {
        self.is_built = false;
    }

    pub fn is_built(&self) -> bool {
        self.is_built
    }

    pub fn build(&mut self, code: &Weights) -> Result<(), Fault> {
        let table = match &mut self.table {
            Some(table) => table,
            empty => empty.insert(memory::zeroed_box().map_err(|_| Fault::OutOfMemory)?),
        };
        let mut starts = [0u16; 17];
        for &weight in &code.weights[..code.len] {
            starts[usize::from(weight & 15) + 1] += 1;
        }
        for weight in 1..starts.len() {
            starts[weight] += starts[weight - 1];
        }
        let (mut sorted, mut next) = ([0; 256], starts);
        for (symbol, &weight) in code.weights[..code.len].iter().enumerate() {
            let next = &mut next[usize::from(weight & 15)];
            sorted[usize::from(*next as u8)] = symbol as u8;
            *next += 1;
        }
        let mut rest = &mut table[..];
        for weight in 1..=code.max_bits as usize {
            let symbols = &sorted[starts[weight].into()..starts[weight + 1].into()];
            let bits = code.max_bits as u8 + 1 - weight as u8;
            let span = TABLE_LEN >> bits;
            let part;
            (part, rest) = rest.split_at_mut(symbols.len() * span);
            match span {
                1 => fill::<1>(part, symbols, bits, 1),
                2 => fill::<2>(part, symbols, bits, 1),
                4 => fill::<4>(part, symbols, bits, 1),
                8 => fill::<8>(part, symbols, bits, 1),
                _ => fill::<16>(part, symbols, bits, span / 16),
            }
        }
        self.is_built = true;
        Ok(())
    }

    /// Fills `output` from the streams in `bytes[start..]`.
    pub fn decode(&self, bytes: &[u8], start: usize, four: bool, output: &mut [u8]) -> Result<(), Fault> {
        let table = self.table.as_deref().ok_or(Fault::NoHuffmanTable)?;
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                if four {
                    four_streams(table, bytes, start, output)
                } else {
                    Stream::new(bytes, start, bytes.len())?.finish(table, Words(bytes), start, output)
                }
            },
        )
        .ok_or(Fault::HuffmanStream)
    }
}

#[inline(always)]
fn fill<const N: usize>(part: &mut [[u8; 2]], symbols: &[u8], bits: u8, repeats: usize) {
    for (span, &symbol) in part.as_chunks_mut::<N>().0.chunks_exact_mut(repeats).zip(symbols) {
        span.fill([[bits, symbol]; N]);
    }
}

/// The place in a stream, as the index of its next bit less 56, so that it divides into the index of a word.
#[derive(Clone, Copy)]
struct Stream(isize);

impl Stream {
    #[inline(always)]
    fn new(bytes: &[u8], start: usize, end: usize) -> Option<Self> {
        let mark = bytes.get(start..end)?.last()?.checked_ilog2()?;
        Some(Self(8 * (end as isize - 1) + mark as isize - 57))
    }

    /// The next 57 bits or more, at the top of a word.
    #[inline(always)]
    fn peek(self, words: Words) -> u64 {
        words.at(self.0 >> 3) << (!self.0 & 7)
    }

    #[inline(always)]
    fn symbol(&mut self, table: &Table, word: &mut u64) -> u8 {
        let [bits, symbol] = table[(*word >> (64 - MAX_HUFFMAN_BITS)) as usize];
        *word = word.wrapping_shl(bits.into());
        self.0 -= isize::from(bits);
        symbol
    }

    /// Fills `output`, and checks that this uses up the stream that begins at `start`.
    #[inline(always)]
    fn finish(mut self, table: &Table, words: Words, start: usize, output: &mut [u8]) -> Option<()> {
        for round in output.chunks_mut(ROUND) {
            let mut word = self.peek(words);
            round.fill_with(|| self.symbol(table, &mut word));
        }
        (self.0 + 57 == 8 * start as isize).then_some(())
    }
}

#[inline(always)]
fn four_streams(table: &Table, bytes: &[u8], start: usize, output: &mut [u8]) -> Option<()> {
    let sizes = bytes.get(start..start + 6)?.as_chunks().0;
    let mut bounds = [start + 6, 0, 0, 0, bytes.len()];
    for index in 0..3 {
        bounds[index + 1] = bounds[index] + usize::from(u16::from_le_bytes(sizes[index]));
    }
    let stream = |index: usize| Stream::new(bytes, bounds[index], bounds[index + 1]);
    let mut streams = [stream(0)?, stream(1)?, stream(2)?, stream(3)?];
    let quarter = output.len().div_ceil(4);
    let (first, rest) = output.split_at_mut_checked(quarter)?;
    let (second, rest) = rest.split_at_mut_checked(quarter)?;
    let (third, fourth) = rest.split_at_mut_checked(quarter)?;
    let words = Words(bytes);
    let done = fourth.len() / ROUND * ROUND;
    fn rounds(part: &mut [u8]) -> core::slice::IterMut<'_, [u8; ROUND]> {
        part.as_chunks_mut().0.iter_mut()
    }
    for (((a, b), c), d) in rounds(first).zip(rounds(second)).zip(rounds(third)).zip(rounds(fourth)) {
        let mut word =
            [streams[0].peek(words), streams[1].peek(words), streams[2].peek(words), streams[3].peek(words)];
        for index in 0..ROUND {
            a[index] = streams[0].symbol(table, &mut word[0]);
            b[index] = streams[1].symbol(table, &mut word[1]);
            c[index] = streams[2].symbol(table, &mut word[2]);
            d[index] = streams[3].symbol(table, &mut word[3]);
        }
    }
    for ((stream, part), start) in streams.into_iter().zip([first, second, third, fourth]).zip(bounds) {
        stream.finish(table, words, start, &mut part[done..])?;
    }
    Some(())
}
