//! The branch filters. Only liblzma's behaviour defines them, so each function says what it converts.
//!
//! Each returns how many bytes it is done with. What is left is too short to judge.

use super::Direction;

/// Where some code lies, and which way its operands move.
#[derive(Clone, Copy)]
pub struct Origin {
    pub address: u32,
    pub direction: Direction,
}

impl Origin {
    #[inline(always)]
    pub fn after(self, len: usize) -> Self {
        Self { address: self.address.wrapping_add(len as u32), ..self }
    }

    /// Makes an operand absolute, or relative again. It counts in units of `1 << unit_log` bytes.
    #[inline(always)]
    pub fn shift(self, operand: u32, unit_log: u32) -> u32 {
        match self.direction {
            Direction::Encode => operand.wrapping_add(self.address >> unit_log),
            Direction::Decode => operand.wrapping_sub(self.address >> unit_log),
        }
    }
}

/// The low `bits` bits of `value`, with the top one repeated above them.
#[inline(always)]
pub fn sign_extended(value: u32, bits: u32) -> u32 {
    ((value << (32 - bits)).cast_signed() >> (32 - bits)).cast_unsigned()
}

/// `word`, with the bits under `mask` taken from `field`.
#[inline(always)]
fn merged(word: u32, mask: u32, field: u32) -> u32 {
    word & !mask | field & mask
}

/// Runs `convert` on instructions of one length.
#[inline(always)]
fn each<const LEN: usize>(
    data: &mut [u8],
    origin: Origin,
    convert: impl Fn(&mut [u8; LEN], Origin),
) -> usize {
    let instructions = data.as_chunks_mut().0;
    instructions.iter_mut().enumerate().for_each(|(index, bytes)| convert(bytes, origin.after(LEN * index)));
    LEN * instructions.len()
}

/// An unconditional `BL`: 24 bits of words, from 8 bytes on.
pub fn arm(data: &mut [u8], origin: Origin) -> usize {
    each(data, origin.after(8), |bytes, here| {
        let word = u32::from_le_bytes(*bytes);
        if word >> 24 == 0xeb {
            *bytes = merged(word, 0xff_ffff, here.shift(word, 2)).to_le_bytes();
        }
    })
}

/// `BL`: 26 bits of words. And `ADRP`: 21 bits of 4 KiB pages, the lowest two apart, if 18 are enough.
pub fn arm64(data: &mut [u8], origin: Origin) -> usize {
    each(data, origin, |bytes, here| {
        let word = u32::from_le_bytes(*bytes);
        if word >> 26 == 0b10_0101 {
            *bytes = merged(word, 0x3ff_ffff, here.shift(word, 2)).to_le_bytes();
        } else if word >> 24 & 0b1001_1111 == 0b1001_0000 {
            let pages = sign_extended(word >> 5 << 2 | word >> 29 & 3, 21);
            if pages == sign_extended(pages, 18) {
                let pages = sign_extended(here.shift(pages, 12), 18);
                *bytes = merged(merged(word, 3 << 29, pages << 29), 0x7_ffff << 5, pages << 3).to_le_bytes();
            }
        }
    })
}

/// `bl`: 24 bits of words, above the two flags that say "relative" and "link".
pub fn powerpc(data: &mut [u8], origin: Origin) -> usize {
    each(data, origin, |bytes, here| {
        let word = u32::from_be_bytes(*bytes);
        if word >> 26 == 18 && word & 3 == 1 {
            *bytes = merged(word, 0xff_ffff << 2, here.shift(word >> 2, 2) << 2).to_be_bytes();
        }
    })
}

/// `call`: 30 bits of words, if 23 are enough.
pub fn sparc(data: &mut [u8], origin: Origin) -> usize {
    each(data, origin, |bytes, here| {
        let word = u32::from_be_bytes(*bytes);
        if word >> 30 == 1 && sign_extended(word, 30) == sign_extended(word, 23) {
            *bytes = merged(word, u32::MAX >> 2, sign_extended(here.shift(word, 2), 23)).to_be_bytes();
        }
    })
}

/// `br.call`: 21 bits of bundles, the sign apart. A bundle is a 5-bit template and three slots of 41 bits.
pub fn ia64(data: &mut [u8], origin: Origin) -> usize {
    each(data, origin, |bytes, here| {
        let mut bundle = u128::from_le_bytes(*bytes);
        // Branches fill the last slots: BBB, MBB, and MIB, MMB or MFB. A template's low bit only marks a stop.
        let first_branch = match bytes[0] & 0x1e {
            0x16 => 0,
            0x12 => 1,
            0x10 | 0x18 | 0x1c => 2,
            _ => return,
        };
        for start in (first_branch..3).map(|slot| 5 + 41 * slot) {
            let slot = (bundle >> start) as u64;
            if slot >> 37 & 15 == 5 && slot >> 9 & 7 == 0 {
                let operand = (slot >> 13 & 0xf_ffff | (slot >> 36 & 1) << 20) as u32;
                let change = u128::from(operand ^ here.shift(operand, 4));
                bundle ^= ((change & 0xf_ffff) << 13 | (change >> 20 & 1) << 36) << start;
            }
        }
        *bytes = bundle.to_le_bytes();
    })
}

/// `BL`: two halfwords with 11 bits each, the high ones first, which count halfwords from 4 bytes on.
pub fn thumb(data: &mut [u8], origin: Origin) -> usize {
    let mut position = 0;
    while let Some(bytes) = data[position..].first_chunk_mut() {
        let word = u32::from_le_bytes(*bytes);
        if word & 0xf800_f800 == 0xf800_f000 {
            let operand = origin.after(position + 4).shift(word << 11 & 0x3f_f800 | word >> 16 & 0x7ff, 1);
            *bytes = merged(word, 0x07ff_07ff, operand << 16 | operand >> 11 & 0x7ff).to_le_bytes();
            position += 2;
        }
        position += 2;
    }
    position
}

/// Moves the operand of each opcode E8 or E9 by the address after it, if the operand is small.
///
/// An opcode that was passed over in the three bytes before has its own operand's top byte inside this one.
/// That byte must not look small, before or after, or the other direction would judge that opcode differently.
/// Bit `k` of `passed_before` tells of an opcode passed over `k` bytes back.
pub fn x86(data: &mut [u8], origin: Origin, passed_before: &mut u32) -> usize {
    let looks_small = |operand: u32, back: u32| matches!((operand >> (24 - 8 * back)) as u8, 0 | 0xff);
    let (mut position, mut passed) = (0, *passed_before);
    while let Some([opcode, bytes @ ..]) = data[position..].first_chunk_mut::<5>() {
        if *opcode & 0xfe == 0xe8 {
            let operand = u32::from_le_bytes(*bytes);
            let back = passed.trailing_zeros();
            let free = passed == 0 || passed.is_power_of_two() && !looks_small(operand, back);
            if free && looks_small(operand, 0) {
                let next = origin.after(position + 5);
                let mut moved = next.shift(operand, 0);
                if passed != 0 && looks_small(moved, back) {
                    // This leaves the complement of the original byte there, which is not small either.
                    moved = next.shift(moved ^ (u32::MAX >> (8 * back)), 0);
                }
                *bytes = sign_extended(moved, 25).to_le_bytes();
                (position, passed) = (position + 5, 0);
                continue;
            }
            passed |= 1;
        }
        (position, passed) = (position + 1, passed << 1 & 0b1110);
    }
    *passed_before = passed;
    position
}
