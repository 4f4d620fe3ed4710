//! Reading frames in one call. The output is the window.

use zcodecs_stream::Fault;

use super::NAME;
use super::machine::{Event, Machine};

/// Decompresses all the frames of `data`, which hold at most `limit` bytes in all.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    use zcodecs_stream::memory::{decode_resuming, filled};

    let mut frames = Frames::new(data, true);
    filled(|buffer| decode_resuming(buffer, data.len(), limit, |output| Ok(frames.resume(output)?)))
        .map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decompresses all the frames of `data` without an allocator, and returns the length. The rest of `output` may
/// change too.
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    Frames::new(data, true).fill(output)
}

/// Decompresses into the caller's buffers. It allocates nothing.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    skips_checksums: bool,
}

#[cfg(feature = "alloc")]
impl Decoder {
    /// A decoder.
    pub const fn new() -> Self {
        Self { skips_checksums: false }
    }

    /// Sets whether the checksums of the blocks and the content are verified, as they are at first.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_checksums = !verify;
        self
    }

    /// Decompresses all the frames of `data`, and returns the length. The rest of `output` may change too.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> crate::Result<usize> {
        Ok(Frames::new(data, !self.skips_checksums).fill(output)?)
    }
}

struct Frames<'a> {
    machine: Machine,
    len: usize,
    rest: &'a [u8],
    written: usize,
    verify: bool,
}

impl<'a> Frames<'a> {
    fn new(data: &'a [u8], verify: bool) -> Self {
        Self { machine: Machine::new(), len: data.len(), rest: data, written: 0, verify }
    }

    fn fill(mut self, output: &mut [u8]) -> Result<usize, Fault> {
        self.resume(output)?.ok_or(self.place(Fault::OUTPUT_FULL))
    }

    /// Returns the decoded length, or `None` for more room.
    fn resume(&mut self, output: &mut [u8]) -> Result<Option<usize>, Fault> {
        let fault = loop {
            let result = match self.machine.resume(&mut self.rest, output, &mut self.written, self.verify) {
                Ok(Event::Input) => match self.machine.finish() {
                    Ok(()) => return Ok(Some(self.written)),
                    fault => fault,
                },
                Ok(Event::Output) => return Ok(None),
                Ok(Event::Header) => self.machine.check_dictionary(false, None),
                result => result.map(drop),
            };
            if let Err(fault) = result {
                break fault;
            }
        };
        Err(self.place(fault))
    }

    fn place(&self, fault: Fault) -> Fault {
        fault.in_codec(&NAME).at_byte((self.len - self.rest.len()) as u64)
    }
}
