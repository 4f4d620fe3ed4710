//! Casting many values: the CPU's own conversion for a batch, then the exact rule for the few that need it.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, FloatType, IntType, Number, Result, Rounding};
use zcodecs_kernels::numbers::{Arithmetic, BATCH, Batch, Scalar, batches, convert, read_bits, write_bits};
use zcodecs_kernels::with_arithmetic;

use crate::exact::{Real, Rule};

/// With more pairs than this, comparing every element with each is slower than the exact rule.
const MAX_SCREENED_PAIRS: usize = 8;

#[derive(Debug)]
pub(crate) struct Cast {
    rule: Rule,
    /// Keys and results, sorted by key.
    map: Vec<(u64, u64)>,
    screen: Option<Screen>,
}

/// Tells which values the CPU's conversion gets right: those in a range that no pair names.
#[derive(Debug)]
struct Screen {
    /// The type that values are compared in.
    float: FloatType,
    range: [f64; 2],
    keys: Vec<f64>,
}

impl Screen {
    /// `None` where every value takes the exact rule: the CPU lacks one of the types or the rounding, or
    /// there are too many pairs.
    fn new(rule: Rule, keys: Vec<f64>) -> Option<Self> {
        use FloatType::{Float32, Float64};
        let float = match rule.from {
            Real::Int(int) if int.bits() <= 16 => Float32,
            Real::Int(_) => Float64,
            Real::Float(float @ (Float32 | Float64)) => float,
            Real::Float(_) => return None,
        };
        let (least, most) = match rule.to {
            Real::Int(int) => (*int.range().start() as f64, *int.range().end() as f64),
            Real::Float(to @ (Float32 | Float64)) => match (rule.rounding, rule.from) {
                (Rounding::NearestEven, _) => (-to.to_f64(to.max()), to.to_f64(to.max())),
                // The CPU rounds to nearest, so for another rounding it serves only where nothing is rounded.
                (_, Real::Int(_)) => {
                    (-((1u64 << to.mantissa_bits()) as f64), (1u64 << to.mantissa_bits()) as f64)
                }
                (_, Real::Float(from)) if from.size() <= to.size() => (f64::MIN, f64::MAX),
                _ => return None,
            },
            Real::Float(_) => return None,
        };
        // Integers compare exactly only up to 2^53, and the ends must not round outward.
        let exact = if matches!((rule.from, rule.to), (Real::Float(_), Real::Float(_))) {
            float.to_f64(float.max())
        } else {
            (1u64 << 52) as f64
        };
        let inward = |end: f64| {
            float.from_f64(end.clamp(-exact, exact), Rounding::TowardsZero).map(|bits| float.to_f64(bits))
        };
        (keys.len() <= MAX_SCREENED_PAIRS).then_some(Self {
            float,
            range: [inward(least)?, inward(most)?],
            keys,
        })
    }

    /// Whether no value of `int` can need the exact rule.
    fn passes_all(&self, int: IntType) -> bool {
        self.keys.is_empty()
            && self.range[0] <= *int.range().start() as f64
            && *int.range().end() as f64 <= self.range[1]
    }

    /// Marks the values that need the exact rule, and says whether there are any.
    fn mark(&self, values: &[u8], marks: &mut [bool; BATCH]) -> bool {
        with_arithmetic!(self.float, |a| {
            let values = || values.chunks_exact(a.size()).map(|element| a.load(element));
            let [least, most] = self.range.map(|end| a.constant(end));
            let is_outside = |x| !((x >= least) & (x <= most));
            let keys = || self.keys.iter().map(|&key| a.constant(key));
            let mut any = values().fold(false, |any, x| any | is_outside(x));
            for key in keys() {
                any |= values().fold(false, |any, x| any | (x == key));
            }
            if any {
                marks
                    .iter_mut()
                    .zip(values())
                    .for_each(|(mark, x)| *mark = is_outside(x) || keys().any(|key| x == key));
            }
            any
        })
    }
}

