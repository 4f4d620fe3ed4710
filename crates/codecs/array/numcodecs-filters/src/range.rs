//! Refusing the values that NumPy would wrap, or turn into an arbitrary number.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Debug;

use zcodecs_core::codec::{Fidelity, Transform};
use zcodecs_core::{ChunkSpec, DataType, Error, ErrorKind, FloatType, Number, Result};
use zcodecs_kernels::numbers::{Arithmetic, Batch, Scalar, batches, convert};
use zcodecs_kernels::with_arithmetic;

/// A filter that changes each element on its own, as NumPy does.
pub(crate) trait Conversion: Debug + Send + Sync {
    /// Sets all of `encoded`, and says whether every value was in range.
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> bool;

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]);

    fn fidelity(&self) -> Fidelity;

    fn decodes_verbatim(&self) -> bool {
        false
    }
}

/// A conversion that refuses a value out of range. The fill value is exempt, since it pads the chunks at an
/// array's edge; whether it comes back is checked when an array is created.
#[derive(Debug)]
pub(crate) struct InRange<C> {
    pub conversion: C,
    pub spec: ChunkSpec,
    pub encoded_type: DataType,
}

impl<C: Conversion> InRange<C> {
    /// Fails at the first value out of range that is not the fill value. It tries each run between fill
    /// values whole, and only a run that fails value by value.
    #[cold]
    fn find_loss(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        let [from, to] = [self.spec.data_type(), &self.encoded_type].map(|of| of.size().unwrap_or(1));
        let (count, element) = (decoded.len() / from, |index: usize| &decoded[index * from..][..from]);
        let mut fits = |start: usize, end: usize| {
            self.conversion.encode(&decoded[start * from..end * from], &mut encoded[start * to..end * to])
        };
        let mut start = 0;
        while start < count {
            let end = (start..count).find(|&index| self.spec.is_fill_value(element(index))).unwrap_or(count);
            if start < end
                && !fits(start, end)
                && let Some(index) = (start..end).find(|&index| !fits(index, index + 1))
            {
                let value = describe(self.spec.data_type(), element(index));
                let message = format!("{value} would be out of range in {}", self.encoded_type);
                return Err(Error::new(ErrorKind::Value, message).at_element(index as u64));
            }
            start = end + 1;
        }
        Ok(())
    }
}

impl<C: Conversion> Transform for InRange<C> {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        if self.conversion.encode(decoded, encoded) { Ok(()) } else { self.find_loss(decoded, encoded) }
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.conversion.decode(encoded, decoded);
        Ok(())
    }

    fn fidelity(&self) -> Fidelity {
        self.conversion.fidelity()
    }

    fn decodes_verbatim(&self) -> bool {
        self.conversion.decodes_verbatim()
    }
}

fn describe(data_type: &DataType, element: &[u8]) -> String {
    Number::from_element(data_type, element)
        .map_or("a value".to_string(), |number| format!("the value {number}"))
}

/// Converts, and says whether every value was in range. Rounding is no loss here.
pub(crate) fn convert_in_range(from: Scalar, input: &[u8], to: Scalar, output: &mut [u8]) -> bool {
    convert(from, input, to, output);
    match (from, to) {
        _ if to.holds_all(from) => true,
        (_, Scalar::Float(_)) => {
            let count = count_non_finite(to, output);
            count == 0 || count == count_non_finite(from, input)
        }
        (Scalar::Float(float), Scalar::Int(int)) => {
            is_within(float, input, *int.range().start(), *int.range().end())
        }
        (Scalar::Float(float), Scalar::Bool) => is_within(float, input, 0, 1),
        // A change of sign alone wraps back again.
        (_, Scalar::Int(_)) if to.size() >= from.size() => true,
        _ => {
            let mut batch = Batch::default();
            batches(input, from.size(), output, to.size()).all(|(input, output)| {
                let back = &mut batch.0[..input.len()];
                convert(to, output, from, back);
                back == input
            })
        }
    }
}

pub(crate) fn count_non_finite(scalar: Scalar, elements: &[u8]) -> usize {
    let Scalar::Float(float) = scalar else { return 0 };
    if is_plainly_below(float, elements, f64::INFINITY, true) {
        return 0;
    }
    with_arithmetic!(float, |a| {
        let values = || elements.chunks_exact(a.size()).map(|element| a.load(element));
        // A flag is several times quicker than a count.
        let any = values().fold(false, |any, x| any | !a.is_finite(x));
        if any { values().filter(|&x| !a.is_finite(x)).count() } else { 0 }
    })
}

/// Whether the whole part of each float is from `least` to `most`.
fn is_within(float: FloatType, elements: &[u8], least: i128, most: i128) -> bool {
    if is_plainly_below(float, elements, (most + 1) as f64, least < 0) {
        return true;
    }
    with_arithmetic!(float, |a| {
        // `least` and `above` are 0 or powers of two, so they are exact, while `below` may round up to `least`.
        let [below, least, above] = [least - 1, least, most + 1].map(|end| a.constant(end as f64));
        let values = elements.chunks_exact(a.size()).map(|element| a.load(element));
        values.fold(true, |all, x| all & ((x > below) | (x == least)) & (x < above))
    })
}

/// Whether every float is from 0 to below `end`, or with `either_sign` every magnitude. `end` is exact in that type.
/// It may say no in error, and is several times quicker than comparing floats.
///
/// Magnitudes are ordered as their bits are, with NaNs last. So adding the distance from `end` to the sign bit sets that bit
/// in just those that are too large. A word holds two `float32`s, of which one carries into the other only if it is negative.
fn is_plainly_below(float: FloatType, elements: &[u8], end: f64, either_sign: bool) -> bool {
    const BOTH: u64 = 1 << 32 | 1;
    let (signs, ends) = match float {
        _ if cfg!(target_os = "none") => return false,
        FloatType::Float32 => (BOTH << 31, BOTH * u64::from((end as f32).to_bits())),
        FloatType::Float64 => (1 << 63, end.to_bits()),
        _ => return false,
    };
    let kept = if either_sign { !signs } else { u64::MAX };
    let flags = |word: u64| word & kept | (word & kept).wrapping_add(signs - ends);
    let (words, rest) = elements.as_chunks();
    let found = zcodecs_simd::dispatch(
        #[inline(always)]
        || words.iter().fold(0, |found, word| found | flags(u64::from_le_bytes(*word))),
    );
    (found | rest.first_chunk().map_or(0, |last| flags(u32::from_le_bytes(*last).into()))) & signs == 0
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn one_value_anywhere_decides_whether_all_are_below() {
        let cases = [
            (255.9, 256.0, false, true),
            (256.0, 256.0, false, false),
            (-1.0, 256.0, false, false),
            (-127.9, 128.0, true, true),
            (-129.0, 128.0, true, false),
            (f64::NAN, 128.0, true, false),
            (-3e38, f64::INFINITY, true, true),
            (f64::NEG_INFINITY, f64::INFINITY, true, false),
        ];
        for (value, end, either_sign, expected) in cases {
            for place in 0..37 {
                let values = (0..37).map(|index| if index == place { value } else { 0.1 });
                let singles: Vec<_> = values.clone().flat_map(|x| (x as f32).to_le_bytes()).collect();
                let doubles: Vec<_> = values.flat_map(f64::to_le_bytes).collect();
                for (float, elements) in [(FloatType::Float32, singles), (FloatType::Float64, doubles)] {
                    assert_eq!(
                        is_plainly_below(float, &elements, end, either_sign),
                        expected,
                        "{value} at {place}"
                    );
                }
            }
        }
    }
}
