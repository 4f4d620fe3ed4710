//! What the next bits of the stream stand for.

use super::code::Codes;
use crate::format::*;

/// An entry of a look-up table. Its low 6 bits say how many bits it takes from the stream.
///
/// A plain entry is up to two literals and then perhaps a short match's length. Bits 6 and 7 count the
/// literals, the next two bytes hold them, and the top byte is the length or 0.
///
/// Any other entry is a span: a base in the top half, and below that how many of its bits come before the
/// extra ones. In the main table its top bit is set. The constants are spans whose value is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry(pub u32);

const ONE_LITERAL: u32 = 1 << 6;
const SPAN: u32 = 1 << 31;

impl Entry {
    /// The codeword is longer than the table's index.
    pub const LONG: Self = Self(SPAN);
    pub const INVALID: Self = Self(SPAN | 1 << 8);
    /// The codeword is too long for the distance table, or stands for nothing.
    pub const NO_DISTANCE: Self = Self(0);
    /// Its codeword's length is added to this.
    const END: Self = Self(SPAN | 32 << 8);

    #[inline(always)]
    pub const fn of_span(span: Span, length: usize) -> Self {
        Self((span.base as u32) << 16 | (length as u32) << 8 | (length as u32 + span.extra_bits as u32))
    }

    #[inline(always)]
    pub fn of_literal(byte: usize, length: usize) -> Self {
        Self((byte << 8 | length) as u32 | ONE_LITERAL)
    }

    #[inline(always)]
    pub fn of_length(len: usize, length: usize) -> Self {
        Self((len << 24 | length) as u32)
    }

    #[inline(always)]
    pub fn of_main(symbol: usize, length: usize) -> Self {
        match LENGTHS.get(symbol.wrapping_sub(FIRST_LENGTH)) {
            Some(span) if span.base <= 10 => Self::of_length(span.base.into(), length),
            Some(&span) => Self(Self::of_span(span, length).0 | SPAN),
            None if symbol < END_OF_BLOCK => Self::of_literal(symbol, length),
            None if symbol == END_OF_BLOCK => Self(Self::END.0 + length as u32),
            None => Self::INVALID,
        }
    }

    #[inline(always)]
    pub fn of_distance(symbol: usize, length: usize) -> Self {
        DISTANCES.get(symbol).map_or(Self::NO_DISTANCE, |&span| Self::of_span(span, length))
    }

    /// The entry for bits at which a main table of `known` index bits has [`Entry::LONG`].
    #[inline(always)]
    pub fn of_long_main(codes: &Codes, bits: u64, known: usize) -> Self {
        codes
            .both()
            .0
            .search(bits as u16, known)
            .map_or(Self::INVALID, |(symbol, length)| Self::of_main(symbol, length))
    }

    /// The entry for bits at which a distance table of `known` index bits has [`Entry::NO_DISTANCE`].
    #[inline(always)]
    pub fn of_long_distance(codes: &Codes, bits: u64, known: usize) -> Self {
        let found = codes.both().1.search(bits as u16, known);
        found.map_or(Self::NO_DISTANCE, |(symbol, length)| Self::of_distance(symbol, length))
    }

    /// What a single plain entry adds to that of a literal before it.
    #[inline(always)]
    pub fn as_second(self) -> u32 {
        self.0 & !0xff00 | (self.0 & 0xff00) << 8
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.0 & SPAN == 0
    }

    #[inline(always)]
    pub fn is_literals(self) -> bool {
        self.0 < 1 << 24
    }

    #[inline(always)]
    pub fn is_end(self) -> bool {
        self.0 & !63 == Self::END.0
    }

    /// Both literal places of a plain entry, and how many of them count.
    #[inline(always)]
    pub fn literals(self) -> ([u8; 2], usize) {
        (((self.0 >> 8) as u16).to_le_bytes(), usize::from(self.0 as u8) >> 6)
    }

    /// The match length of a plain entry.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0 >> 24) as usize
    }

    /// The match length of any other main entry.
    #[inline(always)]
    pub fn long_len(self, bits: u64) -> usize {
        self.value(bits) - (SPAN >> 16) as usize
    }

    /// The same without its extra bits.
    #[inline(always)]
    pub fn long_len_base(self) -> u16 {
        ((self.0 & !SPAN) >> 16) as u16
    }

    /// The value of a span, when `bits` is what it was looked up with.
    #[inline(always)]
    pub fn value(self, bits: u64) -> usize {
        (self.0 >> 16) as usize + (bits & ((1 << (self.0 & 63)) - 1)).wrapping_shr(self.0 >> 8) as usize
    }
}
