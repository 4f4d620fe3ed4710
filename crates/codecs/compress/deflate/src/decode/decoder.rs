//! One-call decoding with an allocator.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_stream::{Heap, memory};

use super::block::Blocks;
use super::problem::Problem;
use super::whole::Whole;
use super::{Compact, HAS_WIDE, StreamDecoder, Wide, entries};
use crate::{Decode, Dictionary, Fault, Format, Result, Status};

/// Decodes `data` to at most `limit` bytes.
pub fn decompress(data: &[u8], format: Format, limit: usize) -> Result<Vec<u8>> {
    memory::filled(|buffer| Decoder::new().decompress_unsized(data, buffer, format, limit))
        .map_err(|error| error.in_codec(format.name()))
}

/// A reusable decoder. It allocates once, on first use: 66 KiB, 10 KiB on a 32-bit CPU, or 5 KiB in firmware.
pub struct Decoder {
    blocks: Blocks,
    tables: Heap,
    skips_checksums: bool,
}

impl Decoder {
    /// A decoder that verifies checksums.
    #[inline]
    pub const fn new() -> Self {
        Self { blocks: Blocks::NEW, tables: Heap::new(), skips_checksums: false }
    }

    /// Sets whether the wrappers' checksums are verified. The length in a gzip trailer always is.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_checksums = !verify;
        self
    }

    /// Decodes `data` to the start of `output`, and returns the length. The rest of `output` may change.
    #[inline]
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8], format: Format) -> Result<usize> {
        let mut whole = Whole::NEW;
        let outcome =
            self.run(&mut whole, data, output, format).map_err(|fault| fault.in_codec(format.name()))?;
        Ok(outcome.map_err(|problem| whole.fault(problem, format))?)
    }

    /// [`decompress`](Self::decompress) for a zlib or bare stream that starts with a preset dictionary.
    pub fn decompress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        format: Format,
        dictionary: &Dictionary,
    ) -> Result<usize> {
        if format == Format::Gzip {
            return self.decompress(data, output, format);
        }
        let mut stream = StreamDecoder::with_dictionary(format, dictionary.clone());
        let progress = stream.validate_checksums(!self.skips_checksums).decode(data, output)?;
        if progress.status == Status::NeedsOutput {
            return Err(Fault::OUTPUT_FULL.in_codec(format.name()).into());
        }
        Ok(stream.finish().map(|()| progress.produced)?)
    }

    /// Decodes at most `limit` bytes to the start of a buffer that grows.
    pub(crate) fn decompress_unsized(
        &mut self,
        data: &[u8],
        buffer: &mut Vec<u8>,
        format: Format,
        limit: usize,
    ) -> Result<usize> {
        let mut whole = Whole::NEW;
        memory::decode_resuming(buffer, data.len(), limit, |output| {
            match self.run(&mut whole, data, output, format)? {
                Err(Problem::OutputFull) => Ok(None),
                outcome => Ok(Some(outcome.map_err(|problem| whole.fault(problem, format))?)),
            }
        })
    }

    #[inline]
    fn run(
        &mut self,
        whole: &mut Whole,
        data: &[u8],
        output: &mut [u8],
        format: Format,
    ) -> Result<Result<usize, Problem>, Fault> {
        let (blocks, verify) = (&mut self.blocks, !self.skips_checksums);
        Ok(if HAS_WIDE {
            whole.run((blocks, &mut Wide::new(entries(&mut self.tables)?)), data, output, format, verify)
        } else {
            whole.run((blocks, &mut Compact(entries(&mut self.tables)?)), data, output, format, verify)
        })
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("validate_checksums", &!self.skips_checksums).finish_non_exhaustive()
    }
}
