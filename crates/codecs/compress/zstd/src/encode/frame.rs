//! One frame, block by block: what the one-shot and the streaming encoder share.

use core::hash::Hasher;

use twox_hash::XxHash64;
use zcodecs_core::Result;

use super::Settings;
use super::cut;
use super::entropy::{self, BlockWriter};
use super::find::{FastFinder, LongFinder, MatchFinder, Plan};
use super::history::View;
use super::level::{self, LAST_FAST_LEVEL};
use super::sequences::Sequences;
use super::settings::Sizes;
use crate::Dictionary;
use crate::format::{FIRST_REPEAT_OFFSETS, FRAME_MAGIC, MIN_WINDOW_LOG};

const MAX_HEADER_LEN: usize = 18;
const CHECKSUM_LEN: usize = 4;

/// The room that [`FrameEncoder::write_block`] needs for `len` bytes.
pub const fn room_for(len: usize) -> usize {
    MAX_HEADER_LEN + entropy::block_room(len) + CHECKSUM_LEN
}

/// As much of a dictionary's content as matches can reach. The first block must follow it in the window.
pub fn past_of(dictionary: Option<&Dictionary>, sizes: Sizes) -> &[u8] {
    let content = dictionary.map_or(&[][..], Dictionary::content);
    &content[content.len().saturating_sub(sizes.history)..]
}

/// What is known of a frame's length at its start.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Stated(usize),
    /// Known, but left out of the header, as in any other frame of a stream.
    Unstated(usize),
    Unknown,
}

#[derive(Debug, Default)]
struct Finders {
    fast: FastFinder,
    #[cfg(feature = "strong")]
    strong: super::strong::StrongFinder,
}

impl Finders {
    fn of(&mut self, level: i32) -> &mut dyn MatchFinder {
        match level {
            #[cfg(feature = "strong")]
            5.. => &mut self.strong,
            _ => &mut self.fast,
        }
    }
}

#[derive(Debug)]
pub struct FrameEncoder {
    settings: Settings,
    /// Until it is written.
    header: Option<Header>,
    hasher: XxHash64,
    repeats: [u32; 3],
    finders: Finders,
    long: LongFinder,
    sequences: Sequences,
    writer: BlockWriter,
}

impl FrameEncoder {
    pub fn new() -> Result<Self> {
        Ok(Self {
            settings: Settings::default(),
            header: None,
            hasher: XxHash64::with_seed(0),
            repeats: FIRST_REPEAT_OFFSETS,
            finders: Finders::default(),
            long: LongFinder::default(),
            sequences: Sequences::default(),
            writer: BlockWriter::new()?,
        })
    }

    #[inline(never)]
    pub fn begin(
        &mut self,
        settings: Settings,
        sizes: Sizes,
        extent: Extent,
        dictionary: Option<&Dictionary>,
    ) -> Result<()> {
        self.settings = settings;
        let dictionary_id = dictionary.map_or(0, Dictionary::id);
        self.header =
            Some(Header { extent, window: sizes.window, dictionary_id, checksum: settings.checksum });
        self.hasher = XxHash64::with_seed(0);
        self.writer.reset(dictionary);
        let repeats = dictionary.map_or(FIRST_REPEAT_OFFSETS, Dictionary::repeat_offsets);
        self.repeats = repeats.map(|offset| offset.min(sizes.reach as u32 - 1));

        let past = past_of(dictionary, sizes);
        let span = match extent {
            Extent::Stated(len) | Extent::Unstated(len) => len.saturating_add(past.len()),
            Extent::Unknown => usize::MAX,
        };
        self.long.reset(sizes, span.min(sizes.window));
        let finder = self.finders.of(settings.level);
        finder.reset(Plan {
            level: settings.level,
            max_distance: sizes.reach - 1,
            span: span.min(sizes.reach),
        })?;
        if !past.is_empty() {
            finder.prime(past);
        }
        Ok(())
    }

    /// The window has lost its first `by` bytes.
    pub fn slide(&mut self, by: usize) {
        if by > 0 {
            self.finders.of(self.settings.level).slide(by);
            self.long.slide(by);
        }
    }

