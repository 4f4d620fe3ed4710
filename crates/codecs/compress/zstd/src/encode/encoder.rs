//! Compressing a whole buffer.

use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result, memory};

use super::frame::{FrameEncoder, room_for};
use super::{Settings, in_zstd};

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
        self.write_frame(data, output, settings.into()).map_err(in_zstd)
    }

    fn write_frame(&mut self, mut data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        let frame = match &mut self.frame {
            Some(frame) => frame,
            empty => empty.insert(FrameEncoder::new()?),
        };
        frame.begin(settings, Some(data.len()))?;
        let (mut start, mut written) = (0, 0);
        loop {
            // Finders keep positions in 32 bits.
            if start >= 3 << 29 {
                let by = start - frame.window_len();
                frame.slide(by);
                (data, start) = (&data[by..], start - by);
            }
            let end = data.len().min(start + frame.max_block_len());
            let (window, last, room) = (&data[..end], end == data.len(), room_for(end - start));
            written += if output.len() - written >= room {
                frame.write_block(window, start, last, &mut output[written..])?
            } else {
                let spare = memory::room(&mut self.spare, room)?;
                let len = frame.write_block(window, start, last, spare)?;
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
