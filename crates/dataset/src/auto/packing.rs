//! Floats as whole numbers of a step, which can take deltas along several axes.

use alloc::vec::Vec;

use zcodecs_core::json::{Value, json};
use zcodecs_core::{DataType, FloatType};

use crate::Sample;
use crate::bits::bits_of;
use crate::guard::Guard;

/// Each more place is one more pass over the sample, and `float32` has only about seven digits.
const MAX_PLACES: i32 = 6;
/// Values stay below this many steps, and the stand-ins for missing ones are beyond twice as many.
const MAX_STEPS: f64 = (1 << 29) as f64;

/// `scale_offset` and `cast_value` to `int32`, with stand-ins for what is no whole number of steps.
pub struct Packing {
    float: FloatType,
    scale: f64,
    /// The finite values that stand for missing data.
    missing: Vec<f64>,
}

impl Packing {
    fn new(data_type: &DataType, scale: f64, guard: &Guard) -> Option<Self> {
        let &DataType::Float(float @ (FloatType::Float32 | FloatType::Float64)) = data_type else {
            return None;
        };
        let missing =
            guard.missing.iter().map(|&bits| guard.number(bits)).filter(|number| number.is_finite());
        let packing = Self { float, scale, missing: missing.collect() };
        Some(Self { scale: packing.narrow(scale), ..packing }).filter(|packing| packing.scale.is_normal())
    }

    /// With the largest step that keeps numbers up to `magnitude` within the guard's tolerance.
    pub fn within(data_type: &DataType, guard: &Guard, magnitude: f64) -> Option<Self> {
        let DataType::Float(float) = data_type else { return None };
        // The scale, the product and the quotient are each rounded, by half a unit in the last place at most.
        let slack = 3.0 * (magnitude + guard.tolerance) / (2u64 << float.mantissa_bits()) as f64;
        let step = 2.0 * (guard.tolerance - slack);
        // Past this a power of two, which needs no slack, is as good.
        Self::new(data_type, 1.0 / step, guard)
            .filter(|_| step > guard.tolerance && magnitude / step < MAX_STEPS)
    }

    /// With the fewest decimal places that give back every bit of the sample.
    pub fn of_decimals(sample: &Sample, guard: &Guard) -> Option<Self> {
        let size = guard.scalar_size()?;
        let numbers = || {
            sample
                .pieces
                .iter()
                .flat_map(|piece| piece.as_bytes().unwrap_or_default().chunks_exact(size))
                .map(bits_of)
        };
        let mut packings = (0..=MAX_PLACES)
            .filter_map(|places| Self::new(sample.spec.data_type(), libm::pow(10.0, places.into()), guard));
        packings.find(|packing| {
            numbers().all(|bits| match guard.number(bits) {
                number if number.is_nan() => Some(bits) == packing.float.nan(),
                number if number.is_infinite() || packing.missing.contains(&number) => true,
                number => {
                    (number * packing.scale).abs() < MAX_STEPS
                        && packing.after_the_chain(number).to_bits() == number.to_bits()
                }
            })
        })
    }

    pub fn step(&self) -> f64 {
        1.0 / self.scale
    }

    fn narrow(&self, number: f64) -> f64 {
        if self.float == FloatType::Float32 { f64::from(number as f32) } else { number }
    }

    fn after_the_chain(&self, number: f64) -> f64 {
        self.narrow(self.narrow(number * self.scale).round_ties_even() as i64 as f64 / self.scale)
    }

    pub fn codecs(&self) -> Vec<Value> {
        let cast = |data_type: DataType, pairs: Vec<(Value, Value)>| {
            let back: Vec<_> = pairs.iter().map(|(from, to)| (to, from)).collect();
            let map = json!({ "encode": pairs, "decode": back });
            json!({ "name": "cast_value", "configuration": { "data_type": data_type.to_json(), "scalar_map": map } })
        };
        // A missing value such as 9.97e36 would overflow when scaled, so it first becomes one that survives.
        // The candidates lie between -2^30 and -2^31 steps, beyond every value and short of the three below. They are
        // 2^20 apart, far more than the 2^7 to which `float32` rounds there.
        let far =
            (1..1 << 10).map(|index| self.narrow(-(2.0 * MAX_STEPS + f64::from(index << 20)) / self.scale));
        let stand_ins = far.filter(|&number| number.is_finite() && self.after_the_chain(number) == number);
        let finite: Vec<_> =
            self.missing.iter().zip(stand_ins).map(|(&from, to)| (from.into(), to.into())).collect();
        let others = ["NaN", "Infinity", "-Infinity"]
            .into_iter()
            .zip(i32::MIN..)
            .map(|(from, to)| (from.into(), to.into()));

        let mut list =
            Vec::from_iter((!finite.is_empty()).then(|| cast(DataType::Float(self.float), finite)));
        list.extend(
            (self.scale != 1.0)
                .then(|| json!({ "name": "scale_offset", "configuration": { "scale": self.scale } })),
        );
        list.push(cast(DataType::INT32, others.collect()));
        list
    }
}
