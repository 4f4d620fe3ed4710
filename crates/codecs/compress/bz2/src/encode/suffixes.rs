//! Suffix sorting in linear time, by induction (SA-IS, from Nong, Zhang and Chan).
//!
//! A suffix *rises* if it is less than the next one, and *falls* otherwise, as the last does. A *valley* is a
//! rising suffix after a falling one. The order of the valleys gives that of all suffixes in two passes. The
//! same passes sort the stretches between valleys, whose ranks form a text of at most half the length.

use crate::format::counts_to_starts;

/// Marks an entry whose preceding suffix rises.
const AFTER_RISE: u32 = 1 << 31;

pub trait Symbol: Copy + Ord {
    fn index(self) -> usize;
}

impl Symbol for u8 {
    fn index(self) -> usize {
        self.into()
    }
}

impl Symbol for u32 {
    fn index(self) -> usize {
        self as usize
    }
}

/// The working space for a text of `len` bytes: two words for each symbol of the largest alphabet, and a bit for
/// each symbol of every level.
pub fn spare_len(len: usize) -> usize {
    len.max(512) + len / 16 + 32
}

/// Writes the starts of the suffixes of `text`, least first, to `order`. Symbols are below `alphabet`.
pub fn sort<S: Symbol>(text: &[S], alphabet: usize, order: &mut [u32], spare: &mut [u32]) {
    let len = text.len();
    let (valleys, spare) = spare.split_at_mut(len.div_ceil(32));
    let count = mark_valleys(text, valleys);

    if count > 0 {
        let mut buckets = Buckets::new(text, alphabet, spare);
        order.fill(0);
        let ends = buckets.ends();
        for_each_marked(valleys, |start| order[take_last(ends, text[start])] = start as u32);
        induce::<S, true>(text, &mut buckets, order);

        let (front, sorted) = order.split_at_mut(len - count);
        let ranks = rank_stretches(text, valleys, sorted, front);
        if ranks < count {
            let mut index = 0;
            for_each_marked(valleys, |start| (sorted[index], index) = (front[start / 2], index + 1));
            sort(sorted, ranks, &mut front[..count], spare);
            index = 0;
            for_each_marked(valleys, |start| (sorted[index], index) = (start as u32, index + 1));
            front[..count].iter_mut().for_each(|entry| *entry = sorted[*entry as usize]);
        } else {
            front[..count].copy_from_slice(sorted);
        }
    }

    let mut buckets = Buckets::new(text, alphabet, spare);
    order[count..].fill(0);
    let ends = buckets.ends();
    for index in (0..count).rev() {
        let start = core::mem::take(&mut order[index]);
        order[take_last(ends, text[start as usize])] = start;
    }
    induce::<S, false>(text, &mut buckets, order);
}

/// Where the suffixes that start with each symbol go.
struct Buckets<'a> {
    counts: &'a [u32],
    cursors: &'a mut [u32],
}

impl<'a> Buckets<'a> {
    fn new<S: Symbol>(text: &[S], alphabet: usize, spare: &'a mut [u32]) -> Self {
        let (counts, cursors) = spare[..2 * alphabet].split_at_mut(alphabet);
        counts.fill(0);
        text.iter().for_each(|symbol| counts[symbol.index()] += 1);
        Self { counts, cursors }
    }

    fn starts(&mut self) -> &mut [u32] {
        self.cursors.copy_from_slice(self.counts);
        counts_to_starts(self.cursors);
        self.cursors
    }

    fn ends(&mut self) -> &mut [u32] {
        let mut total = 0;
        for (end, count) in self.cursors.iter_mut().zip(self.counts) {
            total += count;
            *end = total;
        }
        self.cursors
    }
}

#[inline(always)]
fn take_last(ends: &mut [u32], symbol: impl Symbol) -> usize {
    ends[symbol.index()] -= 1;
    ends[symbol.index()] as usize
}

