//! `cast_value` against exact arithmetic.
//!
//! The judge knows only the ordered list of a type's values. It finds the two that a value lies between,
//! and compares the value with their midpoint, all in integers that are scaled by a power of two.

use std::cmp::Ordering;

use proptest::prelude::*;
use zcodecs::cast_value::{CastValueCodec, OutOfRange};
use zcodecs::codec::{BoundFilter, Transform};
use zcodecs::json::json;
use zcodecs::{ArrayBytes, ArrayToArrayCodec, DataType, ErrorKind, FloatType, Rounding};
use zcodecs_library_tests::*;
use zcodecs_test_support::seeded;

use Rounding::*;

const ROUNDINGS: [Rounding; 5] = [NearestEven, NearestAway, TowardsZero, TowardsPositive, TowardsNegative];
const NARROW: &str = "int2 int4 int8 int16 uint2 uint4 uint8 uint16 float16 bfloat16 float8_e3m4 float8_e4m3 float8_e4m3fn \
    float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu float6_e2m3fn float6_e3m2fn float4_e2m1fn";
const WIDE: &str = "int32 int64 uint32 uint64 float32 float64";

fn types(names: &str) -> Vec<DataType> {
    names.split_whitespace().map(|name| DataType::from_name(name).unwrap()).collect()
}

/// A magnitude: an integer times a power of two.
#[derive(Clone, Copy, Debug)]
struct Exact(u128, i32);

impl Exact {
    fn of(value: f64) -> Self {
        let (field, fraction) =
            ((value.to_bits() >> 52 & 0x7ff) as i32, u128::from(value.to_bits() & ((1 << 52) - 1)));
        if field == 0 { Self(fraction, -1074) } else { Self(fraction | 1 << 52, field - 1075) }
    }

    fn compare(self, other: Self) -> Ordering {
        let key = |Self(digits, exponent): Self| {
            (digits != 0)
                .then(|| (exponent - digits.leading_zeros() as i32, digits << digits.leading_zeros()))
        };
        key(self).cmp(&key(other))
    }

    /// Halfway to a neighbour.
    fn midpoint(self, next: Self) -> Self {
        let exponent = self.1.min(next.1);
        if self.0 == 0 {
            Self(next.0, next.1 - 1)
        } else {
            Self((self.0 << (self.1 - exponent)) + (next.0 << (next.1 - exponent)), exponent - 1)
        }
    }
}

/// The magnitude of a float's pattern, continued one step past its largest.
fn magnitude(float: FloatType, pattern: u64) -> Exact {
    if pattern <= float.max() {
        return Exact::of(float.to_f64(pattern));
    }
    let [below, largest] = [float.max() - 1, float.max()].map(|pattern| float.to_f64(pattern));
    let Exact(digits, exponent) =
        Exact::of(if float.mantissa_bits() == 0 { largest } else { largest / 2.0 + (largest - below) / 2.0 });
    Exact(digits, exponent + 1)
}

/// Whether `value`, between `low` and `high`, rounds to `high`.
fn rounds_up(
    value: Exact,
    low: Exact,
    high: Exact,
    low_is_even: bool,
    negative: bool,
    rounding: Rounding,
) -> bool {
    let side = value.compare(low.midpoint(high));
    value.compare(low).is_gt()
        && match rounding {
            NearestEven => side.is_gt() || (side.is_eq() && !low_is_even),
            NearestAway => side.is_ge(),
            TowardsPositive => !negative,
            TowardsNegative => negative,
            _ => false,
        }
}

/// A value in range, or one outside it with what clamping and wrapping make of it. Floats are `f64` bits.
enum Verdict {
    Fits(u64),
    Outside { clamped: u64, wrapped: u64 },
    Impossible,
}