impl Cast {
    /// `pairs` hold the bits of an input and of its output.
    pub fn new(rule: Rule, pairs: Vec<(u64, u64)>) -> Self {
        let keys =
            pairs.iter().map(|&(input, _)| rule.from.to_f64(input)).filter(|key| key.is_finite()).collect();
        let mut map: Vec<_> =
            pairs.into_iter().map(|(input, output)| (rule.from.key(input), output)).collect();
        // Stable, so that the first pair for a key stays.
        map.sort_by_key(|pair| pair.0);
        map.dedup_by_key(|pair| pair.0);
        Self { rule, map, screen: Screen::new(rule, keys) }
    }

    pub fn run(&self, input: &[u8], output: &mut [u8]) -> Result<()> {
        let (from, to) = (self.rule.from.size(), self.rule.to.size());
        if let (Some(screen), Real::Int(int)) = (&self.screen, self.rule.from)
            && screen.passes_all(int)
        {
            convert(Scalar::Int(int), input, self.rule.to.scalar(), output);
            return Ok(());
        }
        let (mut batch, mut marks) = (Batch::default(), [true; BATCH]);
        // Masked data repeats one value, so the last exact cast is remembered.
        let mut last = None;
        for (number, (input, output)) in batches(input, from, output, to).enumerate() {
            if self
                .screen
                .as_ref()
                .is_some_and(|screen| !self.convert(screen, input, output, &mut batch, &mut marks))
            {
                continue;
            }
            let elements = input.chunks_exact(from).zip(output.chunks_exact_mut(to)).enumerate();
            for (index, (element, slot)) in elements.filter(|(index, _)| marks[*index]) {
                let bits = read_bits(element);
                let result = match last {
                    Some((known, result)) if known == bits => result,
                    _ => self.exact(bits).ok_or_else(|| self.refusal(element, number * BATCH + index))?,
                };
                last = Some((bits, result));
                write_bits(slot, result);
            }
        }
        Ok(())
    }

    /// Converts a batch as the CPU does, and says whether that leaves any element marked.
    fn convert(
        &self,
        screen: &Screen,
        input: &[u8],
        output: &mut [u8],
        batch: &mut Batch,
        marks: &mut [bool; BATCH],
    ) -> bool {
        let (from, to) = (self.rule.from.scalar(), self.rule.to.scalar());
        let work = &mut batch.0[..input.len() / from.size() * screen.float.size()];
        match (from, to) {
            (Scalar::Float(float), Scalar::Int(_)) => {
                with_arithmetic!(float, |a| match self.rule.rounding {
                    // A loop of its own, in which the usual rounding is a constant.
                    Rounding::NearestEven => a.map(input, work, |x| a.to_integer(x, Rounding::NearestEven)),
                    rounding => a.map(input, work, |x| a.to_integer(x, rounding)),
                });
                convert(from, work, to, output);
                screen.mark(input, marks)
            }
            (Scalar::Float(_), _) => {
                convert(from, input, to, output);
                screen.mark(input, marks)
            }
            _ => {
                convert(from, input, to, output);
                if to == Scalar::Float(screen.float) {
                    return screen.mark(output, marks);
                }
                convert(from, input, Scalar::Float(screen.float), work);
                screen.mark(work, marks)
            }
        }
    }

    fn exact(&self, bits: u64) -> Option<u64> {
        match self.map.binary_search_by_key(&self.rule.from.key(bits), |pair| pair.0) {
            Ok(position) => Some(self.map[position].1),
            Err(_) => self.rule.cast(bits),
        }
    }

    #[cold]
    fn refusal(&self, element: &[u8], index: usize) -> Error {
        let value =
            Number::from_element(&self.rule.from.data_type(), element).unwrap_or(Number::Float(f64::NAN));
        let message = format!("the value {value} cannot be cast to {}", self.rule.to.data_type());
        Error::new(ErrorKind::Value, message).at_element(index as u64)
    }
}
