//! The decoder.

use core::hint::select_unpredictable;

use zcodecs_simd::{dispatch, window, window_mut};
use zcodecs_stream::Fault;

use crate::{MAX_PACKET, NAME, RUN_BASE};

const NO_OPERATION: usize = 128;
/// A packet up to this length is copied without a branch on its kind. Longer ones are worth a misprediction.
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

/// Each byte, a short packet's length of times, so that a run can be copied as literals are.
#[cfg(not(target_os = "none"))]
static RUNS: [[u8; SHORT]; 256] = {
    let (mut runs, mut byte) = ([[0; SHORT]; 256], 0);
    while byte < runs.len() {
        runs[byte] = [byte as u8; SHORT];
        byte += 1;
    }
    runs
};

/// Decodes while both buffers have room for the longest packet, and returns the positions in them.
#[inline(always)]
fn decode_usual(data: &[u8], output: &mut [u8]) -> (usize, usize) {
    let (mut position, mut written) = (0, 0);
    while let Some([header, source @ ..]) = window::<{ 1 + MAX_PACKET }>(data, position)
        && let Some(target) = window_mut::<MAX_PACKET>(output, written)
    {
        let header = usize::from(*header);
        let is_run = header >= NO_OPERATION;
        let len = select_unpredictable(is_run, RUN_BASE - header, header + 1);
        if len <= SHORT {
            #[cfg(not(target_os = "none"))]
            let run = &RUNS[usize::from(source[0])];
            #[cfg(target_os = "none")]
            let run = &[source[0]; SHORT];
            target[..SHORT].copy_from_slice(select_unpredictable(is_run, &run[..], &source[..SHORT]));
            position += select_unpredictable(is_run, 2, header + 2);
        } else if header == NO_OPERATION {
            position += 1;
            continue;
        } else if is_run {
            *target = [source[0]; MAX_PACKET];
            position += 2;
        } else if len == MAX_PACKET {
            // Noise is all such packets. With a constant step, the next need not wait for this one's header.
            *target = *source;
            (position, written) = (position + 1 + MAX_PACKET, written + MAX_PACKET);
            continue;
        } else {
            *target = *source;
            position += 1 + len;
        }
        written += len;
    }
    (position, written)
}
