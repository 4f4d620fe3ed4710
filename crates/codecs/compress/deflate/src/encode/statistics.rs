//! How often each symbol occurs, and about how many bits that comes to.

use zcodecs_kernels::logarithm::{FRACTION_BITS, log2};
use zcodecs_kernels::output::CAREFUL_ONLY;
use zcodecs_simd::dispatch;

use super::item::{self, Packed, SLOTS};
use crate::format::{MAIN_SYMBOLS, SYMBOLS};

/// About what a block's header takes, in all and for each symbol in use. More would end fewer blocks.
const HEADER_BITS: u32 = 40;
const HEADER_BITS_PER_SYMBOL: u32 = 3;

/// A block has fewer than 2^16 items.
pub struct Histogram(pub [u16; SYMBOLS]);

impl Histogram {
    pub const EMPTY: Self = Self([0; SYMBOLS]);

    #[inline(never)]
    pub fn of(items: &[impl Packed]) -> Self {
        if CAREFUL_ONLY {
            let mut histogram = Self::EMPTY;
            items.iter().for_each(|&item| histogram.0[item::symbol(item.item())] += 1);
            return histogram;
        }
        // Four sets of counters, so that a frequent symbol waits less for its own. Whole words count faster than halves.
        let mut counts = [[0u32; SLOTS]; 4];
        let (groups, rest) = items.as_chunks::<8>();
        for group in groups {
            group
                .iter()
                .enumerate()
                .for_each(|(index, &item)| counts[index % 4][item::symbol(item.item())] += 1);
        }
        rest.iter().for_each(|&item| counts[0][item::symbol(item.item())] += 1);
        Self(core::array::from_fn(|symbol| counts.iter().map(|counts| counts[symbol]).sum::<u32>() as u16))
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(count, other)| *count += other);
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(count, other)| *count -= other);
    }

    /// The bits of a block with these symbols: their entropy and a share of the header, but no extra bits.
    pub fn estimate(&self) -> u32 {
        let (main, distances) = self.0.split_at(MAIN_SYMBOLS);
        dispatch(
            #[inline(always)]
            || HEADER_BITS + entropy(main) + entropy(distances),
        )
    }
}

#[inline(always)]
fn entropy(counts: &[u16]) -> u32 {
    let (mut total, mut present, mut logs) = (0, 0, 0);
    for &count in counts {
        let count = u32::from(count);
        total += count;
        present += u32::from(count != 0);
        logs += count * log2(count.max(1));
    }
    ((total * log2(total.max(1))).saturating_sub(logs) >> FRACTION_BITS) + HEADER_BITS_PER_SYMBOL * present
}
