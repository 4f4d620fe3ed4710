//! What each level does, and the loop that keeps the chains ahead of the search.

use zcodecs_kernels::with_vectors;

use super::chains::{BATCH_BYTES, Chains, MAX_RING};
use super::costs::Costs;
use super::deflater::Ending;
use super::item::Item;
use super::search::{AHEAD, Priced, Search, TAIL};
use crate::format::{MAX_DISTANCE, MAX_MATCH};

/// How many items beyond those that it is asked for the parser may write.
pub const SLACK: usize = 2 * AHEAD + TAIL + 2;
/// With so many bytes ahead, a turn of the parser never meets the input's end: it links a batch beyond what it may
/// follow, and compares one match from there.
pub const LOOKAHEAD: usize = (AHEAD + 1 + BATCH_BYTES + MAX_MATCH).next_multiple_of(64);
/// The least number of items, and so of bytes, in any segment but the last.
pub const MIN_SEGMENT_ITEMS: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Takes the longer of the two nearest matches.
    Greedy,
    /// Weighs matches by their cost, and tries up to `depth` candidates to better each.
    Priced { depth: u32 },
    /// Also looks for short and long matches at once, and past a match before it gives up its start.
    Thorough { depth: u32 },
}

impl Effort {
    /// `None` for level 0, which only stores.
    pub const fn of_level(level: u8) -> Option<Self> {
        match level as usize {
            0 => None,
            1 => Some(Self::Greedy),
            level @ 2..=6 => Some(Self::Priced { depth: [1, 2, 3, 4, 10][level - 2] }),
            7 => Some(Self::Thorough { depth: 16 }),
            8 => Some(Self::Thorough { depth: 60 }),
            _ => Some(Self::Thorough { depth: 256 }),
        }
    }

    pub const fn table_count(self) -> usize {
        match self {
            Self::Greedy => 1,
            Self::Priced { .. } => 2,
            Self::Thorough { .. } => 3,
        }
    }

    pub const fn segment_items(self) -> usize {
        match self {
            Self::Greedy => 4 * MIN_SEGMENT_ITEMS,
            Self::Priced { .. } => 2 * MIN_SEGMENT_ITEMS,
            Self::Thorough { .. } => MIN_SEGMENT_ITEMS,
        }
    }
}

/// Goes on with a segment that has `item_count` items and ends at `end`. Says whether it is whole, or needs more input.
pub fn segment(
    chains: &mut Chains,
    costs: &Costs,
    effort: Effort,
    end: &mut usize,
    items: &mut [Item],
    item_count: &mut usize,
) -> bool {
    let (data, wanted, window) = (chains.data, effort.segment_items(), chains.linking.window);
    let has_more = chains.ending == Ending::More;
    let last = data.len().saturating_sub(if has_more { LOOKAHEAD } else { TAIL });
    let (mut position, mut count) = (*end, *item_count);
    while position < last && count < wanted {
        let linked = chains.link_up_to(position + AHEAD + 1);
        let stop = if linked < data.len() { linked - AHEAD } else { last };
        let stop = stop.min(position + (wanted - count).max(AHEAD));
        if position == 0 {
            (items[0], position, count) = (data[0].into(), 1, 1);
        }
        // The search counts from a nearby base, so that its positions fit 32 bits however long the input is.
        let base = position.saturating_sub(MAX_DISTANCE) / MAX_RING * MAX_RING;
        let (search, start) = (
            Search { data: &data[base..], quads: chains.links(0), stop: stop - base, window },
            position - base,
        );
        (position, count) = match effort {
            Effort::Greedy => with_vectors!(|cpu| search.greedy(cpu, start, items, count)),
            Effort::Priced { depth } => {
                let priced =
                    Priced { search, triples: chains.links(1), longs: chains.links(1), costs, depth };
                if chains.linking.hashes_long {
                    with_vectors!(|cpu| priced.run::<false, true>(cpu, start, items, count))
                } else {
                    with_vectors!(|cpu| priced.run::<true, false>(cpu, start, items, count))
                }
            }
            Effort::Thorough { depth } => {
                let priced =
                    Priced { search, triples: chains.links(2), longs: chains.links(1), costs, depth };
                with_vectors!(|cpu| priced.run::<true, true>(cpu, start, items, count))
            }
        };
        position += base;
    }
    if position >= last && !has_more {
        items[count..].iter_mut().zip(&data[position..]).for_each(|(item, &byte)| *item = byte.into());
        (position, count) = (data.len(), count + data.len() - position);
    }
    (*end, *item_count) = (position, count);
    count >= wanted || !has_more
}
