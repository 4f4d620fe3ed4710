//! The settings behind levels 5 to 22.

#[derive(Clone, Copy, Debug, Default)]
pub struct Lazy {
    /// How many entries the table has, and how many of them make a row: 8, 16, 32 or 64.
    pub table_log: u32,
    pub row_width: usize,
    /// How many bytes choose the row.
    pub hashed_len: u32,
    /// How often a match may give way to one that reaches further. Greedy parsing has 0.
    pub probes: u32,
    /// The step grows by one for every `1 << patience_log` bytes without a match.
    pub patience_log: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Optimal {
    /// The sizes of the tables of trees, of matches of three bytes, and of nodes.
    pub roots_log: u32,
    pub triples_log: u32,
    pub nodes_log: u32,
    /// How many bytes choose the tree.
    pub hashed_len: u32,
    /// The most nodes that a search visits.
    pub depth: u32,
    /// A match of this length is taken without weighing others. From 32 to 1024.
    pub enough: u32,
    /// How many positions at the end of a stretch that repeats itself are searched.
    pub periodic_tail: u32,
    /// Whether the positions inside a cheap match are passed over.
    pub hasty: bool,
    /// How much of a frame's start is parsed a first time only to learn prices.
    pub rehearsed_len: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Lazy(Lazy),
    Optimal(Optimal),
    /// Lazy parsing for blocks of long runs, and optimal parsing for the others.
    Either(Lazy, Optimal),
}

/// A level's own window.
pub const fn window_log(level: i32) -> u32 {
    match level {
        ..=8 => 21,
        9..=16 => 22,
        17..=19 => 23,
        20 => 25,
        21 => 26,
        _ => 27,
    }
}

/// How to find matches among `span` bytes, and the length of the cells that blocks are split into.
pub fn strategy(level: i32, span: usize) -> (Strategy, usize) {
    let span_log = span.max(256).next_power_of_two().ilog2();
    let rows = |table_log: u32, row_width, probes| {
        Lazy {
            table_log: table_log.min(span_log),
            row_width,
            // Less data has fewer long matches, so shorter ones count.
            hashed_len: if span_log <= 17 { 4 } else { 5 },
            probes,
            patience_log: if level < 9 { 7 } else { 8 + u32::from(level > 11) },
        }
    };
    let lazy = |table_log, row_width, probes| Strategy::Lazy(rows(table_log, row_width, probes));
    let optimal = |hashed_len, depth, enough: u32, rehearsed_kib: usize| {
        let optimal = Optimal {
            roots_log: span_log.min(22),
            triples_log: span_log.min(16),
            nodes_log: span_log.min(window_log(level)).min(25),
            hashed_len,
            depth,
            enough,
            periodic_tail: (enough / 8).clamp(8, 32),
            hasty: rehearsed_kib == 0,
            rehearsed_len: rehearsed_kib << 10,
        };
        // From level 18, and in little data, the search is deep enough for runs too.
        if level <= 17 && span_log > 14 {
            Strategy::Either(rows(20, 64, 4), optimal)
        } else {
            Strategy::Optimal(optimal)
        }
    };
    // The same time buys a deeper search in less data.
    let strategy = match (level, span_log) {
        (22.., _) => optimal(4, 512, 1024, 32),
        (21, _) => optimal(4, 256, 1024, 16),
        (20, _) => optimal(4, 128, 512, 16),
        (19, _) => optimal(4, 128, 256, 16),
        (18, _) | (16.., ..=18) => optimal(4, 64, 192, 16),
        (17, _) | (15.., ..=18) | (14.., ..=14) => optimal(4, 32, 128, 4),
        (16, _) => optimal(5, 24, 96, 0),
        (14.., ..=18) => optimal(4, 24, 96, 0),
        (13, ..=18) => optimal(4, 16, 64, 0),
        (12, ..=14) => optimal(4, 8, 48, 0),
        (15, _) => optimal(5, 12, 64, 0),
        (14, _) => optimal(5, 8, 48, 0),
        (13, _) => lazy(22, 64, 4),
        (11.., _) | (10, ..=18) => lazy(22, 64, 3),
        (10, _) | (8.., ..=14) => lazy(21, 32, 2),
        (8.., _) | (7, ..=18) => lazy(20, 16, 2),
        (7, _) | (6, ..=18) => lazy(19, 16, 1),
        (6, _) | (_, ..=17) => lazy(18, 8, 1),
        _ => lazy(18, 8, 0),
    };
    let cell_len = match strategy {
        Strategy::Lazy(_) if level < 9 || span_log <= 14 => 16 << 10,
        Strategy::Lazy(_) => 4 << 10,
        _ => 2 << 10,
    };
    (strategy, cell_len)
}
