//! What may happen to a value in a lossy copy.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{ControlFlow, Range, RangeInclusive};

use zcodecs_core::json::{Value, json};
use zcodecs_core::{ArrayView, DataType, Error, ErrorKind, FillValue, FloatType, IntType, Number, Result};

use crate::bits::bits_of;
use crate::chain::Loss;
use crate::conventions::{cf, xarray};
use crate::object::Object;

/// What must hold between an array's values and those that come back from its chain.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// The type of each number, of which a complex element has two. Without one, no byte may change.
    scalar: Option<DataType>,
    pub tolerance: f64,
    /// Values are rounded to multiples of this before they are encoded.
    pub step: Option<f64>,
    /// The bits of each value that stands for missing data.
    pub missing: Vec<u64>,
    pub valid: RangeInclusive<f64>,
}

/// How a value has changed where it should not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Bytes,
    NoLongerMissing,
    NowMissing,
    TooFar,
}

/// A number or an element that has changed, by its element's place in a block.
pub(crate) struct Changed<'a> {
    pub index: usize,
    pub change: Change,
    pub old: &'a [u8],
    pub new: &'a [u8],
}

fn scalar_of(data_type: &DataType) -> Option<DataType> {
    match *data_type {
        DataType::Int(_) | DataType::Float(_) => Some(data_type.clone()),
        DataType::Complex(part) => Some(DataType::Float(part)),
        DataType::DateTime(_) | DataType::TimeDelta(_) => Some(DataType::Int(IntType::Int64)),
        _ => None,
    }
}

impl Guard {
    /// No bit may change.
    pub const IDENTICAL: Self = Self {
        scalar: None,
        tolerance: 0.0,
        step: None,
        missing: Vec::new(),
        valid: f64::NEG_INFINITY..=f64::INFINITY,
    };

    /// No value may change, though one NaN may stand for another.
    pub fn exact(data_type: &DataType) -> Self {
        Self { scalar: scalar_of(data_type), ..Self::IDENTICAL }
    }

    /// For a chain that a user has asked for.
    pub fn new(loss: Loss, data_type: &DataType, fill_value: &FillValue, attributes: &Object) -> Self {
        match loss {
            Loss::None | Loss::Overflow => Self::exact(data_type),
            Loss::Within(tolerance) => Self::within(tolerance, data_type, fill_value, attributes),
            Loss::Unstated => Self::within(f64::INFINITY, data_type, fill_value, attributes),
        }
    }

    /// Numbers may move by `tolerance`, but for those that are missing.
    pub fn within(tolerance: f64, data_type: &DataType, fill_value: &FillValue, attributes: &Object) -> Self {
        let Some(scalar) = scalar_of(data_type) else { return Self::IDENTICAL };
        // NaT.
        let mut missing = Vec::from_iter(
            matches!(data_type, DataType::DateTime(_) | DataType::TimeDelta(_)).then_some(1 << 63),
        );
        // Zero is the fill value of every array whose writer chose none, so it counts only if an attribute says so.
        missing.extend(
            fill_value.as_bytes().chunks(scalar.size().unwrap_or(1)).map(bits_of).filter(|&bits| bits != 0),
        );
        missing.extend(cf::missing_values(attributes).iter().filter_map(|value| element(value, &scalar)));
        missing.sort_unstable();
        missing.dedup();
        Self { scalar: Some(scalar), tolerance, step: None, missing, valid: cf::valid_range(attributes) }
    }

    /// The same, with values that are rounded to multiples of `step` first.
    pub fn rounding_to(&self, step: f64) -> Self {
        Self { step: Some(step), ..self.clone() }
    }

    /// Floats go as their bits, since JSON has no infinity.
    pub fn to_json(&self) -> Value {
        let numbers = [self.tolerance, *self.valid.start(), *self.valid.end()].map(f64::to_bits);
        json!({ "is_numeric": self.scalar.is_some(), "numbers": numbers, "step": self.step, "missing": self.missing })
    }

