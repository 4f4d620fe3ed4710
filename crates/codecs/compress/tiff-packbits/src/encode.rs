//! The encoder. It looks for the ends of packets a word at a time.

use zcodecs_simd::{dispatch, window, window_mut};
use zcodecs_stream::Fault;

use crate::{MAX_PACKET, NAME, RUN_BASE};

/// A 1 in each byte of a word.
const ONES: u64 = u64::MAX / 255;
/// Literals up to this length are copied as one block.
const SHORT: usize = 32;

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    // Literals end early only before a run of three, which saves their header.
    len.saturating_add(len / MAX_PACKET + 1)
}

/// Encodes `data`.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8]) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Ok(compress_in(data, output, &mut [])?)
    })
}

/// The workspace that [`compress_in`] needs: none.
pub const fn compress_workspace_len() -> usize {
    0
}

/// Encodes `data` without an allocator, and returns the encoded length. The rest of `output` may change too.
pub fn compress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    dispatch(
        #[inline(always)]
        || encode(data, output),
    )
    .ok_or(Fault::OUTPUT_FULL.in_codec(&NAME))
}

#[inline(always)]
fn encode(mut data: &[u8], output: &mut [u8]) -> Option<usize> {
    let mut written = 0;
    while let [first, rest @ ..] = data {
        let len;
        // Two equal bytes are as short as a run, and may save a header. Among literals they would cost one.
        if rest.first() == Some(first) {
            len = run_len(data, *first);
            *window_mut(output, written)? = [(RUN_BASE - len) as u8, *first];
            written += 2;
        } else {
            len = literal_len(data);
            *output.get_mut(written)? = (len - 1) as u8;
            match (window::<SHORT>(data, 0), window_mut(output, written + 1)) {
                (Some(source), Some(target)) if len <= SHORT => *target = *source,
                _ => output.get_mut(written + 1..written + 1 + len)?.copy_from_slice(&data[..len]),
            }
            written += 1 + len;
        }
        data = &data[len..];
    }
    Some(written)
}

/// How often `byte` stands at the start of `data`, up to a packet's length.
#[inline(always)]
fn run_len(data: &[u8], byte: u8) -> usize {
    let mut len = 0;
    while len < MAX_PACKET
        && let Some(word) = window(data, len)
    {
        let difference = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + data[len..].iter().take(MAX_PACKET - len).take_while(|&&next| next == byte).count()
}

/// How many bytes come before the first three equal ones, up to a packet's length.
#[inline(always)]
fn literal_len(data: &[u8]) -> usize {
    let mut len = 0;
    while len < MAX_PACKET
        && let Some(bytes) = window::<10>(data, len)
    {
        let [a, b, c] =
            [0, 1, 2].map(|start| window(bytes, start).map_or(0, |word| u64::from_le_bytes(*word)));
        let differences = (a ^ b) | (a ^ c);
        // A borrow can mark a byte that is not zero, but only above one that is.
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return len + zeros.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    let end = data.len().min(MAX_PACKET);
    (len..end).find(|&start| matches!(data[start..], [a, b, c, ..] if a == b && b == c)).unwrap_or(end)
}
