//! `fixedscaleoffset` and `quantize`.

use zcodecs_core::codec::Transform;
use zcodecs_core::{FloatType, Number, Result, Rounding};
use zcodecs_kernels::numbers::{Arithmetic, Batch, Scalar, batches, convert, read_bits, write_bits};
use zcodecs_kernels::with_arithmetic;

use crate::types::Types;

/// Converts `input` to `work`, lets `change` set as many elements of that type, and converts those to `output`.
fn work_in(
    work: Scalar,
    from: Scalar,
    input: &[u8],
    to: Scalar,
    output: &mut [u8],
    change: &dyn Fn(&[u8], &mut [u8]),
) {
    let (mut before, mut after) = (Batch::default(), Batch::default());
    for (mut input, output) in batches(input, from.size(), output, to.size()) {
        let len = input.len() / from.size() * work.size();
        if from != work {
            convert(from, input, work, &mut before.0[..len]);
            input = &before.0[..len];
        }
        if to == work {
            change(input, output);
        } else {
            change(input, &mut after.0[..len]);
            convert(work, &after.0[..len], to, output);
        }
    }
}

/// The type in which NumPy works when a Python float meets `scalar`.
fn float_for(scalar: Scalar) -> FloatType {
    if let Scalar::Float(float) = scalar { float } else { FloatType::Float64 }
}

fn to_f64(number: Number) -> f64 {
    match number {
        Number::Int(value) => value as f64,
        Number::Float(value) => value,
        _ => f64::NAN,
    }
}

#[derive(Debug)]
pub(crate) struct FixedScaleOffset {
    pub types: Types,
    pub scale: Number,
    pub offset: Number,
}

impl FixedScaleOffset {
    fn encode_floats(&self, decoded: &[u8], offset: f64, encoded: &mut [u8]) {
        let Types { decoded: from, encoded: to, .. } = self.types;
        work_in(Scalar::Float(float_for(from)), from, decoded, to, encoded, &|input, output| {
            with_arithmetic!(float_for(from), |a| {
                let [scale, offset] = [to_f64(self.scale), offset].map(|number| a.fit(a.constant(number)));
                a.map(input, output, |x| {
                    a.to_integer(a.fit(a.fit(x - offset) * scale), Rounding::NearestEven)
                });
            });
        });
    }
}

/// `(x - offset) * scale`, wrapping at the width of the elements.
fn scale_ints(size: usize, input: &[u8], output: &mut [u8], scale: i128, offset: i128) {
    fn run<const SIZE: usize>(input: &[u8], output: &mut [u8], scale: u64, offset: u64) {
        for (from, to) in input.as_chunks::<SIZE>().0.iter().zip(output.as_chunks_mut::<SIZE>().0) {
            write_bits(to, read_bits(from).wrapping_sub(offset).wrapping_mul(scale));
        }
    }
    [run::<1>, run::<2>, run::<4>, run::<8>][size.ilog2() as usize](
        input,
        output,
        scale as u64,
        offset as u64,
    );
}

impl Transform for FixedScaleOffset {
    /// An integer array stays one for as long as the settings are integers.
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        let Types { decoded: from, encoded: to, .. } = self.types;
        match (from, self.scale, self.offset) {
            (Scalar::Int(_), Number::Int(scale), Number::Int(offset)) => {
                work_in(from, from, decoded, to, encoded, &|input, output| {
                    scale_ints(from.size(), input, output, scale, offset)
                });
            }
            (Scalar::Int(_), _, Number::Int(offset)) => {
                let mut batch = Batch::default();
                for (input, output) in batches(decoded, from.size(), encoded, to.size()) {
                    let shifted = &mut batch.0[..input.len()];
                    scale_ints(from.size(), input, shifted, 1, offset);
                    self.encode_floats(shifted, 0.0, output);
                }
            }
            _ => self.encode_floats(decoded, to_f64(self.offset), encoded),
        }
        Ok(())
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        let Types { decoded: to, encoded: from, .. } = self.types;
        work_in(Scalar::Float(float_for(from)), from, encoded, to, decoded, &|input, output| {
            with_arithmetic!(float_for(from), |a| {
                let [scale, offset] =
                    [self.scale, self.offset].map(|number| a.fit(a.constant(to_f64(number))));
                a.map(input, output, |x| a.fit(x / scale) + offset);
            });
        });
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Quantize {
    types: Types,
    scale: f64,
}

impl Quantize {
    pub const MAX_DIGITS: f64 = 300.0;

    /// The scale is the least power of two that is at least 10^digits. A fraction of a digit counts as a whole one.
    pub fn new(types: Types, digits: f64) -> Self {
        let up = |value| zcodecs_kernels::numbers::Double.to_integer(value, Rounding::TowardsPositive);
        let bits = up(up(digits.abs()).copysign(digits) * core::f64::consts::LOG2_10);
        Self { types, scale: f64::from_bits(((bits as i64 + 1023) as u64) << 52) }
    }
}

impl Transform for Quantize {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        let Types { decoded: from, encoded: to, .. } = self.types;
        work_in(from, from, decoded, to, encoded, &|input, output| {
            with_arithmetic!(float_for(from), |a| {
                let scale = a.fit(a.constant(self.scale));
                a.map(input, output, |x| a.to_integer(a.fit(scale * x), Rounding::NearestEven) / scale);
            });
        });
        Ok(())
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.types.decode(encoded, decoded)
    }

    fn decodes_verbatim(&self) -> bool {
        self.types.decodes_verbatim()
    }
}
