//! Compressing a whole buffer.

use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result, memory};

use super::frame::{Extent, FrameEncoder, past_of, room_for};
use super::history::{History, View};
use super::{Settings, in_zstd};
use crate::Dictionary;

/// Match finders keep positions in 32 bits, so they see no more than this of what is before a block.
const LONGEST_PAST: usize = 3 << 29;

/// The most that compressing `len` bytes can give, at any settings.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(len / 256).saturating_add(64)
}

/// Compresses `data` into one frame, which states its length. `settings` may be just a level.
pub fn compress(data: &[u8], settings: impl Into<Settings>) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, settings)
    })
    .map_err(in_zstd)
}

/// Compresses whole buffers, and keeps its tables from one to the next.
#[derive(Debug, Default)]
pub struct Encoder {
    frame: Option<FrameEncoder>,
    /// Takes a block that may not fit what is left of the output.
    spare: Vec<u8>,
    /// Joins a dictionary and the data. Without a dictionary the data is searched where it lies.
    history: History,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `data` as one frame to the start of `output`, and returns the frame's length. The rest of
    /// `output` may be overwritten. `settings` may be just a level.
    ///
    /// Fails with [`ErrorKind::OutputTooSmall`] if the frame does not fit, which it always does in
    /// [`max_compressed_len`] bytes.
    pub fn compress(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
    ) -> Result<usize> {
        self.write_frame(data, output, settings.into(), None).map_err(in_zstd)
    }

    /// [`compress`](Self::compress) with a dictionary, which decompressing will need too.
    pub fn compress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
        dictionary: &Dictionary,
    ) -> Result<usize> {
        self.write_frame(data, output, settings.into(), Some(dictionary)).map_err(in_zstd)
    }

    fn write_frame(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: Settings,
        dictionary: Option<&Dictionary>,
    ) -> Result<usize> {
        let sizes = settings.sizes();
        let frame = made_once(&mut self.frame)?;
        frame.begin(settings, sizes, Extent::Stated(data.len()), dictionary)?;
        if dictionary.is_some() {
            self.history.reset(sizes, past_of(dictionary, sizes))?;
        }
        let (mut origin, mut start, mut written) = (0, 0, 0);
        loop {
            let end = data.len().min(start + sizes.block);
            let view = if dictionary.is_some() {
                frame.slide(self.history.next_block());
                self.history.append(&data[start..end])?;
                self.history.view()
            } else {
                if start - origin >= LONGEST_PAST {
                    frame.slide(start - sizes.history - origin);
                    origin = start - sizes.history;
                }
                View { older: &[], window: &data[origin..end], start: start - origin }
            };
            let (last, room) = (end == data.len(), room_for(end - start));
            written += if output.len() - written >= room {
                frame.write_block(view, last, &mut output[written..])?
            } else {
                let spare = memory::room(&mut self.spare, room)?;
                let len = frame.write_block(view, last, spare)?;
                let too_small = || Error::new(ErrorKind::OutputTooSmall, "the frame does not fit the output");
                output.get_mut(written..written + len).ok_or_else(too_small)?.copy_from_slice(&spare[..len]);
                len
            };
            if last {
                return Ok(written);
            }
            start = end;
        }
    }
}

// Out of line, so that the new value's copies do not stay on the stack while a frame is written.
#[inline(never)]
fn made_once(frame: &mut Option<FrameEncoder>) -> Result<&mut FrameEncoder> {
    Ok(match frame {
        Some(frame) => frame,
        empty => empty.insert(FrameEncoder::new()?),
    })
}
