//! The decoder (TIFF 6.0, section 9).

use core::hint::select_unpredictable;

use zcodecs_simd::{dispatch, window, window_mut};
use zcodecs_stream::Fault;

use crate::{MAX_PACKET, NAME, RUN_BASE};

const NO_OPERATION: usize = 128;
/// A packet up to this length takes one copy. Longer ones are worth a misprediction.
const SHORT: usize = 32;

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
    let (mut position, mut written) = dispatch(
        #[inline(always)]
        || decode_usual(data, output),
    );
    loop {
        let here = |fault: Fault| fault.in_codec(&NAME).at_byte(position as u64);
        let (len, taken) = match data[position..] {
            // Some writers pad a stream to an even length with a zero.
            [] | [0] => return Ok(written),
            [header, ..] => lengths(header),
        };
        let source = data.get(position + 1..position + taken).ok_or(here(Fault::TRUNCATED))?;
        let target = output.get_mut(written..written + len).ok_or(here(Fault::OUTPUT_FULL))?;
        match source {
            [byte] => target.fill(*byte),
            _ => target.copy_from_slice(source),
        }
        (position, written) = (position + taken, written + len);
    }
}

/// How many bytes a packet stands for, and how many it has.
fn lengths(header: u8) -> (usize, usize) {
    match header.into() {
        count @ ..NO_OPERATION => (count + 1, count + 2),
        NO_OPERATION => (0, 1),
        header => (RUN_BASE - header, 2),
    }
}

/// Decodes while both buffers have room for short literals and then the longest packet. Returns the positions in them.
#[inline(always)]
fn decode_usual(data: &[u8], output: &mut [u8]) -> (usize, usize) {
    let (mut position, mut written) = (0, 0);
    while let Some(packets @ [header, source @ ..]) = window::<{ 1 + MAX_PACKET }>(data, position)
        && let Some(target) = window_mut::<{ SHORT + MAX_PACKET }>(output, written)
    {
        let header = usize::from(*header);
        if (SHORT..NO_OPERATION).contains(&header) {
            target[..MAX_PACKET].copy_from_slice(source);
            if header + 1 == MAX_PACKET {
                // Noise is all such packets. With a constant step, the next need not wait for this one's header.
                (position, written) = (position + 1 + MAX_PACKET, written + MAX_PACKET);
                continue;
            }
            (position, written) = (position + header + 2, written + header + 1);
            continue;
        }
        // Short literals nearly always come before a run. Whether a run has any before it is hard to predict, so it takes
        // no branch: there may be none.
        let (literals, taken) = select_unpredictable(header < SHORT, (header + 1, header + 2), (0, 0));
        target[..SHORT].copy_from_slice(&source[..SHORT]);
        (position, written) = (position + taken, written + literals);
        let (header, byte) = (usize::from(packets[taken]), packets[taken + 1]);
        if header <= NO_OPERATION {
            position += usize::from(header == NO_OPERATION);
            continue;
        }
        let (len, run) = (RUN_BASE - header, &mut target[literals..]);
        run[..SHORT].fill(byte);
        if len > SHORT {
            run[SHORT..MAX_PACKET].fill(byte);
        }
        (position, written) = (position + 2, written + len);
    }
    (position, written)
}
