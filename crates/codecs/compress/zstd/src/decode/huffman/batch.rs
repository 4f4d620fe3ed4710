//! The fast loop over Huffman streams: four or eight lanes take the same number of look-ups, side by side.

use super::gather::{BATCH_LEN, Gather, LANES, Literals, PairEntries, SingleEntries};
use super::stream::{Lane, ROUND};
use super::table::{IS_PAIR_SHIFT, Pairs, Singles, TABLE_LEN};
use crate::decode::cpu::on_best_cpu;
use crate::format::MAX_HUFFMAN_BITS;

/// Other CPUs, and WebAssembly's engines, keep too few values in registers for eight lanes.
pub const HAS_EIGHT_LANES: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

#[derive(Clone, Copy)]
pub enum Table<'a> {
    Singles(&'a Singles),
    Pairs(&'a Pairs),
}

/// The lanes, and what they have decoded.
pub struct Batch {
    pub lanes: [Lane; LANES],
    /// How many literals each lane has.
    pub lens: [usize; LANES],
    pub literals: Literals,
    /// The entries that were looked up, of either table, in the order of [`slot`].
    entries: PairEntries,
    is_interleaved: bool,
}

impl Batch {
    pub const EMPTY: Self = Self {
        lanes: [Lane::IDLE; _],
        lens: [0; _],
        literals: [[0; _]; _],
        entries: [0; _],
        is_interleaved: false,
    };

    /// Runs the first `count` lanes for `wanted` look-ups rounded up to a round, or for as many as are safe and fit.
    /// Returns how many that is. A lane may run past its stream's end, into the bytes before it.
    pub fn run(&mut self, table: Table, bytes: &[u8], count: usize, wanted: usize) -> usize {
        // Lanes without a stream shadow the first.
        let first = self.lanes[0];
        self.lanes[count..].fill(first);
        // The first refill stays in place, and each other moves down by 7 bytes at most.
        let safe = self.lanes.iter().fold(usize::MAX, |least, lane| least.min(lane.index as usize)) / 7 + 1;
        let most = if matches!(table, Table::Singles(_)) { BATCH_LEN } else { BATCH_LEN / 2 };
        let rounds = wanted.min(most).div_ceil(ROUND).min(safe);
        match table {
            Table::Singles(table) if HAS_EIGHT_LANES && count > 4 => {
                eight_singles(table, bytes, rounds, self)
            }
            Table::Singles(table) => four_singles(table, bytes, rounds, self),
            Table::Pairs(table) if HAS_EIGHT_LANES && count > 4 => eight_pairs(table, bytes, rounds, self),
            Table::Pairs(table) => four_pairs(table, bytes, rounds, self),
        }
        rounds * ROUND
    }

    /// The bits that one of a lane's look-ups took, and the literals that it gave.
    #[inline(always)]
    pub fn look_up(&self, table: Table, lane: usize, index: usize) -> (isize, usize) {
        let entry = match table {
            Table::Singles(_) => {
                let entries: &SingleEntries = bytemuck::cast_ref(&self.entries);
                u32::from(entries[slot(self.is_interleaved, BATCH_LEN, lane, index)] as u8)
            }
            Table::Pairs(_) => self.entries[slot(self.is_interleaved, BATCH_LEN / 2, lane, index)],
        };
        ((entry as u8).into(), 1 + (entry >> IS_PAIR_SHIFT & 1) as usize)
    }
}

/// Where a lane's entry is, among `len` for each lane.
#[inline(always)]
fn slot(is_interleaved: bool, len: usize, lane: usize, index: usize) -> usize {
    if is_interleaved { index * LANES + lane } else { lane * len + index }
}

macro_rules! loops {
    ($singles:ident, $pairs:ident, $lanes:expr) => {
        on_best_cpu! {
            fn $singles(cpu, table: &Singles, bytes: &[u8], rounds: usize, batch: &mut Batch) {
                let entries: &mut SingleEntries = bytemuck::cast_mut(&mut batch.entries);
                batch.is_interleaved = run::<_, _, $lanes>(cpu, table, bytes, rounds, &mut batch.lanes, entries);
                cpu.singles(entries, rounds * ROUND, $lanes, &mut batch.literals);
                batch.lens = [rounds * ROUND; LANES];
            }
        }
        on_best_cpu! {
            fn $pairs(cpu, table: &Pairs, bytes: &[u8], rounds: usize, batch: &mut Batch) {
                let entries = &mut batch.entries;
                batch.is_interleaved = run::<_, _, $lanes>(cpu, table, bytes, rounds, &mut batch.lanes, entries);
                batch.lens = cpu.pairs(entries, rounds * ROUND, $lanes, &mut batch.literals);
            }
        }
    };
}
loops!(four_singles, four_pairs, 4);
loops!(eight_singles, eight_pairs, 8);

/// Runs `N` lanes, and stores the whole entries that they look up. Returns whether those are interleaved.
#[inline(always)]
fn run<C: Gather, T: Copy + Into<u32>, const N: usize>(
    _cpu: C,
    table: &[T; TABLE_LEN],
    bytes: &[u8],
    rounds: usize,
    all_lanes: &mut [Lane; LANES],
    entries: &mut [T],
) -> bool {
    let len = entries.len() / LANES;
    let slot = |lane: usize, index: usize| slot(C::INTERLEAVES, len, lane, index);
    assert!(rounds <= len / ROUND);
    let (mut lanes, shift): ([Lane; N], _) = (core::array::from_fn(|lane| all_lanes[lane]), index_shift());
    for round in 0..rounds {
        let entries = &mut entries[slot(0, round * ROUND)..][..=slot(LANES - 1, ROUND - 1)];
        for lane in &mut lanes {
            lane.refill(bytes);
        }
        // As a loop, this has bounds checks until late. The compiler moves all shifts behind them, and then spills.
        macro_rules! take {
            ($($index:literal)+) => {$(
                for (number, lane) in lanes.iter_mut().enumerate() {
                    entries[slot(number, $index)] = lane.take(table, shift);
                }
            )+};
        }
        take!(0 1 2 3 4);
    }
    all_lanes[..N].copy_from_slice(&lanes);
    C::INTERLEAVES
}

/// The shift that leaves a table's index. x86 copies a word before it shifts it by a constant, but not by a
/// variable, so this hides the value and shows only that it is large enough.
#[inline(always)]
fn index_shift() -> u32 {
    let unknown = if cfg!(target_arch = "x86_64") { core::hint::black_box(0) & 2 } else { 0 };
    (64 - MAX_HUFFMAN_BITS) | unknown
}
