//! The floating-point types, and exact conversion to and from them.

/// A floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatType {
    /// `float16`.
    Float16,
    /// `float32`.
    Float32,
    /// `float64`.
    Float64,
    /// `bfloat16`.
    BFloat16,
    /// `float8_e3m4`.
    Float8E3M4,
    /// `float8_e4m3`.
    Float8E4M3,
    /// `float8_e4m3fn`.
    Float8E4M3Fn,
    /// `float8_e4m3fnuz`.
    Float8E4M3Fnuz,
    /// `float8_e4m3b11fnuz`.
    Float8E4M3B11Fnuz,
    /// `float8_e5m2`.
    Float8E5M2,
    /// `float8_e5m2fnuz`.
    Float8E5M2Fnuz,
    /// `float8_e8m0fnu`.
    Float8E8M0Fnu,
    /// `float6_e2m3fn`.
    Float6E2M3Fn,
    /// `float6_e3m2fn`.
    Float6E3M2Fn,
    /// `float4_e2m1fn`.
    Float4E2M1Fn,
}

/// Which neighbour stands for a value that a type lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// The nearer, and the even one at a tie.
    #[default]
    NearestEven,
    /// The nearer, and the one further from zero at a tie.
    NearestAway,
    /// The one nearer to zero.
    TowardsZero,
    /// The greater.
    TowardsPositive,
    /// The lesser.
    TowardsNegative,
}

impl Rounding {
    /// The magnitude of `±magnitude / 2^shift`, rounded to an integer.
    #[inline]
    pub fn shift_right(self, negative: bool, magnitude: u64, shift: u32) -> u64 {
        // Every shift past 64 leaves less than a half, as 65 does.
        let shift = shift.min(65);
        let whole = (u128::from(magnitude) >> shift) as u64;
        let twice_rest = (u128::from(magnitude) - (u128::from(whole) << shift)) * 2;
        let one = 1 << shift;
        let up = match self {
            Self::NearestEven => twice_rest + u128::from(whole & 1) > one,
            Self::NearestAway => twice_rest >= one,
            Self::TowardsZero => false,
            Self::TowardsPositive => twice_rest > 0 && !negative,
            Self::TowardsNegative => twice_rest > 0 && negative,
        };
        whole + u64::from(up)
    }
}

/// How a type spends the bit patterns that are not ordinary numbers.
#[derive(Clone, Copy)]
enum Specials {
    /// The largest exponent is an infinity with a mantissa of zero, and NaN with any other.
    Ieee,
    /// No infinities; the largest magnitude is NaN.
    NanAtTop,
    /// No infinities; the pattern of negative zero is NaN.
    NanForNegativeZero,
    /// No sign, no zero and no infinities; the largest pattern is NaN.
    PowersOfTwo,
    /// There are none.
    Finite,
}

/// The name, exponent bits, mantissa bits and bias of each type, in the order of the variants.
const TYPES: [(FloatType, &str, u32, u32, i32, Specials); 15] = [
    (FloatType::Float16, "float16", 5, 10, 15, Specials::Ieee),
    (FloatType::Float32, "float32", 8, 23, 127, Specials::Ieee),
    (FloatType::Float64, "float64", 11, 52, 1023, Specials::Ieee),
    (FloatType::BFloat16, "bfloat16", 8, 7, 127, Specials::Ieee),
    (FloatType::Float8E3M4, "float8_e3m4", 3, 4, 3, Specials::Ieee),
    (FloatType::Float8E4M3, "float8_e4m3", 4, 3, 7, Specials::Ieee),
    (FloatType::Float8E4M3Fn, "float8_e4m3fn", 4, 3, 7, Specials::NanAtTop),
    (FloatType::Float8E4M3Fnuz, "float8_e4m3fnuz", 4, 3, 8, Specials::NanForNegativeZero),
    (FloatType::Float8E4M3B11Fnuz, "float8_e4m3b11fnuz", 4, 3, 11, Specials::NanForNegativeZero),
    (FloatType::Float8E5M2, "float8_e5m2", 5, 2, 15, Specials::Ieee),
    (FloatType::Float8E5M2Fnuz, "float8_e5m2fnuz", 5, 2, 16, Specials::NanForNegativeZero),
    (FloatType::Float8E8M0Fnu, "float8_e8m0fnu", 8, 0, 127, Specials::PowersOfTwo),
    (FloatType::Float6E2M3Fn, "float6_e2m3fn", 2, 3, 1, Specials::Finite),
    (FloatType::Float6E3M2Fn, "float6_e3m2fn", 3, 2, 3, Specials::Finite),
    (FloatType::Float4E2M1Fn, "float4_e2m1fn", 2, 1, 1, Specials::Finite),
];

/// Values are passed as their bit patterns, in the low bits of a `u64`.
impl FloatType {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(crate) const fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    /// The stored bits of the mantissa.
    pub const fn mantissa_bits(self) -> u32 {
        TYPES[self as usize].3
    }

    const fn magnitude_bits(self) -> u32 {
        TYPES[self as usize].2 + self.mantissa_bits()
    }

    const fn bias(self) -> i32 {
        TYPES[self as usize].4
    }

    const fn specials(self) -> Specials {
        TYPES[self as usize].5
    }

