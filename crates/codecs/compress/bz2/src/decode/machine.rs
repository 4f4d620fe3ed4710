//! Streams and blocks (2.2), which can stop at any byte of the input or the output.

use alloc::vec::Vec;

use zcodecs_kernels::memory;
use zcodecs_kernels::pieces::transfer;
use zcodecs_stream::{Checks, Fault, Status, fault};

use super::bits::{Carry, Reader};
use super::header::Header;
use super::symbols::{SLACK, Stop, Symbols};
use super::unsort::Unsorter;
use crate::format::{BLOCK_MAGIC, BLOCK_UNIT, END_MAGIC, RUN_START, STREAM_MAGIC};
use crate::format::{block_crc, combine_crc, find_run};

/// Where the output's length is unknown, a column starts with this many bytes and grows fourfold.
const FIRST_CAPACITY: usize = 16 << 10;

#[derive(Default)]
pub struct Machine {
    state: State,
    carry: Carry,
    follows_stream: bool,
    /// The most that a block holds: by the stream's level, and by that or the room in the output.
    block_size: usize,
    max_len: usize,
    header: Header,
    origin: usize,
    symbols: Symbols,
    column: Vec<u8>,
    capacity: usize,
    unsorter: Unsorter,
    text: Vec<u8>,
    /// The text before here is given, but for `run` more of its last run's byte.
    given: usize,
    run: usize,
    stored_crc: u32,
    block_crc: u32,
    stream_crc: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    /// After this many bytes of the magic number (2.2.2).
    Magic(usize),
    /// What starts a block's header (2.2.3.1) or the stream's footer (2.2.4).
    Marker,
    BlockCrc,
    Origin,
    Header,
    Symbols,
    Text,
    StreamCrc,
}

impl Machine {
    pub fn reset(&mut self) {
        (self.state, self.carry, self.follows_stream) = (State::Start, Carry::default(), false);
    }

    /// Whether the input may end here.
    pub fn finish(&self) -> Result<(), Fault> {
        if self.state == State::Start && self.follows_stream { Ok(()) } else { Err(Fault::TRUNCATED) }
    }

    /// If `is_all_room`, no output follows this one, so its length bounds the memory.
    pub fn resume(
        &mut self,
        input: &mut &[u8],
        output: &mut &mut [u8],
        is_all_room: bool,
        checks: &Checks,
    ) -> Result<Status, Fault> {
        let mut bits = Reader::new(self.carry, input);
        let status = self.run(&mut bits, output, is_all_room, checks);
        (self.carry, *input) = bits.suspend(status == Ok(None));
        status.map(|status| status.unwrap_or(Status::NeedsInput))
    }

    fn run(
        &mut self,
        bits: &mut Reader,
        output: &mut &mut [u8],
        is_all_room: bool,
        checks: &Checks,
    ) -> Result<Option<Status>, Fault> {
        loop {
            let state = self.state;
            self.state = match state {
                State::Start | State::Magic(_) if bits.available() < 8 => return Ok(None),
                State::Start => self.read_magic(bits, 0, checks)?,
                State::Magic(matched) => self.read_magic(bits, matched, checks)?,
                State::Marker if bits.available() < 48 => return Ok(None),
                State::Marker => match u64::from(bits.take(24)) << 24 | u64::from(bits.take(24)) {
                    BLOCK_MAGIC => State::BlockCrc,
                    END_MAGIC => State::StreamCrc,
                    _ => return Err(fault!(Corrupt, "neither a block nor the end of the stream follows")),
                },
                State::BlockCrc => {
                    let Some(crc) = bits.try_take(32) else { return Ok(None) };
                    (self.stored_crc, self.stream_crc) = (crc, combine_crc(self.stream_crc, crc));
                    State::Origin
                }
                State::Origin => {
                    let Some(field) = bits.try_take(1 + 24) else { return Ok(None) };
                    self.start_block(field, is_all_room.then_some(output.len()))?;
                    State::Header
                }
                State::Header if self.header.resume(bits)? => State::Symbols,
                State::Symbols if self.read_symbols(bits)? => State::Text,
                State::Header | State::Symbols => return Ok(None),
                State::Text if self.give_text(output, checks.validate_checksums)? => State::Marker,
                State::Text => return Ok(Some(Status::NeedsOutput)),
                State::StreamCrc => {
                    let Some(stored) = bits.try_take(32) else { return Ok(None) };
                    bits.skip_to_byte();
                    if checks.validate_checksums && stored != self.stream_crc {
                        let computed = self.stream_crc;
                        return Err(fault!(
                            Checksum,
                            "the stream's CRC does not match",
                            MISMATCH,
                            stored,
                            computed
                        ));
                    }
                    (self.state, self.follows_stream) = (State::Start, true);
                    return Ok(Some(Status::MemberEnd));
                }
            };
        }
    }

