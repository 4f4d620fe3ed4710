//! The settings behind levels -8 to 4.

use super::entropy::LiteralCoding;

/// The highest level that needs no `strong` feature.
pub const LAST_FAST_LEVEL: i32 = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    /// The size of the table of short matches.
    pub table_log: u32,
    /// The size of the table of 8-byte matches, which only the double-fast strategy has, or 0.
    pub long_table_log: u32,
    /// How many bytes the table of short matches hashes.
    pub hashed_len: u32,
    /// How far the search moves on from a miss.
    pub step: usize,
    /// The step grows by one for every `1 << patience_log` bytes without a match.
    pub patience_log: u32,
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

/// The parameters for matches among `span` bytes. Less data has fewer long matches, so shorter ones count.
pub fn parameters(level: i32, span: usize) -> Parameters {
    let span_log = span.max(64).next_power_of_two().ilog2();
    let by_size = |[small, medium, large]: [u32; 3]| match span_log {
        ..=14 => small,
        15..=18 => medium,
        _ => large,
    };
    let (table_log, long_table_log, hashed_len, step) = match level {
        ..=0 => (13, 0, by_size([5, 5, 6]), 1 + level.unsigned_abs() as usize),
        1 => (14, 0, by_size([5, 6, 7]), 2),
        2 => (16, 0, by_size([4, 5, 6]), 2),
        3 => (16, 17, by_size([4, 5, 5]), 1),
        _ => (18, 18, by_size([4, 4, 5]), 1),
    };
    Parameters {
        table_log: table_log.min(span_log - 1),
        long_table_log: long_table_log.min(span_log - 1),
        hashed_len,
        step,
        patience_log: if level < 3 { 7 } else { 8 },
    }
}
