//! The units of NumPy's dates and durations.

/// A unit of time. `Generic` is NumPy's unspecified one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum TimeUnit {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
    Nanosecond,
    Picosecond,
    Femtosecond,
    Attosecond,
    Generic,
}

impl TimeUnit {
    /// The usual spelling of each unit comes first, in the order of the variants.
    pub(crate) const NAMES: [(&'static str, Self); 15] = [
        ("Y", Self::Year),
        ("M", Self::Month),
        ("W", Self::Week),
        ("D", Self::Day),
        ("h", Self::Hour),
        ("m", Self::Minute),
        ("s", Self::Second),
        ("ms", Self::Millisecond),
        ("us", Self::Microsecond),
        ("ns", Self::Nanosecond),
        ("ps", Self::Picosecond),
        ("fs", Self::Femtosecond),
        ("as", Self::Attosecond),
        ("generic", Self::Generic),
        ("μs", Self::Microsecond),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// The time that one step of a date or duration stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimeScale {
    unit: TimeUnit,
    factor: u32,
}

impl TimeScale {
    pub(crate) const MAX_FACTOR: u32 = i32::MAX as u32;

    /// `factor` times `unit`. `None` unless the factor is from 1 to 2^31 - 1.
    pub fn new(unit: TimeUnit, factor: u32) -> Option<Self> {
        (1..=Self::MAX_FACTOR).contains(&factor).then_some(Self { unit, factor })
    }

    /// The unit.
    pub fn unit(self) -> TimeUnit {
        self.unit
    }

    /// The units in one step.
    pub fn factor(self) -> u32 {
        self.factor
    }
}
