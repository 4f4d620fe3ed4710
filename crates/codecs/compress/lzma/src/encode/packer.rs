//! One input on its way through the parser and the model: an LZMA1 stream, or LZMA2's chunks.

use zcodecs_stream::Fault;

use super::finder::{Finder, FinderTables};
use super::lazy;
use super::optimal::{LOOKAHEAD, Optimizer};
use super::output::Output;
use super::packets::{self, Step};
use super::range::{RangeEncoder, Suspended, Unsettled};
use crate::format::control;
use crate::model::{END_MARKER, History, MAX_MATCH, MIN_MATCH, Tables};
use crate::{Format, Mode, Settings};

/// A chunk takes no further packet past these. One packet adds at most 20 packed bytes.
const CHUNK_LEN: usize = (1 << 21) - MAX_MATCH;
const PACKED_CHUNK_LEN: usize = (1 << 16) - 32;
/// No chunk that is written is longer, with its header, and none that is stored holds more.
pub const MAX_CHUNK_LEN: usize = 1 << 16;

/// What follows the data so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    /// More, for which the last bytes wait, so that no choice depends on where the data was cut.
    More,
    /// Perhaps more, but all so far must be decodable.
    Flush,
    End,
}

#[derive(Default)]
pub struct Packer {
    settings: Settings,
    tables: Tables,
    finder: FinderTables,
    optimizer: Optimizer,
    history: History,
    range: Suspended,
    position: usize,
    /// The first byte of the next packed chunk.
    kind: u8,
    /// Where the open chunk starts in the output, and how much data it holds.
    chunk: Option<(usize, usize)>,
    /// The length of the chunks that are closed.
    pub packed_size: u64,
}

impl Packer {
    /// Starts on an input of at most `len` bytes.
    pub fn start(&mut self, settings: &Settings, len: usize) -> Result<(), Fault> {
        (self.settings, self.range, self.position) = (*settings, Suspended::default(), 0);
        (self.kind, self.chunk, self.packed_size) = (control::PACKED_NEW_DICTIONARY, None, 0);
        self.finder.start(len, settings)?;
        if settings.mode == Mode::Normal {
            self.optimizer.start(len, &self.tables.model(settings.properties)?)?;
        }
        self.forget()
    }

    fn forget(&mut self) -> Result<(), Fault> {
        self.history = History::default();
        self.optimizer.forget_prices();
        self.tables.model(self.settings.properties).map(|mut model| model.reset())
    }

    /// Follows data that has lost its first `len` bytes, which [`FinderTables::slide`] must allow.
    pub fn slide(&mut self, len: usize) {
        self.position -= len;
        self.finder.slide(len);
    }

    /// Whether the output ends with a chunk that the next call goes on with, and may still rewrite.
    pub fn has_open_chunk(&self) -> bool {
        self.chunk.is_some()
    }

    /// The most that the next call writes.
    pub fn max_written(&self) -> usize {
        MAX_CHUNK_LEN + self.range.count
    }

    /// Writes a chunk, or as much of LZMA1. Returns whether all is done that `tail` asks for.
    pub fn write(&mut self, data: &[u8], tail: Tail, output: &mut Output) -> Result<bool, Fault> {
        let end = if tail == Tail::More { data.len().saturating_sub(LOOKAHEAD) } else { data.len() };
        if let Format::Alone | Format::RawLzma1 = self.settings.format {
            self.pack(data, tail, end, output.len + self.range.count + PACKED_CHUNK_LEN, output)?;
            let is_done = self.position >= end;
            if is_done && tail == Tail::End {
                self.close_run(true, output)?;
            }
            return Ok(is_done);
        }
        if self.position >= end && self.chunk.is_none() {
            if tail == Tail::End {
                output.push(control::END);
                self.packed_size += 1;
            }
            return Ok(true);
        }

        let header_len = 5 + usize::from(self.kind >= control::PACKED_NEW_PROPERTIES);
        let (start, earlier) = self.chunk.take().unwrap_or_else(|| {
            output.len += header_len;
            (output.len - header_len, 0)
        });
        let (first, output_end) = (self.position, start + header_len + PACKED_CHUNK_LEN);
        let is_full = self.pack(data, tail, end.min(first + (CHUNK_LEN - earlier)), output_end, output)?;
        let len = earlier + self.position - first;
        if tail == Tail::More && !is_full && len < CHUNK_LEN {
            self.chunk = Some((start, len));
            return Ok(true);
        }

        self.close_run(false, output)?;
        let [_, top, high, low] = (len as u32 - 1).to_be_bytes();
        if output.len - start < 3 + len {
            let [packed_high, packed_low] = ((output.len - start - header_len - 1) as u16).to_be_bytes();
            let header =
                [self.kind | top, high, low, packed_high, packed_low, self.settings.properties.to_byte()];
            output.write_at(start, &header[..header_len]);
            self.kind = control::PACKED;
        } else {
            let is_first = self.kind == control::PACKED_NEW_DICTIONARY;
            output.len = start;
            output.extend(&[
                if is_first { control::STORED_NEW_DICTIONARY } else { control::STORED },
                high,
                low,
            ]);
            output.extend(&data[self.position - len..self.position]);
            // The decoder's model does not see these bytes, so ours must forget them.
            self.kind = self.kind.clamp(control::PACKED_NEW_STATE, control::PACKED_NEW_PROPERTIES);
            self.forget()?;
        }
        self.packed_size += (output.len - start) as u64;
        Ok(false)
    }

    /// Codes packets until the input passes `end` or the output passes `output_end`. Returns whether the latter.
    fn pack(
        &mut self,
        data: &[u8],
        tail: Tail,
        end: usize,
        output_end: usize,
        output: &mut Output,
    ) -> Result<bool, Fault> {
        let mut model = self.tables.model(self.settings.properties)?;
        let mut finder = Finder::new(&mut self.finder, data, tail != Tail::End, &self.settings);
        let mut optimizer = (self.settings.mode == Mode::Normal).then_some(&mut self.optimizer);
        let (start, recent, state) = (self.position, self.history, self.range);
        let is_full;
        (self.position, self.history, is_full, self.range) = zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                let (mut position, mut history) = (start, recent);
                let mut bytes = Unsettled::new(output, state);
                let mut range = RangeEncoder::new(&mut bytes, state);
                while position < end && range.final_len() < output_end {
                    let step = match &mut optimizer {
                        Some(optimizer) => optimizer.next_step(&mut finder, &model, &history),
                        None => lazy::next_step(&mut finder, &history, position),
                    };
                    packets::write(&mut range, &mut model, &mut history, data, position, step);
                    position += step.len();
                }
                (position, history, range.final_len() >= output_end, range.suspend())
            },
        );
        self.finder.bookmark = finder.bookmark();
        Ok(is_full)
    }

    /// Writes the range coder's last bytes, perhaps after a marker.
    fn close_run(&mut self, has_marker: bool, output: &mut Output) -> Result<(), Fault> {
        let state = core::mem::take(&mut self.range);
        let mut bytes = Unsettled::new(output, state);
        let mut range = RangeEncoder::new(&mut bytes, state);
        if has_marker {
            let model = self.tables.model(self.settings.properties)?;
            let (state, phase) = (self.history.state(), model.properties.phase(self.position));
            range.bit(&mut model.packets.is_match[state][phase], true);
            packets::write_match(&mut range, model.packets, state, phase, Step::new(MIN_MATCH, END_MARKER));
        }
        range.finish();
        Ok(())
    }
}
