//! Frames one after another, which can stop at any byte. The caller owns the window, and acts on [`Event`]s.
//!
//! "LZ4 Frame Format Description" has the fields under "General Structure of LZ4 Frame format", "Data Blocks",
//! "Skippable Frames" and "Legacy frame".

use zcodecs_kernels::output::{Fault as Stop, Output};
use zcodecs_kernels::pieces::Field;
use zcodecs_stream::{Fault, fault};

use super::WINDOW;
use super::header::{Descriptor, LEGACY_MAGIC, MAGIC, MAX_DESCRIPTOR_LEN, SKIPPABLE_MAGIC, STORED};
use super::xxh32::Xxh32;
use crate::decode::Sequence;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// The input is used up.
    Input,
    /// The window is full.
    Output,
    /// A frame's header is read. It is also the first [`Event::NewHistory`].
    Header,
    /// What is decoded so far is out of reach. The caller may put a dictionary in its place.
    NewHistory,
    FrameEnd,
}

#[derive(Debug)]
pub struct Machine {
    state: State,
    field: Field<MAX_DESCRIPTOR_LEN>,
    follows_frame: bool,
    pub descriptor: Descriptor,
    /// How many bytes before the window's position matches may reach.
    pub reach: usize,
    content: Xxh32,
    content_len: u64,
    /// Of the block at hand, or of a skippable frame: the input that is left.
    left: u32,
    /// How many more bytes the block may decode to.
    allowed: usize,
    block: Xxh32,
    sequence: Sequence,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Magic,
    SkippableSize,
    Skip,
    Descriptor,
    BlockSize,
    Stored,
    Compressed,
    BlockEnd,
    FrameEnd,
}

const MISMATCH: &str = ": stored {x}, computed {x}";

impl Machine {
    pub const fn new() -> Self {
        Self {
            state: State::Magic,
            field: Field::new(),
            follows_frame: false,
            descriptor: Descriptor::LEGACY,
            reach: 0,
            content: Xxh32::new(),
            content_len: 0,
            left: 0,
            allowed: 0,
            block: Xxh32::new(),
            sequence: Sequence::new(),
        }
    }

    /// Whether the input may end here.
    pub fn finish(&self) -> Result<(), Fault> {
        let is_between = match self.state {
            State::Magic => self.follows_frame,
            // A legacy frame has no end mark.
            State::BlockSize => self.descriptor.is_legacy,
            _ => false,
        };
        if is_between && self.field.bytes().is_empty() { Ok(()) } else { Err(Fault::TRUNCATED) }
    }

    /// Refuses a frame that names a dictionary, unless one is given whose id does not contradict it.
    pub fn check_dictionary(&self, is_given: bool, id: Option<u32>) -> Result<(), Fault> {
        match (self.descriptor.dictionary_id, id) {
            (Some(needed), _) if !is_given => {
                Err(fault!(Usage, "the frame needs a dictionary", ", with the id {}", needed))
            }
            (Some(needed), Some(id)) if needed != id => {
                Err(fault!(Usage, "the frame needs another dictionary", ": {}, not {}", needed, id))
            }
            _ => Ok(()),
        }
    }

