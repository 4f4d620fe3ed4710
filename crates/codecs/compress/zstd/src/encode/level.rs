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
    DoubleFast {
        long_table_log: u32,
    },
    Chain,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    pub kind: Kind,
    /// The size of the table of short matches.
    pub table_log: u32,
    /// How many bytes the table of short matches hashes.
    pub hashed_len: u32,
    /// How far the search moves on from its first miss after a match, in [`PACE_UNIT`]s.
    pub pace: u32,
    /// What each further miss adds to the pace, besides a small share of the pace itself.
    pub haste: u32,
}

/// A level's own window.
pub fn window_log(level: i32) -> u32 {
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
pub fn parameters(level: i32, span: usize) -> Parameters {
    /// The first step after a match at levels -2 to -8. An odd one meets every byte of an array's items.
    const STEPS: [u32; 7] = [3, 5, 7, 9, 11, 13, 23];

    let span_log = span.max(64).next_power_of_two().ilog2();
    let by_size = |small, medium, large| match span_log {
        ..=14 => small,
        15..=18 => medium,
        _ => large,
    };
    let double = |log: u32| Kind::DoubleFast { long_table_log: log.min(span_log - 1) };
    // Less data has fewer long matches, so shorter ones count there.
    let (kind, table_log, hashed_len, step, haste) = match level {
        -1 if span_log <= 18 => (Kind::Fast, if matches!(span_log, 15..=17) { 12 } else { 13 }, 5, 2, 24),
        -1 => (Kind::Fast, 14, 6, 3, 48),
        ..=0 => (Kind::Fast, 13, by_size(5, 5, 6), STEPS[level.unsigned_abs().clamp(2, 8) as usize - 2], 48),
        1 => (Kind::Fast, 14, by_size(5, 6, 7), by_size(3, 2, 2), by_size(8, 24, 24)),
        2 => (Kind::Fast, by_size(13, 15, 16), by_size(5, 5, 6), 2, 20),
        3 => (double(by_size(13, 15, 17)), by_size(13, 15, 16), 5, 2, 20),
        // At these sizes libzstd's level 4 searches harder too, and a level should mean the same in both.
        _ if matches!(span_log, 0..=14 | 18) => (Kind::Chain, 17, 5, 2, 4),
        _ => (double(by_size(13, 16, 17)), by_size(13, 16, 18), 5, 2, 12),
    };
    // Only chains record most positions.
    let largest_log = if let Kind::Chain = kind { span_log } else { span_log - 1 };
    Parameters { kind, table_log: table_log.min(largest_log), hashed_len, pace: step * PACE_UNIT, haste }
}
