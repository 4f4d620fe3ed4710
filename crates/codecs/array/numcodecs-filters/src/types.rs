//! The two types that a filter works between, and NumPy's rules for them.

use alloc::format;

use zcodecs_core::codec::Fidelity;
use zcodecs_core::{DataType, Error, ErrorKind, FloatType, IntType, Result};
use zcodecs_kernels::numbers::{Scalar, convert};

use crate::range::{Conversion, convert_in_range};

/// The elements that are converted and then checked. Both sides of them stay in the first cache, and fewer mean more calls.
const PIECE: usize = 1024;

/// As a [`Conversion`], it is `astype`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Types {
    pub decoded: Scalar,
    pub encoded: Scalar,
    /// 2 for complex numbers, whose parts are worked on apart.
    pub parts: usize,
}

impl Types {
    pub fn new(decoded: &DataType, encoded: &DataType) -> Result<Self> {
        let split = |data_type: &DataType| match *data_type {
            DataType::Bool => Some((Scalar::Bool, 1)),
            DataType::Int(int) if int.bits() >= 8 => Some((Scalar::Int(int), 1)),
            DataType::FLOAT16 | DataType::FLOAT32 | DataType::FLOAT64 => Some((Scalar::real(data_type)?, 1)),
            DataType::Complex(part @ (FloatType::Float32 | FloatType::Float64)) => {
                Some((Scalar::Float(part), 2))
            }
            DataType::DateTime(_) | DataType::TimeDelta(_) => Some((Scalar::Int(IntType::Int64), 1)),
            _ => None,
        };
        match (split(decoded), split(encoded)) {
            (Some((decoded, parts)), Some((encoded, encoded_parts))) if parts == encoded_parts => {
                Ok(Self { decoded, encoded, parts })
            }
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                format!("cannot convert between these {decoded} and {encoded}"),
            )),
        }
    }

    /// The type in which NumPy adds a value of one type to a value of the other.
    pub fn common(self) -> Scalar {
        let float_for = |int: IntType| match int.size() {
            1 => FloatType::Float16,
            2 => FloatType::Float32,
            _ => FloatType::Float64,
        };
        match (self.decoded, self.encoded) {
            (Scalar::Float(a), Scalar::Float(b)) => Scalar::Float(if a.size() > b.size() { a } else { b }),
            (Scalar::Float(float), Scalar::Int(int)) | (Scalar::Int(int), Scalar::Float(float)) => {
                Self { decoded: Scalar::Float(float), encoded: Scalar::Float(float_for(int)), ..self }
                    .common()
            }
            (Scalar::Int(IntType::UInt64), Scalar::Int(int))
            | (Scalar::Int(int), Scalar::Int(IntType::UInt64))
                if int.is_signed() =>
            {
                Scalar::DOUBLE
            }
            (Scalar::Bool, other) => other,
            // Sums that wrap have the same low bits at any width.
            _ => self.decoded,
        }
    }
}

impl Conversion for Types {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> bool {
        let Self { decoded: from, encoded: to, .. } = *self;
        let pieces = decoded.chunks(PIECE * from.size()).zip(encoded.chunks_mut(PIECE * to.size()));
        pieces.fold(true, |all, (input, output)| all & convert_in_range(from, input, to, output))
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) {
        convert(self.encoded, encoded, self.decoded, decoded);
    }

    fn fidelity(&self) -> Fidelity {
        if self.encoded.holds_all(self.decoded) { Fidelity::Exact } else { Fidelity::Idempotent }
    }

    fn decodes_verbatim(&self) -> bool {
        self.decoded == self.encoded
    }
}
