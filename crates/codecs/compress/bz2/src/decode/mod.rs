//! Decompression.
//!
//! `machine` walks streams and blocks. It reads a block's `header` and its `symbols`, has `unsort` restore their order,
//! and expands the runs. Numbers in comments are sections of the description that `format` names.

mod bits;
mod header;
mod huffman;
mod machine;
mod symbols;
mod unsort;

use alloc::vec::Vec;
use core::fmt;

use zcodecs_kernels::pieces::decode_step;
use zcodecs_stream::{Checks, Decode, Fault, Progress, Result, Status, Tally};

use crate::NAME;
use machine::Machine;

/// A reusable decompressor. It holds about 6 bytes for each byte of a block, or 7.5 for each byte of the
/// output if that is less.
#[derive(Debug, Default)]
pub struct Decoder(StreamDecoder);

impl Decoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the CRCs are verified, as they are at first.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.0.validate_checksums(verify);
        self
    }

    /// Decompresses all the streams of `data` into the start of `output`, and returns the length.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        let StreamDecoder { tally, machine } = &mut self.0;
        machine.reset();
        let progress = decode_step(data, output, |input, output| {
            loop {
                match machine.resume(input, output, true, &tally.checks)? {
                    Status::MemberEnd => {}
                    Status::NeedsOutput => return Err(Fault::OUTPUT_FULL),
                    status => return machine.finish().map(|()| status),
                }
            }
        });
        Ok(progress.map_err(|fault| fault.in_codec(&NAME))?.produced)
    }

    /// Decompresses to a buffer that grows, in one pass.
    pub(crate) fn grow(&mut self, data: &[u8], buffer: &mut Vec<u8>, limit: usize) -> Result<usize> {
        self.0.reset();
        zcodecs_stream::decompress_into(&mut self.0, data, buffer, limit)
            .map_err(|error| error.in_codec(NAME))
    }
}

/// A streaming decompressor. It holds about 6 bytes for each byte of a block, and grows as blocks need it. The
/// block size is what [`Decode::window_limit`] limits.
pub struct StreamDecoder {
    tally: Tally,
    machine: Machine,
}

impl StreamDecoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self { tally: Tally::new(&NAME), machine: Machine::default() }
    }
}

impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl Decode for StreamDecoder {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        self.tally.decode(output, |output, checks| {
            decode_step(input, output, |input, output| self.machine.resume(input, output, false, checks))
        })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.tally.finish(self.machine.finish())
    }

    fn reset(&mut self) {
        self.tally.reset();
        self.machine.reset();
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

impl fmt::Debug for StreamDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamDecoder").finish_non_exhaustive()
    }
}
