//! The settings behind levels 5 to 22.

use zcodecs_stream::Hints;

use crate::encode::level::window_log;

#[derive(Clone, Copy, Debug, Default)]
pub struct Lazy {
    /// How many entries the table has, and how many of them make a row: 8, 16, 32 or 64. More entries reach further
    /// back and miss the cache more. Wider rows give more candidates, each of which is measured.
    pub table_log: u32,
    pub row_width: usize,
    /// How many bytes choose the row. Fewer find shorter matches, which crowd out the long ones.
    pub hashed_len: u32,
    /// How often a match may give way to one that reaches further. Each costs a search. Greedy parsing has 0.
    pub probes: u32,
    /// A repeat offset's match that saves about so many bits spares the search of a row, which might find a better one.
    pub good_repeat: i32,
    /// What a match loses for starting 0 to 4 bytes later, in about bits.
    pub skip_penalties: [i32; 5],
    /// Whether a byte more of a match is worth a longer distance than usual, as in the noise of 8-byte numbers.
    pub has_dear_literals: bool,
    /// The step grows by one for every `1 << skip_log` bytes without a match. Less is quicker over noise, and
    /// slower to notice its end.
    pub skip_log: u32,
    /// How many positions at each end of a long match are inserted. The rest can be found where they came from, further
    /// back.
    pub margin: usize,
    /// Whether padded strings are also looked up by [long contexts](super::contexts), which takes up to twice the time.
    pub long_contexts: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Optimal {
    /// The sizes of the tables of trees, of matches of three bytes, and of nodes.
    pub roots_log: u32,
    pub triples_log: u32,
    pub nodes_log: u32,
    /// How many bytes choose the tree.
    pub hashed_len: u32,
    /// The most nodes that a search visits. Each is a cache miss, and a chance of a longer match.
    pub depth: u32,
    /// A match of this length is taken without weighing others. From 32 to 1024. Time grows with it on long matches.
    pub target_len: u32,
    /// How many positions at the end of a stretch that repeats itself are searched. The rest would only deepen a tree.
    pub periodic_tail: u32,
    /// Whether the positions inside a cheap match, and most of those in noise are passed over, which saves time
    /// and misses some matches.
    pub sparse: bool,
    /// How much of a frame's start is parsed a first time only to learn prices, which would otherwise be guesses.
    pub first_pass_len: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Lazy(Lazy),
    Optimal(Optimal),
    /// Lazy parsing for blocks of long runs, and optimal parsing for the others.
    Either(Lazy, Optimal),
}

/// What a strong finder knows about a frame before it starts.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub level: i32,
    /// No match may lie further back. Below 2^30.
    pub max_distance: usize,
    /// What tables should be sized for: the dictionary and the input, or the window if that is less.
    pub span: usize,
    pub hints: Hints,
}

