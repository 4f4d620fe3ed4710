//! Writing frames.

mod block;
mod plan;
mod stream;
#[cfg(feature = "codec")]
mod threads;

use alloc::vec::Vec;

use zcodecs_stream::memory;

use crate::format::{HEADER_LEN, WORD};
use crate::{Error, ErrorKind, NAME, Result, Settings, Shuffle};
use block::BlockEncoder;
use plan::Plan;
#[cfg(feature = "codec")]
pub use threads::compress_with;

/// Compresses frames, and keeps its buffers and tables from one to the next.
#[derive(Debug, Default)]
pub struct Encoder {
    blocks: BlockEncoder,
    second_frame: Vec<u8>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `data` as one frame, and returns its length.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        shorter_of_plans(settings, data.len(), output, &mut self.second_frame, |plan, output| {
            write_frame(plan, data, output, |index, room| {
                self.blocks.encode(plan, plan.block(data, index), room)
            })
        })
    }
}

/// Writes the frame that `settings` ask for, or where the plan has doubts an unshuffled one if that is shorter.
fn shorter_of_plans(
    settings: Settings,
    len: usize,
    output: &mut [u8],
    spare: &mut Vec<u8>,
    mut write: impl FnMut(&Plan, &mut [u8]) -> Result<usize>,
) -> Result<usize> {
    let plan = Plan::new(settings, len)?;
    let first = write(&plan, output);
    if !plan.doubts_bitshuffle() {
        return first;
    }
    let room = match &first {
        Ok(len) => len - 1,
        Err(error) if error.kind() == ErrorKind::OutputTooSmall => output.len(),
        Err(_) => return first,
    };
    let spare = memory::room(spare, HEADER_LEN + len)?;
    match write(&Plan::new(Settings { shuffle: Shuffle::None, ..settings }, len)?, &mut spare[..room]) {
        Err(error) if error.kind() == ErrorKind::OutputTooSmall => first,
        second => second.inspect(|&len| output[..len].copy_from_slice(&spare[..len])),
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
