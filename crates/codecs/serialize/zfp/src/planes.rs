//! Coding a block's coefficients one bit plane at a time: "Bit planes" in FORMAT.md, whose steps the comments
//! here name.
//!
//! The block is transposed in place, as square tiles of bits, so that a plane is a few whole words and runs
//! are found by counting zeros.

use core::ops::Range;

use zcodecs_kernels::bits::{BitReader, BitWriter, NARROW, low_bits, mask};

use crate::word::Word;

/// One bit of each coefficient. Blocks of up to 64 use only the first word.
type Plane = [u64; 4];

/// The side of a tile of bits.
#[inline(always)]
fn side<W: Word, const N: usize>() -> usize {
    N.min(W::BITS as usize)
}

/// Exchanges bit `STEP` of the word's index with bit `STEP` of the bit's index.
#[inline(always)]
fn exchange<W: Word, const N: usize, const STEP: usize>(words: &mut [W; N]) {
    if STEP < side::<W, N>() {
        // Runs of `STEP` ones and `STEP` zeros: 0x5555…, 0x3333…, 0x0f0f…
        let lower_halves = W::of(u64::MAX / ((1 << STEP) + 1));
        for pair in words.chunks_exact_mut(2 * STEP) {
            for at in 0..STEP {
                let change = (pair[at] >> STEP as u32 ^ pair[at + STEP]) & lower_halves;
                pair[at] = pair[at] ^ change << STEP as u32;
                pair[at + STEP] = pair[at + STEP] ^ change;
            }
        }
    }
}

/// Transposes every tile, which is its own inverse. Where `N` is below the width, the tiles lie side by side
/// in the same words. Where it is above, they follow one another.
#[inline(always)]
fn transpose<W: Word, const N: usize>(words: &mut [W; N]) {
    exchange::<W, N, 1>(words);
    exchange::<W, N, 2>(words);
    exchange::<W, N, 4>(words);
    exchange::<W, N, 8>(words);
    exchange::<W, N, 16>(words);
    exchange::<W, N, 32>(words);
}

/// Plane `bit` of a transposed block. The remainders change nothing, and spare the bounds checks.
#[inline(always)]
fn get<W: Word, const N: usize>(tiles: &[W; N], bit: u32) -> Plane {
    let (side, bit) = (side::<W, N>(), (bit % W::BITS) as usize);
    let mut plane = [0; 4];
    for first in (0..N / side).map(|tile| tile * side) {
        let row = (tiles[first + bit % side] >> (bit / side * side) as u32).wide() & mask(side as u32);
        plane[first / 64] |= row << (first % 64);
    }
    plane
}

/// Sets plane `bit` of a transposed block, which must be zero so far.
#[inline(always)]
fn put<W: Word, const N: usize>(tiles: &mut [W; N], bit: u32, plane: Plane) {
    let (side, bit) = (side::<W, N>(), (bit % W::BITS) as usize);
    for first in (0..N / side).map(|tile| tile * side) {
        let row = &mut tiles[first + bit % side];
        *row = *row | W::of(plane[first / 64] >> (first % 64)) << (bit / side * side) as u32;
    }
}

/// How many of the first `count` bits of a plane are in its word `index`.
#[inline(always)]
fn share<const N: usize>(count: u32, index: usize) -> u32 {
    if N <= 64 { count } else { count.saturating_sub(64 * index as u32).min(64) }
}

/// Writes the top `precision` planes, but no more than `max_bits` bits. `used` has the bits that are set
/// in any coefficient.
#[inline(always)]
pub fn encode<W: Word, const N: usize>(
    writer: &mut BitWriter,
    coefficients: &mut [W; N],
    used: W,
    precision: u32,
    max_bits: u32,
) {
    let end = writer.position() + u64::from(max_bits);
    let lowest = W::BITS.saturating_sub(precision);
    // Each plane above the first set bit is a single zero.
    let bit = (64 - used.wide().leading_zeros()).max(lowest);
    writer.write_wide(0, W::BITS - bit);
    transpose(coefficients);
    if N == 4 {
        encode_by_table(writer, coefficients, lowest..bit, end);
    } else {
        encode_by_runs(writer, coefficients, lowest..bit, end);
    }
    // The code is embedded: a cut anywhere leaves a valid block.
    writer.truncate(end);
}

/// The code of a plane of four bits, above a byte with its length. The index has the plane's bits, below
/// those that were set in any earlier plane.
static SHORT_CODES: [u16; 256] = {
    let (mut codes, mut index) = ([0; 256], 0u16);
    while index < 256 {
        // The active coefficients are those up to the last that has had a set bit.
        let (plane, mut active) = (index % 16, 16 - (index / 16).leading_zeros());
        let (mut code, mut length) = (plane % (1 << active), active);
        while plane >> active != 0 {
            let zeros = (plane >> active).trailing_zeros();
            active += zeros + 1;
            let closed = (active < 4) as u16;
            code |= (1 | closed << (zeros + 1)) << length;
            length += 1 + zeros + closed as u32;
        }
        codes[index as usize] = code << 8 | (length as u16 + (active < 4) as u16);
        index += 1;
    }
    codes
};

