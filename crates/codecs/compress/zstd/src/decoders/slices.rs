//! Decoding whole buffers, with tables on the heap.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_stream::{Fault, Heap};

use crate::decode::block::{BlockDecoder, Fit};
use crate::decode::input::Input;
use crate::decode::past::Past;
use crate::decode::whole::Walk;
use crate::format::NAME;
use crate::{Dictionary, ErrorKind, Result, memory};

/// Decompresses all the frames in `data`, to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::filled(|buffer| Decoder::new().decompress_unsized(data, buffer, limit, None))
        .map_err(|error| error.in_codec(NAME))
}

/// The size that the frames in `data` declare, or `None` if one of them declares none.
///
/// This reads every block header, and fails if the data is cut short or its blocks could not hold that size.
pub fn decompressed_len(data: &[u8]) -> Result<Option<u64>> {
    fn walk(input: &mut Input) -> Result<Option<u64>, Fault> {
        let mut total = Some(0);
        while let Some(frame) = input.frame()? {
            input.skip_blocks(&frame)?;
            total = total.zip(frame.content_len).map(|(total, len)| total + len);
        }
        Ok(total)
    }
    let mut input = Input::new(data);
    Ok(walk(&mut input).map_err(|fault| input.place(fault))?)
}

/// Decompresses from one slice to another, and keeps its tables for the next call.
pub struct Decoder {
    blocks: BlockDecoder,
    heap: Heap,
    validate_checksums: bool,
}

impl Decoder {
    /// A decoder that verifies checksums. It allocates nothing until it is used.
    pub fn new() -> Self {
        Self { blocks: BlockDecoder::NEW, heap: Heap::new(), validate_checksums: true }
    }

    /// Chooses whether the checksums of frames are verified.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.validate_checksums = verify;
        self
    }

    /// Decompresses all the frames in `data`, and returns the length of their content.
    ///
    /// Bytes of `output` past that length may be overwritten.
    #[inline]
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        Ok(self.resume(&mut self.walk(data, Past::NONE), output, false)?)
    }

    /// [`decompress`](Self::decompress) for frames that were compressed with `dictionary`.
    pub fn decompress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        dictionary: &Dictionary,
    ) -> Result<usize> {
        Ok(self.resume(&mut self.walk(data, dictionary.past()), output, false)?)
    }

    /// Decompresses to the start of a buffer that grows up to `limit`, and decodes nothing twice for that.
    pub(crate) fn decompress_unsized(
        &mut self,
        data: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        dictionary: Option<&Dictionary>,
    ) -> Result<usize> {
        let mut walk = self.walk(data, dictionary.map_or(Past::NONE, Dictionary::past));
        if let Some(len) = decompressed_len(data)? {
            let len = usize::try_from(len)
                .ok()
                .filter(|&len| len <= limit)
                .ok_or(Fault::past_limit(limit as u64))?;
            return Ok(self.resume(&mut walk, memory::room(buffer, len)?, false)?);
        }
        memory::decode_resuming(buffer, data.len(), limit, |output| {
            match self.resume(&mut walk, output, output.len() < limit) {
                Err(fault) if fault.kind() == ErrorKind::OutputTooSmall => Ok(None),
                result => Ok(Some(result?)),
            }
        })
    }

    pub(crate) fn validates_checksums(&self) -> bool {
        self.validate_checksums
    }

    #[inline]
    fn walk<'a>(&self, data: &'a [u8], past: Past<'a>) -> Walk<'a> {
        Walk::new(data, past, Fit::USUAL, self.validate_checksums)
    }

    fn resume(&mut self, walk: &mut Walk, output: &mut [u8], can_grow: bool) -> Result<usize, Fault> {
        walk.resume(&mut self.blocks, &mut self.heap, output, can_grow)
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder")
            .field("validate_checksums", &self.validate_checksums)
            .finish_non_exhaustive()
    }
}
