//! Exact copies. On a microcontroller they are plain loops, which have no panic to link.

use zcodecs_kernels::copy::{copy_match, try_copy_bytewise};

use super::IS_MICROCONTROLLER;

/// Copies as much of `source` as fits `target`, and returns how much that is.
#[inline]
pub fn copy(target: &mut [u8], source: &[u8]) -> usize {
    let len = target.len().min(source.len());
    if IS_MICROCONTROLLER {
        target.iter_mut().zip(source).for_each(|(target, source)| *target = *source);
    } else {
        target[..len].copy_from_slice(&source[..len]);
    }
    len
}

/// Copies `len` bytes within `bytes`, which has both ranges, one after another from the first. So a target that
/// overlaps the end of its source repeats it, as a match does.
#[inline]
pub fn copy_forward(bytes: &mut [u8], from: usize, to: usize, len: usize) {
    /// A microcontroller's `memcpy` is worth its call from about here.
    const LONG: usize = 24;
    if !IS_MICROCONTROLLER {
        if from < to {
            copy_match(bytes, to, to - from, len);
        } else {
            bytes.copy_within(from..from + len, to);
        }
    } else if len >= LONG && from.abs_diff(to) >= len {
        let Some((low, high)) = bytes.split_at_mut_checked(from.max(to)) else { return };
        let low = low.get_mut(from.min(to)..).unwrap_or_default();
        let (target, source) = if from < to { (high, low) } else { (low, high) };
        copy(target, source.get(..len).unwrap_or_default());
    } else {
        try_copy_bytewise(bytes, from, to, len);
    }
}
