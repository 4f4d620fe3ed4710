//! A hash table that tells a likely match from a miss without reading the window.
//!
//! An entry is the position of a word plus 32 further bits of its hash. For the same word the difference of
//! two entries is their distance, and for another it is all but certain to be out of range. So one comparison
//! checks both the word and the window. A finder still compares the bytes before it trusts a distance, so
//! no entry, however old, does harm.

/// Lowers every position by `by`.
pub fn slide(entries: &mut [u32], by: usize) {
    entries.iter_mut().for_each(|entry| *entry = entry.wrapping_sub(by as u32));
}

/// A table of up to `1 << MAX_LOG` entries. Constant shifts leave the hot loops more registers.
pub struct Table<'a, const MAX_LOG: u32> {
    entries: &'a mut [u32],
    multiplier: u64,
}

impl<'a, const MAX_LOG: u32> Table<'a, MAX_LOG> {
    /// A table keyed by the low `hashed_len` bytes of a word. The number of entries is a power of two.
    #[inline(always)]
    pub fn new(entries: &'a mut [u32], hashed_len: u32) -> Self {
        // A product's bit depends on no higher bit of a factor. So this shift keeps the other bytes out of the
        // index, and of the bits below it.
        let unused = MAX_LOG - entries.len().ilog2();
        let multiplier = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - 8 * hashed_len) | 1)
            << (64 - 8 * hashed_len).saturating_sub(unused);
        Self { entries, multiplier }
    }

    #[inline(always)]
    fn index(&self, hash: u64) -> usize {
        (hash >> (64 - MAX_LOG)) as usize & (self.entries.len() - 1)
    }

    /// Hints that `word` will be inserted soon.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn prefetch(&self, word: u64) {
        zcodecs_simd::prefetch(self.entries, self.index(word.wrapping_mul(self.multiplier)));
    }

    /// Records `word`, and returns the distance to where it was last recorded, or else an arbitrary number.
    #[inline(always)]
    pub fn insert(&mut self, word: u64, position: u32) -> u32 {
        let hash = word.wrapping_mul(self.multiplier);
        let index = self.index(hash);
        let entry = position.wrapping_add((hash >> (32 - MAX_LOG)) as u32);
        entry.wrapping_sub(core::mem::replace(&mut self.entries[index], entry))
    }
}
