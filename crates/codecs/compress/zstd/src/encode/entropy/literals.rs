//! The literals section of a block.

use zcodecs_kernels::huffman::code_lengths;

use super::huffman::{self, Code, DESCRIPTION_ROOM, Lengths};
use crate::encode::sequences::Slot;
use crate::format::MAX_HUFFMAN_BITS;

/// How hard to try on literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralCoding {
    Raw,
    /// Huffman where it saves a fair amount, from a sample where that is enough.
    Quick,
    /// Huffman wherever it saves anything, from a full count.
    #[cfg_attr(not(feature = "strong"), allow(dead_code))]
    Exact,
    /// The same, from the count that the writer has been [given](super::BlockWriter::give_literal_counts).
    #[cfg(feature = "strong")]
    Counted,
}

const RAW: u32 = 0;
const RUN: u32 = 1;
const NEW_CODE: u32 = 2;
const SAME_CODE: u32 = 3;

/// Four counters for each byte, so that equal neighbours do not wait for each other.
pub type Counters = [[u32; 256]; 4];

/// Literals are sampled from the start of each stretch of this length. Longer ones would miss changes, and shorter
/// ones would spend more time on their loops than on counting.
const STRETCH: usize = 512;

pub struct LiteralWriter<'a> {
    pub code: &'a mut Code,
    /// Whether the decoder has `code`.
    pub code_is_known: &'a mut bool,
    pub counters: &'a mut Counters,
}

impl LiteralWriter<'_> {
    /// Writes the section and returns its length, unless raw literals would do as well or it does not fit.
    pub fn write_compressed(
        &mut self,
        literals: &[u8],
        coding: LiteralCoding,
        output: &mut [u8],
    ) -> Option<usize> {
        let fewest = if *self.code_is_known || coding != LiteralCoding::Quick { 8 } else { 48 };
        if super::is_run(literals) {
            write_plain(RUN, literals.len(), &literals[..1], output)
        } else if coding != LiteralCoding::Raw && literals.len() >= fewest {
            self.write_coded(literals, coding, output)
        } else {
            None
        }
    }

    /// Writes the section with Huffman codes, if that pays.
    #[inline(never)]
    fn write_coded(&mut self, literals: &[u8], coding: LiteralCoding, output: &mut [u8]) -> Option<usize> {
        let len = literals.len();
        let total = count(self.counters, literals, coding)?;
        let counts = &self.counters[0];
        let size_with = |lengths: &Lengths| {
            let bits: u32 =
                counts.iter().zip(lengths).map(|(count, &length)| count * u32::from(length)).sum();
            (u64::from(bits) * len as u64 / u64::from(8 * total)) as usize
        };
        let mut lengths = [0; 256];
        let longest = code_lengths(counts, MAX_HUFFMAN_BITS, &mut lengths);
        let mut description = [0; DESCRIPTION_ROOM];
        let description_len = huffman::describe(&lengths, longest, &mut description);
        let new_size = description_len.map_or(usize::MAX, |len| len + size_with(&lengths));
        let lacks = |missing, (&count, &length): (&u32, &u8)| missing | ((count > 0) & (length == 0));
        let reusable =
            *self.code_is_known && !counts.iter().zip(huffman::lengths_of(self.code)).fold(false, lacks);
        let same_size = if reusable { size_with(huffman::lengths_of(self.code)) } else { usize::MAX };
        let worthwhile = len - 2 - if coding == LiteralCoding::Quick { len / 64 } else { 0 };
        if new_size.min(same_size) >= worthwhile {
            return None;
        }

        let mut description = &description[..description_len.unwrap_or(0)];
        if new_size < same_size {
            *self.code_is_known = false;
            huffman::assign(self.code, &lengths);
        } else {
            description = &[];
        }
        let written = write_with(self.code, description, literals, output)?;
        *self.code_is_known = true;
        Some(written)
    }
}

/// Writes the section with a `code` for all the literals, unless that saves nothing. Without a `description`, the
/// decoder has the code already.
pub fn write_with(code: &Code, description: &[u8], literals: &[u8], output: &mut [u8]) -> Option<usize> {
    let len = literals.len();
    // Four streams decode faster. Their table of 6 bytes is worth it from here, or sooner where a code is described.
    let four_streams = len >= if description.is_empty() { 1024 } else { 256 };
    let (format, size_bits) = match len {
        ..1024 => (u32::from(four_streams), 10),
        1024..16384 => (2, 14),
        _ => (3, 18),
    };
    let (header, body) = output.split_at_mut_checked((4 + 2 * size_bits) / 8)?;
    let (described, streams) = body.split_at_mut_checked(description.len())?;
    described.copy_from_slice(description);
    let write = if four_streams { write_four_streams } else { huffman::write_stream };
    let size = Some(description.len() + write(code, literals, streams)?).filter(|&size| size < len)?;
    let kind = if description.is_empty() { SAME_CODE } else { NEW_CODE };
    let fields = u64::from(kind | format << 2) | (len as u64) << 4 | (size as u64) << (4 + size_bits);
    header.copy_from_slice(&fields.to_le_bytes()[..header.len()]);
    Some(header.len() + size)
}

