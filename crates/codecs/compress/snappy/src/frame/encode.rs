//! Writing framed streams.

use zcodecs_kernels::blocks::{self, Blocks, Layout, Stream, append};
use zcodecs_kernels::output::Output;
use zcodecs_kernels::pieces::encode_step;
use zcodecs_stream::{Encode, ErrorKind, Fault, Flush, Heap, Progress, WORKSPACE_SLACK, Workspace};

use super::NAME;
use super::chunk::{COMPRESSED, IDENTIFIER, MAX_LEN, STORED, checksum};
use crate::encode::encode;

/// A chunk's header and its checksum.
const OVERHEAD: usize = 4 + 4;
const LAYOUT: Layout = Layout {
    tables: crate::compress_workspace_len(),
    prefix: 0,
    block: MAX_LEN,
    written: OVERHEAD + MAX_LEN,
};

/// The most that `len` bytes compress to, with no flush.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(IDENTIFIER.len() + OVERHEAD * len.div_ceil(MAX_LEN))
}

/// Compresses `data`.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8]) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output)
    })
}

/// Compresses `data` without an allocator, and returns the length. The rest of `output` may change too.
pub fn compress_in(data: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Result<usize, Fault> {
    blocks::compress(&mut Chunks, data, output, workspace).map_err(|fault| fault.in_codec(&NAME))
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Compresses into the caller's buffers, and keeps its table between them.
    Encoder;
    /// Compresses `data`, and returns the length. The rest of `output` may change too.
    compress = compress_in;
    workspace = |data| crate::encode::table_len(data.len());
}

/// The workspace of a [`StreamEncoder`]: its table and two chunks.
pub const fn stream_encoder_workspace_len() -> usize {
    LAYOUT.total() + WORKSPACE_SLACK
}

/// A streaming compressor. Without flushes, it writes the same bytes as [`compress_in`]. A flush ends the chunk.
#[derive(Debug)]
pub struct StreamEncoder<W = Heap> {
    stream: Stream,
    workspace: W,
}

#[cfg(feature = "alloc")]
impl StreamEncoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self::new_in(Heap::new())
    }
}

#[cfg(feature = "alloc")]
impl Default for StreamEncoder {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl zcodecs_stream::Configure for StreamEncoder {
    type Settings = ();

    fn configure((): ()) -> Result<Self, Fault> {
        Ok(Self::new())
    }
}

impl<W: Workspace> StreamEncoder<W> {
    /// An encoder in a workspace of [`stream_encoder_workspace_len`] bytes.
    pub const fn new_in(workspace: W) -> Self {
        Self { stream: Stream::new(), workspace }
    }
}

impl<W: Workspace> Encode for StreamEncoder<W> {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        encode_step(input, output, |input, output| {
            self.stream.encode(&mut Chunks, &mut self.workspace, input, output, flush)
        })
        .map_err(|fault| fault.in_codec(&NAME))
    }

    fn reset(&mut self) {
        self.stream = Stream::new();
    }
}

struct Chunks;

impl Blocks for Chunks {
    fn layout(&self) -> Layout {
        LAYOUT
    }

    fn write_header(&mut self, output: &mut &mut [u8]) -> Result<(), Fault> {
        append(&IDENTIFIER, output)
    }

    fn write_block(
        &mut self,
        data: &[u8],
        _: usize,
        output: &mut &mut [u8],
        tables: &mut [u8],
    ) -> Result<(), Fault> {
        let header = output.split_off_mut(..OVERHEAD).ok_or(Fault::OUTPUT_FULL)?;
        // The encoder gives up once it cannot beat the data as it is.
        let room = output.len().min(data.len() - 1);
        let (kind, len) = match encode(data, crate::Hints::NONE, Output::new(&mut output[..room]), tables) {
            Err(fault) if fault.kind() == ErrorKind::OutputTooSmall => {
                (STORED, append(data, &mut &mut **output).map(|()| data.len())?)
            }
            result => (COMPRESSED, result?),
        };
        _ = output.split_off_mut(..len);
        header.copy_from_slice(
            &(u64::from(checksum(data)) << 32 | (4 + len as u64) << 8 | u64::from(kind)).to_le_bytes(),
        );
        Ok(())
    }
}
