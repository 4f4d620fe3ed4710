//! A hash table that tells a likely match from a miss without reading the window.
//!
//! An entry is the time at which a word was seen plus 32 further bits of its hash. For the same word the
//! difference of two entries is their distance, and for another it is all but certain to be out of range. So
//! one comparison checks both the word and the window, and entries need no care when the window slides or
//! the time wraps. The finder still compares the bytes before it trusts a distance.

use alloc::vec::Vec;

use zcodecs_core::{Result, memory};

/// Makes the first `len` entries 0. New ones are left untouched, since the system supplies those lazily.
pub fn clear(entries: &mut Vec<u32>, len: usize) -> Result<()> {
    match entries.get_mut(..len) {
        Some(used) => used.fill(0),
        None => _ = memory::room(entries, len)?,
    }
    Ok(())
}

/// Turns positions in the window into times, which sliding does not change.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// The time of the window's first byte.
    pub origin: u32,
    pub max_distance: u32,
}

impl Clock {
    #[inline(always)]
    pub fn time(self, position: usize) -> u32 {
        self.origin.wrapping_add(position as u32)
    }
}

pub struct Table<'a> {
    entries: &'a mut [u32],
    multiplier: u64,
    shift: u32,
}

impl<'a> Table<'a> {
    /// A table of `1 << log` entries, keyed by the low `hashed_len` bytes of a word.
    #[inline(always)]
    pub fn new(entries: &'a mut [u32], log: u32, hashed_len: u32) -> Self {
        // Shifting the multiplier pushes the other bytes out of the product.
        let multiplier = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - 8 * hashed_len) | 1) << (64 - 8 * hashed_len);
        Self { entries, multiplier, shift: 32 - log }
    }

    /// Records `word`, and returns the time since it was last recorded, or else an arbitrary number.
    #[inline(always)]
    pub fn insert(&mut self, word: u64, time: u32) -> u32 {
        let hash = word.wrapping_mul(self.multiplier) >> self.shift;
        let entry = time.wrapping_add(hash as u32);
        entry.wrapping_sub(core::mem::replace(&mut self.entries[(hash >> 32) as usize], entry))
    }
}
