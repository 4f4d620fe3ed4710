//! `fixedscaleoffset` and `quantize`. Each step is rounded in the type that NumPy would work in, so that the
//! bits are numcodecs'.

use zcodecs_core::codec::Fidelity;
use zcodecs_core::{FloatType, Number, Rounding};
use zcodecs_kernels::numbers::{
    Arithmetic, BATCH, Batch, Double, Scalar, batches, convert, read_bits, write_bits,
};
use zcodecs_kernels::with_arithmetic;

use crate::range::{Conversion, convert_in_range, count_non_finite};
use crate::types::Types;

/// Converts `input` to `work`, lets `change` set as many elements of that type, and has `finish` convert those
/// to `output`. It says whether `finish` always gave true.
fn work_in(
    work: Scalar,
    (from, input): (Scalar, &[u8]),
    (to, output): (Scalar, &mut [u8]),
    change: &dyn Fn(&[u8], &mut [u8]),
    finish: Finish,
) -> bool {
    let (mut before, mut after, mut all) = (Batch::default(), Batch::default(), true);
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
            all &= finish(work, &after.0[..len], to, output);
        }
    }
    all
}

type Finish = fn(Scalar, &[u8], Scalar, &mut [u8]) -> bool;

const UNCHECKED: Finish = |from, input, to, output| {
    convert(from, input, to, output);
    true
};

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
    fn encode_floats(&self, decoded: &[u8], offset: f64, encoded: &mut [u8]) -> bool {
        let Types { decoded: from, encoded: to, .. } = self.types;
        let change = |input: &[u8], output: &mut [u8]| {
            with_arithmetic!(float_for(from), |a| {
                let [scale, offset] = [to_f64(self.scale), offset].map(|number| a.fit(a.constant(number)));
                a.map(input, output, |x| {
                    a.to_integer(a.fit(a.fit(x - offset) * scale), Rounding::NearestEven)
                });
            });
        };
        work_in(Scalar::Float(float_for(from)), (from, decoded), (to, encoded), &change, convert_in_range)
    }

    /// Integers can wrap at any step, and some wraps cancel, so only decoding tells whether they come back.
    fn ints_come_back(&self, decoded: &[u8], encoded: &[u8]) -> bool {
        let Types { decoded: from, encoded: to, .. } = self.types;
        // Rounding costs half a step, dropping the fraction 1, and each of three steps in floats half an ulp.
        let slack = 1.0 + 0.5 / to_f64(self.scale).abs();
        let (epsilon, offset) =
            (2.0 / (1u64 << float_for(to).mantissa_bits()) as f64, to_f64(self.offset).abs());
        let [mut back, mut wanted, mut found] = [(); 3].map(|()| Batch::default());
        decoded.chunks(BATCH * from.size()).zip(encoded.chunks(BATCH * to.size())).all(|(input, output)| {
            let (back, len) = (&mut back.0[..input.len()], input.len() / from.size() * 8);
            self.decode(output, back);
            convert(from, input, Scalar::DOUBLE, &mut wanted.0[..len]);
            convert(from, back, Scalar::DOUBLE, &mut found.0[..len]);
            wanted.0[..len].chunks_exact(8).zip(found.0.chunks_exact(8)).fold(true, |all, (wanted, found)| {
                let (wanted, found) = (Double.load(wanted), Double.load(found));
                all & ((wanted - found).abs() <= slack + epsilon * (wanted.abs() + offset))
            })
        })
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

impl Conversion for FixedScaleOffset {
    /// An integer array stays one for as long as the settings are integers.
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> bool {
        let Types { decoded: from, encoded: to, .. } = self.types;
        match (from, self.scale, self.offset) {
            (Scalar::Int(_), Number::Int(scale), Number::Int(offset)) => {
                let change =
                    |input: &[u8], output: &mut [u8]| scale_ints(from.size(), input, output, scale, offset);
                work_in(from, (from, decoded), (to, encoded), &change, UNCHECKED);
            }
            (Scalar::Int(_), _, Number::Int(offset)) => {
                let mut batch = Batch::default();
                for (input, output) in batches(decoded, from.size(), encoded, to.size()) {
                    let shifted = &mut batch.0[..input.len()];
                    scale_ints(from.size(), input, shifted, 1, offset);
                    self.encode_floats(shifted, 0.0, output);
                }
            }
            (Scalar::Int(_), ..) => _ = self.encode_floats(decoded, to_f64(self.offset), encoded),
            _ => {
                // An integer type refuses the infinity that an overflowing product gives, and a float type keeps it.
                return self.encode_floats(decoded, to_f64(self.offset), encoded)
                    && (matches!(to, Scalar::Int(_))
                        || count_non_finite(to, encoded) == count_non_finite(from, decoded));
            }
        }
        self.ints_come_back(decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) {
        let Types { decoded: to, encoded: from, .. } = self.types;
        let change = |input: &[u8], output: &mut [u8]| {
            with_arithmetic!(float_for(from), |a| {
                let [scale, offset] =
                    [self.scale, self.offset].map(|number| a.fit(a.constant(to_f64(number))));
                a.map(input, output, |x| a.fit(x / scale) + offset);
            });
        };
        work_in(Scalar::Float(float_for(from)), (from, encoded), (to, decoded), &change, UNCHECKED);
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Lossy
    }
}

#[derive(Debug)]
pub(crate) struct Quantize {
    types: Types,
    scale: f64,
}

impl Quantize {
    /// 10^300 is below 2^997, so the scale and its inverse are both normal `f64`s.
    pub const MAX_DIGITS: f64 = 300.0;

    /// The scale is the least power of two that is at least 10^digits. A fraction of a digit counts as a whole one.
    pub fn new(types: Types, digits: f64) -> Self {
        let up = |value| Double.to_integer(value, Rounding::TowardsPositive);
        let bits = up(up(digits.abs()).copysign(digits) * core::f64::consts::LOG2_10);
        Self { types, scale: f64::from_bits(((bits as i64 + 1023) as u64) << 52) }
    }
}

impl Conversion for Quantize {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> bool {
        let Types { decoded: from, encoded: to, .. } = self.types;
        let change = |input: &[u8], output: &mut [u8]| {
            with_arithmetic!(float_for(from), |a| {
                let scale = a.fit(a.constant(self.scale));
                a.map(input, output, |x| {
                    let rounded = a.to_integer(a.fit(scale * x), Rounding::NearestEven) / scale;
                    // A value whose product overflows has no digits to drop. numcodecs stores an infinity.
                    if a.is_finite(rounded) { rounded } else { x }
                });
            });
        };
        work_in(from, (from, decoded), (to, encoded), &change, convert_in_range)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) {
        self.types.decode(encoded, decoded);
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Idempotent
    }

    fn decodes_verbatim(&self) -> bool {
        self.types.decodes_verbatim()
    }
}
