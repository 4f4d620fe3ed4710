//! The units of NumPy's dates and durations.

/// A unit of time. `Generic` is NumPy's unspecified one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeUnit {
    /// `Y` in metadata.
    Year,
    /// `M` in metadata.
    Month,
    /// `W` in metadata.
    Week,
    /// `D` in metadata.
    Day,
    /// `h` in metadata.
    Hour,
    /// `m` in metadata.
    Minute,
    /// `s` in metadata.
    Second,
    /// `ms` in metadata.
    Millisecond,
    /// `us` in metadata.
    Microsecond,
    /// `ns` in metadata.
    Nanosecond,
    /// `ps` in metadata.
    Picosecond,
    /// `fs` in metadata.
    Femtosecond,
    /// `as` in metadata.
    Attosecond,
    /// `generic` in metadata: a count with no unit.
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
