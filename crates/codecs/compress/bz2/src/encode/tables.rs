//! Choosing a block's Huffman tables, and writing its symbols with them.

use zcodecs_kernels::huffman::code_lengths;

use super::bits::Writer;
use crate::format::{GROUP_LEN, MAX_SYMBOLS, MAX_TABLES, MIN_TABLES};

/// libbz2 writes no longer codes, though the format allows them.
const LONGEST_CODE: usize = 17;
/// How often the tables are fitted to the groups that chose them. Each round costs a pass, and gains less than the last.
const ROUNDS: usize = 4;
/// The cost of a group under each table is summed in one word, in fields of this width.
const COST_BITS: usize = 10;
const _: () = assert!(GROUP_LEN * LONGEST_CODE < 1 << COST_BITS && MAX_TABLES * COST_BITS <= 64);

type Counts = [u32; MAX_SYMBOLS];
type Lengths = [u8; MAX_SYMBOLS];

/// Writes selectors, tables and `symbols`, whose last is the greatest. `counts` is room for [`MAX_TABLES`].
/// If `aligns`, the last symbol ends a byte.
pub fn write(symbols: &[u16], counts: &mut [Counts], selectors: &mut [u8], aligns: bool, bits: &mut Writer) {
    let alphabet = usize::from(symbols[symbols.len() - 1]) + 1;
    let selectors = &mut selectors[..symbols.len().div_ceil(GROUP_LEN)];
    // A table costs some bits for each symbol of the alphabet, so it needs enough symbols to earn them back.
    let table_count = (symbols.len() / (4 * alphabet + 200)).clamp(MIN_TABLES, MAX_TABLES);
    let mut lengths = [[0; MAX_SYMBOLS]; MAX_TABLES];
    let (mut tables, counts) = (&mut lengths[..table_count], &mut counts[..table_count]);

    split_by_rank(symbols, counts, selectors);
    fit_lengths(counts, alphabet, tables);
    for _ in 1..ROUNDS {
        regroup(symbols, tables, counts, selectors);
        fit_lengths(counts, alphabet, tables);
    }

    // The bound on the output's size rests on this way out.
    if cost(tables, counts, alphabet, selectors) > 9 * symbols.len() + selectors.len() + 2 * alphabet {
        tables = &mut tables[..MIN_TABLES];
        let width = alphabet.ilog2() as u8;
        for table in &mut *tables {
            table.fill(width + 1);
            table[..(2 << width) - alphabet].fill(width);
        }
        selectors.fill(0);
    }

    bits.put(3, tables.len() as u64);
    // As in lbzip2, the padding is a selector that is never used, and a detour to the first code length.
    let padding =
        if aligns { bits.missing().wrapping_sub(15 + exact_cost(tables, symbols, selectors)) % 8 } else { 0 };
    bits.put(15, (selectors.len() + padding % 2) as u64);
    let ranks = selector_ranks(selectors).chain((padding % 2 == 1).then_some(0));
    ranks.for_each(|rank| bits.put(rank as u32 + 1, (2 << rank) - 2));
    let mut detour = padding as u8 / 2;
    for (table, codes) in tables.iter().zip(&mut *counts) {
        write_lengths(&table[..alphabet], core::mem::take(&mut detour), bits);
        assign_codes(&table[..alphabet], codes);
    }
    for (group, &selector) in symbols.chunks(GROUP_LEN).zip(&*selectors) {
        let codes = &counts[usize::from(selector)];
        for few in group.chunks(3) {
            let (count, joined) = few.iter().fold((0, 0), |(count, joined), &symbol| {
                let code = codes[usize::from(symbol)];
                (count + (code & 31), joined << (code & 31) | u64::from(code >> 5))
            });
            bits.put(count, joined);
        }
    }
}

/// A first guess: the groups are split evenly among the tables, by the magnitude of their symbols.
fn split_by_rank(symbols: &[u16], counts: &mut [Counts], selectors: &mut [u8]) {
    let mut groups_below = [0u16; 256];
    for (group, magnitude) in symbols.chunks(GROUP_LEN).zip(&mut *selectors) {
        let total: u32 = group.iter().map(|&symbol| u32::from(symbol)).sum();
        *magnitude = (total * 5).isqrt() as u8;
        groups_below[usize::from(*magnitude)] += 1;
    }
    let mut total = 0;
    groups_below.iter_mut().for_each(|count| total += core::mem::replace(count, total));
    counts.fill([0; MAX_SYMBOLS]);
    for (group, &magnitude) in symbols.chunks(GROUP_LEN).zip(&*selectors) {
        let table = usize::from(groups_below[usize::from(magnitude)]) * counts.len() / selectors.len();
        tally(group, &mut counts[table]);
    }
}

