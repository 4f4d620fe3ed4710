//! The three ways from bytes to blocks, behind one interface.

use core::ops::Range;

use super::bits::{Bits, Full};
use super::block::{MAX_STORED, write_stored};
use super::chained::{self, Chained};
use super::ending::Ending;
use super::level::Level;
use super::settings::Settings;
use super::small::{self, Small};

/// The state between calls. Its tables are in the memory that each call is given.
#[expect(clippy::large_enum_variant, reason = "there may be no heap to put one on")]
pub enum Deflater {
    Storing { position: usize },
    Small(Small),
    Chained(Chained),
}

/// The bytes of tables for an input of `len` bytes.
pub const fn memory_len(settings: Settings, len: usize) -> usize {
    match Level::of(settings.level) {
        None => 0,
        Some(_) if settings.is_small => small::memory_len(settings.window()),
        Some(level) => chained::memory_len(level, len),
    }
}

/// For a stream: the length of its buffer for input, and the most that one call writes.
pub const fn stream_lens(settings: Settings) -> (usize, usize) {
    // A block is no longer than under the fixed codes: 9 bits for a literal, and 31 for a match, which is two items.
    // The carried bits, the block's own and a flush's or a trailer's come to less than 16 bytes.
    match Level::of(settings.level) {
        None => (MAX_STORED + 1, MAX_STORED + 16),
        Some(_) if settings.is_small => (small::buffer_len(settings.window()), small::ITEMS * 31 / 16 + 16),
        Some(level) => (chained::BUFFER_LEN, chained::item_count(level, usize::MAX) * 31 / 16 + 16),
    }
}

/// Writes at most one block of the data, and says whether to call again with the same. The first call makes the
/// deflater, for the range of the data that follows a dictionary. A stream whose length is unknown ends at `usize::MAX`.
pub type Run = fn(
    &mut Option<Deflater>,
    (Settings, Range<usize>),
    &mut [u8],
    &[u8],
    Ending,
    &mut Bits,
) -> Result<bool, Full>;

/// A program whose settings are constant links only the function that they need.
#[inline(always)]
pub const fn runner(settings: Settings) -> Run {
    if settings.is_small { run_small } else { run_level }
}

fn run_small(
    deflater: &mut Option<Deflater>,
    (settings, content): (Settings, Range<usize>),
    memory: &mut [u8],
    data: &[u8],
    ending: Ending,
    bits: &mut Bits,
) -> Result<bool, Full> {
    match deflater
        .get_or_insert_with(|| Deflater::Small(Small::new(settings.window(), memory, data, content.start)))
    {
        Deflater::Small(small) => small.run(memory, data, ending, bits),
        _ => unreachable!("a stream keeps its settings"),
    }
}

pub fn run_level(
    deflater: &mut Option<Deflater>,
    (settings, content): (Settings, Range<usize>),
    memory: &mut [u8],
    data: &[u8],
    ending: Ending,
    bits: &mut Bits,
) -> Result<bool, Full> {
    if deflater.is_none() {
        start_level(deflater, (settings, content), memory, data);
    }
    match deflater.as_mut().expect("it has been started") {
        Deflater::Storing { position } => {
            let (rest, goes_on) = (&data[*position..], data.len() - *position > MAX_STORED);
            if goes_on || ending == Ending::Last || ending == Ending::Flush && !rest.is_empty() {
                let content = &rest[..rest.len().min(MAX_STORED)];
                write_stored(bits, content, !goes_on && ending == Ending::Last)?;
                *position += content.len();
            }
            Ok(goes_on)
        }
        Deflater::Chained(chained) => chained.run(memory, data, ending, bits),
        Deflater::Small(_) => unreachable!("a stream keeps its settings"),
    }
}

// Out of line, so that the copy on its stack is gone before a block is written.
#[inline(never)]
fn start_level(
    deflater: &mut Option<Deflater>,
    (settings, content): (Settings, Range<usize>),
    memory: &mut [u8],
    data: &[u8],
) {
    *deflater = Some(match Level::of(settings.level) {
        None => Deflater::Storing { position: content.start },
        Some(level) => Deflater::Chained(Chained::new(level, settings.window(), memory, data, content)),
    });
}

impl Deflater {
    /// After a full buffer has been run: forgets its start, and returns how many bytes the caller must drop.
    pub fn slide(&mut self) -> usize {
        match self {
            Self::Storing { position } => core::mem::take(position),
            Self::Small(small) => small.slide(),
            Self::Chained(chained) => chained.slide(),
        }
    }
}
