//! Costs in fractions of a bit, the same on every CPU.

use zcodecs_kernels::logarithm;

/// Costs are in bits times this.
pub const BIT: u32 = 256;

/// `log2(n) * BIT`, for `n` from 1 to 2^24.
#[inline(always)]
pub fn log2(n: u32) -> u32 {
    logarithm::log2(n) >> (logarithm::FRACTION_BITS - BIT.ilog2())
}

/// What symbols with these counts cost, if none can cost less than `floor`, and how many of them occur.
#[inline(always)]
pub fn entropy<const N: usize>(counts: &[u32; N], floor: u32) -> (u32, u32) {
    let whole = log2(counts.iter().sum::<u32>().max(1));
    let (mut cost, mut present) = (0, 0);
    for &count in counts {
        cost += count * whole.wrapping_sub(log2(count)).max(floor);
        present += u32::from(count > 0);
    }
    (cost, present)
}