fn judge(from: &DataType, bits: u64, to: &DataType, rounding: Rounding) -> Verdict {
    let (negative, value) = match (from, to) {
        (DataType::Int(int), _) => (int.value(bits) < 0, Exact(int.value(bits).unsigned_abs(), 0)),
        (DataType::Float(float), _) if float.to_f64(bits).is_finite() => {
            (float.to_f64(bits).is_sign_negative(), Exact::of(float.to_f64(bits)))
        }
        (DataType::Float(float), DataType::Float(to)) => {
            let has = if float.to_f64(bits).is_nan() { to.nan() } else { to.infinity(false) };
            return has.map_or(Verdict::Impossible, |_| Verdict::Fits(canonical(float.to_f64(bits))));
        }
        _ => return Verdict::Impossible,
    };
    match *to {
        DataType::Int(int) => {
            let low = if value.1 >= 0 { value.0 << value.1.min(70) } else { value.0 >> (-value.1).min(127) };
            let up = value.1 < 0
                && rounds_up(value, Exact(low, 0), Exact(low + 1, 0), low % 2 == 0, negative, rounding);
            let rounded = (low + u128::from(up)) as i128 * if negative { -1 } else { 1 };
            let clamped = rounded.clamp(*int.range().start(), *int.range().end());
            if clamped == rounded {
                Verdict::Fits(rounded as u64)
            } else {
                Verdict::Outside { clamped: clamped as u64, wrapped: int.value(rounded as u64) as u64 }
            }
        }
        DataType::Float(float) => {
            let signed = |magnitude: f64| {
                let has_sign = magnitude != 0.0 || float.to_f64(1 << (float.bits() - 1)) == 0.0;
                canonical(if negative && has_sign { -magnitude } else { magnitude })
            };
            // Powers of two only: no sign, no zero, and the half of the least one is the next value down.
            if float.mantissa_bits() == 0 && (negative || value.compare(magnitude(float, 0)).is_lt()) {
                let (least, half) = (float.to_f64(0), Exact::of(float.to_f64(0) / 2.0));
                let reaches = !negative && rounds_up(value, half, Exact::of(least), false, false, rounding);
                return if reaches {
                    Verdict::Fits(canonical(least))
                } else {
                    Verdict::Outside { clamped: canonical(least), wrapped: 0 }
                };
            }
            let (mut low, mut high) = (0, float.max() + 2);
            while high - low > 1 {
                let middle = low.midpoint(high);
                if magnitude(float, middle).compare(value).is_le() { low = middle } else { high = middle }
            }
            // With no mantissa the significand is 1, so a tie goes to the even 2.
            let is_even = low % 2 == 0 && float.mantissa_bits() > 0;
            let up = low <= float.max()
                && rounds_up(
                    value,
                    magnitude(float, low),
                    magnitude(float, low + 1),
                    is_even,
                    negative,
                    rounding,
                );
            match low + u64::from(up) {
                pattern if pattern <= float.max() => Verdict::Fits(signed(float.to_f64(pattern))),
                _ => Verdict::Outside {
                    clamped: signed(float.to_f64(float.infinity(false).unwrap_or(float.max()))),
                    wrapped: 0,
                },
            }
        }
        _ => unreachable!(),
    }
}

fn canonical(value: f64) -> u64 {
    if value.is_nan() { f64::NAN } else { value }.to_bits()
}

fn transform(
    from: &DataType,
    to: &DataType,
    rounding: Rounding,
    rule: Option<OutOfRange>,
) -> Option<Box<dyn Transform>> {
    let codec = CastValueCodec::new(to.clone()).unwrap().with_rounding(rounding);
    let codec = rule.map_or(Ok(codec.clone()), |rule| codec.with_out_of_range(rule)).ok()?;
    let Ok(BoundFilter::Elements(transform)) = codec.bind(&spec(&[1], from.clone())) else { panic!() };
    Some(transform)
}

/// Casts all of `patterns` that have a result in one call, and some of the others one by one.
fn check(from: &DataType, patterns: &[u64], to: &DataType, rounding: Rounding) {
    let (from_size, to_size) = (from.size().unwrap(), to.size().unwrap());
    let verdicts: Vec<_> = patterns.iter().map(|&bits| judge(from, bits, to, rounding)).collect();
    for rule in [None, Some(OutOfRange::Clamp), Some(OutOfRange::Wrap)] {
        let Some(transform) = transform(from, to, rounding, rule) else { continue };
        let (mut input, mut expected, mut was_refused) = (Vec::new(), Vec::new(), false);
        for (index, (bits, verdict)) in patterns.iter().zip(&verdicts).enumerate() {
            let element = &bits.to_le_bytes()[..from_size];
            let result = match (verdict, rule) {
                (Verdict::Fits(value), _) => Some(*value),
                (Verdict::Outside { clamped, .. }, Some(OutOfRange::Clamp)) => Some(*clamped),
                (Verdict::Outside { wrapped, .. }, Some(_)) => Some(*wrapped),
                _ => None,
            };
            if let Some(result) = result {
                input.extend_from_slice(element);
                expected.push((bits, result));
            } else if !was_refused
                || patterns.len() < 1000
                || index % 1021 == 0
                || verdicts.get(index + 1).is_some_and(|next| matches!(next, Verdict::Fits(_)))
            {
                // A refusal is slow, so within a long stretch of them only some are tried.
                assert!(
                    transform.encode(element, &mut [0; 8][..to_size]).is_err(),
                    "{from} {bits:#x} to {to}, {rounding:?}, {rule:?}"
                );
            }
            was_refused = result.is_none();
        }
        let mut output = vec![0; expected.len() * to_size];
        transform
            .encode(&input, &mut output)
            .unwrap_or_else(|error| panic!("{from} to {to}, {rounding:?}, {rule:?}: {error}"));
        for ((bits, expected), element) in expected.into_iter().zip(output.chunks(to_size)) {
            let stored = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let found = match to {
                DataType::Float(float) => canonical(float.to_f64(stored)),
                DataType::Int(int) if int.is_signed() => {
                    ((stored << (64 - 8 * to_size)) as i64 >> (64 - 8 * to_size)) as u64
                }
                _ => stored,
            };
            assert!(
                found == expected,
                "{from} {bits:#x} to {to}, {rounding:?}, {rule:?}: {found:#x}, not {expected:#x}"
            );
        }
    }
}

