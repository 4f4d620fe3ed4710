//! Moving vectors to and from slices.

use bytemuck::Pod;

/// Reads a vector from the start of `bytes`. Panics, as indexing does, if `bytes` is too short.
#[inline(always)]
pub fn load<V: Pod>(bytes: &[u8]) -> V {
    bytemuck::pod_read_unaligned(&bytes[..size_of::<V>()])
}

/// Writes a vector to the start of `bytes`. Panics, as indexing does, if `bytes` is too short.
#[inline(always)]
pub fn store<V: Pod>(bytes: &mut [u8], vector: V) {
    bytes[..size_of::<V>()].copy_from_slice(bytemuck::bytes_of(&vector));
}

/// Hints that `items[index]` will be read soon. Any index is harmless.
#[inline(always)]
#[allow(unused_variables, unused_unsafe, reason = "they depend on the target and the compiler")]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(zcodecs_no_simd)))]
    // SAFETY: SSE is enabled, and a prefetch neither reads nor faults, whatever the address.
    unsafe {
        crate::arch::_mm_prefetch::<{ crate::arch::_MM_HINT_T0 }>(items.as_ptr().wrapping_add(index).cast());
    }
}
