//! Converting between number types as NumPy's `astype` does.

use zcodecs_core::{DataType, FloatType, IntType};

use super::{Arithmetic, Batch, Double, Emulated, batches, truncate};

/// A real number type, or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// One byte, 0 or 1.
    Bool,
    /// An integer.
    Int(IntType),
    /// A floating-point number.
    Float(FloatType),
}

impl Scalar {
    /// `float32`.
    pub const SINGLE: Self = Self::Float(FloatType::Float32);
    /// `float64`.
    pub const DOUBLE: Self = Self::Float(FloatType::Float64);

    /// `None` unless `data_type` is an integer or floating-point type.
    pub fn real(data_type: &DataType) -> Option<Self> {
        match *data_type {
            DataType::Int(int) => Some(Self::Int(int)),
            DataType::Float(float) => Some(Self::Float(float)),
            _ => None,
        }
    }

    /// The bytes in an element.
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int(int) => int.size(),
            Self::Float(float) => float.size(),
        }
    }

    /// Whether every value of `other` is one of this type. Among unusual floats it may miss a pair that is.
    pub fn holds_all(self, other: Self) -> bool {
        match (self, other) {
            _ if self == other || other == Self::Bool => true,
            (Self::Int(wide), Self::Int(int)) => {
                wide.range().contains(int.range().start()) && wide.range().contains(int.range().end())
            }
            (Self::SINGLE | Self::DOUBLE | Self::Float(FloatType::Float16), Self::Int(int)) => {
                2 * int.size() <= self.size()
            }
            (Self::SINGLE | Self::DOUBLE, Self::Float(float)) => float.size() < self.size(),
            _ => false,
        }
    }
}

/// Expands `$body` with `$name` as the Rust type of a scalar that has one.
macro_rules! with_rust_type {
    ($scalar:expr, $name:ident => $body:expr) => {
        with_rust_type!(@match $scalar, $name, $body;
            Scalar::SINGLE => f32, Scalar::Float(_) => f64,
            Scalar::Int(IntType::Int64) => i64, Scalar::Int(IntType::UInt64) => u64,
            Scalar::Int(IntType::Int32) => i32, Scalar::Int(IntType::UInt32) => u32,
            Scalar::Int(IntType::Int16) => i16, Scalar::Int(IntType::UInt16) => u16,
            Scalar::Int(IntType::Int8 | IntType::Int4 | IntType::Int2) => i8, _ => u8)
    };
    (@match $scalar:expr, $name:ident, $body:expr; $($pattern:pat => $rust:ty),+) => {
        match $scalar {
            $($pattern => {
                type $name = $rust;
                $body
            })+
        }
    };
}

/// Sets `output` to the elements of `input`. Integers wrap, floats round to nearest, and floats become
/// integers as they do on x86. An integer narrower than a byte is not cut to its width.
pub fn convert(from: Scalar, input: &[u8], to: Scalar, output: &mut [u8]) {
    let is_native = |float| matches!(float, FloatType::Float32 | FloatType::Float64);
    match (from, to) {
        _ if from == to => output.copy_from_slice(input),
        (Scalar::DOUBLE, Scalar::Bool) => each(input, output, |x| [u8::from(f64::from_le_bytes(x) != 0.0)]),
        (Scalar::DOUBLE, Scalar::Float(float)) if !is_native(float) => {
            let pairs = input.chunks_exact(8).zip(output.chunks_exact_mut(float.size()));
            pairs.for_each(|(from, to)| Emulated(float).store(to, Double.load(from)));
        }
        (Scalar::Float(float), Scalar::DOUBLE) if !is_native(float) => {
            let pairs = input.chunks_exact(float.size()).zip(output.chunks_exact_mut(8));
            pairs.for_each(|(from, to)| Double.store(to, Emulated(float).load(from)));
        }
        (_, Scalar::Bool) => through(Scalar::DOUBLE, from, input, to, output),
        (Scalar::Float(float), _) | (_, Scalar::Float(float)) if !is_native(float) => {
            through(Scalar::DOUBLE, from, input, to, output);
        }
        (Scalar::Float(float), Scalar::Int(int)) => match int {
            IntType::Int32 => truncate::to_narrow::<4>(float.size(), input, output),
            _ if int.size() == 2 => truncate::to_narrow::<2>(float.size(), input, output),
            _ if int.size() == 1 => truncate::to_narrow::<1>(float.size(), input, output),
            _ if from == Scalar::SINGLE => through(Scalar::DOUBLE, from, input, to, output),
            IntType::UInt32 => {
                each(input, output, |x| (truncate::to_i64(f64::from_le_bytes(x)) as u32).to_le_bytes())
            }
            IntType::UInt64 => each(input, output, |x| truncate::to_u64(f64::from_le_bytes(x)).to_le_bytes()),
            _ => each(input, output, |x| truncate::to_i64(f64::from_le_bytes(x)).to_le_bytes()),
        },
        (Scalar::SINGLE, Scalar::DOUBLE) => {
            each(input, output, |x| f64::from(f32::from_le_bytes(x)).to_le_bytes())
        }
        (Scalar::Float(_), _) => each(input, output, |x| (f64::from_le_bytes(x) as f32).to_le_bytes()),
        _ => from_integer(from, input, to, output),
    }
}

#[allow(clippy::unnecessary_cast, reason = "the macro pairs every type with itself too")]
fn from_integer(from: Scalar, input: &[u8], to: Scalar, output: &mut [u8]) {
    macro_rules! from {
        ($($pattern:pat => $rust:ty),+) => {
            match from {
                $($pattern => with_rust_type!(to, To => each(input, output, |x| (<$rust>::from_le_bytes(x) as To).to_le_bytes())),)+
            }
        };
    }
    from!(
        Scalar::Int(IntType::Int64) => i64, Scalar::Int(IntType::UInt64) => u64,
        Scalar::Int(IntType::Int32) => i32, Scalar::Int(IntType::UInt32) => u32,
        Scalar::Int(IntType::Int16) => i16, Scalar::Int(IntType::UInt16) => u16,
        Scalar::Int(IntType::Int8 | IntType::Int4 | IntType::Int2) => i8, _ => u8
    );
}

/// Converts by way of `middle`, for the pairs that have no loop of their own.
#[inline(never)]
fn through(middle: Scalar, from: Scalar, input: &[u8], to: Scalar, output: &mut [u8]) {
    let mut batch = Batch::default();
    for (input, output) in batches(input, from.size(), output, to.size()) {
        let between = &mut batch.0[..input.len() / from.size() * middle.size()];
        convert(from, input, middle, between);
        convert(middle, between, to, output);
    }
}

fn each<const FROM: usize, const TO: usize>(
    input: &[u8],
    output: &mut [u8],
    change: impl Fn([u8; FROM]) -> [u8; TO],
) {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            for (from, to) in input.as_chunks().0.iter().zip(output.as_chunks_mut().0) {
                *to = change(*from);
            }
        },
    );
}
