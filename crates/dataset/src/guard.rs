//! Holding what a lossy chain gives back to what it was given.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use zcodecs_core::json::Value;
use zcodecs_core::{ArrayView, DataType, Error, ErrorKind, FillValue, IntType, Number, Result};

use crate::chain::Loss;
use crate::conventions::{cf, xarray};
use crate::object::Object;

/// What must hold between an array's values and those that come back from its chain.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// The type of each number, of which a complex element has two. Without one, no byte may change.
    scalar: Option<DataType>,
    tolerance: f64,
    /// The bits of each value that stands for missing data.
    missing: Vec<u64>,
    valid: RangeInclusive<f64>,
}

impl Guard {
    /// No value may change, though one NaN may stand for another.
    pub(crate) fn exact(data_type: &DataType) -> Self {
        let scalar = match *data_type {
            DataType::Float(float) | DataType::Complex(float) => Some(DataType::Float(float)),
            _ => None,
        };
        Self { scalar, tolerance: 0.0, missing: Vec::new(), valid: f64::NEG_INFINITY..=f64::INFINITY }
    }

    /// For a chain that a user has asked for.
    pub(crate) fn new(loss: Loss, data_type: &DataType, fill_value: &FillValue, attributes: &Object) -> Self {
        let tolerance = match loss {
            Loss::None | Loss::Overflow => return Self::exact(data_type),
            Loss::Within(tolerance) => tolerance,
            Loss::Unstated => f64::INFINITY,
        };
        let (scalar, mut missing) = match *data_type {
            DataType::Int(_) | DataType::Float(_) => (data_type.clone(), Vec::new()),
            DataType::Complex(part) => (DataType::Float(part), Vec::new()),
            // NaT.
            DataType::DateTime(_) | DataType::TimeDelta(_) => {
                (DataType::Int(IntType::Int64), [1 << 63].into())
            }
            _ => return Self::exact(data_type),
        };
        // Zero is the fill value of every array whose writer chose none, so it counts only if an attribute says so.
        missing.extend(
            fill_value.as_bytes().chunks(scalar.size().unwrap_or(1)).map(bits_of).filter(|&bits| bits != 0),
        );
        missing.extend(cf::missing_values(attributes).iter().filter_map(|value| element(value, &scalar)));
        Self { scalar: Some(scalar), tolerance, missing, valid: cf::valid_range(attributes) }
    }

    /// Fails with [`ErrorKind::Value`] at the first element of `block` that has come back wrong.
    pub(crate) fn check(
        &self,
        block: &[Range<u64>],
        given: &ArrayView<'_>,
        back: &ArrayView<'_>,
    ) -> Result<()> {
        let fault = match (given.as_bytes().zip(back.as_bytes()), given.item_size()) {
            (Some((given, back)), _) if given == back => None,
            (Some((given, back)), Some(item_size)) => {
                let size = self.scalar.as_ref().and_then(DataType::size).unwrap_or(item_size);
                let mut pairs = given.chunks_exact(size).zip(back.chunks_exact(size)).enumerate();
                pairs.find_map(|(index, (given, back))| {
                    Some((index * size / item_size, self.fault(given, back)?))
                })
            }
            _ => {
                let mut pairs = elements(given).into_iter().zip(elements(back)).enumerate();
                pairs.find_map(|(index, (given, back))| Some((index, self.fault(given, back)?)))
            }
        };
        let Some((mut index, why)) = fault else { return Ok(()) };
        let mut place: Vec<_> = block.iter().map(|range| range.start).collect();
        for (position, len) in place.iter_mut().zip(given.shape()).rev() {
            *position += (index % len) as u64;
            index /= len;
        }
        Err(Error::new(ErrorKind::Value, format!("at {place:?}, these codecs {why}")))
    }

    #[inline]
    fn fault(&self, given: &[u8], back: &[u8]) -> Option<String> {
        let value = |bits: u64| match self.scalar {
            Some(DataType::Float(float)) => Some(float.to_f64(bits)),
            Some(DataType::Int(int)) => Some(int.value(bits) as f64),
            _ => None,
        };
        if self.scalar.is_none() {
            return (given != back).then(|| "do not give back the value that was stored".into());
        }
        let (given, back) = (bits_of(given), bits_of(back));
        let (old, new) = (value(given)?, value(back)?);
        if given == back || (old.is_nan() && new.is_nan()) {
            return None;
        }
        // Compared as numbers too, since 0 and -0 are one value to a reader.
        let is_sentinel = |bits: u64, number: f64| {
            number.is_nan()
                || self.missing.iter().any(|&other| other == bits || (other == 0 && number == 0.0))
        };
        let why = if old == new && old == 0.0 {
            return None;
        } else if is_sentinel(given, old) || (!self.valid.contains(&old) && self.valid.contains(&new)) {
            "which loses a missing value".into()
        } else if is_sentinel(back, new) || (self.valid.contains(&old) && !self.valid.contains(&new)) {
            "which would count as missing".into()
        } else if self.tolerance == 0.0 {
            "and should change nothing".into()
        } else if (old - new).abs() > self.tolerance {
            format!("past their tolerance of {}", self.tolerance)
        } else if old.is_infinite() || new.is_infinite() {
            "which is no approximation".into()
        } else {
            return None;
        };
        Some(format!("turn {old:?} into {new:?}, {why}"))
    }
}

fn elements<'a>(values: &ArrayView<'a>) -> Vec<&'a [u8]> {
    let mut all = Vec::new();
    let Ok(()) = values.try_for_each(|element| {
        all.push(element);
        Ok::<(), core::convert::Infallible>(())
    });
    all
}

/// The bits of a little-endian number of up to eight bytes.
#[inline]
pub(crate) fn bits_of(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

/// The bits that an attribute's number has as a `scalar`, if it is one of its values.
fn element(value: &Value, scalar: &DataType) -> Option<u64> {
    let (float, whole) =
        (xarray::number(value)?, value.as_i64().map(i128::from).or(value.as_u64().map(i128::from)));
    let number = match scalar {
        DataType::Int(_) => {
            Number::Int(whole.or(Some(float as i128).filter(|&whole| whole as f64 == float))?)
        }
        _ => Number::Float(float),
    };
    Some(bits_of(number.to_element(scalar).ok()?.as_bytes()))
}