/// In one dimension, planes are too short for branches on their bits to pay.
#[inline(always)]
fn encode_by_table<W: Word, const N: usize>(
    writer: &mut BitWriter,
    tiles: &[W; N],
    mut bits: Range<u32>,
    end: u64,
) {
    let mut seen = 0;
    while !bits.is_empty() && writer.position() < end {
        let (mut codes, mut length) = (0, 0);
        // No code is longer than 7 bits, so eight planes fit one write.
        let last = bits.end.saturating_sub(NARROW / 7).max(bits.start);
        for bit in (last..bits.end).rev() {
            let plane = get(tiles, bit)[0] as u8;
            let code = SHORT_CODES[usize::from(seen | plane)];
            codes |= u64::from(code >> 8) << length;
            length += u32::from(code as u8);
            seen |= plane << 4;
        }
        writer.write(codes, length);
        bits.end = last;
    }
}

/// Writes the planes `bits` from the top down. It stops at the first that starts past `end`, and the caller
/// cuts the rest.
#[inline(always)]
fn encode_by_runs<W: Word, const N: usize>(
    writer: &mut BitWriter,
    tiles: &[W; N],
    bits: Range<u32>,
    end: u64,
) {
    let mut active = 0;
    for bit in bits.rev() {
        if writer.position() >= end {
            break;
        }
        let mut plane = get(tiles, bit);
        // Step 1. With `N` below 64 it is 16 at most, so any field fits a narrow write.
        for (index, word) in plane[..N.div_ceil(64)].iter_mut().enumerate() {
            let count = share::<N>(active, index);
            let verbatim = if N < 64 { low_bits(*word, count) } else { *word & mask(count) };
            if N < 64 || count <= NARROW {
                writer.write(verbatim, count);
            } else {
                writer.write_wide(verbatim, count);
            }
            *word ^= verbatim;
        }
        // Step 3, for each bit that is left: a one, the zeros, and a closing one unless it is the last
        // coefficient's.
        for (index, &(mut word)) in plane[..N.div_ceil(64)].iter().enumerate() {
            while word != 0 {
                let next = 64 * index as u32 + word.trailing_zeros();
                let (zeros, closed) = (next - active, next != N as u32 - 1);
                if N < 64 || zeros + 2 <= NARROW {
                    writer.write(1 | u64::from(closed) << (zeros + 1), zeros + 1 + u32::from(closed));
                } else {
                    writer.write(1, 1);
                    writer.pad_to(writer.position() + u64::from(zeros));
                    writer.write(closed.into(), closed.into());
                }
                active = next + 1;
                word &= word - 1;
            }
        }
        // Step 2.
        writer.write(0, (active < N as u32).into());
    }
}

/// Reads what [`encode`] wrote, and never more than `max_bits`: each read is first held to `left`.
#[inline(always)]
pub fn decode<W: Word, const N: usize>(
    reader: &mut BitReader,
    coefficients: &mut [W; N],
    precision: u32,
    max_bits: u32,
) {
    *coefficients = [W::ZERO; N];
    let lowest = W::BITS.saturating_sub(precision);
    // While no coefficient is active, an empty plane is a single zero, so one count skips them. A peek has at
    // least `NARROW` good bits.
    let empty = reader.peek().trailing_zeros().min(NARROW).min(W::BITS - lowest).min(max_bits);
    reader.skip(empty);
    let (mut bit, mut left, mut active) = (W::BITS - empty, max_bits - empty, 0);
    while bit > lowest && left > 0 {
        bit -= 1;
        let mut plane = [0; 4];
        // Step 1.
        let verbatim = active.min(left);
        left -= verbatim;
        for (index, word) in plane[..N.div_ceil(64)].iter_mut().enumerate() {
            let count = share::<N>(verbatim, index);
            *word = if N < 64 || count <= NARROW { reader.read(count) } else { reader.read_wide(count) };
        }
        // Steps 2 and 3.
        while active < N as u32 && left > 0 {
            let bits = reader.peek();
            reader.skip(1);
            left -= 1;
            if bits & 1 == 0 {
                break;
            }
            // A run that reaches the last coefficient, or the end of the budget, has no closing one.
            let longest = (N as u32 - 1 - active).min(left);
            let mut zeros = (bits >> 1).trailing_zeros();
            // The run may go on past the peek. In a smaller block `longest` ends it first.
            if N >= 64 && zeros >= NARROW {
                zeros = long_run(*reader, longest);
            }
            let length = (zeros + 1).min(longest);
            reader.skip(length);
            left -= length;
            active += zeros.min(longest);
            // `longest` keeps `active` below `N`. The remainder only spares the bounds check.
            plane[active as usize % N / 64] |= 1 << (active % 64);
            active += 1;
        }
        put(coefficients, bit, plane);
    }
    transpose(coefficients);
}

/// Counts zeros, up to `longest`.
#[cold]
fn long_run(mut reader: BitReader, longest: u32) -> u32 {
    (0..longest).take_while(|_| reader.read(1) == 0).count() as u32
}
