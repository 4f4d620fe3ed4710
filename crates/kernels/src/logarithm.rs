//! The logarithm with which encoders price symbols: in fixed point, so that every CPU makes the same choices.

/// A logarithm has this many bits after the point. Two fractions then multiply within 32 bits, with room for `BEND`.
pub const FRACTION_BITS: u32 = 12;
const ONE: u32 = 1 << FRACTION_BITS;

/// `log2(1 + f)` is nearly `f + c * f * (1 - f)`. This is the `c` with the least error, in 256ths.
const BEND: u32 = 89;

/// `log2(n) << FRACTION_BITS` to within 0.009 bits, for `n` from 1 to 2^24.
///
/// Such an `n` converts to a float exactly, whose bits are a logarithm that is straight between powers of two. Unlike
/// a table or a count of leading zeros, that vectorises.
#[inline(always)]
pub const fn log2(n: u32) -> u32 {
    let straight = ((n as i32 as f32).to_bits() >> (23 - FRACTION_BITS)).wrapping_sub(127 * ONE);
    let fraction = straight % ONE;
    straight.wrapping_add((fraction * (ONE - fraction) * BEND) >> (FRACTION_BITS + 8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_close_and_never_falls() {
        for n in (1..9000).chain((9000..1 << 24).step_by(997)) {
            assert!((f64::from(log2(n)) / f64::from(ONE) - f64::from(n).log2()).abs() < 0.009, "{n}");
            assert!(log2(n) <= log2(n + 1), "{n}");
        }
    }
}