/// How to find matches in a frame, and the length of the cells that blocks are split into. Shorter cells follow
/// changes more closely, and take longer to weigh.
pub fn strategy(Plan { level, span, hints, .. }: Plan) -> (Strategy, usize) {
    let span_log = span.max(256).next_power_of_two().ilog2();
    // Blosc's blocks are twice as long as c-blosc's, whose short matches they must find too. A shuffle's planes have many, and
    // so have items of 8 bytes, in their halves.
    let short_log = if hints.is_block() || hints.shuffled_len().is_some() || hints.item_size() == Some(8) {
        19
    } else {
        18
    };
    // What the levels below differ from.
    let rows = Lazy {
        table_log: 20,
        row_width: 64,
        // Less data has fewer long matches, so shorter ones count. Wide rows have room for them in a little more.
        hashed_len: if span_log <= 17 + u32::from(hints.is_block())
            || (span_log <= short_log && matches!(level, 7..=12))
        {
            4
        } else {
            5
        },
        probes: 4,
        // Numbers gain more from keeping to their repeat offsets than from the longest match.
        good_repeat: if level >= 11 && hints.item_size() == Some(1) { 96 } else { 16 },
        // Four bytes may be a whole number, whose literals cost more than most matches save. The low bytes of wide numbers are
        // the dearest literals and text the cheapest, which only a deep search has the candidates to make use of.
        skip_penalties: match (level, hints.item_size()) {
            (9.., Some(1)) => [0, 6, 12, 18, 34],
            (7.., Some(4 | 8)) => [0, 12, 24, 36, 68],
            _ => [0, 9, 18, 27, 52],
        },
        has_dear_literals: hints.item_size() == Some(8),
        skip_log: if level < 9 || (level == 9 && span_log > 19) { 7 } else { 8 + u32::from(level > 11) },
        margin: if level == 5 { 8 } else { 16 },
        long_contexts: level >= 13,
    };
    let trees = Optimal {
        roots_log: span_log.min(22),
        triples_log: span_log.min(16),
        nodes_log: span_log.min(window_log(level)).min(25),
        hashed_len: 4,
        ..Optimal::default()
    };
    // No table needs more entries than there are positions. At the lower levels half as many do, and miss the cache less.
    let largest_log = span_log - u32::from((level == 5 && span_log > 16) || (level <= 9 && span_log > 19));
    // Items of 8 bytes often start with zeros, so the few rows that their first 4 bytes choose are crowded. Rows of 32
    // make such numbers up to 5% smaller, in a fifth more time.
    let least_width = if hints.item_size() == Some(8) && rows.hashed_len == 4 && level >= 7 { 32 } else { 0 };
    let fitted = |rows: Lazy| Lazy {
        table_log: rows.table_log.min(largest_log),
        row_width: rows.row_width.max(least_width),
        ..rows
    };
    let lazy = |rows| Strategy::Lazy(fitted(rows));
    let optimal = |trees: Optimal| {
        let periodic_tail = (trees.target_len / 8).clamp(8, 32);
        let trees = Optimal { periodic_tail, sparse: trees.first_pass_len == 0, ..trees };
        // From level 18, and sooner in less data, the search is deep enough for runs too.
        if matches!((level, span_log), (..=14, 15..) | (15, 18..) | (..=17, 19..)) {
            Strategy::Either(fitted(rows), trees)
        } else {
            Strategy::Optimal(trees)
        }
    };
    // The same time buys a deeper search in less data.
    let strategy = match (level, span_log) {
        (22.., _) => optimal(Optimal { depth: 512, target_len: 1024, first_pass_len: 32 << 10, ..trees }),
        (21, _) => optimal(Optimal { depth: 256, target_len: 1024, first_pass_len: 16 << 10, ..trees }),
        (20, _) => optimal(Optimal { depth: 128, target_len: 512, first_pass_len: 16 << 10, ..trees }),
        (19, _) => optimal(Optimal { depth: 128, target_len: 256, first_pass_len: 16 << 10, ..trees }),
        (18, _) | (16.., ..=18) => {
            optimal(Optimal { depth: 64, target_len: 192, first_pass_len: 16 << 10, ..trees })
        }
        (17, _) | (15.., ..=18) | (14.., ..=14) => {
            optimal(Optimal { depth: 48, target_len: 128, first_pass_len: 4 << 10, ..trees })
        }
        (16, _) => optimal(Optimal { hashed_len: 5, depth: 32, target_len: 96, ..trees }),
        (14.., ..=18) => optimal(Optimal { depth: 24, target_len: 96, ..trees }),
        (13, ..=18) => optimal(Optimal { depth: 16, target_len: 64, ..trees }),
        (12, ..=14) => optimal(Optimal { depth: 8, target_len: 48, ..trees }),
        (15, _) => optimal(Optimal { hashed_len: 5, depth: 16, target_len: 96, ..trees }),
        // Level 13 too for 8-byte numbers: no row is wide enough for pairs of them from a small set.
        (13.., _) if level == 14 || hints.item_size() == Some(8) => {
            optimal(Optimal { hashed_len: 5, depth: 16, target_len: 48, ..trees })
        }
        (13, _) => lazy(Lazy { table_log: 22, row_width: 64, probes: 4, ..rows }),
        (11.., _) | (10, ..=18) => lazy(Lazy { table_log: 22, row_width: 64, probes: 3, ..rows }),
        (10, _) | (8.., ..=14) => lazy(Lazy { table_log: 21, row_width: 32, probes: 2, ..rows }),
        (8.., _) | (7, ..=18) => lazy(Lazy { table_log: 20, row_width: 16, probes: 2, ..rows }),
        (7, _) | (6, ..=18) => lazy(Lazy { table_log: 19, row_width: 16, probes: 1, ..rows }),
        // Bit planes are noise, or have short matches with the planes just before them.
        (5, 18..) if hints.has_bit_planes() => lazy(Lazy {
            table_log: 16,
            row_width: 8,
            hashed_len: 4,
            probes: 0,
            skip_log: 5,
            margin: 4,
            ..rows
        }),
        (6, _) | (_, ..=17) => lazy(Lazy { table_log: 18, row_width: 8, probes: 1, ..rows }),
        _ => lazy(Lazy { table_log: 18, row_width: 8, probes: 0, ..rows }),
    };
    let cell_len = match strategy {
        Strategy::Lazy(_) if level < 9 || span_log <= 14 => 16 << 10,
        Strategy::Lazy(_) => 4 << 10,
        _ => 2 << 10,
    };
    (strategy, cell_len)
}
