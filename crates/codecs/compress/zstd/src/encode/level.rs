//! Every level's window, and the settings behind levels -8 to 4.

use zcodecs_stream::Hints;

use super::entropy::LiteralCoding;

/// The highest level that needs no `strong` feature.
pub const LAST_FAST_LEVEL: i32 = 4;

/// Steps are in bytes times this, so that they can grow by fractions.
pub const STEP_UNIT: u32 = 256;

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
    /// The entries in the table of short matches, and in that of long ones or the links of the chains. More remember
    /// further back, but miss the cache and take longer to clear.
    pub table_lens: [usize; 2],
    /// How many bytes the table of short matches hashes. Fewer find more matches, of which each saves less.
    pub hashed_len: u32,
    /// How far the search moves on from its first miss after a match, in [`STEP_UNIT`]s. A search covers two
    /// positions, so a step of 2 bytes passes over none.
    pub step: u32,
    /// What each further miss adds to the step, besides 1/256 of the step itself. More is quicker over noise, and
    /// slower to notice its end.
    pub acceleration: u32,
    /// The same where matches are [sparse](super::find::sparse). With 0, the level does not look out for that.
    pub sparse_acceleration: u32,
    /// Whether items are known to have 8 bytes.
    pub has_wide_items: bool,
}

impl Parameters {
    /// The search records only every other position of 16-bit numbers. For a chunk of them, halving the two tables to fit a
    /// level 2 cache saves a tenth of the time, and adds less than 1% to the size.
    pub fn for_hints(self, hints: Hints, span: usize) -> Self {
        match (self.kind, hints.item_size()) {
            (Kind::DoubleFast, Some(2)) if span > 256 << 10 && span <= 2 << 20 => {
                Self { table_lens: self.table_lens.map(|len| len / 2), ..self }
            }
            (_, item_size) => Self { has_wide_items: item_size == Some(8), ..self },
        }
    }
}

/// A level's own window. It is libzstd's, so that a level asks the same memory of a decoder.
pub const fn window_log(level: i32) -> u32 {
    match level {
        ..=1 => 19,
        2 => 20,
        3..=8 => 21,
        9..=16 => 22,
        17..=19 => 23,
        20 => 25,
        21 => 26,
        _ => 27,
    }
}

pub fn literal_coding(level: i32) -> LiteralCoding {
    if level < 0 { LiteralCoding::Raw } else { LiteralCoding::Quick }
}

/// The parameters for matches among `span` bytes.
pub const fn parameters(level: i32, span: usize) -> Parameters {
    /// The steps in bytes at levels -2 to -8. An odd one meets every byte of an array's items.
    const NEGATIVE_STEPS: [u32; 7] = [3, 5, 7, 9, 11, 13, 23];
    /// What the levels below differ from.
    const FAST: Parameters = Parameters {
        kind: Kind::Fast,
        table_lens: [0; 2],
        hashed_len: 5,
        step: 2 * STEP_UNIT,
        acceleration: 20,
        sparse_acceleration: 0,
        has_wide_items: false,
    };
    const K: usize = 1 << 10;

    const fn min(a: usize, b: usize) -> usize {
        if a < b { a } else { b }
    }

    let span_log = if span > 64 { span.next_power_of_two().ilog2() } else { 6 };
    // Lists of three are for spans up to 16 KiB, up to 256 KiB and longer. Less data has fewer long matches, so
    // shorter ones count there.
    let size = (span_log > 14) as usize + (span_log > 18) as usize;
    let mut parameters = match level {
        -1 if span_log <= 18 => Parameters {
            table_lens: [if matches!(span_log, 15..=17) { 4 * K } else { 8 * K }, 0],
            acceleration: 24,
            ..FAST
        },
        -1 => Parameters {
            table_lens: [16 * K, 0],
            hashed_len: 6,
            step: 3 * STEP_UNIT,
            acceleration: 48,
            ..FAST
        },
        ..=0 => Parameters {
            table_lens: [8 * K, 0],
            hashed_len: [5, 5, 6][size],
            step: NEGATIVE_STEPS[level.unsigned_abs() as usize - 2] * STEP_UNIT,
            acceleration: 48,
            ..FAST
        },
        // From 128 to 256 KiB, the table of short matches here and at level 3 is doubled: else 8-byte numbers lose up to 5%.
        1 => Parameters {
            table_lens: [if span_log == 18 { 32 * K } else { 16 * K }, 0],
            hashed_len: [5, 6, 7][size],
            acceleration: [16, 24, 24][size],
            sparse_acceleration: 6,
            ..FAST
        },
        2 => Parameters {
            table_lens: [[16 * K, 32 * K, 128 * K][size], 0],
            hashed_len: [4, 5, 6][size],
            acceleration: [8, 20, 20][size],
            sparse_acceleration: 6,
            ..FAST
        },
        3 => Parameters {
            kind: Kind::DoubleFast,
            table_lens: match span_log {
                ..=14 => [16 * K, 16 * K],
                15..=17 => [32 * K, 32 * K],
                18 => [64 * K, 32 * K],
                _ => [64 * K, 128 * K],
            },
            // As in libzstd, whose sizes on small chunks and on blosc's shuffled blocks depend on it.
            hashed_len: if matches!(span_log, 0..=14 | 18) { 4 } else { 5 },
            acceleration: [10, 20, 20][size],
            sparse_acceleration: 4,
            ..FAST
        },
        // At these sizes libzstd's level 4 searches harder too, and a level should mean the same in both.
        _ if matches!(span_log, 0..=14 | 18) => Parameters {
            kind: Kind::Chain,
            table_lens: [128 * K, 256 * K],
            hashed_len: [4, 5, 5][size],
            acceleration: 4,
            ..FAST
        },
        _ => Parameters {
            kind: Kind::DoubleFast,
            table_lens: if size < 2 { [64 * K, 64 * K] } else { [256 * K, 128 * K] },
            hashed_len: [4, 4, 5][size],
            acceleration: 12,
            sparse_acceleration: 2,
            ..FAST
        },
    };
    // Only chains, and searches for the shortest matches, record most positions. Below 16 KiB, memory counts for more.
    let is_dense = matches!(parameters.kind, Kind::Chain) || (span_log == 14 && parameters.hashed_len == 4);
    let most = 1 << if is_dense { span_log } else { span_log - 1 };
    parameters.table_lens = [min(parameters.table_lens[0], most), min(parameters.table_lens[1], most)];
    parameters
}