    /// Decodes into `window` at `position`, which has [`Machine::reach`] bytes before it. A fault lies where `input`
    /// stops.
    pub fn resume(
        &mut self,
        input: &mut &[u8],
        window: &mut [u8],
        position: &mut usize,
        verify: bool,
    ) -> Result<Event, Fault> {
        loop {
            let event = match self.state {
                State::Stored | State::Compressed => self.read_block(input, window, position, verify)?,
                State::Skip => {
                    let len = input.len().min(self.left as usize);
                    (*input, self.left) = (input.get(len..).unwrap_or_default(), self.left - len as u32);
                    Some(if self.left == 0 { self.end_frame() } else { Event::Input })
                }
                State::Descriptor => Some(self.read_descriptor(input)?),
                State::BlockEnd if !self.descriptor.has_block_checksums => self.end_block(),
                State::FrameEnd if !self.descriptor.has_checksum => Some(self.end_frame()),
                _ => match self.field.array(input) {
                    Some(word) => self.after_word(u32::from_le_bytes(word), verify)?,
                    None => Some(Event::Input),
                },
            };
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    /// Acts on a field of four bytes.
    fn after_word(&mut self, word: u32, verify: bool) -> Result<Option<Event>, Fault> {
        // No block is as long as a magic number, so the next one ends a legacy frame.
        let may_be_magic =
            self.state == State::Magic || self.state == State::BlockSize && self.descriptor.is_legacy;
        match (self.state, word) {
            (_, MAGIC) if may_be_magic => self.state = State::Descriptor,
            (_, LEGACY_MAGIC) if may_be_magic => return Ok(Some(self.start_frame(Descriptor::LEGACY))),
            _ if may_be_magic && word & !15 == SKIPPABLE_MAGIC => self.state = State::SkippableSize,
            (State::Magic, _) if self.follows_frame => {
                return Err(fault!(Corrupt, "stray bytes follow the last frame"));
            }
            (State::Magic, _) => return Err(fault!(Corrupt, "not an LZ4 frame")),
            (State::SkippableSize, _) => (self.state, self.left) = (State::Skip, word),
            (State::BlockSize, 0) if !self.descriptor.is_legacy => {
                if let Some(size) = self.descriptor.content_size.filter(|&size| size != self.content_len) {
                    let len = self.content_len;
                    return Err(fault!(
                        Corrupt,
                        "the content is shorter than its stated size",
                        ": {} bytes, not {}",
                        len,
                        size
                    ));
                }
                self.state = State::FrameEnd;
            }
            (State::BlockSize, _) => self.start_block(word)?,
            (State::BlockEnd, _) if verify && word != self.block.finish() => {
                return Err(fault!(
                    Checksum,
                    "a block's checksum does not match",
                    MISMATCH,
                    word,
                    self.block.finish()
                ));
            }
            (State::BlockEnd, _) => return Ok(self.end_block()),
            _ if verify && word != self.content.finish() => {
                return Err(fault!(
                    Checksum,
                    "the content's checksum does not match",
                    MISMATCH,
                    word,
                    self.content.finish()
                ));
            }
            _ => return Ok(Some(self.end_frame())),
        }
        Ok(None)
    }

    fn read_descriptor(&mut self, input: &mut &[u8]) -> Result<Event, Fault> {
        let Some(&[flags]) = self.field.peek(input, 1) else { return Ok(Event::Input) };
        let Some(bytes) = self.field.take(input, Descriptor::len(flags)) else { return Ok(Event::Input) };
        Descriptor::read(bytes).map(|descriptor| self.start_frame(descriptor))
    }

    fn start_frame(&mut self, descriptor: Descriptor) -> Event {
        (self.state, self.descriptor, self.reach) = (State::BlockSize, descriptor, 0);
        (self.content, self.content_len) = (Xxh32::new(), 0);
        Event::Header
    }

    fn end_frame(&mut self) -> Event {
        (self.state, self.follows_frame, self.reach) = (State::Magic, true, 0);
        Event::FrameEnd
    }

    fn start_block(&mut self, size: u32) -> Result<(), Fault> {
        let Descriptor { is_legacy, block_len, .. } = self.descriptor;
        let is_stored = size & STORED != 0 && !is_legacy;
        (self.state, self.left) =
            if is_stored { (State::Stored, size - STORED) } else { (State::Compressed, size) };
        let most = if is_legacy { crate::max_compressed_len(block_len) } else { block_len };
        if self.left as usize > most {
            return Err(fault!(
                Corrupt,
                "a block is longer than its frame allows",
                ": {} bytes, not {}",
                self.left,
                most
            ));
        }
        (self.allowed, self.block, self.sequence) = (block_len, Xxh32::new(), Sequence::new());
        Ok(())
    }

    fn end_block(&mut self) -> Option<Event> {
        self.state = State::BlockSize;
        (!self.descriptor.is_linked).then(|| {
            self.reach = 0;
            Event::NewHistory
        })
    }

    fn read_block(
        &mut self,
        input: &mut &[u8],
        window: &mut [u8],
        position: &mut usize,
        verify: bool,
    ) -> Result<Option<Event>, Fault> {
        let data = input.get(..self.left as usize).unwrap_or(input);
        let window = window.get_mut(*position - self.reach..).unwrap_or_default();
        // The block's limit is checked afterwards. Cutting the window there would slow the end of every block.
        let end = window.len().min(self.reach + self.allowed + WINDOW);
        let (mut output, mut read) =
            (Output::after(window.get_mut(..end).unwrap_or_default(), self.reach), 0);
        let stop = if self.state == State::Stored {
            read = data.len().min(output.room());
            output.push_literals(data, 0, read)?;
            if read == data.len() { Stop::Truncated } else { Stop::Full }
        } else {
            self.sequence.resume(data, &mut read, &mut output)
        };
        let len = output.written() - self.reach;
        if verify && self.descriptor.has_checksum {
            self.content.update(window.get(self.reach..self.reach + len).unwrap_or_default());
        }
        if verify && self.descriptor.has_block_checksums {
            self.block.update(data.get(..read).unwrap_or_default());
        }
        (*input, self.left) = (input.get(read..).unwrap_or_default(), self.left - read as u32);
        (*position, self.reach) = (*position + len, WINDOW.min(self.reach + len));
        self.content_len += len as u64;
        if let Some(size) = self.descriptor.content_size.filter(|&size| size < self.content_len) {
            return Err(fault!(Corrupt, "the content is longer than its stated size", " of {} bytes", size));
        }
        self.allowed = self
            .allowed
            .checked_sub(len)
            .ok_or(fault!(Corrupt, "a block decodes to more than its frame allows"))?;
        match stop {
            Stop::Full => Ok(Some(Event::Output)),
            Stop::Truncated if self.left != 0 => Ok(Some(Event::Input)),
            Stop::Truncated if self.state == State::Stored || self.sequence.is_at_end() => {
                self.state = State::BlockEnd;
                Ok(None)
            }
            Stop::Truncated => Err(fault!(Corrupt, "a block ends inside a sequence")),
            stop => Err(stop.into()),
        }
    }
}
