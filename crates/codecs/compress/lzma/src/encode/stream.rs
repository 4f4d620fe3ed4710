//! Compression in pieces, through a buffer that slides over the input.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_kernels::pieces::{drain, encode_step};
use zcodecs_stream::{Configure, Encode, Fault, Flush, Progress, Status, fault};

use super::framing::Framing;
use super::needs_block;
use super::optimal::LOOKAHEAD;
use super::output::Output;
use super::packer::{MAX_CHUNK_LEN, Packer, Tail};
use crate::check::Digest;
use crate::filter::{Direction, MAX_HELD, Pipeline};
use crate::format::MAX_FRAMING_LEN;
use crate::{Filter, Format, NAME, Settings, memory};

/// A slide passes over all the tables, so it is not done for fewer bytes than this.
const MIN_STRIDE: usize = 256 << 10;

/// A streaming compressor. Without flushes, it writes the same bytes as [`compress`](crate::compress).
///
/// It holds twice the dictionary and the tables of an [`Encoder`](crate::Encoder). Nothing is packed before that
/// buffer is full, so that a short stream gets small tables and declares a small dictionary.
///
/// LZMA1 cannot flush. A branch filter holds bytes back, so with one a flush ends the block of xz, and is
/// refused for raw LZMA2.
#[derive(Default)]
pub struct StreamEncoder {
    settings: Settings,
    packer: Packer,
    framing: Framing,
    /// The block's last bytes, of which the first `filtered` are ready for the packer.
    buffer: Vec<u8>,
    filtered: usize,
    filters: Pipeline,
    digest: Digest,
    /// The block's length so far.
    size: u64,
    /// The first `written` bytes are output, of which the caller has `given`.
    pending: Vec<u8>,
    written: usize,
    given: usize,
    stage: Stage,
    /// What the packer is in the middle of.
    task: Option<Tail>,
    has_unflushed: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    BeforeStream,
    BeforeBlock,
    InBlock,
    AfterData,
    Finished,
}

impl StreamEncoder {
    /// An encoder that has allocated nothing yet.
    pub fn new(settings: impl Into<Settings>) -> Result<Self, Fault> {
        let settings = settings.into();
        settings.validate().map(|()| Self { settings, ..Self::default() })
    }

    /// How far the buffer slides: whole laps of the finder's ring.
    fn stride(&self) -> usize {
        (self.settings.dictionary_size as usize).next_power_of_two().max(MIN_STRIDE)
    }

    /// After a slide, the buffer still holds the dictionary, and a chunk that may have to be stored.
    fn capacity(&self) -> usize {
        let kept = (self.settings.dictionary_size as usize).max(MAX_CHUNK_LEN);
        kept.saturating_add(self.stride() + LOOKAHEAD + MAX_HELD)
    }

    fn run(&mut self, input: &mut &[u8], output: &mut &mut [u8], flush: Flush) -> Result<Status, Fault> {
        // This comes first, so that a flush that is refused leaves the stream as it was.
        let wants_flush = flush == Flush::Sync && (self.has_unflushed || !input.is_empty());
        let flush_tail = if wants_flush { Some(self.flush_tail()?) } else { None };
        loop {
            if !self.packer.has_open_chunk() || self.stage != Stage::InBlock {
                if !drain(&self.pending[..self.written], &mut self.given, output) {
                    return Ok(Status::NeedsOutput);
                }
                (self.written, self.given) = (0, 0);
            }
            let task = match self.task {
                Some(task) => task,
                None if self.stage == Stage::Finished && input.is_empty() => return Ok(Status::End),
                None if self.stage == Stage::Finished => return Err(Fault::FINISHED),
                None if !input.is_empty() => match self.take(input)? {
                    true => Tail::More,
                    false => continue,
                },
                None if flush == Flush::Finish => Tail::End,
                None => match flush_tail.filter(|_| self.has_unflushed) {
                    Some(tail) => tail,
                    None => return Ok(Status::NeedsInput),
                },
            };
            self.work(task, flush == Flush::Finish && input.is_empty())?;
        }
    }

