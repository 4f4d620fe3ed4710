//! Bits with the most significant first, and fundamental sequence codes (section 3.2).

use core::hint::cold_path;

use zcodecs_simd::{window, window_mut};

use crate::settings::GROUP;

/// The bits that one word holds wherever in a byte they start, in whole bytes.
pub const WORD_BITS: u32 = 56;

/// Reads zeros past the end, so its caller checks the position afterwards.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub position: u64,
}

impl Reader<'_> {
    /// The next bits, at the top of a word. At least 57 are real, and the rest are zeros.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = (self.position / 8) as usize;
        let word = window(self.bytes, start)
            .map_or_else(|| last_word(self.bytes, start), |w| u64::from_be_bytes(*w));
        word << (self.position % 8)
    }

    /// Reads 1 to 32 bits.
    #[inline(always)]
    pub fn read(&mut self, count: u32) -> u32 {
        let value = self.peek() >> (64 - count);
        self.position += u64::from(count);
        value as u32
    }

    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.position > 8 * self.bytes.len() as u64
    }

    /// Reads one FS code. It saturates.
    #[inline(always)]
    pub fn read_fs(&mut self) -> u32 {
        let start = self.position;
        loop {
            let word = self.peek();
            if word != 0 || self.overran() {
                self.position += u64::from(word.leading_zeros()) + 1;
                return (self.position - start - 1).try_into().unwrap_or(u32::MAX);
            }
            self.position += u64::from(WORD_BITS);
        }
    }

    /// Reads `count` FS codes, from 1 to a whole group. The other values are arbitrary.
    #[inline(always)]
    pub fn read_fs_group(&mut self, count: usize, values: &mut [u32; GROUP]) {
        // Reversed, each one is cleared by a single step that does not wait for the count of zeros.
        let (mut word, mut ends) = (self.peek().reverse_bits(), [0; GROUP]);
        let mut start = 0;
        for (value, end) in values.iter_mut().zip(&mut ends) {
            let one = word.trailing_zeros();
            word &= word.wrapping_sub(1);
            *value = one.wrapping_sub(start);
            start = one + 1;
            *end = start;
        }
        // The usual counts are a whole group, and one less after a reference.
        let end = match count {
            GROUP => ends[GROUP - 1],
            7 => ends[6],
            _ => {
                values.iter().take(count).fold(0, |end: u32, value| end.wrapping_add(*value).wrapping_add(1))
            }
        };
        if end <= 64 {
            self.position += u64::from(end);
        } else {
            cold_path();
            values.iter_mut().take(count).for_each(|value| *value = self.read_fs());
        }
    }

    /// Shifts `width` more bits into each of a group of values, and moves past those of the first `count`.
    #[inline(always)]
    pub fn append_group(&mut self, count: usize, width: u32, values: &mut [u32; GROUP]) {
        match width {
            ..=7 => self.append::<8>(width, values),
            8..=14 => self.append::<4>(width, values),
            15..=28 => self.append::<2>(width, values),
            _ => self.append::<1>(width, values),
        }
        self.position += count as u64 * u64::from(width);
    }

    /// `N` fields of `width` bits fit [`WORD_BITS`].
    #[inline(always)]
    fn append<const N: usize>(mut self, width: u32, values: &mut [u32; GROUP]) {
        for values in values.as_chunks_mut::<N>().0 {
            let word = self.peek();
            for (index, value) in (0..).zip(values) {
                *value = value.wrapping_shl(width) | ((word << (index * width)) >> (64 - width)) as u32;
            }
            self.position += N as u64 * u64::from(width);
        }
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    u64::from_be_bytes(core::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)))
}

/// Drops what does not fit, so its caller checks the length afterwards.
pub struct Writer<'a> {
    bytes: &'a mut [u8],
    /// The whole bytes so far.
    written: usize,
    /// The low `count` bits, fewer than 8, follow them. They are in the output too.
    bits: u64,
    count: u32,
}

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, written: 0, bits: 0, count: 0 }
    }

    /// Writes 1 to [`WORD_BITS`] bits. `value` has no others set.
    #[inline(always)]
    pub fn write(&mut self, value: u64, count: u32) {
        (self.bits, self.count) = (self.bits << count | value, self.count + count);
        let word = (self.bits << (64 - self.count)).to_be_bytes();
        match window_mut(self.bytes, self.written) {
            Some(target) => *target = word,
            None => write_last(self.bytes, self.written, word),
        }
        self.written += self.count as usize / 8;
        self.count %= 8;
    }

    #[inline(always)]
    pub fn write_fs(&mut self, mut value: u32) {
        while value >= WORD_BITS {
            self.write(0, WORD_BITS);
            value -= WORD_BITS;
        }
        self.write(1, value + 1);
    }

    /// Writes the FS codes of `values`, without their low `shift` bits. Their sum fits 32 bits.
    #[inline(always)]
    pub fn write_fs_all(&mut self, values: &[u32], shift: u32) {
        let (groups, rest) = values.as_chunks::<GROUP>();
        for group in groups {
            self.write_fs_group(group, shift);
        }
        if !rest.is_empty() {
            self.write_fs_group(rest, shift);
        }
    }

    #[inline(always)]
    fn write_fs_group(&mut self, values: &[u32], shift: u32) {
        let (mut word, mut len) = (0u64, 0);
        for value in values {
            let code_len = (value >> shift) + 1;
            (word, len) = (word.wrapping_shl(code_len) | 1, len + code_len);
        }
        if len <= WORD_BITS {
            return self.write(word, len);
        }
        cold_path();
        values.iter().for_each(|value| self.write_fs(value >> shift));
    }

    /// Writes the low 1 to 32 bits of each value.
    #[inline(always)]
    pub fn write_all(&mut self, values: &[u32], width: u32) {
        match width {
            ..=7 => self.write_by::<8>(values, width),
            8..=14 => self.write_by::<4>(values, width),
            15..=28 => self.write_by::<2>(values, width),
            _ => self.write_by::<1>(values, width),
        }
    }

    /// `N` fields of `width` bits fit [`WORD_BITS`].
    #[inline(always)]
    fn write_by<const N: usize>(&mut self, values: &[u32], width: u32) {
        let mask = u32::MAX >> (32 - width);
        let pack =
            |values: &[u32]| values.iter().fold(0, |word, value| word << width | u64::from(value & mask));
        let (words, rest) = values.as_chunks::<N>();
        for word in words {
            self.write(pack(word), N as u32 * width);
        }
        if !rest.is_empty() {
            self.write(pack(rest), rest.len() as u32 * width);
        }
    }

    /// Fills up the last byte with zeros.
    #[inline(always)]
    pub fn align(&mut self) {
        (self.written, self.count) = (self.written + usize::from(self.count > 0), 0);
    }

    /// The length in bytes, if it all fitted.
    pub fn finish(mut self) -> Option<usize> {
        self.align();
        (self.written <= self.bytes.len()).then_some(self.written)
    }
}

#[cold]
fn write_last(bytes: &mut [u8], start: usize, word: [u8; 8]) {
    bytes.iter_mut().skip(start).zip(word).for_each(|(slot, byte)| *slot = byte);
}