/// Sets a bit for each valley, and returns how many there are.
fn mark_valleys<S: Symbol>(text: &[S], marks: &mut [u32]) -> usize {
    let (mut next, mut rises) = (text[text.len() - 1], false);
    for (word, symbols) in marks.iter_mut().zip(text.chunks(32)).rev() {
        *word = symbols.iter().rev().fold(0, |bits, &symbol| {
            rises = symbol.index() < next.index() + usize::from(rises);
            next = symbol;
            bits << 1 | u32::from(rises)
        });
    }
    // The first suffix is no valley.
    let (mut carry, mut count) = (1, 0);
    for word in marks {
        (*word, carry) = (*word & !(*word << 1 | carry), *word >> 31);
        count += word.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn for_each_marked(marks: &[u32], mut visit: impl FnMut(usize)) {
    for (index, mut word) in marks.iter().copied().enumerate() {
        while word != 0 {
            visit(32 * index + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// From valleys at the ends of their buckets, and zeros elsewhere, orders every suffix. With `VALLEYS_ONLY`, it
/// leaves just the valleys, at the end of `order`.
fn induce<S: Symbol, const VALLEYS_ONLY: bool>(text: &[S], buckets: &mut Buckets, order: &mut [u32]) {
    let starts = buckets.starts();
    let mut place_falling = |order: &mut [u32], start: usize| {
        let symbol = text[start];
        let after_rise = text[start.saturating_sub(1)] < symbol;
        let cursor = &mut starts[symbol.index()];
        order[*cursor as usize] = start as u32 | (u32::from(after_rise) * AFTER_RISE);
        *cursor += 1;
    };
    place_falling(order, text.len() - 1);
    for index in 0..order.len() {
        let entry = order[index];
        if (1..AFTER_RISE).contains(&entry) {
            if VALLEYS_ONLY {
                order[index] = 0;
            }
            place_falling(order, entry as usize - 1);
        }
    }

    let ends = buckets.ends();
    let mut gathered = order.len();
    for index in (0..order.len()).rev() {
        let entry = order[index];
        if entry >= AFTER_RISE {
            order[index] = entry - AFTER_RISE;
            let start = (entry - AFTER_RISE) as usize - 1;
            let after_rise = start > 0 && text[start - 1] <= text[start];
            order[take_last(ends, text[start])] = start as u32 | (u32::from(after_rise) * AFTER_RISE);
        } else if VALLEYS_ONLY {
            order[gathered - 1] = entry;
            gathered -= usize::from(entry != 0);
        }
    }
}

/// Gives equal stretches equal ranks, in `ranks[start / 2]`, and returns the number of distinct ones.
fn rank_stretches<S: Symbol>(text: &[S], valleys: &[u32], sorted: &[u32], ranks: &mut [u32]) -> usize {
    // Lengths come first. The last stretch equals no other, and its length of 0 says so.
    let mut previous = 0;
    for_each_marked(valleys, |start| {
        ranks[previous / 2] = (start - previous + 1) as u32;
        previous = start;
    });
    ranks[previous / 2] = 0;

    let (mut distinct, mut last) = (0, &text[..0]);
    for &start in sorted {
        let slot = &mut ranks[start as usize / 2];
        let stretch = &text[start as usize..][..*slot as usize];
        distinct += u32::from(stretch.is_empty() || !stretch.iter().eq(last));
        (*slot, last) = (distinct - 1, stretch);
    }
    distinct as usize
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    #[test]
    fn every_short_text_sorts_as_by_comparison() {
        for (base, longest) in [(2usize, 13), (3, 8)] {
            for len in 1..=longest {
                for number in 0..base.pow(len) {
                    let text: Vec<u8> =
                        (0..len).map(|digit| (number / base.pow(digit) % base) as u8).collect();
                    let mut expected: Vec<u32> = (0..len).collect();
                    expected.sort_by_key(|&start| &text[start as usize..]);
                    let mut order = vec![7; text.len()];
                    super::sort(&text, base, &mut order, &mut vec![7; super::spare_len(text.len())]);
                    assert_eq!(order, expected, "{text:?}");
                }
            }
        }
    }
}
