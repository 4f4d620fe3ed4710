//! Measuring matches in a message and the dictionary before it, which are two slices.

use alloc::vec::Vec;
use core::hint::{cold_path, select_unpredictable as select};

use zcodecs_kernels::matching::{common_suffix, read_u64};
use zcodecs_kernels::vectors::{Vectors, WIDTH};
use zcodecs_simd::window;

use crate::{Result, memory};

/// The bytes of a word, which must lie at a position for it to be looked up.
pub const WORD: usize = 8;
const MARGINS: usize = WORD + WIDTH;

/// Bytes with a word's margin before them and a vector's after, so that a match is measured alike anywhere. Lengths
/// are cut to the bytes themselves, so what the margins hold does not matter.
#[derive(Clone, Copy)]
pub struct Padded<'a>(&'a [u8]);

impl<'a> Padded<'a> {
    /// Copies `bytes` into the start of `buffer`.
    #[inline]
    pub fn copy(bytes: &[u8], buffer: &'a mut Vec<u8>) -> Result<Self> {
        let padded = memory::room(buffer, bytes.len() + MARGINS)?;
        padded[WORD..][..bytes.len()].copy_from_slice(bytes);
        Ok(Self(padded))
    }

    /// A buffer that [`copy`](Self::copy) has allocated.
    pub fn of(buffer: &'a [u8]) -> Self {
        Self(buffer)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len() - MARGINS
    }

    /// The word at `position`, which may run on into the margin.
    #[inline(always)]
    pub fn word(self, position: usize) -> u64 {
        read_u64(self.0, WORD + position)
    }
}

#[derive(Clone, Copy)]
pub struct Text<'a, V> {
    pub cpu: V,
    pub content: Padded<'a>,
    pub message: Padded<'a>,
}

impl<'a, V: Vectors> Text<'a, V> {
    /// The slice that holds the byte `distance` before `position`, and that byte's index, which may be out of range.
    #[inline(always)]
    fn source(&self, position: usize, distance: u32) -> (&'a [u8], usize) {
        let index = position.wrapping_sub(distance as usize);
        let in_content = (self.content.0, index.wrapping_add(self.content.len()));
        select(distance as usize <= position, (self.message.0, index), in_content)
    }

    /// How many bytes before `position`, `limit` and a word at most, and how many from it on, are also `distance`
    /// earlier. Any distance above 0 is harmless.
    #[inline(always)]
    pub fn extent(&self, position: usize, distance: u32, limit: usize) -> (usize, usize) {
        let (source, index) = self.source(position, distance);
        let (Some(here), Some(there)) =
            (window::<MARGINS>(self.message.0, position), window::<MARGINS>(source, index))
        else {
            cold_path();
            return (0, 0);
        };
        let before = (read_u64(here, 0) ^ read_u64(there, 0)).leading_zeros() as usize / 8;
        let mut after = self.cpu.common_prefix(here.last_chunk().unwrap(), there.last_chunk().unwrap());
        let mut shared = after;
        while shared == WIDTH
            && let Some(here) = window(self.message.0, WORD + position + after)
            && let Some(there) = window(source, WORD + index + after)
        {
            shared = self.cpu.common_prefix(here, there);
            after += shared;
        }
        let room = (self.message.0.len() - position).min(source.len() - index) - MARGINS;
        (before.min(limit).min(index), after.min(room))
    }

    /// How many bytes before `position`, `limit` at most, are also `distance` earlier, where a match starts.
    #[inline(never)]
    pub fn len_before(self, position: usize, distance: u32, limit: usize) -> usize {
        let (source, index) = self.source(position, distance);
        common_suffix(&self.message.0[WORD..][position - limit..position], &source[WORD..][..index])
    }

    /// Whether the four bytes at `position` seem to be `distance` earlier too: a margin may be among them.
    #[inline(always)]
    pub fn repeats_at(&self, position: usize, distance: u32) -> bool {
        let (source, index) = self.source(position, distance);
        window::<{ WORD + 4 }>(source, index)
            .is_some_and(|there| there[WORD..] == (self.message.word(position) as u32).to_le_bytes())
    }
}
