//! The decoder: LZF's elements, in the loops that the byte-aligned formats share.

use core::hint::select_unpredictable;

use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault as Stop, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::Fault;

use crate::{CONTINUED, LEN_BIAS, MAX_LITERALS, NAME};

/// Decodes a stream to at most `limit` bytes.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    let decode = |output: &mut [u8]| Ok(decompress_in(data, output, &mut [])?);
    zcodecs_stream::memory::decode_to_vec(data.len(), None, limit, decode)
        .map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decodes the stream that is all of `data` without an allocator, and returns its length. The rest of `output` may
/// change too.
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    let (mut position, mut output) = (0, Output::new(output));
    decode::<Elements>(data, &mut position, &mut output, careful)
        .map_err(|stop| Fault::from(stop).in_codec(&NAME).at_byte(position as u64))?;
    Ok(output.written())
}

struct Elements;

impl Format for Elements {
    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        // The longest element, and the next one's control byte.
        let bytes = window::<{ MAX_LITERALS + 2 }>(input, element.position)?;
        let (code, low_bits) = (element.byte >> 5, element.byte & 31);
        if code == 0 {
            output.window()?[..MAX_LITERALS].copy_from_slice(&bytes[1..=MAX_LITERALS]);
            output.advance(low_bits + 1);
            return Some(element.after(bytes, low_bits + 2));
        }
        // Whether the length goes on is hard to predict, so it takes no branch.
        let last = 1 + usize::from(code == CONTINUED);
        let len = code + LEN_BIAS + select_unpredictable(code == CONTINUED, bytes[1].into(), 0);
        let distance = 1 + (low_bits << 8 | usize::from(bytes[last]));
        if len <= SHORT_MATCH {
            output.try_short_match(cpu, distance, len)?;
        } else {
            output.try_match(cpu, distance, len)?;
        }
        Some(element.after(bytes, last + 1))
    }
}

fn careful(input: &[u8], position: usize, output: &mut Output) -> Result<Option<usize>, Stop> {
    let Some(control) = input.get(position) else { return Ok(None) };
    let (code, low_bits) = (usize::from(control >> 5), usize::from(control & 31));
    if code == 0 {
        output.push_literals(input, position + 1, low_bits + 1)?;
        return Ok(Some(position + low_bits + 2));
    }
    let byte = |index| input.get(position + index).map(|&byte| usize::from(byte)).ok_or(Stop::Truncated);
    let (more, last) = if code == CONTINUED { (byte(1)?, 2) } else { (0, 1) };
    output.push_match(1 + (low_bits << 8 | byte(last)?), code + LEN_BIAS + more)?;
    Ok(Some(position + last + 1))
}
