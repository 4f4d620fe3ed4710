//! Costs in fractions of a bit, the same on every CPU.

/// Costs are in bits times this.
pub const BIT: u32 = 256;

/// `log2(n) * BIT` within 0.014 bits, for `n` from 1 to 2^24. With no table, loops over it vectorise.
#[inline(always)]
pub fn log2(n: u32) -> u32 {
    // The conversion is exact. Its bits are a logarithm that is straight between powers of two, and a parabola
    // bends it.
    let straight = (n as i32 as f32).to_bits().wrapping_sub(127 << 23) >> 11;
    let fraction = straight & 0xfff;
    (straight + ((((fraction * (0x1000 - fraction)) >> 8) * 1420) >> 16)) >> 4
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_is_close_and_never_falls() {
        for n in (1..5000).chain((5000..1 << 24).step_by(997)) {
            assert!((f64::from(log2(n)) - f64::from(n).log2() * f64::from(BIT)).abs() < 3.5, "{n}");
            assert!(log2(n) <= log2(n + 1), "{n}");
        }
    }
}
