//! The settings behind levels -8 to 4.

use super::entropy::LiteralCoding;

/// The highest level that needs no `strong` feature.
pub const LAST_FAST_LEVEL: i32 = 4;

/// The pace at which the search moves on by one byte.
pub const PACE_UNIT: u32 = 256;

/// A strategy.
#[derive(Clone, Copy, Debug, Default)]
pub enum Kind {
    #[default]
    Fast,
    DoubleFast,
    Chain,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    pub kind: Kind,
    /// The entries in the table of short matches, and in that of long ones or the links of the chains.
    pub table_lens: [usize; 2],
    /// How many bytes the table of short matches hashes.
    pub hashed_len: u32,
    /// How far the search moves on from its first miss after a match, in [`PACE_UNIT`]s.
    pub pace: u32,
    /// What each further miss adds to the pace, besides a small share of the pace itself.
    pub haste: u32,
}

/// A level's own window.
pub const fn window_log(level: i32) -> u32 {
    match level {
        #[cfg(feature = "strong")]
        5.. => super::strong::window_log(level),
        ..=1 => 19,
        2 => 20,
        _ => 21,
    }
}

pub fn literal_coding(level: i32) -> LiteralCoding {
    if level < 0 { LiteralCoding::Raw } else { LiteralCoding::Quick }
}

/// The parameters for matches among `span` bytes.
pub const fn parameters(level: i32, span: usize) -> Parameters {
    /// The first step after a match at levels -2 to -8. An odd one meets every byte of an array's items.
    const STEPS: [u32; 7] = [3, 5, 7, 9, 11, 13, 23];

    const fn min(a: u32, b: u32) -> u32 {
        if a < b { a } else { b }
    }

    let span_log = if span > 64 { span.next_power_of_two().ilog2() } else { 6 };
    // Which of a level's three choices applies: that for small, medium or large inputs.
    let size = (span_log > 14) as usize + (span_log > 18) as usize;
    // Less data has fewer long matches, so shorter ones count there.
    let (kind, table_log, second_log, hashed_len, step, haste) = match level {
        -1 if span_log <= 18 => (Kind::Fast, if matches!(span_log, 15..=17) { 12 } else { 13 }, 0, 5, 2, 24),
        -1 => (Kind::Fast, 14, 0, 6, 3, 48),
        ..=0 => (Kind::Fast, 13, 0, [5, 5, 6][size], STEPS[level.unsigned_abs() as usize - 2], 48),
        1 => (Kind::Fast, 14, 0, [5, 6, 7][size], [3, 2, 2][size], [8, 24, 24][size]),
        2 => (Kind::Fast, [13, 15, 16][size], 0, [5, 5, 6][size], 2, 20),
        3 => (Kind::DoubleFast, [13, 15, 16][size], [13, 15, 17][size], 5, 2, 20),
        // At these sizes libzstd's level 4 searches harder too, and a level should mean the same in both.
        _ if matches!(span_log, 0..=14 | 18) => (Kind::Chain, 17, 18, 5, 2, 4),
        _ => (Kind::DoubleFast, [13, 16, 18][size], [13, 16, 17][size], 5, 2, 12),
    };
    // Only chains record most positions.
    let largest_log = if let Kind::Chain = kind { span_log } else { span_log - 1 };
    let second_len = if let Kind::Fast = kind { 0 } else { 1 << min(second_log, largest_log) };
    let table_lens = [1 << min(table_log, largest_log), second_len];
    Parameters { kind, table_lens, hashed_len, pace: step * PACE_UNIT, haste }
}
