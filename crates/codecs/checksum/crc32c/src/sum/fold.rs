//! The CRC instruction and carry-less multiplication side by side, since different units run them.
//!
//! The input is a series of units: some plain bytes, then one vector. The CRC of the plain bytes alone is
//! added to the start of the vector, which leaves them as good as zeros. A vector is moved forward onto a
//! later one by multiplying it by a power of x. So no chain of dependent instructions is long.

use super::shifted;

/// How many units are in flight, so that one's multiplication need not wait for the last. More would make the
/// input longer that is too short to fold.
const LANES: usize = 4;

/// The factors for the two halves of a 16-byte lane that move it `bytes` forward.
///
/// The low half comes 64 bits before the high one. Both powers are 33 short, which the multiplication makes
/// up: 32 as a factor fills only the low half of its reflected word, and 1 as a product of two words has only
/// 127 bits.
const fn factors(bytes: usize) -> [u64; 2] {
    [shifted(1 << 31, 8 * bytes + 31) as u64, shifted(1 << 31, 8 * bytes - 33) as u64]
}

/// Updates `crc` over units of `UNIT` bytes, each ending in a vector of `VECTOR`.
///
/// `serial` updates a CRC, `load` reads a vector and adds a CRC to its start, `advance` multiplies a
/// vector by factors and adds another, and `bytes_of` stores one.
#[inline(always)]
pub fn update<V: Copy, const UNIT: usize, const VECTOR: usize>(
    crc: u32,
    data: &[u8],
    serial: impl Fn(u32, &[u8]) -> u32,
    load: impl Fn(&[u8], u32) -> V,
    advance: impl Fn(V, [u64; 2], V) -> V,
    bytes_of: impl Fn(V) -> [u8; VECTOR],
) -> u32 {
    // From an aligned start, fewer vectors straddle cache lines.
    let (head, body) = data.split_at((data.as_ptr().addr().wrapping_neg() % VECTOR).min(data.len()));
    let (units, tail) = body.as_chunks::<UNIT>();
    let ([first, groups @ ..], spare_units) = units.as_chunks::<LANES>() else {
        return serial(crc, data);
    };
    let reduce = |crc, unit: &[u8; UNIT]| load(&unit[UNIT - VECTOR..], serial(crc, &unit[..UNIT - VECTOR]));
    let crc = serial(crc, head);
    let mut lanes =
        [reduce(crc, &first[0]), reduce(0, &first[1]), reduce(0, &first[2]), reduce(0, &first[3])];
    for group in groups {
        for (lane, unit) in lanes.iter_mut().zip(group) {
            *lane = advance(*lane, const { factors(LANES * UNIT) }, reduce(0, unit));
        }
    }
    let mut sum = lanes[0];
    for &lane in &lanes[1..] {
        sum = advance(sum, const { factors(UNIT) }, lane);
    }
    for unit in spare_units {
        sum = advance(sum, const { factors(UNIT) }, reduce(0, unit));
    }
    // One vector is left, which has the CRC of all before it.
    serial(serial(0, &bytes_of(sum)), tail)
}
