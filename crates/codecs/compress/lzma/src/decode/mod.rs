//! Decompression.
//!
//! `machine` walks the streams. Those of `xz` hold LZMA2's `chunks`. A packed chunk, like a whole LZMA1 stream, is one
//! `run` of the `range` decoder, whose `packets` go to a `window`. Titles in quotes are sections of the LZMA SDK's
//! `lzma-specification.txt`, and numbers are those of "The .xz File Format".

mod chunks;
mod event;
mod index;
mod machine;
mod packets;
mod paths;
mod range;
mod rehearsal;
mod run;
mod stream;
mod window;
mod xz;

use alloc::vec::Vec;
use core::fmt;

use zcodecs_stream::{Fault, Result, memory};

use crate::model::MAX_MATCH;
use crate::{NAME, Settings};
use event::Event;
use machine::Machine;
pub use stream::StreamDecoder;
use window::Window;

/// A reusable decompressor. The output is its dictionary, so it holds only the model, whatever a header claims.
#[derive(Default)]
pub struct Decoder {
    machine: Machine,
    skips_checks: bool,
    /// The input that is read.
    read: usize,
    /// Places in the output.
    block_start: usize,
    dictionary_start: usize,
    written: usize,
}

impl Decoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the check after each xz block is verified, as it is at first. The headers' CRCs always are.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_checks = !verify;
        self
    }

    /// Decompresses all the xz or `.lzma` streams of `data` into the start of `output`, and returns the length.
    /// The rest of `output` may change too.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        self.fill(data, output, None)
    }

    /// Like [`Decoder::decompress`], for the one format that `settings` names.
    ///
    /// Raw streams take their filters from `settings`, and raw LZMA1 its context bits. Nothing else there counts.
    pub fn decompress_as(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        self.fill(data, output, Some(settings))
    }

    pub(crate) fn fill(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: Option<Settings>,
    ) -> Result<usize> {
        self.start(settings);
        let len = self.resume(data, output, usize::MAX)?;
        Ok(len.ok_or(Fault::OUTPUT_FULL.in_codec(&NAME).at_byte(self.read as u64))?)
    }

    /// Decompresses to a buffer that grows, in one pass.
    pub(crate) fn grow(
        &mut self,
        data: &[u8],
        buffer: &mut Vec<u8>,
        settings: Option<Settings>,
        limit: usize,
    ) -> Result<usize> {
        self.start(settings);
        memory::decode_resuming(buffer, data.len(), limit, |output| {
            // A packet that does not fit is lost, so the decoder pauses in time while the buffer can still grow.
            let pause =
                if output.len() < limit { output.len().saturating_sub(MAX_MATCH) } else { usize::MAX };
            Ok(self.resume(data, output, pause)?)
        })
        .map_err(|error| error.in_codec(NAME))
    }

    fn start(&mut self, settings: Option<Settings>) {
        self.machine.start(settings.map(|settings| Settings { dictionary_size: u32::MAX, ..settings }));
        (self.read, self.block_start, self.dictionary_start, self.written) = (0, 0, 0, 0);
    }

    /// Returns the decoded length, or `None` for more room.
    fn resume(&mut self, data: &[u8], output: &mut [u8], pause: usize) -> Result<Option<usize>, Fault> {
        loop {
            let (start, mut input) = (self.dictionary_start, &data[self.read..]);
            let (position, pause) = (self.written - start, pause.saturating_sub(start));
            let mut window = Window { bytes: &mut output[start..], position, lap_end: 0, pause };
            let event = self.machine.resume(&mut input, true, &mut window, !self.skips_checks);
            (self.read, self.written) = (data.len() - input.len(), start + window.position);
            let place = |fault: Fault| fault.in_codec(&NAME).at_byte(self.read as u64);
            match event.map_err(place)? {
                Event::Input => return self.machine.finish().map(|()| Some(self.written)).map_err(place),
                Event::Output => return Ok(None),
                Event::NewDictionary => self.dictionary_start = self.written,
                Event::DataEnd => {
                    self.block_start +=
                        self.machine.settle(&mut output[self.block_start..self.written], true);
                }
                Event::StreamEnd => {}
            }
        }
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").finish_non_exhaustive()
    }
}
