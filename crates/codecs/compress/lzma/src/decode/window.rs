//! Where decoded bytes go, and where matches find them ("Sliding Window").

use zcodecs_kernels::copy::copy_match;

/// The bytes since the dictionary started: the caller's output, or one lap of a ring.
pub struct Window<'a> {
    pub bytes: &'a mut [u8],
    /// Where the next byte goes. Its low four bits are those of the count since the dictionary started.
    pub position: usize,
    /// In a ring that has wrapped, the bytes before the first end here. Otherwise 0.
    pub lap_end: usize,
    /// No packet starts here or later. The last may end up to a longest match further on.
    pub pause: usize,
}

/// The byte at `distance`, counted from 0, if the window reaches that far.
#[inline(always)]
pub fn byte_at(bytes: &[u8], position: usize, lap_end: usize, distance: u32) -> Option<u8> {
    let source = position.wrapping_sub(distance as usize + 1);
    bytes.get(source).or_else(|| bytes.get(source.wrapping_add(lap_end))).copied()
}

/// Copies a match that starts in the lap before. A ring always has the room.
#[inline(never)]
pub fn copy_wrapped(bytes: &mut [u8], position: usize, lap_end: usize, back: usize, len: usize) {
    /// A copy of fixed length needs no call. A ring has this much slack after its lap and after the position.
    const SHORT: usize = 32;
    let source = lap_end + position - back;
    let first = len.min(lap_end - source);
    if first <= SHORT {
        bytes.copy_within(source..source + SHORT, position);
    } else {
        bytes.copy_within(source..source + first, position);
    }
    if first < len {
        copy_match(bytes, position + first, back, len - first);
    }
}
