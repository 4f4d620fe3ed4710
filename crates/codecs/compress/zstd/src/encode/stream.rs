//! Compressing input that comes in pieces.

use alloc::vec::Vec;

use zcodecs_core::{Result, memory};

use super::frame::{Extent, FrameEncoder, past_of, room_for};
use super::history::History;
use super::settings::Sizes;
use super::{Settings, in_zstd};
use crate::Dictionary;

/// Compresses a stream with no I/O of its own: the caller pushes bytes in, and passes on those that come out.
///
/// It holds back up to one block, 128 KiB. Its memory is the window plus a fixed amount, and is allocated as
/// the stream grows. How the input is cut into pieces does not change the output; a flush does. A call that
/// fails, which it can only for want of memory, has taken no input and may be repeated.
///
/// ```
/// let mut encoder = zcodecs_zstd::StreamEncoder::new(1)?;
/// let mut frame = Vec::new();
/// for mut piece in [&b"hello "[..], b"world"] {
///     while !piece.is_empty() {
///         frame.extend(encoder.push(&mut piece)?);
///     }
/// }
/// frame.extend(encoder.finish()?);
/// assert_eq!(zcodecs_zstd::decompress(&frame, 100)?, b"hello world");
/// # Ok::<(), zcodecs_zstd::Error>(())
/// ```
#[derive(Debug)]
pub struct StreamEncoder {
    settings: Settings,
    sizes: Sizes,
    dictionary: Option<Dictionary>,
    stage: Stage,
    history: History,
    frame: FrameEncoder,
    pub(super) output: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    BetweenFrames,
    FirstBlock,
    LaterBlock,
}

impl StreamEncoder {
    /// An encoder with these settings, which may be just a level.
    pub fn new(settings: impl Into<Settings>) -> Result<Self> {
        let settings = settings.into();
        Ok(Self {
            settings,
            sizes: settings.sizes(),
            dictionary: None,
            stage: Stage::BetweenFrames,
            history: History::default(),
            frame: FrameEncoder::new().map_err(in_zstd)?,
            output: Vec::new(),
        })
    }

    /// An encoder that uses `dictionary` for every frame.
    pub fn with_dictionary(settings: impl Into<Settings>, dictionary: Dictionary) -> Result<Self> {
        Ok(Self { dictionary: Some(dictionary), ..Self::new(settings)? })
    }

    /// Takes bytes off the front of `input`, or else returns a compressed block. Call it until `input` is empty.
    pub fn push(&mut self, input: &mut &[u8]) -> Result<&[u8]> {
        self.open_frame()?;
        // A full block waits for more input, since it may yet be the last.
        if self.history.room() == 0 && !input.is_empty() {
            return self.write_block(false);
        }
        let (taken, rest) = input.split_at(input.len().min(self.history.room()));
        self.history.append(taken).map_err(in_zstd)?;
        *input = rest;
        Ok(&[])
    }

    /// Returns what a decoder still needs in order to give all that was pushed. The frame goes on.
    pub fn flush(&mut self) -> Result<&[u8]> {
        self.open_frame()?;
        if self.history.room() == self.sizes.block { Ok(&[]) } else { self.write_block(false) }
    }

    /// Ends the frame and returns its last bytes. The next push starts another, in the same memory.
    pub fn reset(&mut self) -> Result<&[u8]> {
        self.open_frame()?;
        self.write_block(true)
    }

    /// Ends the frame and returns its last bytes.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let len = self.reset()?.len();
        self.output.truncate(len);
        Ok(self.output)
    }

    fn open_frame(&mut self) -> Result<()> {
        if self.stage == Stage::BetweenFrames {
            self.history.reset(self.sizes, past_of(self.dictionary.as_ref(), self.sizes)).map_err(in_zstd)?;
            self.stage = Stage::FirstBlock;
        }
        Ok(())
    }

    /// Compresses the block to the start of `self.output`.
    fn write_block(&mut self, last: bool) -> Result<&[u8]> {
        let view = self.history.view();
        let block_len = view.window.len() - view.start;
        let output = memory::room(&mut self.output, room_for(block_len)).map_err(in_zstd)?;
        if self.stage == Stage::FirstBlock {
            let extent = if last { Extent::Unstated(block_len) } else { Extent::Unknown };
            self.frame.begin(self.settings, self.sizes, extent, self.dictionary.as_ref()).map_err(in_zstd)?;
        }
        let len = self.frame.write_block(view, last, output).map_err(in_zstd)?;
        if last {
            self.stage = Stage::BetweenFrames;
        } else {
            self.stage = Stage::LaterBlock;
            self.frame.slide(self.history.next_block());
        }
        Ok(&output[..len])
    }
}
