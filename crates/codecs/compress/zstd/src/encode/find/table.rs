//! A hash table that tells a likely match from a miss without reading the window.
//!
//! An entry is the position of a word plus 32 bits of its hash. For the same word the difference of
//! two entries is their distance, and for another it is all but certain to be out of range. So one comparison
//! checks both the word and the window. A finder still compares the bytes before it trusts a distance, so
//! no entry, however old, does harm.

/// Lowers every position by `by`.
pub fn slide(entries: &mut [u32], by: usize) {
    entries.iter_mut().for_each(|entry| *entry = entry.wrapping_sub(by as u32));
}

pub struct Table<'a> {
    entries: &'a mut [u32],
    multiplier: u64,
}

impl<'a> Table<'a> {
    /// A table keyed by the low `hashed_len` bytes of a word. The number of entries is a power of two.
    #[inline(always)]
    pub fn new(entries: &'a mut [u32], hashed_len: u32) -> Self {
        // Known here, this spares every index a check.
        assert!(!entries.is_empty());
        // A product's bit depends on no higher bit of a factor. So this shift keeps the other bytes out of it.
        let multiplier = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - 8 * hashed_len) | 1) << (64 - 8 * hashed_len);
        Self { entries, multiplier }
    }

    /// An index and a hash. Only the product's top byte depends on the whole key, so that goes into every index. Unlike
    /// a shift by the table's size, reversing the bytes takes no register.
    #[inline(always)]
    fn locate(&self, word: u64) -> (usize, u32) {
        let hash = word.wrapping_mul(self.multiplier).swap_bytes() as u32;
        (hash as usize & (self.entries.len() - 1), hash)
    }

    /// Whether it takes 256 KiB or more, and so competes with the window for a level 2 cache.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.entries.len() >= 1 << 16
    }

    /// Hints that `word` will be inserted soon.
    #[inline(always)]
    pub fn prefetch(&self, word: u64) {
        zcodecs_simd::prefetch(self.entries, self.locate(word).0);
    }

    /// Records `word`, and returns the distance to where it was last recorded, or else an arbitrary number.
    #[inline(always)]
    pub fn insert(&mut self, word: u64, position: u32) -> u32 {
        let (index, hash) = self.locate(word);
        let entry = position.wrapping_add(hash);
        entry.wrapping_sub(core::mem::replace(&mut self.entries[index], entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_a_small_table_tells_apart_words_that_differ_in_their_last_byte() {
        for hashed_len in [4, 5, 8] {
            let mut entries = [0; 256];
            let mut table = Table::new(&mut entries, hashed_len);
            let word = |last: u32| 0x12_3456 | u64::from(last) << (8 * hashed_len - 8);
            (0..256).for_each(|last| _ = table.insert(word(last), last));
            assert!((0..256).all(|last| table.insert(word(last), 1000) == 1000 - last));
        }
    }
}
