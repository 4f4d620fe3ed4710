//! A decoder that goes by the magic number.

use alloc::boxed::Box;
use core::fmt;
use core::ops::Range;

use zcodecs_stream::{Checks, Decode, Fault, Progress, Status, fault};

use super::Format;
use super::format::Shareable;

/// A decoder of any format that [`Format::from_magic`] knows. All of a stream's members have the first one's format.
#[derive(Default)]
pub struct AnyDecoder {
    checks: Checks,
    format: Option<Format>,
    /// It outlives a reset, in case the next stream has the same format.
    decoder: Option<(Format, Box<dyn Decode + Send + Shareable>)>,
    /// The first bytes: a magic number, or that and the length of a skippable frame.
    start: [u8; 8],
    /// The part of `start` that the decoder has yet to take.
    held: Range<usize>,
    /// zstd and LZ4 share their skippable frames, so those before the first other frame are passed over here.
    skipped: u64,
    to_skip: u32,
}

const UNKNOWN: Fault = fault!(
    Corrupt,
    "the data does not start with the magic number of gzip, zlib, zstd, an LZ4 or Snappy frame, bzip2, xz or .lzma"
);

impl AnyDecoder {
    /// A decoder that verifies checksums and accepts windows up to 128 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// The stream's format, once its first bytes have come.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Takes bytes off `input` until it knows the format, and none after those.
    fn detect(&mut self, input: &mut &[u8]) -> Result<(), Fault> {
        while self.format.is_none() {
            match self.start[..self.held.end] {
                [0x50..=0x5f, 0x2a, 0x4d, 0x18, a, b, c, d] => {
                    self.to_skip = u32::from_le_bytes([a, b, c, d]);
                    self.skipped += 8 + u64::from(self.to_skip);
                    self.held.end = 0;
                }
                [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {}
                ref start if let Some(format) = Format::from_magic(start) => {
                    if self.decoder.as_ref().is_none_or(|&(earlier, _)| earlier != format) {
                        self.decoder = Some((format, format.decoder()?));
                    }
                    self.format = Some(format);
                    break;
                }
                [_, _, _, _, _, _] => return Err(UNKNOWN.at_byte(self.skipped)),
                _ => {}
            }
            let len = input.len().min(self.to_skip as usize);
            (*input, self.to_skip) = (&input[len..], self.to_skip - len as u32);
            let Some(&byte) = input.split_off_first() else { break };
            self.start[self.held.end] = byte;
            self.held.end += 1;
        }
        Ok(())
    }
}

impl Decode for AnyDecoder {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        let mut rest = input;
        self.detect(&mut rest)?;
        let taken = input.len() - rest.len();
        let (Some(_), Some((_, decoder))) = (self.format, &mut self.decoder) else {
            return Ok(Progress { consumed: taken, produced: 0, status: Status::NeedsInput });
        };
        *decoder.checks() = self.checks;
        if !self.held.is_empty() {
            // A magic number decodes to nothing.
            let progress = decoder
                .decode(&self.start[self.held.clone()], output)
                .map_err(|fault| fault.after(self.skipped))?;
            self.held.start += progress.consumed;
            if !self.held.is_empty() {
                return Ok(Progress { consumed: taken, ..progress });
            }
        }
        let progress = decoder.decode(rest, output).map_err(|fault| fault.after(self.skipped))?;
        Ok(Progress { consumed: taken + progress.consumed, ..progress })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.detect(&mut &[][..])?;
        match (self.format, &mut self.decoder) {
            (Some(_), Some((_, decoder))) => decoder.finish().map_err(|fault| fault.after(self.skipped)),
            _ if self.skipped > 0 && self.to_skip == 0 && self.held.is_empty() => Ok(()),
            _ if self.to_skip > 0 => Err(Fault::TRUNCATED.at_byte(self.skipped - u64::from(self.to_skip))),
            _ => Err(fault!(Truncated, "the data ends before a magic number does")
                .at_byte(self.skipped + self.held.end as u64)),
        }
    }

    fn reset(&mut self) {
        (self.format, self.held, self.skipped, self.to_skip) = (None, 0..0, 0, 0);
        self.decoder.iter_mut().for_each(|(_, decoder)| decoder.reset());
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.checks
    }
}

impl fmt::Debug for AnyDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyDecoder").field("format", &self.format).finish_non_exhaustive()
    }
}
