//! Reading framed streams in one call.

use zcodecs_stream::Fault;

use super::NAME;
use super::chunk::Chunk;

/// Decompresses all of `data`, which holds at most `limit` bytes.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    use zcodecs_stream::memory::{decode_resuming, filled};

    let mut chunks = Chunks::new(data, true);
    filled(|buffer| decode_resuming(buffer, data.len(), limit, |output| Ok(chunks.resume(output)?)))
        .map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decompresses all of `data` without an allocator, and returns the length.
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    Chunks::new(data, true).fill(output)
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

    /// Sets whether the CRCs are verified, as they are at first.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_checksums = !verify;
        self
    }

    /// Decompresses all of `data`, and returns the length.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> crate::Result<usize> {
        Ok(Chunks::new(data, !self.skips_checksums).fill(output)?)
    }
}

struct Chunks<'a> {
    data: &'a [u8],
    read: usize,
    written: usize,
    verify: bool,
}

impl<'a> Chunks<'a> {
    fn new(data: &'a [u8], verify: bool) -> Self {
        Self { data, read: 0, written: 0, verify }
    }

    fn fill(mut self, output: &mut [u8]) -> Result<usize, Fault> {
        self.resume(output)?.ok_or(place(Fault::OUTPUT_FULL, self.read))
    }

    /// Returns the decoded length, or `None` for more room. A fault lies after its header or its chunk.
    fn resume(&mut self, output: &mut [u8]) -> Result<Option<usize>, Fault> {
        let cut = place(Fault::TRUNCATED, self.data.len());
        while let Some(rest @ [_, ..]) = self.data.get(self.read..) {
            let (header, rest) = rest.split_first_chunk().ok_or(cut)?;
            let chunk = Chunk::read(*header, self.read == 0).map_err(|fault| place(fault, self.read + 4))?;
            let (body, end) = (rest.get(..chunk.len).ok_or(cut)?, self.read + 4 + chunk.len);
            let room = output.get_mut(self.written..).unwrap_or_default();
            let Some(len) = chunk.decode(body, room, self.verify).map_err(|fault| place(fault, end))? else {
                return Ok(None);
            };
            (self.read, self.written) = (end, self.written + len);
        }
        Ok(Some(self.written))
    }
}

fn place(fault: Fault, position: usize) -> Fault {
    fault.in_codec(&NAME).at_byte(position as u64)
}