    const fn is_unsigned(self) -> bool {
        matches!(self.specials(), Specials::PowersOfTwo)
    }

    /// The width in bits.
    pub const fn bits(self) -> u32 {
        // Apart from `TYPES`, so that a program that only sizes elements links no names.
        const BITS: [u8; TYPES.len()] = {
            let (mut bits, mut index) = ([0; TYPES.len()], 0);
            while index < bits.len() {
                let float = TYPES[index].0;
                bits[index] = float.magnitude_bits() as u8 + !float.is_unsigned() as u8;
                index += 1;
            }
            bits
        };
        BITS[self as usize] as u32
    }

    /// The bytes that an element takes.
    pub const fn size(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// The largest finite value.
    pub const fn max(self) -> u64 {
        let all = (1 << self.magnitude_bits()) - 1;
        match self.specials() {
            Specials::Ieee => all - (1 << self.mantissa_bits()),
            Specials::NanAtTop | Specials::PowersOfTwo => all - 1,
            Specials::NanForNegativeZero | Specials::Finite => all,
        }
    }

    /// The value that `"NaN"` means, if the type has one.
    pub const fn nan(self) -> Option<u64> {
        match self.specials() {
            Specials::Ieee => Some(self.max() + 1 + (1 << (self.mantissa_bits() - 1))),
            Specials::Finite => None,
            _ => Some(self.max() + 1),
        }
    }

    /// Whether this little-endian element is a NaN of any sign and payload.
    pub(crate) fn is_nan(self, element: &[u8]) -> bool {
        let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let magnitude = bits & ((1 << self.magnitude_bits()) - 1);
        Some(bits) == self.nan() || magnitude > self.infinity(false).unwrap_or(self.max())
    }

    /// An infinity, if the type has them.
    pub const fn infinity(self, negative: bool) -> Option<u64> {
        match self.specials() {
            Specials::Ieee => Some((self.max() + 1) | (negative as u64) << self.magnitude_bits()),
            _ => None,
        }
    }

    /// The value as an `f64`, which holds every value of every type exactly.
    pub fn to_f64(self, bits: u64) -> f64 {
        if self == Self::Float64 {
            return f64::from_bits(bits);
        }
        let magnitude = bits & ((1 << self.magnitude_bits()) - 1);
        let negative = !self.is_unsigned() && bits >> self.magnitude_bits() & 1 == 1;
        let value = if Some(magnitude) == self.infinity(false) {
            f64::INFINITY
        } else if magnitude > self.max() {
            f64::NAN
        } else if negative && magnitude == 0 && matches!(self.specials(), Specials::NanForNegativeZero) {
            return f64::NAN;
        } else {
            let field = magnitude >> self.mantissa_bits();
            let normal = field > 0 || self.is_unsigned();
            let significand =
                magnitude - (field << self.mantissa_bits()) + (u64::from(normal) << self.mantissa_bits());
            let exponent = field as i32 + i32::from(!normal) - self.bias() - self.mantissa_bits() as i32;
            // 2 to the `exponent`, which for these types is far inside the range of an `f64`.
            significand as f64 * f64::from_bits(((exponent + 1023) as u64) << 52)
        };
        if negative { -value } else { value }
    }

    /// `±significand × 2^exponent`, rounded once. `None` if the result is outside the finite range.
    pub fn round(self, negative: bool, significand: u64, exponent: i16, rounding: Rounding) -> Option<u64> {
        if self.is_unsigned() && (negative || significand == 0) {
            return None;
        }
        let (exponent, mantissa_bits) = (i32::from(exponent), self.mantissa_bits() as i32);
        let mut magnitude = 0;
        if significand != 0 {
            // The biased exponent of the leading bit. Subnormal numbers have the spacing of field 1.
            let mut field = exponent + significand.ilog2() as i32 + self.bias();
            if !self.is_unsigned() {
                field = field.max(1);
            }
            // `units` counts the spacing of numbers with that exponent.
            let shift = field - self.bias() - mantissa_bits - exponent;
            let units = match u32::try_from(shift) {
                Ok(shift) => rounding.shift_right(negative, significand, shift),
                Err(_) => significand << -shift,
            };
            // The leading bit of `units` adds one to the field, and so does a carry out of the mantissa.
            let pattern = (i128::from(field - 1) << mantissa_bits) + i128::from(units);
            magnitude = u64::try_from(pattern).ok().filter(|&pattern| pattern <= self.max())?;
        }
        let signed = magnitude != 0 || !matches!(self.specials(), Specials::NanForNegativeZero);
        Some(magnitude | u64::from(negative && signed) << self.magnitude_bits())
    }

    /// `value`, rounded once. `None` if it is out of range, or a NaN or infinity that the type lacks.
    pub fn from_f64(self, value: f64, rounding: Rounding) -> Option<u64> {
        let (field, fraction) = ((value.to_bits() >> 52 & 0x7ff) as i16, value.to_bits() & ((1 << 52) - 1));
        let negative = value.is_sign_negative();
        match field {
            0x7ff if fraction != 0 => self.nan(),
            0x7ff => self.infinity(negative),
            0 => self.round(negative, fraction, -1074, rounding),
            _ => self.round(negative, fraction | 1 << 52, field - 1075, rounding),
        }
    }
}
