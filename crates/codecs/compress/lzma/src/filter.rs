//! The reversible changes that can come before LZMA.

use alloc::format;

use zcodecs_core::{Error, ErrorKind};

/// A change that keeps the length and makes some kinds of data compress better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Subtracts an earlier byte from each byte.
    Delta {
        /// How much earlier, from 1 to 256. For an array, this is usually the size of an element.
        distance: u32,
    },
    /// Makes the targets of x86 calls and jumps absolute.
    X86 {
        /// The address of the first byte, usually 0.
        start_offset: u32,
    },
}

/// Filters in the order of encoding.
pub type Chain = [Option<Filter>; 3];

pub fn apply(chain: &Chain, data: &mut [u8]) {
    for filter in chain.iter().flatten() {
        match *filter {
            Filter::Delta { distance } => {
                let distance = distance as usize;
                (distance..data.len()).rev().for_each(|i| data[i] = data[i].wrapping_sub(data[i - distance]));
            }
            Filter::X86 { start_offset } => convert_x86(data, start_offset, u32::wrapping_add),
        }
    }
}

pub fn undo(chain: &Chain, data: &mut [u8]) {
    for filter in chain.iter().flatten().rev() {
        match *filter {
            Filter::Delta { distance } => {
                let distance = distance as usize;
                (distance..data.len()).for_each(|i| data[i] = data[i].wrapping_add(data[i - distance]));
            }
            Filter::X86 { start_offset } => convert_x86(data, start_offset, u32::wrapping_sub),
        }
    }
}

/// The error for a filter that we lack.
#[cold]
pub fn unsupported(id: u64) -> Error {
    const FROM_ID_5: [&str; 7] = ["PowerPC", "IA-64", "ARM", "ARM-Thumb", "SPARC", "ARM64", "RISC-V"];
    let message = match id {
        5..=11 => format!("the {} filter (id {id}) is not supported", FROM_ID_5[id as usize - 5]),
        _ => format!("the filter with id {id} is unknown"),
    };
    Error::new(ErrorKind::Unsupported, message)
}

/// Moves the operand of each opcode E8 or E9 by the address after it, if the operand is small.
///
/// An opcode that was passed over in the three bytes before has its own operand's top byte inside this one.
/// That byte must not look small, before or after, or the other direction would judge that opcode differently.
fn convert_x86(data: &mut [u8], start_offset: u32, shift: impl Fn(u32, u32) -> u32) {
    let looks_small = |operand: u32, back: u32| matches!((operand >> (24 - 8 * back)) as u8, 0 | 0xff);
    // Bit `k` tells of an opcode passed over `k` bytes back.
    let (mut position, mut passed) = (0, 0u32);
    while let Some([opcode, bytes @ ..]) = data[position..].first_chunk_mut::<5>() {
        if *opcode & 0xfe == 0xe8 {
            let operand = u32::from_le_bytes(*bytes);
            let back = passed.trailing_zeros();
            let free = passed == 0 || passed.is_power_of_two() && !looks_small(operand, back);
            if free && looks_small(operand, 0) {
                let address = start_offset.wrapping_add((position + 5) as u32);
                let mut moved = shift(operand, address);
                if passed != 0 && looks_small(moved, back) {
                    // This leaves the complement of the original byte there, which is not small either.
                    moved = shift(moved ^ (u32::MAX >> (8 * back)), address);
                }
                *bytes = ((moved << 7).cast_signed() >> 7).to_le_bytes();
                (position, passed) = (position + 5, 0);
                continue;
            }
            passed |= 1;
        }
        (position, passed) = (position + 1, passed << 1 & 0b1110);
    }
}
