//! Blocks of floats as integers that share one exponent: "Floats to integers" in FORMAT.md.
//!
//! A block's exponent is kept as the stream has it: one more than the exponent field of its largest float.

use crate::word::{Word, union, update};

/// The bits of the largest magnitude.
#[inline(always)]
pub fn largest<W: Word, const N: usize>(block: &[W; N]) -> W {
    let mut largest = W::ZERO;
    for &float in block {
        largest = largest.max(float & !W::SIGN);
    }
    largest
}

/// The exponent of a block whose largest magnitude this is, or `None` if that is not finite.
#[inline(always)]
pub fn exponent<W: Word>(largest: W) -> Option<u32> {
    let exponent = (largest >> W::MANTISSA_BITS).wide() as u32 + 1;
    (exponent < 1 << W::EXPONENT_BITS).then_some(exponent)
}

/// A float's significand just below the sign bit, and how far right it must go to suit `exponent`.
#[inline(always)]
fn significand_and_shift<W: Word>(float: W, exponent: u32) -> (W, u32) {
    let magnitude = float & !W::SIGN;
    let field = ((magnitude >> W::MANTISSA_BITS).wide() as u32).max(1);
    // This leaves the implicit bit of a normal float, and nothing of a subnormal one's field.
    let significand = magnitude.minus(W::of((field - 1).into()) << W::MANTISSA_BITS);
    (significand << (W::EXPONENT_BITS - 1), (exponent - field).min(W::BITS - 1))
}

/// Rounds towards zero. Shifts do it exactly for every exponent, where a float scale could overflow.
#[inline(always)]
pub fn to_integers<W: Word, const N: usize>(block: &mut [W; N], exponent: u32) {
    update(block, |float| {
        let (significand, shift) = significand_and_shift(float, exponent);
        // Inverting and adding one negates, with no branch.
        (significand >> shift ^ float.sign_mask()).minus(float.sign_mask())
    });
}

/// Whether reversible mode may use [`to_integers`].
#[inline(always)]
pub fn converts_exactly<W: Word, const N: usize>(block: &[W; N], exponent: u32) -> bool {
    // The bits that the shift drops, and one more for -0, which no integer stands for.
    let lost = |float: W| {
        let (significand, shift) = significand_and_shift(float, exponent);
        significand ^ significand >> shift << shift | W::of((float == W::SIGN).into())
    };
    // Below this exponent the C library's scale overflows, so it finds no block exact.
    exponent >= W::BITS - 2 && union(block, lost) == W::ZERO
}

/// Multiplies by the float `2^(E + 2 - B)`, whose exponent field is `exponent + 2 - B`. Where that is below 1
/// the scale is subnormal, or zero.
#[inline(always)]
pub fn from_integers<W: Word, const N: usize>(block: &mut [W; N], exponent: u32) {
    let scale = match exponent.checked_sub(W::BITS - 1) {
        Some(field) => W::of((field + 1).into()) << W::MANTISSA_BITS,
        None => W::of(1 << W::MANTISSA_BITS >> (W::BITS - 1 - exponent)),
    };
    update(block, |integer| integer.scaled(scale));
}

/// Turns floats into integers in the same order, or back, by inverting all but the sign of the negative ones.
#[inline(always)]
pub fn reinterpret<W: Word, const N: usize>(block: &mut [W; N]) {
    update(block, |word| word ^ word.sign_mask() >> 1);
}
