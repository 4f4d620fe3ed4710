//! The encoder: one candidate for each position, and the first match wins.
//!
//! The search that LZ4 and Snappy share does not suit LZF, whose window is 8 KiB and which gains much from matches
//! of three bytes.

use core::hint::cold_path;

use zcodecs_simd::{dispatch, window, window_mut};
use zcodecs_stream::Fault;

use crate::{CONTINUED, LEN_BIAS, MAX_LITERALS, MAX_MATCH, NAME};

const MIN_MATCH: usize = 3;
const MAX_DISTANCE: usize = 1 << 13;
/// Two slots for each position in the window. With one, collisions cost more than 1% of the size.
const TABLE_LOG: u32 = 14;
/// Noise is searched ever more thinly: the step grows by one for each `1 << SKIP_LOG` bytes since the last match.
const SKIP_LOG: u32 = 6;
/// The step grows by no more than this, so that matches are found again soon after a long stretch of noise.
const MAX_SKIP: usize = 14;
/// The bytes that are compared at once.
const WORD: usize = 8;
/// Most runs of literals fit one copy of this length.
const FEW_LITERALS: usize = 16;

/// For each hash, the last position that had it, with the hash's 10 bits that the index lacks added at the top. The slots
/// are bytes, and so need no alignment.
type Table = [[u8; 4]; 1 << TABLE_LOG];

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

/// The workspace that [`compress_in`] needs: 64 KiB.
pub const fn compress_workspace_len() -> usize {
    size_of::<Table>()
}

/// Encodes `data` without an allocator, and returns the encoded length. The rest of `output` may change too.
pub fn compress_in(data: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Result<usize, Fault> {
    let too_small = Fault::workspace(compress_workspace_len(), workspace.len()).in_codec(&NAME);
    let table: &mut Table = workspace.as_chunks_mut().0.first_chunk_mut().ok_or(too_small)?;
    table.fill([0; 4]);
    dispatch(
        #[inline(always)]
        || encode(data, output, table),
    )
    .ok_or(Fault::OUTPUT_FULL.in_codec(&NAME))
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Encodes into the caller's buffers, and keeps its table between them.
    Encoder;
    /// Encodes `data`, and returns the encoded length. The rest of `output` may change too.
    compress = compress_in;
    workspace = |_| compress_workspace_len();
}

/// Records `position`, whose first bytes are `word`. Returns how far back the one that it replaces lies, if that had the
/// same three bytes, and else a number that is nearly always beyond the window.
#[inline(always)]
fn replace(table: &mut Table, word: u64, position: usize) -> usize {
    // 2^32 divided by the golden ratio. The shift drops the fourth byte, and the other three map one to one.
    let hash = (word as u32).wrapping_mul(0x9e37_79b1 << 8);
    let (slot, entry) =
        (&mut table[(hash >> (32 - TABLE_LOG)) as usize], (hash << TABLE_LOG).wrapping_add(position as u32));
    entry.wrapping_sub(u32::from_ne_bytes(core::mem::replace(slot, entry.to_ne_bytes()))) as usize
}

#[inline(always)]
fn word_at(data: &[u8], position: usize) -> Option<u64> {
    window(data, position).map(|word| u64::from_le_bytes(*word))
}

/// The first match from `done` on: its position, its distance, and the bits of its first word that differ.
#[inline(always)]
fn find_match(data: &[u8], done: usize, table: &mut Table) -> Option<(usize, usize, u64)> {
    let mut position = done;
    loop {
        let word = word_at(data, position)?;
        let distance = replace(table, word, position);
        // The table alone decides nearly all misses, so a mispredicted branch does not wait for a second load.
        if distance.wrapping_sub(1) < MAX_DISTANCE
            && let Some(earlier) = word_at(data, position.wrapping_sub(distance))
            && (word ^ earlier) << (64 - 8 * MIN_MATCH) == 0
        {
            return Some((position, distance, word ^ earlier));
        }
        position += 1;
        if position - done > 1 << SKIP_LOG {
            cold_path();
            position += ((position - done) >> SKIP_LOG).min(MAX_SKIP);
        }
    }
}

/// The length of a match that has at least a word. [`MAX_MATCH`] is whole words.
#[inline(always)]
fn long_match_len(data: &[u8], position: usize, distance: usize) -> usize {
    let mut len = WORD;
    while len < MAX_MATCH
        && let Some(word) = word_at(data, position + len)
        && let Some(earlier) = word_at(data, position + len - distance)
    {
        if word != earlier {
            return len + (word ^ earlier).trailing_zeros() as usize / 8;
        }
        len += WORD;
    }
    len
}

#[inline(always)]
fn encode(data: &[u8], output: &mut [u8], table: &mut Table) -> Option<usize> {
    let (mut done, mut written, mut short_len) = (0, 0, MIN_MATCH);
    while let Some((position, distance, difference)) = find_match(data, done, table) {
        let len = if difference == 0 {
            long_match_len(data, position, distance)
        } else {
            // In an array a short match is often as long as the last one. Testing for that, by its lowest bit that
            // differs, lets the CPU run ahead to the next position without waiting for the length.
            if ((difference & difference.wrapping_neg()) >> (8 * short_len)).wrapping_sub(1) >= 255 {
                cold_path();
                short_len = difference.trailing_zeros() as usize / 8;
            }
            short_len
        };
        if position > done {
            written = write_few_literals(output, written, data, done, position - done)?;
        }
        let (code, offset) = (len - LEN_BIAS, distance - 1);
        if code < CONTINUED {
            *window_mut(output, written)? = [(code << 5 | offset >> 8) as u8, offset as u8];
            written += 2;
        } else {
            *window_mut(output, written)? =
                [CONTINUED << 5 | offset >> 8, code - CONTINUED, offset].map(|byte| byte as u8);
            written += 3;
        }
        done = position + len;
        // The next match often starts as the end of this one did.
        if let Some(end) = word_at(data, done - 2) {
            replace(table, end, done - 2);
            replace(table, end >> 8, done - 1);
        }
    }
    write_literals(output, written, &data[done..])
}

/// Writes the `count` literals at `start`, with one copy if they are few. Returns where they end in `output`.
#[inline(always)]
fn write_few_literals(
    output: &mut [u8],
    written: usize,
    data: &[u8],
    start: usize,
    count: usize,
) -> Option<usize> {
    if count <= FEW_LITERALS
        && let Some(source) = window::<FEW_LITERALS>(data, start)
        && let Some([control, target @ ..]) = window_mut::<{ 1 + FEW_LITERALS }>(output, written)
    {
        (*control, *target) = (count as u8 - 1, *source);
        return Some(written + 1 + count);
    }
    write_literals(output, written, &data[start..start + count])
}

/// Out of line, so that the loop keeps its registers.
#[cold]
#[inline(never)]
fn write_literals(output: &mut [u8], mut written: usize, literals: &[u8]) -> Option<usize> {
    let (whole, rest) = literals.as_chunks::<MAX_LITERALS>();
    for literals in whole {
        let [control, target @ ..] = window_mut::<{ 1 + MAX_LITERALS }>(output, written)?;
        (*control, *target) = (MAX_LITERALS as u8 - 1, *literals);
        written += 1 + MAX_LITERALS;
    }
    if !rest.is_empty() {
        let (control, target) = output.get_mut(written..=written + rest.len())?.split_first_mut()?;
        *control = rest.len() as u8 - 1;
        target.copy_from_slice(rest);
        written += 1 + rest.len();
    }
    Some(written)
}
