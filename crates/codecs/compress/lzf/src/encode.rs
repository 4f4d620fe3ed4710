//! The encoder: one candidate for each position, and the first match wins.
//!
//! The search that LZ4 and Snappy share does not suit LZF, whose window is 8 KiB and which gains much from matches
//! of three bytes.

use core::hint::{cold_path, select_unpredictable};

use zcodecs_kernels::matching::{common_prefix, read_u32, read_u64, window};
use zcodecs_kernels::output::{Fault as Stop, Output};
use zcodecs_stream::Fault;

use crate::{CONTINUED, LEN_BIAS, MAX_LITERALS, MAX_MATCH, NAME};

const MIN_MATCH: usize = 3;
const MAX_DISTANCE: usize = 1 << 13;
/// Two slots for each position in the window. With one, collisions cost more than 1% of the size.
const TABLE_LOG: u32 = 14;
/// Noise is searched ever more thinly: the step grows by one for each `1 << SKIP_LOG` bytes since the last match.
const SKIP_LOG: u32 = 6;
/// The step grows no further, so that matches are found again soon after a long stretch of noise.
const MAX_STEP: usize = 15;
/// A probe reads a word, and the positions that a short match records read four bytes from within that.
const LOOKAHEAD: usize = 16;

/// For each hash, the low 16 bits of the last position that had it. They are bytes, and so need no alignment.
type Table = [[u8; 2]; 1 << TABLE_LOG];

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    // A match saves the control byte of the literals before it.
    len.saturating_add(len / MAX_LITERALS + 1)
}

/// Encodes `data`.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8]) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output)
    })
}

/// The workspace that [`compress_in`] needs: 32 KiB.
pub const fn compress_workspace_len() -> usize {
    size_of::<Table>()
}

/// Encodes `data` without an allocator, and returns the encoded length. The rest of `output` may change too.
pub fn compress_in(data: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Result<usize, Fault> {
    let too_small = Fault::workspace(compress_workspace_len(), workspace.len()).in_codec(&NAME);
    let table: &mut Table = workspace.as_chunks_mut().0.first_chunk_mut().ok_or(too_small)?;
    table.fill([0; 2]);
    encode(data, Output::new(output), table).map_err(|stop| Fault::from(stop).in_codec(&NAME))
}

/// Encodes into the caller's buffers, and keeps its table between them.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    table: alloc::vec::Vec<u8>,
}

#[cfg(feature = "alloc")]
impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { table: alloc::vec::Vec::new() }
    }

    /// Encodes `data`, and returns the encoded length. The rest of `output` may change too.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8]) -> crate::Result<usize> {
        let table = zcodecs_stream::memory::room(&mut self.table, compress_workspace_len())?;
        Ok(compress_in(data, output, table)?)
    }
}

/// Records `position`, whose first bytes are `word`, and returns how far back the one that it replaces lies.
#[inline(always)]
fn replace(table: &mut Table, word: u32, position: usize) -> usize {
    // 2^32 divided by the golden ratio. The shift drops the fourth byte.
    let slot = &mut table[(word.wrapping_mul(0x9e37_79b1 << 8) >> (32 - TABLE_LOG)) as usize];
    let earlier = u16::from_ne_bytes(core::mem::replace(slot, (position as u16).to_ne_bytes()));
    (position as u16).wrapping_sub(earlier).into()
}

fn encode(data: &[u8], mut output: Output, table: &mut Table) -> Result<usize, Stop> {
    let (mut done, mut position) = (0, 1);
    while let Some(here) = window::<LOOKAHEAD>(data, position) {
        let word = read_u64(here, 0);
        // A slot holds an earlier position or 0, so the distance never reaches before the data.
        let distance = replace(table, word as u32, position);
        let there = window::<LOOKAHEAD>(data, position - distance).unwrap_or(here);
        // One branch serves both tests, since neither is predictable.
        let is_near = distance.wrapping_sub(1) < MAX_DISTANCE;
        let difference = select_unpredictable(is_near, word ^ read_u64(there, 0), 1);
        if difference << (64 - 8 * MIN_MATCH) != 0 {
            position += (1 + ((position - done) >> SKIP_LOG)).min(MAX_STEP);
            continue;
        }
        let mut len = difference.trailing_zeros() as usize / 8;
        if difference == 0 {
            let rest = &data[position + len..data.len().min(position + MAX_MATCH)];
            len += common_prefix(rest, &data[position + len - distance..]);
        }
        write_sequence(&mut output, data, done, position - done, distance, len)?;
        position += len;
        done = position;
        // The next match often starts as the end of this one did.
        if let Some(end) = window::<8>(data, position - 2) {
            replace(table, read_u32(end, 0), position - 2);
            replace(table, read_u32(end, 1), position - 1);
        }
    }
    write_literals(&mut output, data, done, data.len() - done)?;
    Ok(output.written())
}

/// Writes the `count` literals at `start`, which may be none, and then a match.
#[inline(always)]
fn write_sequence(
    output: &mut Output,
    data: &[u8],
    start: usize,
    count: usize,
    distance: usize,
    len: usize,
) -> Result<(), Stop> {
    let (code, offset) = ((len - LEN_BIAS).min(CONTINUED), distance - 1);
    let (low, more) = (offset & 255, len - LEN_BIAS - code);
    let tail = select_unpredictable(code == CONTINUED, low << 8 | more, low);
    let (element, element_len) =
        ((tail << 8 | code << 5 | offset >> 8) as u32, 2 + usize::from(code == CONTINUED));
    if count <= MAX_LITERALS
        && let Some(source) = window::<MAX_LITERALS>(data, start)
        && let Some(target) = output.window()
    {
        // With no literals, the match overwrites their control byte.
        target[0] = (count as u8).wrapping_sub(1);
        target[1..=MAX_LITERALS].copy_from_slice(source);
        let end = count + usize::from(count != 0);
        target[end..end + 4].copy_from_slice(&element.to_le_bytes());
        output.advance(end + element_len);
        return Ok(());
    }
    cold_path();
    write_literals(output, data, start, count)?;
    output.push_word(element.into(), element_len)
}

#[inline(always)]
fn write_literals(output: &mut Output, data: &[u8], start: usize, count: usize) -> Result<(), Stop> {
    let (whole, rest) = data[start..start + count].as_chunks::<MAX_LITERALS>();
    let packets = output.claim(whole.len() * (1 + MAX_LITERALS))?.as_chunks_mut::<{ 1 + MAX_LITERALS }>().0;
    for ([control, target @ ..], literals) in packets.iter_mut().zip(whole) {
        (*control, *target) = (MAX_LITERALS as u8 - 1, *literals);
    }
    if !rest.is_empty() {
        output.push_byte(rest.len() as u8 - 1)?;
        output.push_literals(data, start + count - rest.len(), rest.len())?;
    }
    Ok(())
}
