//! From a block of integers to its coefficients in coding order, and back: "Integers to coefficients" in
//! FORMAT.md.

use crate::order;
use crate::word::Word;

/// The bits whose weight is negative in base -2.
const NEGATIVE_DIGITS: u64 = 0xaaaa_aaaa_aaaa_aaaa;

/// Replaces a pair by its mean, and the second's excess over that.
#[inline(always)]
fn split<W: Word>(first: W, second: W) -> (W, W) {
    let mean = first.plus(second).signed_shr(1);
    (mean, second.minus(mean))
}

/// Undoes [`split`], but for the low bit that the mean has lost.
#[inline(always)]
fn merge<W: Word>(mean: W, excess: W) -> (W, W) {
    (mean.minus(excess), mean.plus(excess))
}

/// The lossy transform of a line, in lifting steps: its mean, slope, curvature and cubic part.
#[inline(always)]
fn analyse<W: Word>([a, b, c, d]: [W; 4]) -> [W; 4] {
    let ((outer, outer_slope), (inner, inner_slope)) = (split(a, d), split(c, b));
    let ((mean, curve), (cubic, slope)) = (split(outer, inner), split(outer_slope, inner_slope));
    let cubic = cubic.plus(slope.signed_shr(1));
    [mean, slope.minus(cubic.signed_shr(1)), curve, cubic]
}

/// The steps of [`analyse`] backwards.
#[inline(always)]
fn synthesise<W: Word>([mean, slope, curve, cubic]: [W; 4]) -> [W; 4] {
    let slope = slope.plus(cubic.signed_shr(1));
    let cubic = cubic.minus(slope.signed_shr(1));
    let ((outer, inner), (outer_slope, inner_slope)) = (merge(mean, curve), merge(cubic, slope));
    let ((a, d), (c, b)) = (merge(outer, outer_slope), merge(inner, inner_slope));
    [a, b, c, d]
}

/// The reversible transform of a line: its first value, and its first, second and third differences.
#[inline(always)]
fn differences<W: Word>([a, b, c, d]: [W; 4]) -> [W; 4] {
    let first = [b.minus(a), c.minus(b), d.minus(c)];
    let second = [first[1].minus(first[0]), first[2].minus(first[1])];
    [a, first[0], second[0], second[1].minus(second[0])]
}

/// Undoes [`differences`] exactly, as both wrap.
#[inline(always)]
fn sums<W: Word>([a, first, second, third]: [W; 4]) -> [W; 4] {
    let (b, middle_step) = (a.plus(first), first.plus(second));
    let c = b.plus(middle_step);
    [a, b, c, c.plus(middle_step).plus(second).plus(third)]
}

/// Applies `step` to every line of four along the axis with this stride, if the block has that axis.
#[inline(always)]
fn along<W: Word, const STRIDE: usize>(block: &mut [W], step: impl Fn([W; 4]) -> [W; 4]) {
    for slab in block.chunks_exact_mut(4 * STRIDE) {
        for at in 0..STRIDE {
            let (b, c, d) = (at + STRIDE, at + 2 * STRIDE, at + 3 * STRIDE);
            [slab[at], slab[b], slab[c], slab[d]] = step([slab[at], slab[b], slab[c], slab[d]]);
        }
    }
}

#[inline(always)]
fn fastest_axis_first<W: Word>(block: &mut [W], step: impl Fn([W; 4]) -> [W; 4] + Copy) {
    along::<W, 1>(block, step);
    along::<W, 4>(block, step);
    along::<W, 16>(block, step);
    along::<W, 64>(block, step);
}

#[inline(always)]
fn slowest_axis_first<W: Word>(block: &mut [W], step: impl Fn([W; 4]) -> [W; 4] + Copy) {
    along::<W, 64>(block, step);
    along::<W, 16>(block, step);
    along::<W, 4>(block, step);
    along::<W, 1>(block, step);
}

/// Transforms and reorders a block, and leaves intermediate values in it.
#[inline(always)]
pub fn forward<W: Word, const N: usize>(block: &mut [W; N], coefficients: &mut [W; N], reversible: bool) {
    if reversible {
        fastest_axis_first(block, differences);
    } else {
        fastest_axis_first(block, analyse);
    }
    // In base -2, small numbers of either sign start with zeros, so there is no plane of signs.
    let digits = W::of(NEGATIVE_DIGITS);
    for (coefficient, &position) in coefficients.iter_mut().zip(order::of::<N>()) {
        *coefficient = block[usize::from(position) % N].plus(digits) ^ digits;
    }
}

/// The way back from [`forward`]. Positions are below `N`, and the remainder only spares the bounds check.
#[inline(always)]
pub fn inverse<W: Word, const N: usize>(coefficients: &[W; N], block: &mut [W; N], reversible: bool) {
    let digits = W::of(NEGATIVE_DIGITS);
    for (&coefficient, &position) in coefficients.iter().zip(order::of::<N>()) {
        block[usize::from(position) % N] = (coefficient ^ digits).minus(digits);
    }
    if reversible {
        slowest_axis_first(block, sums);
    } else {
        slowest_axis_first(block, synthesise);
    }
}
