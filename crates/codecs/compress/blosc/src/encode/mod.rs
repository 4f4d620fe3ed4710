//! Writing frames.

mod block;
mod plan;
mod sample;
mod stream;
#[cfg(feature = "codec")]
mod threads;

use alloc::vec::Vec;

use crate::format::{HEADER_LEN, WORD};
use crate::{Error, ErrorKind, NAME, Result, Settings};
use block::BlockEncoder;
use plan::Plan;
use sample::choose_plan;
#[cfg(feature = "codec")]
pub use threads::compress_with;

/// Compresses frames, and keeps its buffers and tables from one to the next.
#[derive(Debug, Default)]
pub struct Encoder {
    blocks: BlockEncoder,
    sample: Vec<u8>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `data` as one frame, and returns its length.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        let plan = &choose_plan(settings, data, &mut self.blocks, &mut self.sample)?;
        write_frame(plan, data, output, |index, room| self.blocks.encode(plan, plan.block(data, index), room))
    }
}

/// Writes a frame of the blocks that `encode_block` gives, in order, unless storing `data` is as short.
fn write_frame(
    plan: &Plan,
    data: &[u8],
    output: &mut [u8],
    encode_block: impl FnMut(usize, &mut [u8]) -> Result<Option<usize>>,
) -> Result<usize> {
    let (stored_len, room) = (HEADER_LEN + data.len(), output.len());
    if !plan.only_stores()
        && let Some(len) = write_blocks(plan, &mut output[..room.min(stored_len - 1)], encode_block)
            .map_err(|error| error.in_codec(NAME))?
    {
        plan.write_header(&mut output[..len], false);
        return Ok(len);
    }
    let frame = output.get_mut(..stored_len).ok_or_else(|| {
        Error::new(ErrorKind::OutputTooSmall, "the frame does not fit the output").in_codec(NAME)
    })?;
    frame[HEADER_LEN..].copy_from_slice(data);
    plan.write_header(frame, true);
    Ok(stored_len)
}

/// Writes the table of offsets and the blocks, and returns where they end, or `None` if they do not fit.
fn write_blocks(
    plan: &Plan,
    frame: &mut [u8],
    mut encode_block: impl FnMut(usize, &mut [u8]) -> Result<Option<usize>>,
) -> Result<Option<usize>> {
    let mut end = HEADER_LEN + plan.block_count() * WORD;
    for index in 0..plan.block_count() {
        let Some(room) = frame.get_mut(end..) else { return Ok(None) };
        let Some(len) = encode_block(index, room)? else { return Ok(None) };
        frame[HEADER_LEN + index * WORD..][..WORD].copy_from_slice(&(end as u32).to_le_bytes());
        end += len;
    }
    Ok(Some(end))
}
