//! Decompression.

mod input;
mod packets;
mod range;
#[cfg(target_arch = "x86_64")]
mod sse2;
mod streams;
mod xz;

use core::fmt;

use zcodecs_core::Result;

use crate::model::Tables;
use crate::{Check, Format, NAME, Settings, filter};
use input::Input;

/// A reusable decompressor. The output is its dictionary, so it holds only the model, whatever a header claims.
#[derive(Default)]
pub struct Decoder {
    tables: Tables,
    skips_checks: bool,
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
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        // No `.lzma` stream starts with the first byte of xz's magic number.
        let format = if xz::starts_with_magic(data) { Format::Xz(Check::None) } else { Format::Alone };
        self.decompress_as(data, output, Settings::default().with_format(format))
    }

    /// Like [`Decoder::decompress`], for the one format that `settings` names.
    ///
    /// Raw streams take their filters from `settings`, and raw LZMA1 its context bits. Nothing else there counts.
    pub fn decompress_as(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        let mut input = Input::new(data);
        let mut len = 0;
        loop {
            len +=
                self.read_stream(&mut input, &mut output[len..], &settings).map_err(|e| e.in_codec(NAME))?;
            if input.rest().is_empty() {
                return Ok(len);
            }
        }
    }

    fn read_stream(&mut self, input: &mut Input, output: &mut [u8], settings: &Settings) -> Result<usize> {
        let tables = &mut self.tables;
        let len = match settings.format {
            Format::Xz(_) => return xz::read_stream(tables, input, output, !self.skips_checks),
            Format::Alone => return streams::read_alone(tables, input, output),
            Format::RawLzma1 => streams::read_lzma1(tables, settings.properties, input, output, None)?,
            Format::RawLzma2 => streams::read_lzma2(tables, input, output)?,
        };
        filter::undo(&settings.filters, &mut output[..len]);
        Ok(len)
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").finish_non_exhaustive()
    }
}
