//! One frame, block by block: what the one-shot and the streaming encoder share.

use core::hash::Hasher;

use twox_hash::XxHash64;
use zcodecs_core::Result;

use super::Settings;
use super::entropy::{self, BlockWriter};
use super::find::{FastFinder, MatchFinder, Plan};
use super::level::{self, LAST_FAST_LEVEL};
use super::sequences::Sequences;
use crate::format::{FIRST_REPEAT_OFFSETS, FRAME_MAGIC, MAX_BLOCK_LEN, MIN_WINDOW_LOG};

const MAX_HEADER_LEN: usize = 18;
const CHECKSUM_LEN: usize = 4;

/// The room that [`FrameEncoder::write_block`] needs for `len` bytes.
pub const fn room_for(len: usize) -> usize {
    MAX_HEADER_LEN + entropy::block_room(len) + CHECKSUM_LEN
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
    window_log: u32,
    len: Option<usize>,
    started: bool,
    hasher: XxHash64,
    repeats: [u32; 3],
    finders: Finders,
    sequences: Sequences,
    writer: BlockWriter,
}

impl FrameEncoder {
    pub fn new() -> Result<Self> {
        Ok(Self {
            settings: Settings::default(),
            window_log: MIN_WINDOW_LOG,
            len: None,
            started: false,
            hasher: XxHash64::with_seed(0),
            repeats: FIRST_REPEAT_OFFSETS,
            finders: Finders::default(),
            sequences: Sequences::default(),
            writer: BlockWriter::new()?,
        })
    }

    /// Starts a frame of `len` bytes.
    pub fn begin(&mut self, settings: Settings, len: Option<usize>) -> Result<()> {
        self.settings = settings;
        self.window_log = level::window_log(settings.level);
        self.len = len;
        self.started = false;
        self.hasher = XxHash64::with_seed(0);
        self.repeats = FIRST_REPEAT_OFFSETS;
        self.writer.reset();
        let window_len = self.window_len();
        let span = len.map_or(window_len, |len| len.min(window_len));
        self.finders.of(settings.level).reset(Plan {
            level: settings.level,
            max_distance: window_len - 1,
            span,
        })
    }

    pub fn window_len(&self) -> usize {
        1 << self.window_log
    }

    pub fn max_block_len(&self) -> usize {
        self.window_len().min(MAX_BLOCK_LEN)
    }

    /// The window has lost its first `by` bytes.
    pub fn slide(&mut self, by: usize) {
        self.finders.of(self.settings.level).slide(by);
    }

    /// Compresses `window[start..]`, with the header before the first block and the checksum after the last.
    /// `output` has [`room_for`] the block.
    pub fn write_block(
        &mut self,
        window: &[u8],
        start: usize,
        last: bool,
        output: &mut [u8],
    ) -> Result<usize> {
        let block = &window[start..];
        let first = !core::mem::replace(&mut self.started, true);
        let mut len = if first { self.write_header(output) } else { 0 };
        // Before version 1.4.4, the `zstd` command refused a long frame that started with a run.
        len += if (last || !first) && entropy::is_run(block) {
            entropy::write_run(block, last, &mut output[len..])
        } else {
            self.compress_block(window, start, last, &mut output[len..])?
        };
        if self.settings.checksum {
            self.hasher.write(block);
            if last {
                output[len..][..CHECKSUM_LEN].copy_from_slice(&(self.hasher.finish() as u32).to_le_bytes());
                len += CHECKSUM_LEN;
            }
        }
        Ok(len)
    }

    fn compress_block(
        &mut self,
        window: &[u8],
        start: usize,
        last: bool,
        output: &mut [u8],
    ) -> Result<usize> {
        let (block, level) = (&window[start..], self.settings.level);
        let is_strong = cfg!(feature = "strong") && level > LAST_FAST_LEVEL;
        self.sequences.reset(block.len(), if is_strong { 3 } else { 4 })?;
        self.finders.of(level).find(window, start, &mut self.repeats, &mut self.sequences);
        #[cfg(feature = "strong")]
        if is_strong {
            return Ok(self.finders.strong.write_blocks(
                &mut self.writer,
                block,
                &mut self.sequences,
                last,
                output,
            ));
        }
        let all = 0..self.sequences.len();
        Ok(self.writer.write(block, &mut self.sequences, all, level::literal_coding(level), last, output))
    }

    fn write_header(&self, output: &mut [u8]) -> usize {
        // A frame that fits its window is a single segment, whose length stands for the window.
        let single_segment = self.len.is_some_and(|len| len <= self.window_len());
        let (size_flag, size_len, size) = match self.len.map(|len| len as u64) {
            None => (0, 0, 0),
            Some(len @ ..256) => (0, 1, len),
            Some(len @ 256..65_792) => (1, 2, len - 256),
            Some(len @ 65_792..=0xffff_ffff) => (2, 4, len),
            Some(len) => (3, 8, len),
        };
        let descriptor =
            size_flag << 6 | u8::from(single_segment) << 5 | u8::from(self.settings.checksum) << 2;
        let fields = [
            (u64::from(FRAME_MAGIC), 4),
            (u64::from(descriptor), 1),
            (u64::from(self.window_log - MIN_WINDOW_LOG) << 3, usize::from(!single_segment)),
            (size, size_len),
        ];
        fields.into_iter().fold(0, |at, (value, len)| {
            output[at..at + len].copy_from_slice(&value.to_le_bytes()[..len]);
            at + len
        })
    }
}