    /// Compresses a block, with the header before the first and the checksum after the last. `output` has
    /// [`room_for`] the block. If this fails, the frame is as it was.
    pub fn write_block(&mut self, view: View, last: bool, output: &mut [u8]) -> Result<usize> {
        let block = &view.window[view.start..];
        self.sequences.reserve(block.len(), if self.is_strong() { 3 } else { 4 })?;
        if self.settings.ldm {
            self.long.prepare(view)?;
        }
        let header = self.header.take();
        let mut len = header.map_or(0, |header| header.write(output));
        // The strong levels split blocks by better means, and negative ones have no code for literals.
        let may_cut = !self.is_strong() && self.settings.level > 0;
        let mut start = view.start;
        loop {
            let rest = &view.window[start..];
            let end = start + if may_cut { cut::uniform_len(rest) } else { rest.len() };
            let (part, is_last) = (&view.window[start..end], last && end == view.window.len());
            // Before version 1.4.4, the `zstd` command refused a long frame that started with a run.
            let starts_long_frame = header.is_some() && start == view.start && !is_last;
            len += if !starts_long_frame && entropy::is_run(part) {
                entropy::write_run(part, is_last, &mut output[len..])
            } else {
                self.compress_block(
                    View { window: &view.window[..end], start, ..view },
                    is_last,
                    &mut output[len..],
                )
            };
            if end == view.window.len() {
                break;
            }
            start = end;
        }
        if self.settings.checksum {
            self.hasher.write(block);
            if last {
                output[len..][..CHECKSUM_LEN].copy_from_slice(&(self.hasher.finish() as u32).to_le_bytes());
                len += CHECKSUM_LEN;
            }
        }
        Ok(len)
    }

    fn is_strong(&self) -> bool {
        cfg!(feature = "strong") && self.settings.level > LAST_FAST_LEVEL
    }

    fn compress_block(&mut self, view: View, last: bool, output: &mut [u8]) -> usize {
        let (block, level) = (&view.window[view.start..], self.settings.level);
        self.sequences.clear();
        let finder = self.finders.of(level);
        if self.settings.ldm {
            self.long.find(view, finder, &mut self.repeats, &mut self.sequences);
        } else {
            finder.find(view.window, view.start, &mut self.repeats, &mut self.sequences);
        }
        #[cfg(feature = "strong")]
        if self.is_strong() {
            return self.finders.strong.write_blocks(
                &mut self.writer,
                block,
                &mut self.sequences,
                last,
                output,
            );
        }
        let all = 0..self.sequences.len();
        self.writer.write(block, &mut self.sequences, all, level::literal_coding(level), last, output)
    }
}

#[derive(Clone, Copy, Debug)]
struct Header {
    extent: Extent,
    window: usize,
    dictionary_id: u32,
    checksum: bool,
}

impl Header {
    fn write(self, output: &mut [u8]) -> usize {
        // A frame that fits its window is a single segment, whose length stands for the window.
        let (single_segment, window) = match self.extent {
            Extent::Stated(len) => (len <= self.window, self.window),
            Extent::Unstated(len) => (false, len.next_power_of_two()),
            Extent::Unknown => (false, self.window),
        };
        let (size_flag, size_len, size) = match self.extent {
            Extent::Stated(len) => match len as u64 {
                len @ ..256 => (0, 1, len),
                len @ 256..65_792 => (1, 2, len - 256),
                len @ 65_792..=0xffff_ffff => (2, 4, len),
                len => (3, 8, len),
            },
            _ => (0, 0, 0),
        };
        let (id_flag, id_len) = match self.dictionary_id {
            0 => (0, 0),
            1..0x100 => (1, 1),
            0x100..0x1_0000 => (2, 2),
            _ => (3, 4),
        };
        let descriptor =
            size_flag << 6 | u64::from(single_segment) << 5 | u64::from(self.checksum) << 2 | id_flag;
        let fields = [
            (u64::from(FRAME_MAGIC), 4),
            (descriptor, 1),
            (u64::from(window.ilog2().saturating_sub(MIN_WINDOW_LOG)) << 3, usize::from(!single_segment)),
            (u64::from(self.dictionary_id), id_len),
            (size, size_len),
        ];
        fields.into_iter().fold(0, |at, (value, len)| {
            output[at..at + len].copy_from_slice(&value.to_le_bytes()[..len]);
            at + len
        })
    }
}
