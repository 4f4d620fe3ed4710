//! Encoding one block.

use alloc::vec::Vec;

use zcodecs_stream::memory;

use super::plan::Plan;
use super::stream::StreamEncoder;
use crate::format::{WORD, can_bitshuffle};
use crate::{ErrorKind, Result, Shuffle};

#[derive(Debug, Default)]
pub struct BlockEncoder {
    streams: StreamEncoder,
    shuffled: Vec<u8>,
}

impl BlockEncoder {
    /// Writes the block's streams and returns their length, or `None` if they do not fit.
    pub fn encode(&mut self, plan: &Plan, block: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        let (shuffled, planes) = shuffle(plan, block, &mut self.shuffled)?;
        let hints = plan.hints.shuffled(planes, block.len());
        let streams = if block.len() == plan.block_len { plan.streams } else { 1 };
        let mut written = 0;
        for stream in shuffled.chunks(block.len() / streams) {
            let Some((size, room)) = output[written..].split_first_chunk_mut::<WORD>() else {
                return Ok(None);
            };
            // A stream of its own length counts as stored, so a compressed one must be shorter.
            let worthwhile = room.len().min(stream.len() - 1);
            let len = match self.streams.compress(plan, hints, stream, &mut room[..worthwhile]) {
                Err(error) if error.kind() == ErrorKind::OutputTooSmall => {
                    let Some(room) = room.get_mut(..stream.len()) else { return Ok(None) };
                    room.copy_from_slice(stream);
                    stream.len()
                }
                result => result?,
            };
            *size = (len as u32).to_le_bytes();
            written += WORD + len;
        }
        Ok(Some(written))
    }
}

type Kernel = fn(&[u8], &mut [u8], usize) -> Result<()>;

/// The block after its shuffle, and how many planes that has made of it.
fn shuffle<'a>(plan: &Plan, block: &'a [u8], buffer: &'a mut Vec<u8>) -> Result<(&'a [u8], usize)> {
    let (shuffle, planes): (Kernel, _) = match plan.shuffle {
        Shuffle::Bytes if plan.item_size > 1 => (zcodecs_shuffle::shuffle, plan.item_size),
        Shuffle::Bits if can_bitshuffle(block.len(), plan.item_size) => {
            (zcodecs_shuffle::bitshuffle, 8 * plan.item_size)
        }
        _ => return Ok((block, 1)),
    };
    let shuffled = memory::room(buffer, block.len())?;
    shuffle(block, shuffled, plan.item_size)?;
    Ok((shuffled, planes))
}
