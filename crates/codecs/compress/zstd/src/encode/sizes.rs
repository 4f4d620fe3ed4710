//! The sizes that follow from the settings, and the memory that they take.

use zcodecs_stream::WORKSPACE_SLACK;

use super::entropy::{self, BlockWriter};
use super::level;
use super::sequences::Sequences;
use super::settings::Settings;
use crate::format::{MAX_BLOCK_LEN, MAX_FRAME_HEADER_LEN, MIN_WINDOW_LOG};

/// The default window with long-distance matching, and the largest that decoders accept unasked.
const LONG_WINDOW_LOG: u32 = 27;
/// A larger window than a level's own takes that level's match finder this far, and no further.
const EXTENDED_REACH_LOG: u32 = 23;
/// The most that is taken in between two slides, unless long-distance matching needs more.
const MAX_LAP: usize = 4 << 20;

pub const CHECKSUM_LEN: usize = 4;

/// The room that a block of `len` bytes needs, with its frame's header and checksum.
pub const fn room_for(len: usize) -> usize {
    MAX_FRAME_HEADER_LEN + entropy::block_room(len) + CHECKSUM_LEN
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// Where the input lies.
#[derive(Clone, Copy)]
pub enum Input {
    Whole,
    /// In pieces, so the encoder keeps its own history.
    Streamed,
}

/// Powers of two, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// The window that a long frame declares.
    pub window: usize,
    /// How far back any match finder looks.
    pub history: usize,
    /// How far back the level's own match finder looks, which needs those bytes in one piece.
    pub reach: usize,
    /// The most that the level's tables are sized for.
    pub span: usize,
    /// The longest block.
    pub block: usize,
    /// How much a stream takes in between two slides of its history.
    pub lap: usize,
}

impl Sizes {
    pub const fn new(settings: Settings, input: Input) -> Self {
        let own = 1 << level::window_log(settings.level());
        let ldm = settings.ldm();
        let window = match settings.window_log {
            Some(log) => 1 << log,
            None if ldm => 1 << LONG_WINDOW_LOG,
            None => own,
        };
        let extended = 1 << EXTENDED_REACH_LOG;
        let reach = min(window, if ldm == (own < extended) { own } else { extended });
        let history = if ldm { window } else { reach };
        let lap = if history > reach { history } else { min(reach, MAX_LAP) };
        let mut sizes = Self { window, history, reach, span: reach, block: min(window, MAX_BLOCK_LEN), lap };
        let Some(budget) = settings.budget else { return sizes };
        // Halving the block halves all else: the sequences take three times its bytes, and the table twice.
        let mut block = sizes.block;
        while sizes.workspace_len(settings.level(), input) > budget && block >= 1 << MIN_WINDOW_LOG {
            (sizes.block, sizes.span, sizes.lap) = (block, block, block);
            if let Input::Streamed = input {
                // The table forgets most of what lies further back.
                let reach = min(reach, 4 * block);
                (sizes.window, sizes.history, sizes.reach) = (reach, reach, reach);
            }
            block /= 2;
        }
        sizes
    }

    pub const fn history_len(&self) -> usize {
        self.reach + self.block + self.lap
    }

    /// The memory of any frame at a level that needs no heap: the entropy tables, the level's and the sequences.
    pub const fn frame_len(&self, level: i32) -> usize {
        // Less data may get another strategy, with larger tables.
        let (mut entries, mut span) = (0, self.span);
        while span > 0 {
            let [short, second] = level::parameters(level, span).table_lens;
            (entries, span) = (if short + second > entries { short + second } else { entries }, span / 2);
        }
        BlockWriter::MEMORY_LEN + size_of::<u32>() * entries + Sequences::memory_len(self.block, 4)
    }

    /// The parts of a caller's workspace: for the frame, for a block's output and for the history.
    pub const fn parts(&self, level: i32, input: Input) -> [usize; 3] {
        let history = if let Input::Streamed = input { self.history_len() + WORKSPACE_SLACK } else { 0 };
        [self.frame_len(level) + WORKSPACE_SLACK, room_for(self.block) + WORKSPACE_SLACK, history]
    }

    pub const fn workspace_len(&self, level: i32, input: Input) -> usize {
        let [frame, output, history] = self.parts(level, input);
        frame + output + history
    }
}

impl Settings {
    /// Lowers the window to what frames of `len` bytes can use.
    #[cfg(feature = "alloc")]
    pub(crate) fn for_frames_of(self, len: usize) -> Self {
        let window = Sizes::new(self, Input::Streamed).window;
        if len < window { self.with_window(len.next_power_of_two()) } else { self }
    }
}
