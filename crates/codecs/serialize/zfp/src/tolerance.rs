//! Holding the encoder to a stated tolerance.
//!
//! A block's floats share one exponent and 30 or 62 bits below it, so a huge value leaves its neighbours none,
//! whatever the tolerance. The C library does not notice. Blocks near that limit are decoded here, and compared.

use alloc::format;

use crate::budget::Budget;
use crate::word::{Word, update};
use crate::{Error, ErrorKind, NAME, NumberType, float, transform};

/// Dropping planes costs at most 5/8 of the tolerance. With this many planes to spare, the other 3/8 are at least
/// 12 × 4^d units in d dimensions, and the transforms' roundings add up to less than 8 × 3.75^d.
const SPARE_PLANES: u32 = 5;

/// False if the block is sure to be within the tolerance.
#[inline(always)]
pub fn may_miss<W: Word, const N: usize>(block: &[W; N], of: NumberType, budget: &Budget) -> bool {
    // Integers have no planes to spare, and narrow floats are rounded once more.
    if !of.is_float() || of != of.stored() {
        return true;
    }
    let largest = float::largest(block);
    let exponent = float::exponent(largest).unwrap_or(0);
    // At the ends of the range, the decoder's scale underflows or its result overflows.
    let is_extreme = exponent < W::BITS || exponent == (1 << W::EXPONENT_BITS) - 1;
    largest != W::ZERO
        && (is_extreme || budget.precision(exponent as i32 - W::BIAS, N) > W::BITS - SPARE_PLANES)
}

/// Fails, with a position in the block, if a value would come back further off than `tolerance`.
#[inline(never)]
pub fn check<W: Word, const N: usize>(
    block: &[W; N],
    of: NumberType,
    budget: &Budget,
    tolerance: f64,
) -> Result<(), (usize, Error)> {
    let decoded = round_trip(block, of, budget);
    let errors = block.iter().zip(&decoded).map(|(&value, &decoded)| distance(value, decoded, of));
    let Some((position, error)) = errors.enumerate().find(|&(_, error)| error > tolerance) else {
        return Ok(());
    };
    let cause = if of.is_float() { "is there a far larger value beside it?" } else { "use reversible mode" };
    let message =
        format!("a value would be off by {error:?}, which is past the tolerance {tolerance:?}: {cause}");
    Err((position, Error::new(ErrorKind::Value, message).in_codec(NAME)))
}

/// What the decoder makes of a block. This mode has no limit on bits, so each plane is either whole or absent.
#[inline(always)]
fn round_trip<W: Word, const N: usize>(block: &[W; N], of: NumberType, budget: &Budget) -> [W; N] {
    let (mut block, mut coefficients) = (*block, [W::ZERO; N]);
    let exponent = float::exponent(float::largest(&block)).filter(|_| of.is_float());
    let planes =
        exponent.map_or(W::BITS, |exponent| budget.precision(exponent as i32 - W::BIAS, N).min(W::BITS));
    let kept = if planes == 0 { W::ZERO } else { !W::ZERO << (W::BITS - planes) };
    exponent.into_iter().for_each(|exponent| float::to_integers(&mut block, exponent));
    transform::forward(&mut block, &mut coefficients, false);
    update(&mut coefficients, |coefficient| coefficient & kept);
    transform::inverse(&coefficients, &mut block, false);
    exponent.into_iter().for_each(|exponent| float::from_integers(&mut block, exponent));
    if of.size() < 4 {
        of.demote(&mut block);
        of.promote(&mut block);
    } else if matches!(of, NumberType::U32 | NumberType::U64) {
        update(&mut block, |word| word & !word.sign_mask());
    }
    block
}

/// How far apart two promoted values are, in the units of the array's own type.
#[inline(always)]
fn distance<W: Word>(a: W, b: W, of: NumberType) -> f64 {
    match of.stored() {
        NumberType::F64 => (f64::from_bits(a.wide()) - f64::from_bits(b.wide())).abs(),
        NumberType::F32 => {
            let [a, b] = [a, b].map(|word| f64::from(f32::from_bits(word.wide() as u32)));
            (a - b).abs()
        }
        _ => {
            // Flipping the sign bit puts signed integers in the order of unsigned ones.
            let difference = (a ^ W::SIGN).wide().abs_diff((b ^ W::SIGN).wide());
            (if of.size() < 4 { difference >> (31 - 8 * of.size()) } else { difference }) as f64
        }
    }
}
