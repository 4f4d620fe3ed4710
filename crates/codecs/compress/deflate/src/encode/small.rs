//! The encoder for firmware: one table of the latest position for each hash, and blocks of a fixed number of items.

use zcodecs_kernels::vectors::Portable;

use super::bits::{Bits, Full};
use super::block;
use super::compare::{hash_factor, match_len};
use super::ending::Ending;
use super::item::short_match;
use super::level::MIN_SEGMENT_ITEMS;
use super::statistics::Histogram;
use crate::format::MAX_MATCH;

/// A block ends with the match that takes it to the least that the bound on the output allows.
pub const ITEMS: usize = MIN_SEGMENT_ITEMS + 2;
/// A whole match, and the word that is hashed at its end.
const LOOKAHEAD: usize = MAX_MATCH + 4;

/// One head for each four bytes of the window: half as much memory as the window itself.
const fn head_count(window: usize) -> usize {
    if window < 8 << 10 { 1 << 10 } else { window / 4 }
}

pub const fn memory_len(window: usize) -> usize {
    (head_count(window) + ITEMS) * size_of::<u16>()
}

/// The window, and room for the input to come. Less would be slid more often.
pub const fn buffer_len(window: usize) -> usize {
    window + 2048
}

pub struct Small {
    window: usize,
    position: usize,
    /// What has slid out of the buffer, modulo 2^16.
    base: u16,
    block_items: usize,
    block_len: usize,
}

/// Records that `word` is at `now`, and returns the distance to the last word with its hash.
///
/// Heads hold 16 bits of a position. One that is stale only costs a comparison.
#[inline(always)]
fn replace(heads: &mut [u16], word: [u8; 4], now: u16) -> usize {
    let hash =
        u32::from_le_bytes(word).wrapping_mul(hash_factor(4)) >> (u32::BITS - heads.len().trailing_zeros());
    now.wrapping_sub(core::mem::replace(&mut heads[hash as usize], now)).into()
}

impl Small {
    pub fn new(window: usize, memory: &mut [u8], data: &[u8], position: usize) -> Self {
        let heads = &mut bytemuck::cast_slice_mut(memory)[..head_count(window)];
        heads.fill(0);
        for (earlier, &word) in data[..position].array_windows().enumerate() {
            replace(heads, word, earlier as u16);
        }
        Self { window, position, base: 0, block_items: 0, block_len: 0 }
    }

    pub fn run(
        &mut self,
        memory: &mut [u8],
        data: &[u8],
        ending: Ending,
        bits: &mut Bits,
    ) -> Result<bool, Full> {
        let (heads, items) =
            bytemuck::cast_slice_mut::<u8, u16>(memory).split_at_mut(head_count(self.window));
        let stop = if ending == Ending::More { data.len().saturating_sub(LOOKAHEAD) } else { data.len() };
        let (mut position, mut count) = (self.position, self.block_items);
        let (base, window) = (self.base, self.window);
        while position < stop && count < MIN_SEGMENT_ITEMS {
            if let Some(&word) = zcodecs_simd::window(data, position)
                && let distance = replace(heads, word, base.wrapping_add(position as u16))
                && distance.wrapping_sub(1) < window
                && zcodecs_simd::window(data, position.wrapping_sub(distance)) == Some(&word)
            {
                let len = match_len(Portable, data, position, distance);
                items[count..count + 2].copy_from_slice(&short_match(len, distance));
                let inside = &data[position + 1..data.len().min(position + len + 3)];
                let mut now = base.wrapping_add(position as u16);
                for &word in inside.array_windows() {
                    now = now.wrapping_add(1);
                    replace(heads, word, now);
                }
                (position, count) = (position + len, count + 2);
            } else {
                items[count] = data[position].into();
                (position, count) = (position + 1, count + 1);
            }
        }
        self.block_len += position - self.position;
        (self.position, self.block_items) = (position, count);
        let is_done = position == data.len() && ending != Ending::More;
        let is_last = is_done && ending == Ending::Last;
        let is_full = count >= MIN_SEGMENT_ITEMS && position < data.len();
        if is_full || is_last || is_done && count > 0 {
            let (items, content) =
                (&items[..count], position.checked_sub(self.block_len).map(|start| &data[start..position]));
            block::write(bits, content, items, &Histogram::of(items), is_last)?;
            (self.block_items, self.block_len) = (0, 0);
        }
        Ok(is_full)
    }

    pub fn slide(&mut self) -> usize {
        let len = self.position.saturating_sub(self.window);
        self.position -= len;
        self.base = self.base.wrapping_add(len as u16);
        len
    }
}
