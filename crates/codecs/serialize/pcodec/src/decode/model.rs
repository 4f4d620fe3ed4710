//! Reading a chunk's mode and delta encoding: the two tables of "Model" in FORMAT.md.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::memory;
use zcodecs_kernels::bits::BitReader;

use super::{corrupt, fault, finish_byte, require};
use crate::format::{Delta, MAX_PAGE_LEN, Mode};
use crate::width::Width;
use crate::{ErrorKind, NumberType, Result};

/// The coefficients of [`Delta::Conv`].
#[derive(Default)]
pub struct Kernel {
    pub shift: u32,
    pub bias: i64,
    /// The one for the oldest value comes first.
    pub weights: [i32; 32],
}

/// All of a chunk's model but its bins.
pub struct Model {
    pub mode: Mode,
    /// Of the primary values, and of the secondary ones if there are any.
    width: Width,
    /// For the primary values, then the secondary ones.
    pub deltas: [Delta; 2],
    pub kernel: Kernel,
    /// The numbers of [`Mode::Dict`].
    pub dictionary: Vec<u64>,
}

impl Default for Model {
    fn default() -> Self {
        let (deltas, kernel, dictionary) = Default::default();
        Self { mode: Mode::Classic, width: Width::INDEX, deltas, kernel, dictionary }
    }
}

impl Model {
    /// The primary variable, then the secondary one if there is one.
    pub fn variables(&self) -> impl Iterator<Item = (Width, Delta)> {
        self.deltas[..1 + usize::from(self.mode.has_secondary())].iter().map(|&delta| (self.width, delta))
    }

    pub fn read(&mut self, reader: &mut BitReader, version: u64, of: NumberType) -> Result<()> {
        self.mode = self.read_mode(reader, version, of)?;
        self.width = if self.mode == Mode::Dict { Width::INDEX } else { of.width() };
        self.deltas = if version >= 3 {
            self.read_deltas(reader)?
        } else {
            // Before format 3 there are only consecutive differences.
            let order = reader.read(3) as usize;
            [if order == 0 { Delta::None } else { Delta::Consecutive { order } }, Delta::None]
        };
        Ok(())
    }

    fn read_mode(&mut self, reader: &mut BitReader, version: u64, of: NumberType) -> Result<Mode> {
        let width = of.width();
        match (reader.read(4), of.is_float()) {
            (0, _) => Ok(Mode::Classic),
            (1, _) if version == 0 => {
                let message = "the GCD mode of pco 0.0.0, which later releases dropped, is not supported";
                Err(fault(reader, ErrorKind::Unsupported, message))
            }
            (1, false) => match reader.read_wide(width.0) {
                0 => Err(corrupt(reader, "the base of the integer multiples is zero")),
                base => Ok(Mode::IntMult { base }),
            },
            (2, true) => match width.float_of_rank(reader.read_wide(width.0)) {
                base if (1..width.infinity()).contains(&width.magnitude(base)) => {
                    Ok(Mode::FloatMult { base })
                }
                _ => Err(corrupt(reader, "the base of the float multiples is zero or not finite")),
            },
            (3, true) => match reader.read(8) as u32 {
                low_bits if (1..=width.mantissa_bits()).contains(&low_bits) => {
                    Ok(Mode::FloatQuant { low_bits })
                }
                low_bits => Err(corrupt(reader, format!("{of:?} numbers cannot be split at bit {low_bits}"))),
            },
            (code @ 1..=3, _) => {
                Err(corrupt(reader, format!("mode {code} does not apply to {of:?} numbers")))
            }
            (4, _) => self.read_dictionary(reader, of).map(|()| Mode::Dict),
            (code, _) => Err(corrupt(reader, format!("mode {code} is unknown"))),
        }
    }

    fn read_dictionary(&mut self, reader: &mut BitReader, of: NumberType) -> Result<()> {
        let (len, width) = (reader.read(25) as usize, of.width());
        finish_byte(reader)?;
        require(reader, len, width.0)?;
        self.dictionary.clear();
        memory::reserve(&mut self.dictionary, len)?;
        let number = |rank| if of.is_float() { width.float_of_rank(rank) } else { rank ^ of.integer_flip() };
        self.dictionary.extend((0..len).map(|_| number(reader.read_wide(width.0))));
        Ok(())
    }

    fn read_deltas(&mut self, reader: &mut BitReader) -> Result<[Delta; 2]> {
        let delta = match reader.read(4) {
            0 => return Ok([Delta::None; 2]),
            1 => match reader.read(3) as usize {
                0 => return Err(corrupt(reader, "the order of consecutive differences is zero")),
                order => Delta::Consecutive { order },
            },
            2 => {
                let (window_log, state_log) = (reader.read(5) as u32 + 1, reader.read(4) as u32);
                if !(state_log..=MAX_PAGE_LEN.ilog2()).contains(&window_log) {
                    let message =
                        format!("a lookback window of 2^{window_log} is not from 2^{state_log} to 2^24");
                    return Err(corrupt(reader, message));
                }
                Delta::Lookback { window_log, state_log }
            }
            3 => return Ok([self.read_kernel(reader)?, Delta::None]),
            code => return Err(corrupt(reader, format!("delta encoding {code} is unknown"))),
        };
        // The flag `both`.
        Ok([delta, if reader.read(1) == 1 { delta } else { Delta::None }])
    }

    fn read_kernel(&mut self, reader: &mut BitReader) -> Result<Delta> {
        let Self { kernel, width: Width(bits), .. } = self;
        kernel.shift = reader.read(5) as u32;
        kernel.bias = reader.read_wide(64) as i64 ^ i64::MIN;
        let order = reader.read(5) as usize + 1;
        kernel.weights[..order].fill_with(|| reader.read(32) as i32 ^ i32::MIN);
        if *bits == 64 {
            return Err(corrupt(reader, "convolution does not apply to 64-bit values"));
        }
        // Values are below 2^bits, so this bounds every partial sum of `convolve`. It must fit a signed
        // integer of twice the width, and so an `i64`.
        let gain: u128 = kernel.weights[..order].iter().map(|weight| u128::from(weight.unsigned_abs())).sum();
        let largest_sum = u128::from(kernel.bias.unsigned_abs()) + (gain << *bits);
        if kernel.shift >= 2 * *bits || largest_sum >> (2 * *bits - 1) != 0 {
            return Err(corrupt(reader, "the convolution could overflow"));
        }
        Ok(Delta::Conv { order })
    }
}