/// Gives each group the table that codes it best. Inlined, its costs would add to the deepest stack.
#[inline(never)]
fn regroup(symbols: &[u16], tables: &[Lengths], counts: &mut [Counts], selectors: &mut [u8]) {
    let costs: [u64; MAX_SYMBOLS] = core::array::from_fn(|symbol| {
        tables.iter().rev().fold(0, |fields, table| fields << COST_BITS | u64::from(table[symbol]))
    });
    counts.fill([0; MAX_SYMBOLS]);
    let mut previous = 0;
    for (group, selector) in symbols.chunks(GROUP_LEN).zip(selectors) {
        let fields: u64 = group.iter().map(|&symbol| costs[usize::from(symbol)]).sum();
        // Staying with a table makes the selector about two bits shorter.
        let cost = |table: usize| {
            (fields >> (table * COST_BITS)) % (1 << COST_BITS) + 2 * u64::from(table != previous)
        };
        previous = (0..tables.len()).min_by_key(|&table| cost(table)).unwrap_or(0);
        *selector = previous as u8;
        tally(group, &mut counts[previous]);
    }
}

#[inline(always)]
fn tally(group: &[u16], counts: &mut Counts) {
    group.iter().for_each(|&symbol| counts[usize::from(symbol)] += 1);
}

fn fit_lengths(counts: &[Counts], alphabet: usize, tables: &mut [Lengths]) {
    for (counts, table) in counts.iter().zip(tables) {
        // Every symbol needs a code.
        let weights = counts.map(|count| count.max(1));
        code_lengths(&weights[..alphabet], LONGEST_CODE as u32, &mut table[..alphabet]);
    }
}

/// The bits that selectors, tables and symbols take.
fn cost(tables: &[Lengths], counts: &[Counts], alphabet: usize, selectors: &[u8]) -> usize {
    let mut total = selector_ranks(selectors).map(|rank| rank + 1).sum();
    for (table, counts) in tables.iter().zip(counts) {
        let mut previous = table[0];
        total += 5;
        for (&length, &count) in table[..alphabet].iter().zip(counts) {
            total += 1 + 2 * usize::from(length.abs_diff(previous)) + usize::from(length) * count as usize;
            previous = length;
        }
    }
    total
}

/// [`cost`] from the symbols themselves, since the counts do not follow a way out.
fn exact_cost(tables: &[Lengths], symbols: &[u16], selectors: &[u8]) -> usize {
    let alphabet = usize::from(symbols[symbols.len() - 1]) + 1;
    let groups = symbols.chunks(GROUP_LEN).zip(selectors).flat_map(|(group, &selector)| {
        group.iter().map(move |&symbol| usize::from(tables[usize::from(selector)][usize::from(symbol)]))
    });
    groups.sum::<usize>() + cost(tables, &[[0; MAX_SYMBOLS]; MAX_TABLES], alphabet, selectors)
}

fn selector_ranks(selectors: &[u8]) -> impl Iterator<Item = usize> {
    let mut ranks: [u8; MAX_TABLES] = core::array::from_fn(|table| table as u8);
    selectors.iter().map(move |&selector| {
        let rank = ranks[usize::from(selector)];
        ranks = ranks.map(|other| if other == rank { 0 } else { other + u8::from(other < rank) });
        rank.into()
    })
}

/// Starts `detour` steps above the first length. That is at most 3, which [`LONGEST_CODE`] leaves room for.
fn write_lengths(lengths: &[u8], detour: u8, bits: &mut Writer) {
    let mut previous = lengths[0] + detour;
    bits.put(5, previous.into());
    for &length in lengths {
        // `10` for each step up, `11` for each step down, and then `0`.
        let steps = if length > previous { 0xaaaa_aaaa_aaaa_aaaa } else { u64::MAX };
        let count = 2 * u32::from(length.abs_diff(previous));
        bits.put(count + 1, (steps & ((1 << count) - 1)) << 1);
        previous = length;
    }
}

/// Writes `code << 5 | length` for each symbol.
fn assign_codes(lengths: &[u8], codes: &mut Counts) {
    let mut next = [0; LONGEST_CODE + 1];
    lengths.iter().for_each(|&length| next[usize::from(length)] += 1);
    let mut first = 0;
    next.iter_mut().for_each(|count| first = (first + core::mem::replace(count, first)) << 1);
    for (code, &length) in codes.iter_mut().zip(lengths) {
        *code = next[usize::from(length)] << 5 | u32::from(length);
        next[usize::from(length)] += 1;
    }
}
