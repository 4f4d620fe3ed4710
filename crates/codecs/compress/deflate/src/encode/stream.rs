//! The streaming encoder.
//!
//! It gathers input until its buffer is full or a flush comes, so where the input was split leaves no trace.

use core::fmt;
use core::ops::Range;

use zcodecs_stream::{Heap, UseDictionary, WORKSPACE_SLACK, Workspace, fault};

use super::bits::{Bits, Carry};
use super::block::write_stored;
use super::deflater::{self, Deflater};
use super::ending::Ending;
use super::settings::Settings;
use crate::{Dictionary, Encode, Fault, Flush, Format, Progress, Status, copy_prefix};

/// The workspace that a [`StreamEncoder`] with these settings needs.
pub const fn stream_encoder_workspace_len(settings: Settings) -> usize {
    Layout::new(settings, usize::MAX).len() + WORKSPACE_SLACK
}

/// The lengths of the workspace's parts, in their order.
#[derive(Clone, Copy)]
struct Layout {
    input: usize,
    tables: usize,
    output: usize,
}

impl Layout {
    /// For a stream of `len` bytes with its dictionary.
    const fn new(settings: Settings, len: usize) -> Self {
        let (input, output) = deflater::stream_lens(settings);
        let bound = super::max_compressed_len(len);
        Self {
            input: (if len < input { len } else { input }).next_multiple_of(8),
            tables: deflater::memory_len(settings, len),
            output: if bound < output { bound } else { output },
        }
    }

    const fn len(self) -> usize {
        self.input + self.tables + self.output
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// So much of the header has been given.
    Header(usize),
    Gathering,
    Running(Ending),
    Ended,
}

/// Compresses a stream of any length, in pieces of any length. See [`Encode`].
///
/// [`Flush::Sync`] is zlib's: the output then ends with `00 00 ff ff`.
pub struct StreamEncoder<W = Heap> {
    settings: Settings,
    workspace: W,
    dictionary: Option<Dictionary>,
    /// A gzip header with fields, or nothing.
    #[cfg(feature = "alloc")]
    header: alloc::vec::Vec<u8>,
    stage: Stage,
    /// It is made when it first has to run, so that a short stream gets short tables.
    deflater: Option<Deflater>,
    layout: Layout,
    run: deflater::Run,
    /// The dictionary's end, and then the input.
    filled: usize,
    /// The part of the workspace that is yet to be copied out.
    ready: Range<usize>,
    carry: Carry,
    is_flushed: bool,
    sum: u32,
    len: u32,
}

#[cfg(feature = "alloc")]
impl StreamEncoder {
    /// An encoder with these settings. Its memory grows with the stream, to [`stream_encoder_workspace_len`].
    pub fn new(settings: impl Into<Settings>) -> crate::Result<Self> {
        Ok(zcodecs_stream::Configure::configure(settings.into())?)
    }

    /// An encoder of zlib or bare streams that start with a preset dictionary.
    pub fn with_dictionary(settings: impl Into<Settings>, dictionary: Dictionary) -> crate::Result<Self> {
        Ok(Self { dictionary: Some(dictionary), ..Self::new(settings)? })
    }

    /// An encoder of gzip members that have this header.
    pub fn with_gzip_header(
        settings: impl Into<Settings>,
        header: crate::GzipHeader<'_>,
    ) -> crate::Result<Self> {
        let encoder = Self::new(settings)?;
        let name = encoder.settings.format.name();
        if encoder.settings.format != Format::Gzip {
            return Err(fault!(Config, "only gzip has such a header").in_codec(name).into());
        }
        Ok(Self {
            header: header.to_vec(encoder.settings.gzip_hint()).map_err(|error| error.in_codec(name))?,
            ..encoder
        })
    }
}

#[cfg(feature = "alloc")]
impl zcodecs_stream::Configure for StreamEncoder {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self, Fault> {
        Self::with_workspace(settings, deflater::runner(settings), Heap::new())
    }
}

impl<'a> StreamEncoder<&'a mut [u8]> {
    /// An encoder that allocates nothing. See [`stream_encoder_workspace_len`].
    #[inline(always)]
    pub fn new_in(settings: impl Into<Settings>, workspace: &'a mut [u8]) -> Result<Self, Fault> {
        let settings = settings.into();
        let mut encoder = Self::with_workspace(settings, deflater::runner(settings), workspace)?;
        let (len, name) = (Layout::new(encoder.settings, usize::MAX).len(), encoder.settings.format.name());
        encoder.workspace.bytes(len).map_err(|fault| fault.in_codec(name))?;
        Ok(encoder)
    }
}

impl<W> UseDictionary for StreamEncoder<W> {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.dictionary = Some(dictionary);
    }
}

impl<W: Workspace> Encode for StreamEncoder<W> {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        self.advance(input, output, flush).map_err(|fault| fault.in_codec(self.settings.format.name()))
    }

    fn reset(&mut self) {
        (self.stage, self.deflater, self.ready) = (Stage::Header(0), None, 0..0);
    }
}