    pub fn from_json(value: &Value, data_type: &DataType) -> Option<Self> {
        let number = |index: usize| value["numbers"][index].as_u64().map(f64::from_bits);
        Some(Self {
            scalar: scalar_of(data_type).filter(|_| value["is_numeric"] == true),
            tolerance: number(0)?,
            step: value["step"].as_f64(),
            missing: value["missing"].as_array()?.iter().filter_map(Value::as_u64).collect(),
            valid: number(1)?..=number(2)?,
        })
    }

    /// The bytes of one number.
    pub fn scalar_size(&self) -> Option<usize> {
        self.scalar.as_ref()?.size()
    }

    #[inline(always)]
    pub fn number(&self, bits: u64) -> f64 {
        match self.scalar {
            Some(DataType::Float(FloatType::Float32)) => f32::from_bits(bits as u32).into(),
            Some(DataType::Float(FloatType::Float64)) => f64::from_bits(bits),
            Some(DataType::Float(float)) => float.to_f64(bits),
            Some(DataType::Int(int)) if int.is_signed() => int.value(bits) as i64 as f64,
            _ => bits as f64,
        }
    }

    /// Compared as numbers too, since 0 and -0 are one value to a reader.
    #[inline(always)]
    pub fn is_sentinel(&self, bits: u64, number: f64) -> bool {
        number.is_nan() || self.missing.iter().any(|&other| other == bits || (other == 0 && number == 0.0))
    }

    /// How far apart two numbers are. Integers are subtracted first, as a double cannot tell large ones apart.
    #[inline(always)]
    pub fn distance(&self, old: u64, new: u64) -> f64 {
        match self.scalar {
            Some(DataType::Int(int)) => int.value(old).abs_diff(int.value(new)) as u64 as f64,
            _ => (self.number(old) - self.number(new)).abs(),
        }
    }

    #[inline(always)]
    fn judge(&self, given: u64, back: u64) -> Option<Change> {
        let (old, new) = (self.number(given), self.number(back));
        if given == back || (old.is_nan() && new.is_nan()) || (old == 0.0 && new == 0.0) {
            return None;
        }
        let (was_valid, is_valid) = (self.valid.contains(&old), self.valid.contains(&new));
        if self.is_sentinel(given, old) || (!was_valid && is_valid) {
            Some(Change::NoLongerMissing)
        } else if self.is_sentinel(back, new) || (was_valid && !is_valid) {
            Some(Change::NowMissing)
        } else {
            (self.distance(given, back) > self.tolerance || old.is_infinite() || new.is_infinite())
                .then_some(Change::TooFar)
        }
    }