/// Copies the literals of `data` to `room`, which has 32 bytes to spare.
pub fn gather<'a>(data: &[u8], sequences: &[Slot], room: &'a mut [u8]) -> &'a [u8] {
    let (position, gathered) = zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            let (data, room) = (data, &mut *room);
            let (mut position, mut gathered) = (0u32, 0u32);
            for &[literal_len, match_len, _] in sequences {
                let (from, to, len) = (position as usize, gathered as usize, literal_len as usize);
                let mut copied = 0;
                if let Some(source) = data.get(from..from + 32) {
                    room[to..to + 32].copy_from_slice(source);
                    copied = 32;
                }
                if len > copied {
                    core::hint::cold_path();
                    room[to..to + len].copy_from_slice(&data[from..from + len]);
                }
                position += literal_len + match_len;
                gathered += literal_len;
            }
            (position, gathered)
        },
    );
    let (rest, gathered) = (&data[position as usize..], gathered as usize);
    room[gathered..][..rest.len()].copy_from_slice(rest);
    &room[..gathered + rest.len()]
}

/// Writes the section uncompressed, and returns its length if it fits.
pub fn write_raw(literals: &[u8], output: &mut [u8]) -> Option<usize> {
    write_plain(RAW, literals.len(), literals, output)
}

fn write_plain(kind: u32, len: usize, content: &[u8], output: &mut [u8]) -> Option<usize> {
    let (header_len, fields) = match len as u32 {
        len @ ..32 => (1, len << 3),
        len @ 32..4096 => (2, len << 4 | 1 << 2),
        len => (3, len << 4 | 3 << 2),
    };
    let (header, body) = output.get_mut(..header_len + content.len())?.split_at_mut(header_len);
    header.copy_from_slice(&(kind | fields).to_le_bytes()[..header_len]);
    body.copy_from_slice(content);
    Some(header_len + content.len())
}

fn write_four_streams(code: &Code, literals: &[u8], output: &mut [u8]) -> Option<usize> {
    let (jumps, streams) = output.split_first_chunk_mut::<6>()?;
    let mut jumps = jumps.as_chunks_mut().0.iter_mut();
    let mut size = 0;
    for quarter in literals.chunks(literals.len().div_ceil(4)) {
        let len = huffman::write_stream(code, quarter, &mut streams[size..])?;
        if let Some(jump) = jumps.next() {
            // A quarter of a block, at 11 bits for each byte, is below 64 KiB.
            *jump = (len as u16).to_le_bytes();
        }
        size += len;
    }
    Some(6 + size)
}

/// Leaves a weight for each byte in `counters[0]`, above 0 for all that occur, and returns their sum. Gives up
/// on what looks like noise.
fn count(counters: &mut Counters, literals: &[u8], coding: LiteralCoding) -> Option<u32> {
    #[cfg(feature = "strong")]
    if coding == LiteralCoding::Counted {
        debug_assert_eq!(counters[0].iter().sum::<u32>(), literals.len() as u32);
        return Some(literals.len() as u32);
    }
    *counters = [[0; 256]; 4];
    let (stretches, rest) = literals.as_chunks::<STRETCH>();
    let mut counted = 0;
    if coding == LiteralCoding::Quick && stretches.len() >= 8 {
        counted = (STRETCH * 16 / stretches.len()).clamp(STRETCH / 8, STRETCH / 2) / 8 * 8;
        stretches.iter().for_each(|stretch| tally(counters, &stretch[..counted]));
        let total = (counted * stretches.len()) as u32;
        let sample = merge(counters);
        // In noise, one pair in 256 is equal. With 7% more, a code could save a tenth of a bit at best.
        let pairs = sample.iter().map(|&count| count * count).sum::<u32>() - total;
        if pairs < total * (total - 1) / 240 {
            return None;
        }
        // Every byte needs a code then, which is cheap only if most of them do occur.
        if total >= 4096 && sample.iter().filter(|&&count| count == 0).count() <= 16 {
            sample.iter_mut().for_each(|count| *count += 1);
            return Some(total + 256);
        }
    }
    stretches.iter().for_each(|stretch| tally(counters, &stretch[counted..]));
    tally(counters, rest);
    merge(counters);
    Some(literals.len() as u32)
}

#[inline(always)]
fn tally(counters: &mut Counters, bytes: &[u8]) {
    let (groups, rest) = bytes.as_chunks::<8>();
    for group in groups {
        for (index, &byte) in group.iter().enumerate() {
            counters[index % 4][usize::from(byte)] += 1;
        }
    }
    rest.iter().for_each(|&byte| counters[0][usize::from(byte)] += 1);
}

/// Moves all counts into the first set of counters.
fn merge([first, others @ ..]: &mut Counters) -> &mut [u32; 256] {
    for (byte, count) in first.iter_mut().enumerate() {
        *count += others.iter_mut().map(|other| core::mem::take(&mut other[byte])).sum::<u32>();
    }
    first
}
