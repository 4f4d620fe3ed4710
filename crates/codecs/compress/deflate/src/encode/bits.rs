//! Writing bits, lowest first (RFC 1951, 3.1.1).

use core::hint::cold_path;

use zcodecs_kernels::output::CAREFUL_ONLY;
use zcodecs_simd::{store, window_mut};

/// The output has no room.
#[derive(Debug)]
pub struct Full;

/// The bits that do not fill a byte, between two calls.
#[derive(Clone, Copy)]
pub struct Carry {
    buffer: u8,
    count: u8,
}

impl Carry {
    pub const NONE: Self = Self { buffer: 0, count: 0 };
}

pub struct Bits<'a> {
    output: &'a mut [u8],
    position: usize,
    /// The bits that do not yet fill a byte.
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(output: &'a mut [u8], carry: Carry) -> Self {
        Self { output, position: 0, buffer: carry.buffer.into(), count: carry.count.into() }
    }

    pub fn carry(&self) -> Carry {
        Carry { buffer: self.buffer as u8, count: self.count as u8 }
    }

    pub fn whole_bytes(&self) -> usize {
        self.position
    }

    /// How many bits of the next byte are taken.
    pub fn spare_bits(&self) -> u32 {
        self.count
    }

    /// Fails unless `count` more bits fit.
    pub fn reserve(&self, count: u32) -> Result<(), Full> {
        if (self.count + count).div_ceil(8) as usize <= self.output.len() - self.position {
            Ok(())
        } else {
            Err(Full)
        }
    }

    /// Writes a value of up to 32 bits, whose room must have been reserved.
    #[inline(always)]
    pub fn put(&mut self, value: impl Into<u64>, width: u32) {
        if CAREFUL_ONLY {
            return self.put_one(value.into(), width);
        }
        self.buffer |= value.into() << self.count;
        self.count += width;
        let (room, bytes) = (&mut self.output[self.position..], self.buffer.to_le_bytes());
        match room.first_chunk_mut() {
            Some(word) => *word = bytes,
            None => room.copy_from_slice(&bytes[..room.len()]),
        }
        self.position += self.count as usize / 8;
        self.buffer >>= self.count & 56;
        self.count %= 8;
    }

    #[inline(never)]
    fn put_one(&mut self, value: u64, width: u32) {
        self.put_by_bytes(&[()], |()| (value, width));
    }

    /// For a microcontroller, to which 64-bit shifts and stores cost more than a loop. No value has over 32 bits.
    #[inline(always)]
    fn put_by_bytes<T: Copy>(&mut self, items: &[T], encode: impl Fn(T) -> (u64, u32)) {
        let (mut position, mut low, mut count) = (self.position, self.buffer as u32, self.count);
        let output = &mut *self.output;
        for &item in items {
            let (value, width) = encode(item);
            let mut rest = value as u32 >> (8 - count);
            (low, count) = (low | (value as u32) << count, count + width);
            while count >= 8 {
                output[position] = low as u8;
                (position, low, rest, count) = (position + 1, rest, rest >> 8, count - 8);
            }
        }
        (self.position, self.buffer, self.count) = (position, low.into(), count);
    }

    /// Writes the bits that `encode` gives for each item, with their number.
    ///
    /// No two neighbours may have more than 56 bits. Four mostly have no more either, and take one write.
    #[inline(always)]
    pub fn put_each<T: Copy>(&mut self, items: &[T], encode: impl Fn(T) -> (u64, u32)) {
        if CAREFUL_ONLY {
            return self.put_by_bytes(items, encode);
        }
        // Copies stay in registers, where fields would be stored at every turn.
        let Bits { output, mut position, mut buffer, mut count } =
            Bits { output: &mut *self.output, ..*self };
        let mut groups = items.as_chunks().0.iter();
        while let Some(window) = window_mut::<16>(output, position)
            && let Some(&[a, b, c, d]) = groups.next()
        {
            let join =
                |first: (u64, u32), second: (u64, u32)| (first.0 | second.0 << first.1, first.1 + second.1);
            (buffer, count) = join((buffer, count), join(encode(a), encode(b)));
            let second = join(encode(c), encode(d));
            if count + second.1 >= u64::BITS {
                cold_path();
                store(window, buffer.to_le_bytes());
                let written = count as usize / 8 % 8;
                (buffer, count) = join((buffer >> (count & 56), count % 8), second);
                store(&mut window[written..], buffer.to_le_bytes());
                position += written;
            } else {
                (buffer, count) = join((buffer, count), second);
                store(window, buffer.to_le_bytes());
            }
            (position, buffer, count) = (position + count as usize / 8, buffer >> (count & 56), count % 8);
        }
        (self.position, self.buffer, self.count) = (position, buffer, count);
        let items = &items[items.len() / 4 * 4 - 4 * groups.len()..];
        items.iter().map(|&item| encode(item)).for_each(|(value, width)| self.put(value, width));
    }

    /// Pads the last byte with zeros, and writes `bytes` after it.
    pub fn put_bytes(&mut self, bytes: &[u8]) -> Result<(), Full> {
        self.put(0u8, self.count.wrapping_neg() % 8);
        self.output[self.position..].get_mut(..bytes.len()).ok_or(Full)?.copy_from_slice(bytes);
        self.position += bytes.len();
        Ok(())
    }
}
