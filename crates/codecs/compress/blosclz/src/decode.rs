//! The decoder, after this crate's FORMAT.md.

use core::hint::{cold_path, select_unpredictable};

use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::matching::{read_u64, window};
use zcodecs_kernels::output::{Fault as Stop, Output, read_count};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::Fault;

use crate::{CONTINUED, FAR, LEN_BIAS, MAX_LITERALS, NAME};

/// Decodes a stream to at most `limit` bytes.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    use zcodecs_stream::memory::{decode_resuming, filled};

    let (mut position, mut written) = (0, 0);
    let more = |output: &mut [u8]| {
        let mut output = Output::after(output, written);
        let result = resume(data, &mut position, &mut output);
        written = output.written();
        match result {
            Ok(()) => Ok(Some(written)),
            Err(Stop::Full) => Ok(None),
            Err(stop) => Err(Fault::from(stop).at_byte(position as u64).into()),
        }
    };
    filled(|buffer| decode_resuming(buffer, data.len(), limit, more)).map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decodes the stream that is all of `data` without an allocator, and returns its length.
/// The rest of `output` may change too.
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    let (mut position, mut output) = (0, Output::new(output));
    resume(data, &mut position, &mut output)
        .map_err(|stop| Fault::from(stop).in_codec(&NAME).at_byte(position as u64))?;
    Ok(output.written())
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Decodes into the caller's buffers. It allocates nothing.
    Decoder;
    /// Decodes the stream that is all of `data`, and returns its length.
    /// The rest of `output` may change too.
    decompress = decompress_in;
}

/// An element that fails writes nothing, and leaves `position` at its start.
fn resume(data: &[u8], position: &mut usize, output: &mut Output) -> Result<(), Stop> {
    if let (0, Some(control)) = (*position, data.first()) {
        // The first element is always literals, whatever its code.
        let len = usize::from(control & 31) + 1;
        output.push_literals(data, 1, len)?;
        *position = 1 + len;
    }
    decode::<Elements>(data, position, output, careful)
}

/// The fast loop. Each of its wide copies is checked by the window that it goes through, so an element near the end of
/// either buffer is left to [`careful`], and so is every error.
///
/// Its window on the input holds a control byte, the most literals and the next control byte. A match with one byte of
/// length is five bytes at most.
struct Elements;

impl Format for Elements {
    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let bytes = window::<{ MAX_LITERALS + 2 }>(input, element.position)?;
        let (code, low_bits) = (element.byte >> 5, element.byte & 31);
        if code == 0 {
            output.window()?[..MAX_LITERALS].copy_from_slice(&bytes[1..=MAX_LITERALS]);
            output.advance(low_bits + 1);
            return Some(element.after(bytes, low_bits + 2));
        }
        // Whether the length goes on is hard to predict, so its first byte takes no branch.
        let (word, continued) = (read_u64(bytes, 1), code == CONTINUED);
        let mut len = code + LEN_BIAS + select_unpredictable(continued, word as usize & 255, 0);
        let mut tail = select_unpredictable(continued, word >> 8, word) as u32;
        let mut position = element.position + 1 + usize::from(continued);
        if len == CONTINUED + LEN_BIAS + 255 {
            cold_path();
            len = len.saturating_add(read_count(input, &mut position).ok()?);
            tail = u32::from_le_bytes(*window(input, position)?);
        }
        let mut distance = 1 + (low_bits << 8 | tail as usize & 255);
        position += 1;
        // Without this branch, every element would wait for the last one's distance.
        if distance == FAR {
            cold_path();
            distance += usize::from(((tail >> 8) as u16).swap_bytes());
            position += 2;
        }
        if len <= SHORT_MATCH {
            output.try_short_match(cpu, distance, len)?;
        } else {
            output.try_match(cpu, distance, len)?;
        }
        Start::at(input, position)
    }
}

/// Decodes any one element.
#[inline(always)]
fn careful(input: &[u8], mut position: usize, output: &mut Output) -> Result<Option<usize>, Stop> {
    let Some(control) = input.get(position) else {
        return Ok(None);
    };
    position += 1;
    let (code, low_bits) = (usize::from(control >> 5), usize::from(control & 31));
    if code == 0 {
        output.push_literals(input, position, low_bits + 1)?;
        return Ok(Some(position + low_bits + 1));
    }
    let mut len = code + LEN_BIAS;
    if code == CONTINUED {
        len = len.saturating_add(read_count(input, &mut position)?);
    }
    let mut distance = 1 + (low_bits << 8 | usize::from(*input.get(position).ok_or(Stop::Truncated)?));
    position += 1;
    if distance == FAR {
        distance += usize::from(u16::from_be_bytes(*window(input, position).ok_or(Stop::Truncated)?));
        position += 2;
    }
    output.push_match(distance, len)?;
    Ok(Some(position))
}
