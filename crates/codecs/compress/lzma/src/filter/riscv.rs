//! The branch filter for RISC-V, as xz 5.6 defines it. It looks at eight bytes at each even position.
//!
//! A `JAL` that links to x1 or x5 gets its absolute target, in halfwords, as 20 big-endian bits.
//!
//! A *pair* is an `AUIPC` and a 32-bit instruction that reads its register, which is neither x0 nor x2. It
//! is *packed* as an `AUIPC` to x2 that holds the low 20 bits of the second instruction, and then the absolute
//! target, big-endian. Plain bytes that look packed are unpacked instead, with their second word as it stands, so
//! that the filter can be undone on any data.

use super::Direction;
use super::branches::{Origin, sign_extended};

const AUIPC: u32 = 0x17;
const JAL: u32 = 0x6f;
/// The pieces of `JAL`'s operand: where each lies in the instruction, where in the offset, and its width.
const JAL_PIECES: [(u32, u32, u32); 4] = [(21, 1, 10), (20, 11, 1), (12, 12, 8), (31, 20, 1)];

pub fn convert(data: &mut [u8], origin: Origin) -> usize {
    let mut position = 0;
    while let Some(bytes) = data[position..].first_chunk_mut() {
        let words = u64::from_le_bytes(*bytes);
        let (first, second, here) = (words as u32, (words >> 32) as u32, origin.after(position));
        let ([first, second], len) = match (first & 0x7f, first >> 7 & 31) {
            (JAL, 1 | 5) => ([convert_jal(first, here), second], 4),
            (AUIPC, 2) if first >> 12 & 3 == 3 && !matches!(first >> 27, 0 | 2) => {
                (unpack(first, second, here), 8)
            }
            (AUIPC, 0 | 2) => ([first, second], 4),
            (AUIPC, register) if second & 3 == 3 && second >> 15 & 31 == register => {
                (pack(first, second, here), 8)
            }
            // A conversion inside `second` could change the bits that have just been judged.
            (AUIPC, _) => ([first, second], 6),
            _ => {
                position += 2;
                continue;
            }
        };
        *bytes = (u64::from(second) << 32 | u64::from(first)).to_le_bytes();
        position += len;
    }
    position
}

fn convert_jal(word: u32, here: Origin) -> u32 {
    let piece = |value: u32, from: u32, to: u32, width: u32| (value >> from & ((1 << width) - 1)) << to;
    let operand: u32 = if here.direction == Direction::Encode {
        let offset: u32 = JAL_PIECES.iter().map(|&(at, place, width)| piece(word, at, place, width)).sum();
        let halfwords = here.shift(offset >> 1, 1);
        piece(halfwords, 16, 12, 4) | (halfwords & 0xffff).swap_bytes()
    } else {
        let offset = here.shift(piece(word, 12, 16, 4) | word.swap_bytes() & 0xffff, 1) << 1;
        JAL_PIECES.iter().map(|&(at, place, width)| piece(offset, place, at, width)).sum()
    };
    word & 0xfff | operand
}

fn pack(auipc: u32, second: u32, here: Origin) -> [u32; 2] {
    let (high, low) = (auipc & !0xfff, second >> 20);
    let target = match here.direction {
        Direction::Encode => here.shift(high.wrapping_add(sign_extended(low, 12)), 0).swap_bytes(),
        Direction::Decode => high | low,
    };
    [second << 12 | 2 << 7 | AUIPC, target]
}

fn unpack(packed: u32, target: u32, here: Origin) -> [u32; 2] {
    let (high, low) = match here.direction {
        Direction::Encode => (target, target),
        Direction::Decode => {
            let offset = here.shift(target.swap_bytes(), 0);
            (offset.wrapping_sub(sign_extended(offset, 12)), offset)
        }
    };
    [high & !0xfff | packed >> 27 << 7 | AUIPC, low << 20 | packed >> 12]
}
