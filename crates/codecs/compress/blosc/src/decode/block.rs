//! Decoding one block.

use alloc::vec::Vec;

use zcodecs_stream::memory;

use super::filter::{Filter, undo_delta};
use super::header::{Blocks, Frame};
use super::layout::{Stream, Streams};
use super::stream::StreamDecoder;
use crate::format::MAX_SPLIT_ITEM_SIZE;
use crate::{NAME, Result};

#[derive(Debug, Default)]
pub struct BlockDecoder {
    pub streams: StreamDecoder,
    shuffled: Vec<u8>,
}

impl BlockDecoder {
    /// Decodes a block that `check_blocks` has passed into `output`, which has its length. `first_block` is
    /// the decoded block 0, which later ones need if the frame has a delta filter.
    pub fn decode(
        &mut self,
        frame: &Frame,
        blocks: &Blocks,
        index: usize,
        first_block: &[u8],
        output: &mut [u8],
    ) -> Result<()> {
        let decoded = Streams::of_block(frame, blocks, index).and_then(|streams| {
            let mut filters = blocks.filters_to_undo(output.len());
            match (filters.next(), filters.next()) {
                (Some(Filter::ByteShuffle(size)), None)
                    if usize::from(size) == streams.count && streams.count <= MAX_SPLIT_ITEM_SIZE =>
                {
                    self.decode_planes(blocks, streams, output)
                }
                _ => self.decode_filtered(blocks, streams, (index > 0).then_some(first_block), output),
            }
        });
        decoded.map_err(|error| error.within(format_args!("block {index}")).in_codec(NAME))
    }

    /// The usual case, in which each stream is a plane of the byte shuffle. Planes of noise are stored, and
    /// are read where they lie.
    fn decode_planes(&mut self, blocks: &Blocks, mut streams: Streams, output: &mut [u8]) -> Result<()> {
        let mut planes = [&[][..]; MAX_SPLIT_ITEM_SIZE];
        let planes = &mut planes[..streams.count];
        let mut room = memory::room(&mut self.shuffled, output.len())?;
        for plane in planes.iter_mut() {
            *plane = match streams.read()? {
                Stream::Stored(bytes) => bytes,
                stream => {
                    let target;
                    (target, room) = room.split_at_mut(streams.len);
                    self.streams.decode(blocks, stream, target)?;
                    target
                }
            };
        }
        zcodecs_shuffle::unshuffle_planes(planes, output)
    }

    fn decode_filtered(
        &mut self,
        blocks: &Blocks,
        mut streams: Streams,
        first_block: Option<&[u8]>,
        output: &mut [u8],
    ) -> Result<()> {
        let filters = blocks.filters_to_undo(output.len());
        let moves = filters.clone().filter(|filter| filter.moves()).count();
        let scratch = memory::room(&mut self.shuffled, if moves > 0 { output.len() } else { 0 })?;
        // Each move changes buffers, and the last must end in the output.
        let (mut current, mut other) = if moves % 2 == 0 { (output, scratch) } else { (scratch, output) };
        for target in current.chunks_mut(streams.len) {
            self.streams.decode(blocks, streams.read()?, target)?;
        }
        for filter in filters {
            if filter.moves() {
                filter.unshuffle(current, other, blocks.item_size)?;
                (current, other) = (other, current);
            } else {
                undo_delta(current, first_block, blocks.item_size);
            }
        }
        Ok(())
    }
}
