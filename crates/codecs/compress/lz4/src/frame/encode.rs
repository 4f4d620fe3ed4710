//! Writing frames.

use zcodecs_kernels::blocks::{self, Blocks, Layout, Stream, append};
use zcodecs_kernels::output::Output;
use zcodecs_kernels::pieces::encode_step;
use zcodecs_stream::{
    Encode, ErrorKind, Fault, Flush, Heap, Progress, UseDictionary, WORKSPACE_SLACK, Workspace, fault,
};

use super::header::{Descriptor, MAX_DESCRIPTOR_LEN, STORED};
use super::xxh32::Xxh32;
use super::{Dictionary, NAME, Settings, WINDOW};
use crate::Mode;
use crate::encode::encode;

/// A block's size and its checksum. The end mark and the content's checksum take as much.
const BLOCK_OVERHEAD: usize = 4 + 4;

/// The most that `len` bytes compress to, with any settings and no flush.
pub const fn max_compressed_len(len: usize) -> usize {
    // Legacy frames cannot store a block as it is. What that costs covers the other frames' overhead for each block.
    crate::max_compressed_len(len).saturating_add(len / WINDOW + 4 + MAX_DESCRIPTOR_LEN + 2 * BLOCK_OVERHEAD)
}

/// Compresses `data` into one frame.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8], settings: impl Into<Settings>) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, settings)
    })
}

/// The workspace that [`compress_in`] needs for any input. Short inputs need less.
pub const fn compress_workspace_len(settings: Settings) -> usize {
    crate::compress_workspace_len(settings.mode)
}

/// Compresses `data` into one frame without an allocator, and returns its length. The rest of `output` may change too.
pub fn compress_in(
    data: &[u8],
    output: &mut [u8],
    settings: impl Into<Settings>,
    workspace: &mut [u8],
) -> Result<usize, Fault> {
    Frame::new(settings.into())
        .and_then(|mut frame| blocks::compress(&mut frame, data, output, workspace))
        .map_err(|fault| fault.in_codec(&NAME))
}

/// Compresses into the caller's buffers, and keeps its tables between them.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    tables: alloc::vec::Vec<u8>,
}

#[cfg(feature = "alloc")]
impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { tables: alloc::vec::Vec::new() }
    }

    /// Compresses `data` into one frame, and returns its length. The rest of `output` may change too.
    pub fn compress(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
    ) -> crate::Result<usize> {
        let settings = settings.into();
        let tables =
            zcodecs_stream::memory::room(&mut self.tables, settings.mode.tables_len(data.len(), false))?;
        Ok(compress_in(data, output, settings, tables)?)
    }
}

/// The workspace of a [`StreamEncoder`]: its tables and two blocks. Linked blocks add 64 KiB, which is counted here.
/// For independent blocks with a dictionary, add the dictionary's length.
pub const fn stream_encoder_workspace_len(settings: Settings) -> usize {
    layout(settings.mode, &settings.descriptor(), 0).total() + WORKSPACE_SLACK
}

/// A streaming compressor. Without flushes, it writes the same bytes as [`compress_in`]. A flush ends the block.
#[derive(Debug)]
pub struct StreamEncoder<W = Heap> {
    frame: Frame,
    stream: Stream,
    workspace: W,
}

#[cfg(feature = "alloc")]
impl StreamEncoder {
    /// An encoder that has allocated nothing yet.
    pub fn new(settings: impl Into<Settings>) -> Result<Self, Fault> {
        Self::new_in(settings, Heap::new())
    }

    /// An encoder whose frames need `dictionary`.
    pub fn with_dictionary(settings: impl Into<Settings>, dictionary: Dictionary) -> Result<Self, Fault> {
        let mut encoder = Self::new(settings)?;
        encoder.use_dictionary(dictionary);
        Ok(encoder)
    }
}

impl<W: Workspace> StreamEncoder<W> {
    /// An encoder in a workspace of [`stream_encoder_workspace_len`] bytes.
    pub fn new_in(settings: impl Into<Settings>, workspace: W) -> Result<Self, Fault> {
        let frame = Frame::new(settings.into()).map_err(|fault| fault.in_codec(&NAME))?;
        Ok(Self { frame, stream: Stream::new(), workspace })
    }
}