    fn flush_tail(&self) -> Result<Tail, Fault> {
        let holds_back =
            self.settings.filters.iter().flatten().any(|filter| !matches!(filter, Filter::Delta { .. }));
        match self.settings.format {
            Format::Alone | Format::RawLzma1 => {
                Err(fault!(Unsupported, "LZMA1 cannot flush: only xz and LZMA2 can"))
            }
            _ if !holds_back => Ok(Tail::Flush),
            Format::Xz(_) => Ok(Tail::End),
            Format::RawLzma2 => Err(fault!(Unsupported, "raw LZMA2 cannot flush through a branch filter")),
        }
    }

    /// Takes what fits of `input`, and returns whether the buffer is full.
    fn take(&mut self, input: &mut &[u8]) -> Result<bool, Fault> {
        if self.size == 0 {
            self.filters = Pipeline::new(self.settings.filters, Direction::Encode);
            self.digest = Digest::new(self.settings.check());
        }
        let (len, capacity) = (self.buffer.len(), self.capacity());
        let (taken, rest) = input.split_at(input.len().min(capacity - len));
        memory::grow(&mut self.buffer, len + taken.len(), capacity)?;
        self.buffer.extend_from_slice(taken);
        self.digest.update(taken);
        (*input, self.size, self.has_unflushed) = (rest, self.size + taken.len() as u64, true);
        Ok(self.buffer.len() == capacity)
    }

    /// Does one step of `task`. A block that ends takes the stream with it if `is_last`.
    fn work(&mut self, task: Tail, is_last: bool) -> Result<(), Fault> {
        let room = self.written + self.packer.max_written() + self.framing.index_len() + MAX_FRAMING_LEN;
        if self.pending.len() < room {
            memory::grow(&mut self.pending, room, room)?;
            self.pending.resize(room, 0);
        }
        let (settings, stride) = (&self.settings, self.stride());
        let output = &mut Output::new(&mut self.pending, self.written);
        self.task = Some(task);
        match self.stage {
            Stage::BeforeStream => {
                self.framing.start_stream(settings, output);
                self.stage = Stage::BeforeBlock;
            }
            Stage::BeforeBlock if needs_block(settings, self.size) => {
                let len = if task == Tail::End { self.buffer.len() } else { usize::MAX };
                self.packer.start(settings, len)?;
                self.framing.start_block(settings, len, output);
                self.stage = Stage::InBlock;
            }
            Stage::InBlock => {
                self.filtered += self.filters.run(&mut self.buffer[self.filtered..], task == Tail::End);
                if self.packer.write(&self.buffer[..self.filtered], task, output)? {
                    match task {
                        Tail::More => {
                            self.buffer.drain(..stride);
                            self.packer.slide(stride);
                            (self.filtered, self.task) = (self.filtered - stride, None);
                        }
                        Tail::Flush => (self.has_unflushed, self.task) = (false, None),
                        Tail::End => {
                            let sizes = [self.packer.packed_size, self.size];
                            self.framing.end_block(settings, sizes, &mut self.digest, output)?;
                            self.stage = Stage::AfterData;
                        }
                    }
                }
            }
            _ => {
                self.buffer.clear();
                (self.filtered, self.size, self.has_unflushed, self.task) = (0, 0, false, None);
                self.stage = if is_last { Stage::Finished } else { Stage::BeforeBlock };
                if is_last {
                    self.framing.end_stream(settings, output);
                }
            }
        }
        self.written = output.len;
        Ok(())
    }
}

impl Encode for StreamEncoder {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        encode_step(input, output, |input, output| self.run(input, output, flush))
            .map_err(|fault| fault.in_codec(&NAME))
    }

    fn reset(&mut self) {
        self.buffer.clear();
        self.filters = Pipeline::default();
        (self.filtered, self.size, self.written, self.given) = (0, 0, 0, 0);
        (self.stage, self.task, self.has_unflushed) = (Stage::BeforeStream, None, false);
    }
}

impl Configure for StreamEncoder {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self, Fault> {
        Self::new(settings)
    }
}

impl fmt::Debug for StreamEncoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamEncoder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
