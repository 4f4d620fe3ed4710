//! Fixed-size views of a slice, for one comparison each.
//!
//! The safe ways to write this leave two or three comparisons in a loop, which a byte-aligned LZ77 coder feels.

/// The `N` bytes at `position`, if all are there.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8], position: usize) -> Option<&[u8; N]> {
    crate::if_simd!({
        // SAFETY: the `N` bytes at `position` are inside `bytes`, and an array of bytes needs no alignment.
        if fits::<N>(bytes, position) { Some(unsafe { &*bytes.as_ptr().add(position).cast() }) } else { None }
    } else {
        bytes.get(position..)?.first_chunk()
    })
}

/// The `N` bytes at `position`, if all are there.
#[inline(always)]
pub fn window_mut<const N: usize>(bytes: &mut [u8], position: usize) -> Option<&mut [u8; N]> {
    crate::if_simd!({
        if fits::<N>(bytes, position) {
            // SAFETY: as in `window`, and the result keeps `bytes` borrowed.
            Some(unsafe { &mut *bytes.as_mut_ptr().add(position).cast() })
        } else {
            None
        }
    } else {
        bytes.get_mut(position..)?.first_chunk_mut()
    })
}

/// Whether `position + N <= bytes.len()`, without overflow.
#[cfg(not(zcodecs_no_simd))]
#[inline(always)]
fn fits<const N: usize>(bytes: &[u8], position: usize) -> bool {
    position < bytes.len().saturating_sub(const { N.checked_sub(1).expect("a window has bytes") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_equal_checked_slices() {
        let mut bytes = [1, 2, 3, 4, 5, 6];
        for len in 0..=bytes.len() {
            for position in (0..9).chain(usize::MAX - 4..=usize::MAX) {
                let expected = bytes[..len].get(position..).and_then(<[u8]>::first_chunk::<3>).copied();
                assert_eq!(window(&bytes[..len], position).copied(), expected);
                assert_eq!(window_mut(&mut bytes[..len], position).copied(), expected);
            }
        }
    }
}
