//! Where a coder keeps its tables and its window.

use bytemuck::Pod;

use crate::Fault;

/// What a slice may lose to alignment. Every `workspace_len` counts it.
pub const WORKSPACE_SLACK: usize = align_of::<u64>() - 1;

/// A coder's memory: the [`Heap`], or a `&mut [u8]` of the caller's, which may hold anything at first.
pub trait Workspace {
    /// The first `len` bytes, aligned for `u64`. They keep what earlier calls left in them.
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault>;
}

impl Workspace for &mut [u8] {
    #[inline]
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        // `start` is the distance to the next aligned address.
        let (given, start) = (self.len(), self.as_ptr().addr().wrapping_neg() & WORKSPACE_SLACK);
        let bytes = self.get_mut(start..).and_then(|aligned| aligned.get_mut(..len));
        bytes.ok_or(Fault::workspace(len.saturating_add(WORKSPACE_SLACK), given))
    }
}

/// A workspace that is allocated as the stream needs it. It is one only with the `alloc` feature.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Heap {
    #[cfg(feature = "alloc")]
    words: alloc::vec::Vec<u64>,
}

#[cfg(feature = "alloc")]
impl Heap {
    /// A workspace that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { words: alloc::vec::Vec::new() }
    }

    #[cold]
    fn grow(&mut self, len: usize) -> Option<()> {
        // The system zeroes large blocks lazily, so a part that is never used costs nothing.
        let mut words = bytemuck::allocation::try_zeroed_vec(len).ok()?;
        words.get_mut(..self.words.len())?.copy_from_slice(&self.words);
        self.words = words;
        Some(())
    }
}

#[cfg(feature = "alloc")]
impl Workspace for Heap {
    #[inline]
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        let words = len.div_ceil(size_of::<u64>());
        if self.words.len() < words {
            self.grow(words).ok_or(Fault::OUT_OF_MEMORY)?;
        }
        let bytes = bytemuck::try_cast_slice_mut(&mut self.words).unwrap_or_default();
        bytes.get_mut(..len).ok_or(Fault::OUT_OF_MEMORY)
    }
}

impl core::fmt::Debug for Heap {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Heap")
    }
}

/// Splits a table off the start of a workspace's bytes. Take the most aligned ones first.
#[inline]
pub fn take<'a, T: Pod>(bytes: &mut &'a mut [u8]) -> Option<&'a mut T> {
    bytemuck::try_from_bytes_mut(bytes.split_off_mut(..size_of::<T>())?).ok()
}

/// [`take`] for `len` items.
#[inline]
pub fn take_slice<'a, T: Pod>(bytes: &mut &'a mut [u8], len: usize) -> Option<&'a mut [T]> {
    bytemuck::try_cast_slice_mut(bytes.split_off_mut(..len.checked_mul(size_of::<T>())?)?).ok()
}