    /// A wrong byte is left unread, so that the fault points at it.
    fn read_magic(&mut self, bits: &mut Reader, matched: usize, checks: &Checks) -> Result<State, Fault> {
        let state = match (STREAM_MAGIC.get(matched), (bits.peek() >> 24) as u8) {
            (Some(&magic), byte) if byte == magic => State::Magic(matched + 1),
            (Some(_), _) if self.follows_stream => {
                return Err(fault!(Corrupt, "stray bytes follow the last stream"));
            }
            (Some(_), _) => return Err(fault!(Corrupt, "not a bzip2 stream")),
            (None, digit @ b'1'..=b'9') => {
                (self.block_size, self.stream_crc) = (usize::from(digit - b'0') * BLOCK_UNIT, 0);
                if self.block_size > checks.window_limit {
                    return Err(Fault::window(self.block_size as u64, checks.window_limit));
                }
                State::Marker
            }
            (None, _) => return Err(fault!(Corrupt, "the level is outside 1 to 9")),
        };
        bits.skip(8);
        Ok(state)
    }

    /// `field` is a flag above the origin.
    fn start_block(&mut self, field: u32, room: Option<usize>) -> Result<(), Fault> {
        if field >> 24 != 0 {
            return Err(fault!(
                Unsupported,
                "randomised blocks, which bzip2 wrote before version 0.9.5, are not supported"
            ));
        }
        // At worst, every fifth byte of a block is a count of 0.
        self.max_len = room.map_or(usize::MAX, |room| room + room / RUN_START).min(self.block_size);
        let first = if room.is_some() { self.max_len } else { self.text.len().max(FIRST_CAPACITY) };
        (self.origin, self.symbols, self.capacity) =
            (field as usize, Symbols::default(), first.min(self.max_len));
        memory::room(&mut self.column, self.capacity + SLACK)?;
        self.header.start(self.max_len)
    }

    /// Returns whether the block's text is ready.
    fn read_symbols(&mut self, bits: &mut Reader) -> Result<bool, Fault> {
        loop {
            match self.symbols.resume(bits, &mut self.header, &mut self.column[..self.capacity + SLACK])? {
                Stop::Starved => return Ok(false),
                Stop::End => break,
                Stop::Full if self.capacity == self.block_size => {
                    return Err(fault!(Corrupt, "a block is longer than its level allows"));
                }
                Stop::Full if self.capacity == self.max_len => return Err(Fault::OUTPUT_FULL),
                Stop::Full => {
                    self.capacity = self.max_len.min(4 * self.capacity);
                    let len = self.column.len().max(self.capacity + SLACK);
                    memory::grow(&mut self.column, len, len)?;
                    self.column.resize(len, 0);
                }
            }
        }
        if self.origin >= self.symbols.len {
            return Err(fault!(Corrupt, "a block's origin lies past its end"));
        }
        let text = &mut memory::room(&mut self.text, self.capacity)?[..self.symbols.len];
        self.unsorter.unsort(&mut self.column[..self.capacity + SLACK], self.origin, text)?;
        (self.given, self.run, self.block_crc) = (0, 0, 0);
        Ok(true)
    }

    /// Returns whether the block is given and checked.
    fn give_text(&mut self, output: &mut &mut [u8], verify: bool) -> Result<bool, Fault> {
        let len = self.expand_runs(output)?;
        let given = output.split_off_mut(..len).unwrap_or_default();
        if verify {
            self.block_crc = block_crc(self.block_crc, given);
        }
        let is_done = self.given == self.symbols.len && self.run == 0;
        if is_done && verify && self.stored_crc != self.block_crc {
            return Err(fault!(
                Checksum,
                "a block's CRC does not match",
                MISMATCH,
                self.stored_crc,
                self.block_crc
            ));
        }
        Ok(is_done)
    }

    /// Undoes the first run-length coding (2.2.1.1), and returns how many bytes it has written.
    fn expand_runs(&mut self, mut output: &mut [u8]) -> Result<usize, Fault> {
        let (text, room) = (&self.text[..self.symbols.len], output.len());
        loop {
            if self.run != 0 {
                let len = self.run.min(output.len());
                // The run's count is the last byte that was read.
                output.split_off_mut(..len).unwrap_or_default().fill(text[self.given - 2]);
                self.run -= len;
            }
            let rest = &text[self.given..];
            // This finds every run that starts within the room.
            let start = find_run(&rest[..rest.len().min(output.len() + RUN_START - 1)]);
            self.given += transfer(&mut &rest[..start.unwrap_or(rest.len())], &mut output);
            let Some(start) = start else { return Ok(room - output.len()) };
            let count = rest.get(start + RUN_START).ok_or(fault!(Corrupt, "a block ends inside a run"))?;
            (self.given, self.run) = (self.given + RUN_START + 1, RUN_START + usize::from(*count));
        }
    }
}

const MISMATCH: &str = ": stored {x}, computed {x}";
