//! Decoding straight into the caller's buffer, which serves as the window.

use alloc::format;
use alloc::vec::Vec;
use core::hash::Hasher;

use twox_hash::XxHash64;
use zcodecs_core::{Error, ErrorKind, Result, memory};

use super::block::BlockDecoder;
use super::execute::Output;
use super::fault::Fault;
use super::frame::{self, Frame};
use super::input::Input;
use crate::Dictionary;

/// Decompresses all the frames in `data`, to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut decoder = Decoder::new();
    let declared = decompressed_len(data)?;
    memory::decode_to_vec(data.len(), declared, limit, |output| decoder.decompress(data, output))
        .map_err(|error| error.in_codec("zstd"))
}

/// The size that the frames in `data` declare, or `None` if one of them declares none.
///
/// This reads every block header, and fails if the data is cut short or its blocks could not hold that size.
pub fn decompressed_len(data: &[u8]) -> Result<Option<u64>> {
    Input::walk(data, |input| {
        let mut total = Some(0);
        while let Some(frame) = input.frame()? {
            input.skip_blocks(&frame)?;
            total = total.zip(frame.content_len).map(|(total, len)| total + len);
        }
        Ok(total)
    })
}

/// Decompresses from one slice to another, and keeps its tables for the next call.
#[derive(Debug, Default)]
pub struct Decoder {
    blocks: BlockDecoder,
    ignore_checksums: bool,
}

impl Decoder {
    /// A decoder that verifies checksums. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses whether the checksums of frames are verified.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.ignore_checksums = !verify;
        self
    }

    /// Decompresses all the frames in `data`, and returns the length of their content.
    ///
    /// Bytes of `output` past that length may be overwritten.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        self.frames(data, output, None)
    }

    /// [`decompress`](Self::decompress) for frames that were compressed with `dictionary`.
    pub fn decompress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        dictionary: &Dictionary,
    ) -> Result<usize> {
        self.frames(data, output, Some(dictionary))
    }

    fn frames(&mut self, data: &[u8], output: &mut [u8], dictionary: Option<&Dictionary>) -> Result<usize> {
        Input::walk(data, |input| {
            let mut total = 0;
            while let Some(frame) = input.frame()? {
                frame.check_dictionary(dictionary)?;
                let room = output.len() as u64;
                if let Some(len) = frame.content_len.filter(|&len| len > room - total as u64) {
                    // A false size is corruption, and must not send the caller off for a larger buffer.
                    input.clone().skip_blocks(&frame)?;
                    let needed = len + total as u64;
                    let message = format!("decodes to {needed} bytes or more, but the output holds {room}");
                    return Err(Error::new(ErrorKind::OutputTooSmall, message));
                }
                total += self.frame(input, &frame, &mut output[total..], dictionary)?;
            }
            Ok(total)
        })
    }

    fn frame(
        &mut self,
        input: &mut Input,
        frame: &Frame,
        output: &mut [u8],
        dictionary: Option<&Dictionary>,
    ) -> Result<usize> {
        self.blocks.start_frame(dictionary);
        let earlier = dictionary.map_or(&[][..], Dictionary::content);
        let mut hasher = (frame.has_checksum && !self.ignore_checksums).then(XxHash64::default);
        let mut position = 0;
        loop {
            let (header, body) = input.block(frame)?;
            let room = frame.max_block_len().min(output.len() - position);
            let block = Output { earlier, bytes: &mut output[..position + room], position };
            let end = match self.blocks.decode(header, body, block, dictionary) {
                Err(Fault::Full) if room == frame.max_block_len() => return Err(frame::oversized_block()),
                Err(Fault::Full) => {
                    frame.check_len(output.len() as u64 + 1, u64::MAX)?;
                    return Err(Fault::Full.into());
                }
                result => result?,
            };
            if let Some(hasher) = &mut hasher {
                hasher.write(&output[position..end]);
            }
            position = end;
            if header.is_last {
                break;
            }
        }
        frame.check_len(position as u64, position as u64)?;
        if let Some((stored, hasher)) = input.checksum(frame)?.zip(hasher) {
            frame::check_checksum(stored, hasher.finish())?;
        }
        Ok(position)
    }
}