impl<W: Workspace> Encode for StreamEncoder<W> {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        encode_step(input, output, |input, output| {
            if flush == Flush::Sync && self.frame.descriptor.is_legacy {
                return Err(fault!(
                    Unsupported,
                    "a legacy frame cannot flush, since its blocks must be full"
                ));
            }
            self.stream.encode(&mut self.frame, &mut self.workspace, input, output, flush)
        })
        .map_err(|fault| fault.in_codec(&NAME))
    }

    fn reset(&mut self) {
        self.stream = Stream::new();
    }
}

#[cfg(feature = "alloc")]
impl zcodecs_stream::Configure for StreamEncoder {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self, Fault> {
        Self::new(settings)
    }
}

impl<W: Workspace> UseDictionary for StreamEncoder<W> {
    type Dictionary = Dictionary;

    /// Starts the stream anew. Legacy frames have no dictionary.
    fn use_dictionary(&mut self, dictionary: Dictionary) {
        if !self.frame.descriptor.is_legacy {
            (self.frame.descriptor.dictionary_id, self.frame.dictionary) = (dictionary.id, dictionary);
        }
        self.reset();
    }
}

const fn layout(mode: Mode, descriptor: &Descriptor, dictionary_len: usize) -> Layout {
    let block = descriptor.block_len;
    Layout {
        tables: crate::compress_workspace_len(mode),
        prefix: if descriptor.is_linked { WINDOW } else { dictionary_len },
        block,
        written: BLOCK_OVERHEAD + if descriptor.is_legacy { crate::max_compressed_len(block) } else { block },
    }
}

#[derive(Debug)]
struct Frame {
    mode: Mode,
    descriptor: Descriptor,
    dictionary: Dictionary,
    content: Xxh32,
    len: u64,
}

impl Frame {
    fn new(settings: Settings) -> Result<Self, Fault> {
        let (mode, descriptor) = (settings.mode, settings.descriptor());
        mode.validate().map(|()| Self {
            mode,
            descriptor,
            dictionary: Dictionary::NONE,
            content: Xxh32::new(),
            len: 0,
        })
    }

    fn check_len(&self, fits: impl FnOnce(u64) -> bool) -> Result<(), Fault> {
        match self.descriptor.content_size {
            Some(size) if !fits(size) => Err(fault!(
                Usage,
                "the content differs from its stated size",
                ": {} bytes, not {}",
                self.len,
                size
            )),
            _ => Ok(()),
        }
    }
}

impl Blocks for Frame {
    fn layout(&self) -> Layout {
        layout(self.mode, &self.descriptor, self.dictionary.content().len())
    }

    fn is_linked(&self) -> bool {
        self.descriptor.is_linked
    }

    fn dictionary(&self) -> &[u8] {
        self.dictionary.content()
    }

    fn write_header(&mut self, output: &mut &mut [u8]) -> Result<(), Fault> {
        (self.content, self.len) = (Xxh32::new(), 0);
        self.descriptor.write(output)
    }

    fn write_block(
        &mut self,
        data: &[u8],
        start: usize,
        output: &mut &mut [u8],
        tables: &mut [u8],
    ) -> Result<(), Fault> {
        let (block, is_legacy) = (&data[start..], self.descriptor.is_legacy);
        self.len += block.len() as u64;
        self.check_len(|size| self.len <= size)?;
        let size = output.split_off_mut(..4).ok_or(Fault::OUTPUT_FULL)?;
        // The encoder gives up once it cannot beat the block as it is.
        let room = if is_legacy { output.len() } else { output.len().min(block.len() - 1) };
        let target = Output::new(&mut output[..room]);
        let (len, flag) = match encode(data, start, crate::Hints::NONE, target, self.mode, tables) {
            Err(fault) if fault.kind() == ErrorKind::OutputTooSmall && !is_legacy => {
                append(block, &mut &mut **output)?;
                (block.len(), STORED)
            }
            result => (result?, 0),
        };
        size.copy_from_slice(&(len as u32 | flag).to_le_bytes());
        let written = output.split_off_mut(..len).unwrap_or_default();
        if self.descriptor.has_checksum {
            self.content.update(block);
        }
        if self.descriptor.has_block_checksums {
            append(&Xxh32::of(written).to_le_bytes(), output)
        } else {
            Ok(())
        }
    }

    fn write_end(&mut self, output: &mut &mut [u8]) -> Result<(), Fault> {
        self.check_len(|size| self.len == size)?;
        if !self.descriptor.is_legacy {
            append(&[0; 4], output)?;
        }
        if self.descriptor.has_checksum {
            append(&self.content.finish().to_le_bytes(), output)
        } else {
            Ok(())
        }
    }
}
