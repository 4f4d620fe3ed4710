//! Undoing the filters of a block (FORMAT.md, "Shuffles" and "Blosc2").

use zcodecs_shuffle::{bitunshuffle, unshuffle};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    None,
    /// With its item size, which Blosc2 lets differ from the frame's.
    ByteShuffle(u8),
    Bitshuffle,
    Delta,
}

impl Filter {
    pub fn byte_shuffle(item_size: u8) -> Self {
        if item_size > 1 { Self::ByteShuffle(item_size) } else { Self::None }
    }

    /// Whether it needs a second buffer.
    pub fn moves(self) -> bool {
        matches!(self, Self::ByteShuffle(_) | Self::Bitshuffle)
    }

    /// Undoes a filter that moves bytes.
    pub fn unshuffle(self, source: &[u8], target: &mut [u8], item_size: usize) -> Result<()> {
        match self {
            Self::ByteShuffle(item_size) => unshuffle(source, target, item_size.into()),
            _ => bitunshuffle(source, target, item_size),
        }
    }
}

/// Undoes the delta filter. `first_block` is the frame's decoded first block, or `None` in that block itself.
pub fn undo_delta(block: &mut [u8], first_block: Option<&[u8]>, item_size: usize) {
    let unit = match item_size {
        2 | 4 => item_size,
        _ if item_size.is_multiple_of(8) => 8,
        _ => 1,
    };
    let len = block.len() / unit * unit;
    match first_block {
        Some(first_block) => {
            block[..len].iter_mut().zip(first_block).for_each(|(byte, first)| *byte ^= first)
        }
        None => (unit..len).for_each(|index| block[index] ^= block[index - unit]),
    }
}
