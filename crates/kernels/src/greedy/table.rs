//! The hash table of the search, which remembers one position for each index.

use crate::matching::read_u64;
use crate::output::CAREFUL_ONLY;

/// A position plus a tag of 32 more bits of its hash. Other bytes have another tag, and so come out at a distance far out
/// of reach, which spares a failing probe its read of the input. It is bytes, so that a table needs no alignment.
type Entry = [u8; 4];

/// For each hash of a few bytes, the last position that had them.
#[derive(Debug)]
pub struct Table<'a> {
    entries: &'a mut [Entry],
    multiplier: u64,
    index_shift: u32,
}

impl<'a> Table<'a> {
    /// The bytes of a table with an entry for each of `len` positions, and at most `1 << max_log`.
    #[inline]
    pub const fn len_for(len: usize, max_log: u32) -> usize {
        let log = (len.saturating_sub(1) | 63).ilog2() + 1;
        size_of::<Entry>() << if log < max_log { log } else { max_log }
    }

    /// An empty table that hashes `hashed_len` bytes. The length of `bytes` is a power of two.
    #[inline]
    pub fn new(bytes: &'a mut [u8], hashed_len: u32) -> Self {
        bytes.fill(0);
        let entries = bytes.as_chunks_mut().0;
        // The multiplier is XXH64's first prime, and its shift drops the bytes that are not hashed.
        let multiplier = 0x9e37_79b1_85eb_ca87 << (64 - 8 * hashed_len);
        Self { multiplier, index_shift: 64 - entries.len().trailing_zeros(), entries }
    }

    /// The logarithm of the number of entries.
    #[inline(always)]
    pub fn log(&self) -> u32 {
        64 - self.index_shift
    }

    /// The same table, whose [`log`](Self::log) is now a constant. That frees two registers and a check.
    #[inline(always)]
    pub fn with_known_log<const LOG: u32>(self) -> Self {
        Self { entries: &mut self.entries[..1 << LOG], index_shift: 64 - LOG, ..self }
    }

    /// Records `position`, where the bytes `here` start, and returns the distance to the position that it replaces.
    /// That may be any number at all.
    #[inline(always)]
    pub fn replace(&mut self, here: &[u8], position: usize) -> usize {
        let hash = read_u64(here, 0).wrapping_mul(self.multiplier);
        let new = ((hash >> 20) as u32).wrapping_add(position as u32);
        // The same index, without a 64-bit shift by a variable.
        let index = if CAREFUL_ONLY {
            ((hash >> 32) as u32 >> (self.index_shift - 32)).into()
        } else {
            hash >> self.index_shift
        };
        let old = core::mem::replace(&mut self.entries[index as usize], new.to_ne_bytes());
        new.wrapping_sub(u32::from_ne_bytes(old)) as usize
    }
}