    /// Rounds each number in `bytes` to a multiple of `step`, where that is allowed.
    pub fn round(&self, step: f64, bytes: &mut [u8]) {
        match self.scalar {
            Some(DataType::Float(FloatType::Float32)) => {
                self.round_each::<4>(step, bytes, |new| Some((new as f32).to_bits().into()))
            }
            Some(DataType::Float(FloatType::Float64)) => {
                self.round_each::<8>(step, bytes, |new| Some(new.to_bits()))
            }
            Some(DataType::Int(int)) => {
                let mask = u64::MAX >> (64 - 8 * int.size());
                let bits =
                    |new: f64| int.range().contains(&(new as i64).into()).then_some(new as i64 as u64 & mask);
                match int.size() {
                    1 => self.round_each::<1>(step, bytes, bits),
                    2 => self.round_each::<2>(step, bytes, bits),
                    4 => self.round_each::<4>(step, bytes, bits),
                    _ => self.round_each::<8>(step, bytes, bits),
                }
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn round_each<const SIZE: usize>(&self, step: f64, bytes: &mut [u8], bits: impl Fn(f64) -> Option<u64>) {
        /// A double of this size has no bits for a fraction, so adding it rounds. The judge catches what is larger.
        const WHOLE: f64 = (3u64 << 51) as f64;
        for number in bytes.as_chunks_mut::<SIZE>().0 {
            let old = bits_of(number);
            let new = bits((self.number(old) / step + WHOLE - WHOLE) * step);
            if let Some(new) = new.filter(|&new| !self.number(new).is_nan() && self.judge(old, new).is_none())
            {
                number.copy_from_slice(&new.to_le_bytes()[..SIZE]);
            }
        }
    }

    /// Shows `visit` each change that is not allowed, in C order. Both views are contiguous.
    pub fn for_each_change<'a, B>(
        &self,
        given: &ArrayView<'a>,
        back: &ArrayView<'a>,
        mut visit: impl FnMut(Changed<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let bytes = given.as_bytes().zip(back.as_bytes());
        match (bytes, given.item_size(), self.scalar_size()) {
            (Some((given, back)), ..) if given == back => ControlFlow::Continue(()),
            (Some((given, back)), Some(item_size), scalar_size) => {
                let size = scalar_size.unwrap_or(item_size);
                given.chunks_exact(size).zip(back.chunks_exact(size)).enumerate().try_for_each(
                    |(index, (old, new))| {
                        let change = if scalar_size.is_some() {
                            self.judge(bits_of(old), bits_of(new))
                        } else {
                            (old != new).then_some(Change::Bytes)
                        };
                        change.map_or(ControlFlow::Continue(()), |change| {
                            visit(Changed { index: index * size / item_size, change, old, new })
                        })
                    },
                )
            }
            _ => {
                let pairs = elements(given).into_iter().zip(elements(back)).enumerate();
                let mut changed = pairs.filter(|(_, (old, new))| old != new);
                changed.try_for_each(|(index, (old, new))| {
                    visit(Changed { index, change: Change::Bytes, old, new })
                })
            }
        }
    }

    /// Fails with [`ErrorKind::Value`] at the first element of `block` that has come back wrong.
    pub fn check<'a>(&self, block: &[Range<u64>], given: &ArrayView<'a>, back: &ArrayView<'a>) -> Result<()> {
        let Some(Changed { index, change, old, new }) =
            self.for_each_change(given, back, ControlFlow::Break).break_value()
        else {
            return Ok(());
        };
        let turn = |why: &str| format!("turn {} into {}, {why}", self.show(old), self.show(new));
        let what = match change {
            Change::Bytes => "do not give back the value that was stored".into(),
            Change::NoLongerMissing => turn("which loses a missing value"),
            Change::NowMissing => turn("which would count as missing"),
            Change::TooFar if self.tolerance == 0.0 => turn("and should change nothing"),
            Change::TooFar if self.tolerance.is_infinite() => turn("which is no approximation"),
            Change::TooFar => turn(&format!("past their tolerance of {}", self.tolerance)),
        };
        Err(Error::new(ErrorKind::Value, format!("at {:?}, these codecs {what}", place(block, index))))
    }

    /// A number as a person reads it, or the start of any other element.
    pub fn show(&self, bytes: &[u8]) -> String {
        match self.scalar {
            Some(DataType::Int(int)) => format!("{}", int.value(bits_of(bytes))),
            Some(DataType::Float(FloatType::Float32)) => {
                format!("{:?}", f32::from_bits(bits_of(bytes) as u32))
            }
            Some(_) => format!("{:?}", self.number(bits_of(bytes))),
            None => format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(64)])),
        }
    }
}

/// Where the element at `index` of `block` is in the array.
pub(crate) fn place(block: &[Range<u64>], index: usize) -> Vec<u64> {
    let (mut place, mut rest) = (Vec::from_iter(block.iter().map(|range| range.start)), index as u64);
    for (position, range) in place.iter_mut().zip(block).rev() {
        *position += rest % (range.end - range.start);
        rest /= range.end - range.start;
    }
    place
}

fn elements<'a>(values: &ArrayView<'a>) -> Vec<&'a [u8]> {
    let mut all = Vec::new();
    let Ok(()) = values.try_for_each(|element| {
        all.push(element);
        Ok::<(), core::convert::Infallible>(())
    });
    all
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
