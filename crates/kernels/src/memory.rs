//! Allocation that fails with a [`Fault`].

use alloc::vec::Vec;

use zcodecs_stream::Fault;
use zcodecs_stream::memory::{self, Zeroable};

/// [`memory::room`].
#[inline]
pub fn room<T: Zeroable>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T], Fault> {
    memory::room(buffer, len).or(Err(Fault::OUT_OF_MEMORY))
}

/// Makes room for `additional` more items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<(), Fault> {
    items.try_reserve(additional).or(Err(Fault::OUT_OF_MEMORY))
}

/// Makes room for `len` bytes in all. The capacity doubles, but not past `most`.
pub fn grow(buffer: &mut Vec<u8>, len: usize, most: usize) -> Result<(), Fault> {
    if len > buffer.capacity() {
        let capacity = len.max(buffer.capacity().saturating_mul(2).min(most));
        buffer.try_reserve_exact(capacity - buffer.len()).or(Err(Fault::OUT_OF_MEMORY))?;
    }
    Ok(())
}
