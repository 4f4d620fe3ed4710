//! The arithmetic, in which every step must stay within the data type: "Algorithm" in `codecs/scale_offset`
//! of zarr-extensions.

use alloc::format;

use zcodecs_core::codec::{Fidelity, Transform};
use zcodecs_core::{DataType, Error, ErrorKind, FloatType, IntType, Number, Result};
use zcodecs_kernels::numbers::{Arithmetic, read_bits, write_bits};
use zcodecs_kernels::with_arithmetic;

#[cold]
fn no_result(data_type: DataType, value: Number, index: usize) -> Error {
    Error::new(ErrorKind::Value, format!("the value {value} has no result in {data_type}"))
        .at_element(index as u64)
}

#[derive(Debug)]
pub(crate) struct Floats {
    pub float: FloatType,
    pub scale: f64,
    pub offset: f64,
}

impl Floats {
    fn run<const ENCODE: bool>(&self, input: &[u8], output: &mut [u8]) -> Result<()> {
        if self.decodes_verbatim() {
            output.copy_from_slice(input);
            return Ok(());
        }
        let overflow = with_arithmetic!(self.float, |a| {
            let (scale, offset) = (a.constant(self.scale), a.constant(self.offset));
            let change =
                |x| if ENCODE { a.fit(a.fit(x - offset) * scale) } else { a.fit(a.fit(x / scale) + offset) };
            let overflows = |x, y| a.is_finite(x) & !a.is_finite(y);
            // Only a flag, so that the loop is vectorised. The element is found afterwards.
            let mut any = false;
            a.map(input, output, |x| {
                let y = change(x);
                any |= overflows(x, y);
                y
            });
            let mut values = input.chunks_exact(a.size()).map(|element| a.load(element));
            any.then(|| values.position(|x| overflows(x, change(x)))).flatten()
        });
        overflow.map_or(Ok(()), |index| {
            let value =
                self.float.to_f64(read_bits(&input[index * self.float.size()..][..self.float.size()]));
            Err(no_result(DataType::Float(self.float), value.into(), index))
        })
    }
}

impl Transform for Floats {
    fn fidelity(&self) -> Fidelity {
        if self.decodes_verbatim() { Fidelity::Exact } else { Fidelity::Lossy }
    }

    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        self.run::<true>(decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.run::<false>(encoded, decoded)
    }

    fn decodes_verbatim(&self) -> bool {
        self.scale == 1.0 && self.offset == 0.0
    }
}

#[derive(Debug)]
pub(crate) struct Ints {
    pub int: IntType,
    pub scale: i128,
    pub offset: i128,
}

impl Ints {
    fn run(
        &self,
        input: &[u8],
        output: &mut [u8],
        first: impl Fn(i128) -> Option<i128>,
        second: impl Fn(i128) -> Option<i128>,
    ) -> Result<()> {
        let (size, range) = (self.int.size(), self.int.range());
        let fits = |value: &i128| range.contains(value);
        for (index, (from, to)) in input.chunks_exact(size).zip(output.chunks_exact_mut(size)).enumerate() {
            let value = self.int.value(read_bits(from));
            let result = first(value).filter(fits).and_then(&second).filter(fits);
            write_bits(
                to,
                result.ok_or_else(|| no_result(DataType::Int(self.int), Number::Int(value), index))? as u64,
            );
        }
        Ok(())
    }
}

impl Transform for Ints {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        self.run(decoded, encoded, |x| Some(x - self.offset), |x| x.checked_mul(self.scale))
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        let divide = |x: i128| {
            if self.scale == 1 { Some(x) } else { Some(x / self.scale).filter(|q| q * self.scale == x) }
        };
        self.run(encoded, decoded, divide, |x| Some(x + self.offset))
    }
}
