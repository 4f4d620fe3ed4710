//! Finding a block's streams (FORMAT.md, "Blocks and streams"), and holding their sizes to what the header claims.

use alloc::format;
use core::ops::Range;

use super::fields::{at, corrupt, word};
use super::header::{Blocks, Body, Frame};
use crate::format::WORD;
use crate::{Compressor, Result};

/// What one stream is made of.
#[derive(Clone, Copy)]
pub enum Stream<'a> {
    Stored(&'a [u8]),
    /// One byte, again and again.
    Run(u8),
    /// With its offset in the frame.
    Compressed(&'a [u8], usize),
}

/// The streams of one block that are still to be read.
pub struct Streams<'a> {
    frame: &'a [u8],
    allows_runs: bool,
    position: usize,
    pub count: usize,
    /// The decoded length of each.
    pub len: usize,
}

impl<'a> Streams<'a> {
    pub fn of_block(frame: &Frame<'a>, blocks: &Blocks, index: usize) -> Result<Self> {
        let entry = blocks.table + index * WORD;
        let offset = word(frame.bytes, entry).unwrap_or_default();
        let (first, cbytes) = (blocks.first_stream, frame.bytes.len());
        let position = usize::try_from(offset).ok().filter(|offset| (first..cbytes).contains(offset)).ok_or_else(|| {
            let message = format!("its offset in bstarts is {offset}, but nbytes, blocksize and cbytes put the blocks between {first} and {cbytes}");
            corrupt(entry, message)
        })?;
        let block_len = blocks.block_len.min(frame.len - index * blocks.block_len);
        let count = if block_len == blocks.block_len { blocks.streams } else { 1 };
        Ok(Self {
            frame: frame.bytes,
            allows_runs: blocks.is_blosc2,
            position,
            count,
            len: block_len / count,
        })
    }

    pub fn read(&mut self) -> Result<Stream<'a>> {
        let (at, cbytes) = (self.position, self.frame.len());
        let size = word(self.frame, at)
            .ok_or_else(|| corrupt(at, format!("a stream's csize lies past cbytes, which is {cbytes}")))?;
        let start = at + WORD;
        let rest = &self.frame[start..];
        let (stream, taken) = match size {
            1.. => match rest.get(..size as usize) {
                Some(bytes) if bytes.len() == self.len => (Stream::Stored(bytes), bytes.len()),
                Some(bytes) => (Stream::Compressed(bytes, start), bytes.len()),
                None => {
                    return Err(corrupt(
                        at,
                        format!("a stream's csize is {size}, which runs past cbytes, {cbytes}"),
                    ));
                }
            },
            0 if self.allows_runs => (Stream::Run(0), 0),
            -255..0 if self.allows_runs && rest.first().is_some_and(|token| token & 1 == 1) => {
                (Stream::Run(-size as u8), 1)
            }
            _ => {
                return Err(corrupt(
                    at,
                    format!("a stream's csize is {size}, which is neither a length nor a run"),
                ));
            }
        };
        self.position = start + taken;
        Ok(stream)
    }
}

/// A bound on the bytes that one byte of a stream decodes to.
fn max_expansion(compressor: Compressor) -> usize {
    match compressor {
        Compressor::Snappy => 22,
        Compressor::Blosclz | Compressor::Lz4 | Compressor::Lz4hc => 255,
        Compressor::Zlib => 1032,
        Compressor::Zstd => 1 << 15,
    }
}

impl Frame<'_> {
    /// Checks that these blocks lie in the frame and could decode to their size, so that memory may be
    /// allocated for them, and that the frame has room for all of them, so that no stream is decoded over
    /// and over.
    pub fn check_blocks(&self, indexes: Range<usize>) -> Result<()> {
        let Body::Blocks(blocks) = &self.body else { return Ok(()) };
        let mut room = self.bytes.len() - blocks.first_stream;
        let mut check = |index: usize| {
            let mut streams = Streams::of_block(self, blocks, index)?;
            let start = streams.position;
            for _ in 0..streams.count {
                if let Stream::Compressed(bytes, _) = streams.read()?
                    && bytes.len().saturating_mul(max_expansion(blocks.compressor)) < streams.len
                {
                    let (name, len, csize) = (blocks.compressor.name(), streams.len, bytes.len());
                    let message =
                        format!("nbytes and blocksize ask for {len} bytes from {csize} bytes of {name}");
                    return Err(corrupt(at::NBYTES, message));
                }
            }
            let overlap =
                || corrupt(blocks.table + index * WORD, "the offsets in bstarts make blocks overlap".into());
            room = room.checked_sub(streams.position - start).ok_or_else(overlap)?;
            Ok(())
        };
        indexes
            .into_iter()
            .try_for_each(|index| check(index).map_err(|error| error.within(format_args!("block {index}"))))
    }
}
