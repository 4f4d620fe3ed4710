//! All that the encoder and the decoder must agree on.

use alloc::format;

use zcodecs_kernels::bits::BitReader;

use crate::budget::Budget;
use crate::grid::Grid;
use crate::{Error, ErrorKind, Mode, NAME, NumberType, Result, header};

/// An array's type and shape, its compression mode, and whether its stream has a header.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub(crate) number_type: NumberType,
    pub(crate) grid: Grid,
    pub(crate) budget: Budget,
    pub(crate) header: bool,
    /// The largest error that the encoder accepts, if the mode states one.
    pub(crate) tolerance: Option<f64>,
}

/// Settings are equal if they describe the same streams, which keep only a tolerance's exponent.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let stream = |of: &Self| (of.number_type, of.grid, of.budget, of.header);
        stream(self) == stream(other)
    }
}

impl Eq for Settings {}

impl Settings {
    /// Settings for a stream with no header. `shape` is in C order and has at most four lengths. An empty
    /// one stands for a single element.
    pub fn new(number_type: NumberType, shape: &[usize], mode: Mode) -> Result<Self> {
        let fail = |kind, message| Error::new(kind, message).in_codec(NAME);
        if shape.len() > 4 {
            let message = format!("an array can have 4 dimensions at most, not {}", shape.len());
            return Err(fail(ErrorKind::Config, message));
        }
        let mut grid = Grid { lengths: [1; 4], rank: shape.len().max(1) };
        grid.lengths[4 - shape.len()..].copy_from_slice(shape);
        let len = shape.iter().try_fold(number_type.size(), |len, &length| len.checked_mul(length.max(1)));
        if len.is_none() {
            return Err(fail(
                ErrorKind::Limit,
                format!("an array of shape {shape:?} does not fit in memory"),
            ));
        }
        let budget =
            Budget::new(mode, number_type, grid.block_len()).map_err(|error| error.in_codec(NAME))?;
        let tolerance =
            if let Mode::FixedAccuracy(tolerance @ 0.0..) = mode { Some(tolerance) } else { None };
        Ok(Self { number_type, grid, budget, header: false, tolerance })
    }

    /// The same, for a stream with a full header, as zfpy writes it.
    ///
    /// A header holds lengths from 1 to 2⁴⁸, 2²⁴, 2¹⁶ or 2¹², for one, two, three or four dimensions.
    pub fn with_header(self) -> Result<Self> {
        let most = 1u64 << header::length_bits(self.grid.rank);
        if self.shape().iter().any(|&length| !(1..=most).contains(&(length as u64))) {
            let message =
                format!("a header holds lengths from 1 to {most}, not the shape {:?}", self.shape());
            return Err(Error::new(ErrorKind::Config, message).in_codec(NAME));
        }
        Ok(Self { header: true, budget: header::representable(self.budget), ..self })
    }

    /// The settings in the header that `data` starts with.
    pub fn from_header(data: &[u8]) -> Result<Self> {
        Self::read_header(&mut BitReader::new(data)).map_err(|error| error.in_codec(NAME))
    }

    /// A header is held to the same rules as a caller's settings.
    pub(crate) fn read_header(reader: &mut BitReader) -> Result<Self> {
        let header::Header { number_type, shape, rank, budget } = header::read(reader)?;
        let Budget { min_bits, max_bits, max_precision, min_exponent } = budget;
        let mode = Mode::Expert { min_bits, max_bits, max_precision, min_exponent };
        Self::new(number_type, &shape[..rank], mode).and_then(Self::with_header).map_err(|error| {
            let kind = if error.kind() == ErrorKind::Config { ErrorKind::Corrupt } else { error.kind() };
            Error::new(kind, format!("in the header, {}", error.message())).at_byte(4)
        })
    }

    /// The type of the array's elements.
    pub fn number_type(&self) -> NumberType {
        self.number_type
    }

    /// The array's shape, in C order.
    pub fn shape(&self) -> &[usize] {
        self.grid.shape()
    }

    pub(crate) fn array_len(&self) -> usize {
        self.grid.element_count() * self.number_type.size()
    }

    pub(crate) fn check_array(&self, data: &[u8]) -> Result<()> {
        if data.len() == self.array_len() {
            return Ok(());
        }
        let message = format!("the array should have {} bytes, not {}", self.array_len(), data.len());
        Err(Error::new(ErrorKind::Usage, message).in_codec(NAME))
    }
}

/// Picks the instance of a function for the word and the block length that some settings call for.
macro_rules! instance {
    ($function:ident, $settings:expr) => {
        match ($settings.number_type.size(), $settings.grid.rank) {
            (8, 1) => $function::<u64, 4>,
            (8, 2) => $function::<u64, 16>,
            (8, 3) => $function::<u64, 64>,
            (8, _) => $function::<u64, 256>,
            (_, 1) => $function::<u32, 4>,
            (_, 2) => $function::<u32, 16>,
            (_, 3) => $function::<u32, 64>,
            (_, _) => $function::<u32, 256>,
        }
    };
}
pub(crate) use instance;
