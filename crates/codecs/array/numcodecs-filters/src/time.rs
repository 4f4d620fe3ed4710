//! Dates and durations from one unit to another, as NumPy converts them: rounding down, and keeping NaT.

use zcodecs_core::codec::Fidelity;
use zcodecs_core::{DataType, TimeScale, TimeUnit};

use crate::range::Conversion;

pub(crate) const NOT_A_TIME: i64 = i64::MIN;

/// The Gregorian calendar repeats after 400 years, which have this many days and months.
const CYCLE_DAYS: i128 = 146_097;
const CYCLE_MONTHS: i128 = 4800;
/// In attoseconds, NumPy's finest unit.
const SECOND: i128 = 10i128.pow(18);
const DAY: i128 = 86_400 * SECOND;

/// One step of a time type.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Attoseconds(i128),
    /// Only in dates. As a duration, a month has its mean length.
    Months(i128),
}

impl Step {
    /// The longest, 2^31 years, is below 2^116 attoseconds.
    fn of(scale: TimeScale, is_date: bool) -> Option<Self> {
        let factor = i128::from(scale.factor());
        let months = |count| {
            if is_date {
                Self::Months(count)
            } else {
                Self::Attoseconds(count * (CYCLE_DAYS * DAY / CYCLE_MONTHS))
            }
        };
        let attoseconds = match scale.unit() {
            TimeUnit::Year => return Some(months(12 * factor)),
            TimeUnit::Month => return Some(months(factor)),
            TimeUnit::Week => 7 * DAY,
            TimeUnit::Day => DAY,
            TimeUnit::Hour => 3600 * SECOND,
            TimeUnit::Minute => 60 * SECOND,
            TimeUnit::Second => SECOND,
            TimeUnit::Millisecond => 10i128.pow(15),
            TimeUnit::Microsecond => 10i128.pow(12),
            TimeUnit::Nanosecond => 10i128.pow(9),
            TimeUnit::Picosecond => 10i128.pow(6),
            TimeUnit::Femtosecond => 1000,
            TimeUnit::Attosecond => 1,
            _ => return None,
        };
        Some(Self::Attoseconds(factor * attoseconds))
    }
}

/// A fraction in its lowest terms.
#[derive(Clone, Copy, Debug)]
struct Ratio(i128, i128);

impl Ratio {
    fn new(numerator: i128, denominator: i128) -> Self {
        let (mut divisor, mut rest) = (numerator, denominator);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Self(numerator / divisor, denominator / divisor)
    }

    fn times(self, count: i128) -> Option<i128> {
        Some(count.checked_mul(self.0)?.div_euclid(self.1))
    }
}

/// Takes a count of one step to a count of another, by way of the calendar if just one is in months.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rescale {
    before: Ratio,
    calendar: Option<fn(i128) -> i128>,
    after: Ratio,
}

impl Rescale {
    fn new(from: Step, to: Step) -> Self {
        type Calendar = Option<fn(i128) -> i128>;
        let (before, calendar, after): (_, Calendar, _) = match (from, to) {
            (Step::Months(from), Step::Attoseconds(to)) => {
                (Ratio(from, 1), Some(first_day), Ratio::new(DAY, to))
            }
            (Step::Attoseconds(from), Step::Months(to)) => {
                (Ratio::new(from, DAY), Some(month_of), Ratio(1, to))
            }
            (Step::Months(from), Step::Months(to)) | (Step::Attoseconds(from), Step::Attoseconds(to)) => {
                (Ratio::new(from, to), None, Ratio(1, 1))
            }
        };
        Self { before, calendar, after }
    }

    /// `None` if the result is out of range.
    pub fn apply(self, time: i64) -> Option<i64> {
        if time == NOT_A_TIME {
            return Some(time);
        }
        // No result that fits comes from a count past 2^100, and below that the calendar cannot overflow.
        let count = self.before.times(time.into()).filter(|count| count.unsigned_abs() < 1 << 100)?;
        let count = self.after.times(self.calendar.map_or(count, |calendar| calendar(count)))?;
        i64::try_from(count).ok().filter(|&time| time != NOT_A_TIME)
    }

    /// Times that are out of range become NaT, and the result says whether there were none.
    fn run(self, input: &[u8], output: &mut [u8]) -> bool {
        input.as_chunks().0.iter().zip(output.as_chunks_mut().0).fold(true, |all, (from, to)| {
            let time = self.apply(i64::from_le_bytes(*from));
            *to = time.unwrap_or(NOT_A_TIME).to_le_bytes();
            all & time.is_some()
        })
    }
}

/// The day on which a month starts, both counted from the start of 1970.
fn first_day(month: i128) -> i128 {
    const DAYS_BEFORE: [i128; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let leap_years_through = |year: i128| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let (years, month) = (month.div_euclid(12), month.rem_euclid(12) as usize);
    let last_february = 1969 + years + i128::from(month >= 2);
    365 * years + DAYS_BEFORE[month] + leap_years_through(last_february) - leap_years_through(1969)
}

/// The month that holds a day, both counted from the start of 1970.
fn month_of(day: i128) -> i128 {
    // No month starts more than a few days from where months of the mean length would.
    let guess = (day * CYCLE_MONTHS).div_euclid(CYCLE_DAYS);
    guess + i128::from(first_day(guess + 1) <= day) - i128::from(first_day(guess) > day)
}

/// A change of unit. As a [`Conversion`], it is `astype`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    pub encode: Rescale,
    pub decode: Rescale,
}

impl Units {
    /// `None` where NumPy keeps the count: between a date and a duration, or with the generic unit.
    pub fn between(decoded: &DataType, encoded: &DataType) -> Option<Self> {
        let ((DataType::DateTime(from), DataType::DateTime(to))
        | (DataType::TimeDelta(from), DataType::TimeDelta(to))) = (decoded, encoded)
        else {
            return None;
        };
        let is_date = matches!(decoded, DataType::DateTime(_));
        let (from, to) = (Step::of(*from, is_date)?, Step::of(*to, is_date)?);
        (from != to).then(|| Self { encode: Rescale::new(from, to), decode: Rescale::new(to, from) })
    }
}

impl Conversion for Units {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> bool {
        self.encode.run(decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) {
        self.decode.run(encoded, decoded);
    }

    fn fidelity(&self) -> Fidelity {
        match self.encode {
            Rescale { before: Ratio(_, 1), calendar: None, .. } => Fidelity::Exact,
            Rescale { before: Ratio(1, _), calendar: None, .. } => Fidelity::Idempotent,
            _ => Fidelity::Lossy,
        }
    }
}