fn every_value_of(sources: &[DataType]) {
    for from in sources {
        let patterns: Vec<u64> = match from {
            DataType::Int(int) => int.range().map(|value| value as u64).collect(),
            DataType::Float(float) => (0..1 << float.bits()).collect(),
            _ => unreachable!(),
        };
        for to in types(NARROW).iter().chain(&types(WIDE)) {
            ROUNDINGS.into_iter().for_each(|rounding| check(from, &patterns, to, rounding));
        }
    }
}

#[test]
fn every_value_of_every_narrow_integer_type() {
    every_value_of(&types(NARROW)[..8]);
}

#[test]
fn every_value_of_every_narrow_float_type() {
    every_value_of(&types(NARROW)[8..]);
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Values at, and a few steps from, a power of two, a tie, or the end of a range.
    #[test]
    fn wide_types_at_the_edges(edges in prop::collection::vec((-160..140i32, 0..64u32, -2..3i64, any::<bool>(), any::<u64>()), 12)) {
        for from in types(WIDE) {
            let patterns: Vec<u64> = edges.iter().flat_map(|&(power, tie, steps, negative, noise)| {
                let sign = if negative { -1.0 } else { 1.0 };
                let near = |power: i32| match from {
                    DataType::FLOAT32 => u64::from(((sign * 2f64.powi(power) * (1.0 + 0.5f64.powi(tie as i32))) as f32).to_bits()),
                    DataType::FLOAT64 => (sign * 2f64.powi(power) * (1.0 - 0.5f64.powi(tie as i32))).to_bits(),
                    _ => ((1i128 << power.rem_euclid(65) | 1 << power.rem_euclid(65) >> tie) * sign as i128) as u64,
                };
                [near(power), near(power.rem_euclid(66)), near(-1), noise].map(|bits| bits.wrapping_add_signed(steps))
            }).collect();
            for to in types(NARROW).iter().chain(&types(WIDE)) {
                ROUNDINGS.into_iter().for_each(|rounding| check(&from, &patterns, to, rounding));
            }
        }
    }
}

#[test]
fn the_first_pair_wins_over_every_other_rule() {
    let map = json!({ "encode": [["NaN", 0], ["+Infinity", 255], [1.5, 9], [1.5, 8], [0.0, 7]], "decode": [[0, "NaN"], [9, -1]] });
    let cast = codec("cast_value", json!({ "data_type": "uint8", "scalar_map": map }));
    let chain = bind(&json!([cast, "bytes"]), &spec(&[6], DataType::FLOAT32));
    let chunk =
        ArrayBytes::from_slice(&[6], &[f32::from_bits(0xffc0_0123), f32::INFINITY, 1.5, 2.5, -0.0, 4.0])
            .unwrap();
    assert_eq!(chain.encode(&chunk).unwrap(), [0, 255, 9, 2, 7, 4]);
    let decoded = chain.decode(&[0, 255, 9, 2, 7, 4]).unwrap().to_vec::<f32>().unwrap();
    assert!(decoded[0].is_nan() && decoded[1..] == [255.0, -1.0, 2.0, 7.0, 4.0]);
}

#[test]
fn a_refusal_gives_the_value_and_its_index_in_the_chunk() {
    let cast = codec("cast_value", json!({ "data_type": "int8" }));
    let chain = bind(&json!([transpose(&[1, 0]), cast, "bytes"]), &spec(&[20, 30], DataType::FLOAT64));
    let mut values = [1.0; 600];
    values[17 * 30 + 29] = 127.5;
    let error = chain.encode(&ArrayBytes::from_slice(&[20, 30], &values).unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Value);
    assert_eq!(error.to_string(), "cast_value: the value 127.5 cannot be cast to int8 (at element 539)");

    let widen = codec("cast_value", json!({ "data_type": "int16" }));
    let chain = bind(&json!([widen, little()]), &spec(&[2, 2], DataType::UINT8));
    assert_eq!(read_partly(&chain, &[0, 0, 0, 0, 0, 0, 0, 1], &[1..2, 1..2]).unwrap_err().element(), Some(3));
}