impl<W: Workspace> StreamEncoder<W> {
    fn with_workspace(settings: Settings, run: deflater::Run, workspace: W) -> Result<Self, Fault> {
        Ok(Self {
            settings: settings.check().map_err(|fault| fault.in_codec(settings.format.name()))?,
            workspace,
            dictionary: None,
            #[cfg(feature = "alloc")]
            header: alloc::vec::Vec::new(),
            stage: Stage::Header(0),
            deflater: None,
            layout: Layout::new(settings, 0),
            run,
            filled: 0,
            ready: 0..0,
            carry: Carry::NONE,
            is_flushed: true,
            sum: 0,
            len: 0,
        })
    }

    fn advance(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        let (mut consumed, mut produced) = (0, 0);
        let capacity = deflater::stream_lens(self.settings).0;
        let status = loop {
            let (rest, room) = (&input[consumed..], &mut output[produced..]);
            match self.stage {
                Stage::Ended if !rest.is_empty() => return Err(Fault::FINISHED),
                _ if !self.ready.is_empty() && room.is_empty() => break Status::NeedsOutput,
                _ if !self.ready.is_empty() => {
                    let len = copy_prefix(room, &self.workspace.bytes(self.ready.end)?[self.ready.start..]);
                    self.ready.start += len;
                    produced += len;
                }
                Stage::Header(given) => {
                    produced += self.give_header(given, room)?;
                    if self.stage != Stage::Gathering {
                        break Status::NeedsOutput;
                    }
                }
                Stage::Running(ending) => self.run(ending)?,
                Stage::Ended => break Status::End,
                Stage::Gathering if rest.is_empty() => match flush {
                    Flush::Finish => self.stage = Stage::Running(Ending::Last),
                    Flush::Sync if !self.is_flushed => self.stage = Stage::Running(Ending::Flush),
                    _ => break Status::NeedsInput,
                },
                Stage::Gathering if self.filled == capacity => self.stage = Stage::Running(Ending::More),
                Stage::Gathering => {
                    let content = &rest[..rest.len().min(capacity - self.filled)];
                    // Doubling keeps a short stream's heap small, and a long one's growth cheap.
                    let buffer = self
                        .workspace
                        .bytes((self.filled + content.len()).next_power_of_two().min(capacity))?;
                    self.filled += copy_prefix(&mut buffer[self.filled..], content);
                    self.sum = self.settings.format.update_sum(self.sum, content);
                    (self.len, self.is_flushed) = (self.len.wrapping_add(content.len() as u32), false);
                    consumed += content.len();
                }
            }
        };
        Ok(Progress { consumed, produced, status })
    }

    /// Copies out more of the header, and starts the stream once it is whole. Returns how much it copied.
    fn give_header(&mut self, given: usize, room: &mut [u8]) -> Result<usize, Fault> {
        if self.settings.format == Format::Gzip && self.dictionary.is_some() {
            return Err(fault!(Config, "gzip has no preset dictionaries: use zlib or bare deflate"));
        }
        let (plain, len) = self.settings.header(self.dictionary.as_ref().map(Dictionary::id));
        let header = &plain[..len];
        #[cfg(feature = "alloc")]
        let header = if self.header.is_empty() { header } else { &self.header };
        let len = copy_prefix(room, header.get(given..).unwrap_or_default());
        self.stage = Stage::Header(given + len);
        if given + len >= header.len() {
            let history = self
                .dictionary
                .as_ref()
                .map_or(&[][..], |dictionary| dictionary.last(self.settings.window()));
            self.filled = copy_prefix(self.workspace.bytes(history.len())?, history);
            // As in zlib, a flush before any input writes its mark too.
            (self.stage, self.carry, self.is_flushed) = (Stage::Gathering, Carry::NONE, false);
            (self.sum, self.len) = (self.settings.format.first_sum(), 0);
        }
        Ok(len)
    }

    /// Writes the next block, and after the last one what `ending` asks for.
    fn run(&mut self, ending: Ending) -> Result<(), Fault> {
        let end = if ending == Ending::Last { self.filled } else { usize::MAX };
        if self.deflater.is_none() {
            self.layout = Layout::new(self.settings, end);
        }
        let layout = self.layout;
        let (buffer, rest) = self.workspace.bytes(layout.len())?.split_at_mut(layout.input);
        let (data, (memory, output)) = (&buffer[..self.filled], rest.split_at_mut(layout.tables));
        // Only the first run uses this, and then nothing has slid out of the buffer yet.
        let start = (self.settings, self.filled.saturating_sub(self.len as usize)..end);
        let mut bits = Bits::new(output, self.carry);
        if !(self.run)(&mut self.deflater, start, memory, data, ending, &mut bits)? {
            self.stage = Stage::Gathering;
            match ending {
                Ending::More => {
                    let len = self.deflater.as_mut().map_or(0, Deflater::slide);
                    buffer.copy_within(len..self.filled, 0);
                    self.filled -= len;
                }
                Ending::Flush => {
                    write_stored(&mut bits, &[], false)?;
                    self.is_flushed = true;
                }
                Ending::Last => {
                    let (trailer, len) = self.settings.trailer(self.sum, self.len);
                    bits.put_bytes(&trailer[..len])?;
                    self.stage = Stage::Ended;
                }
            }
        }
        let start = layout.input + layout.tables;
        (self.ready, self.carry) = (start..start + bits.whole_bytes(), bits.carry());
        Ok(())
    }
}

impl<W> fmt::Debug for StreamEncoder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamEncoder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
