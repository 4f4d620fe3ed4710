//! The encoder: the search that it shares with LZ4, and how its matches become literals and copies.

use core::hint::select_unpredictable;
use core::ops::Range;

use zcodecs_kernels::copy::SLACK;
use zcodecs_kernels::greedy::{Effort, Format, MIN_MATCH, Search};
use zcodecs_kernels::output::{Fault as Stop, Output};
use zcodecs_kernels::vectors::Block;
use zcodecs_stream::{Fault, Hints, fault};

use crate::{COPY_1, COPY_2, LITERALS, MAX_COPY_LEN, MAX_SHORT_LITERALS, NAME};

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    // A copy saves the tag of the literals before it. Only their count's bytes are extra.
    len.saturating_add(len / MAX_SHORT_LITERALS + 10)
}

/// Encodes `data`, which must be shorter than 4 GiB.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8]) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output)
    })
}

/// The workspace that [`compress_in`] needs for any input. Short inputs need less.
pub const fn compress_workspace_len() -> usize {
    table_len(usize::MAX)
}

pub const fn table_len(len: usize) -> usize {
    effort(len, false).table_len(len)
}

/// A copy of four bytes saves two here, so all but long plain inputs look for them.
const fn effort(len: usize, is_array: bool) -> Effort {
    Effort {
        table_log: if is_array { 13 } else { 12 },
        hashed_len: if is_array || len <= 1 << 16 { 4 } else { 5 },
        acceleration: 1,
        // Any more, and nearly random floats take much longer for a gain of 2%.
        probes_per_stride: 13,
        retries: true,
    }
}

/// Encodes `data`, which must be shorter than 4 GiB, without an allocator, and returns the encoded length. The rest
/// of `output` may change too.
#[inline]
pub fn compress_in(data: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Result<usize, Fault> {
    encode(data, Hints::NONE, Output::new(output), workspace).map_err(|fault| fault.in_codec(&NAME))
}

/// Encodes into the caller's buffers, and keeps its table between them.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    table: alloc::vec::Vec<u8>,
    hints: Hints,
}

#[cfg(feature = "alloc")]
impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { table: alloc::vec::Vec::new(), hints: Hints::NONE }
    }

    /// Tells the search the layout of the array that later calls' data holds. Any decoder reads the result.
    pub const fn set_hints(&mut self, hints: Hints) -> &mut Self {
        self.hints = hints;
        self
    }

    /// Encodes `data`, which must be shorter than 4 GiB, and returns the encoded length. The rest of `output`
    /// may change too.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8]) -> crate::Result<usize> {
        let needed = effort(data.len(), self.hints != Hints::NONE).table_len(data.len());
        let table = zcodecs_stream::memory::room(&mut self.table, needed)?;
        Ok(encode(data, self.hints, Output::new(output), table).map_err(|fault| fault.in_codec(&NAME))?)
    }
}

/// Returns the length of the whole output.
pub fn encode(data: &[u8], hints: Hints, mut output: Output, workspace: &mut [u8]) -> Result<usize, Fault> {
    let len = u32::try_from(data.len()).or(Err(fault!(
        Limit,
        "raw Snappy holds less than 4 GiB",
        ", not {} bytes",
        data.len()
    )))?;
    let effort = effort(data.len(), hints != Hints::NONE);
    let (needed, given) = (effort.table_len(data.len()), workspace.len());
    let table = workspace.get_mut(..needed).ok_or(Fault::workspace(needed, given))?;
    write_header(&mut output, len)?;
    Ok(Search::new(data, table, effort, hints).encode::<Elements>(0, output)?)
}

fn write_header(output: &mut Output, mut len: u32) -> Result<(), Stop> {
    while len >= 0x80 {
        output.push(&[len as u8 | 0x80])?;
        len >>= 7;
    }
    output.push(&[len as u8])
}

struct Elements;

impl Format for Elements {
    const RECORDED_BEFORE_END: usize = 1;

    #[inline(always)]
    fn quick(
        target: &mut [u8; SLACK],
        literals: &Block,
        literal_len: usize,
        distance: usize,
        len: usize,
    ) -> Option<usize> {
        if literal_len > literals.len() || len > MAX_COPY_LEN {
            return None;
        }
        target[0] = (literal_len.wrapping_sub(1) << 2) as u8 | LITERALS;
        target[1..=literals.len()].copy_from_slice(literals);
        let end = literal_len + usize::from(literal_len != 0);
        let (copy, copy_len) = shortest_copy(distance, len);
        target[end..end + 4].copy_from_slice(&copy.to_le_bytes());
        Some(end + copy_len)
    }

    #[inline(always)]
    fn careful(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: usize,
        mut len: usize,
    ) -> Result<(), Stop> {
        if !literals.is_empty() {
            write_literal_count(output, literals.len())?;
            output.push_literals(data, literals.start, literals.len())?;
        }
        while len > MAX_COPY_LEN {
            // The last copy keeps enough for the short form.
            let part = MAX_COPY_LEN.min(len - MIN_MATCH);
            output.push_word(copy_2(distance, part).into(), 3)?;
            len -= part;
        }
        let (copy, copy_len) = shortest_copy(distance, len);
        output.push_word(copy.into(), copy_len)
    }

    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Stop> {
        if !literals.is_empty() {
            write_literal_count(output, literals.len())?;
        }
        output.push(literals)
    }
}

#[inline(always)]
fn write_literal_count(output: &mut Output, len: usize) -> Result<(), Stop> {
    let count = len as u64 - 1;
    if len <= MAX_SHORT_LITERALS {
        return output.push(&[(count << 2) as u8 | LITERALS]);
    }
    let count_len = count.ilog2() as usize / 8 + 1;
    let tag = ((MAX_SHORT_LITERALS - 1 + count_len) << 2) as u8 | LITERALS;
    output.push_word(count << 8 | u64::from(tag), 1 + count_len)
}

/// The bytes of a copy of 4 to 64 bytes, and how many they are.
#[inline(always)]
fn shortest_copy(distance: usize, len: usize) -> (u32, usize) {
    let short = (len < 12) & (distance < 1 << 11);
    (select_unpredictable(short, copy_1(distance, len), copy_2(distance, len)), 3 - usize::from(short))
}

#[inline(always)]
fn copy_1(distance: usize, len: usize) -> u32 {
    let distance = distance as u32;
    distance << 8 | distance >> 8 << 5 | (len as u32 - 4) << 2 | u32::from(COPY_1)
}

#[inline(always)]
fn copy_2(distance: usize, len: usize) -> u32 {
    (distance as u32) << 8 | (len as u32 - 1) << 2 | u32::from(COPY_2)
}
