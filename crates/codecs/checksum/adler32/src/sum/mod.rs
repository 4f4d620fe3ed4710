//! Adler-32 (RFC 1950, sections 2.2 and 8.2): `a` is 1 plus the sum of the bytes, and `b` the sum of `a`
//! after each byte, both modulo 65521.
//!
//! So n bytes add their sum to `a`, and to `b` they add n times `a` and each byte times its distance from the
//! end. Vectors form those two sums in any order.

#[cfg(target_arch = "aarch64")]
#[path = "aarch64.rs"]
mod vector;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[path = "wasm32.rs"]
mod vector;
#[cfg(target_arch = "x86_64")]
#[path = "x86_64.rs"]
mod vector;
#[cfg(not(any(
    target_arch = "aarch64",
    target_arch = "x86_64",
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
mod vector {
    pub const PATHS: [super::Path; 0] = [];
}

const MODULUS: u32 = 65521;
/// The rows between two reductions. A column of this many bytes adds up to less than 2^16, and the paths'
/// 32-bit lanes stay below 2^28.
const MAX_ROWS: usize = 256;

type Row = [u8; 64];

/// For at most [`MAX_ROWS`] rows: the sum of the bytes, and the sum of each byte times the number of bytes
/// from it to the end. Gives `None` on a CPU that lacks its instructions. `PATHS` lists the fastest first.
type Path = fn(&[Row]) -> Option<[u64; 2]>;

/// The Adler-32 of `data`, as RFC 1950 defines it.
pub fn checksum(data: &[u8]) -> u32 {
    update(1, data)
}

/// The Adler-32 of the bytes whose checksum is `sum`, followed by `data`.
pub fn update(sum: u32, data: &[u8]) -> u32 {
    if vector::PATHS.is_empty() {
        let [a, b] = portable([sum & 0xffff, sum >> 16], data);
        return b << 16 | a;
    }
    update_by(sum, data, |rows| vector::PATHS.iter().find_map(|path| path(rows)))
}

fn update_by(sum: u32, data: &[u8], path: Path) -> u32 {
    let (rows, rest) = data.as_chunks();
    let mut state = [sum & 0xffff, sum >> 16];
    for block in rows.chunks(MAX_ROWS) {
        let bytes = block.as_flattened();
        state = match path(block) {
            Some([sum, weighted]) => {
                let [a, b] = state.map(u64::from);
                [a + sum, b + a * bytes.len() as u64 + weighted].map(|sum| (sum % u64::from(MODULUS)) as u32)
            }
            None => portable(state, bytes),
        };
    }
    let [a, b] = portable(state, rest);
    b << 16 | a
}

fn portable([mut a, mut b]: [u32; 2], data: &[u8]) -> [u32; 2] {
    // Few enough bytes that `b` stays within 32 bits: 4097 * 65535 + 255 * 4096 * 4097 / 2 is below 2^32.
    for block in data.chunks(4096) {
        let mut add = |byte: u8| {
            a += u32::from(byte);
            b += a;
        };
        // Unrolled by hand, since firmware is built for size.
        let (quads, rest) = block.as_chunks();
        for &[first, second, third, fourth] in quads {
            add(first);
            add(second);
            add(third);
            add(fourth);
        }
        rest.iter().copied().for_each(add);
        [a, b] = [a % MODULUS, b % MODULUS];
    }
    [a, b]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(data: &[u8]) -> u32 {
        let step = |(a, b), &byte| ((a + u32::from(byte)) % MODULUS, (a + b + u32::from(byte)) % MODULUS);
        let (a, b) = data.iter().fold((1, 0), step);
        b << 16 | a
    }

    #[test]
    fn every_path_agrees_with_the_definition() {
        let (noise, mut halves) = (zcodecs_test_support::noise(1, 70_000), [0xff; 70_016]);
        halves.chunks_mut(64).for_each(|row| row[32..].fill(0));
        for data in [&noise[..], &[0xff; 70_000], &halves, &halves[32..]] {
            for len in (0..300).chain([16_383, 16_384, 16_385, 16_448, 69_000]) {
                let (data, expected) = (&data[..len], by_definition(&data[..len]));
                assert_eq!(update_by(1, data, |_| None), expected);
                assert_eq!(update(checksum(&data[..len / 3]), &data[len / 3..]), expected);
                for (index, path) in vector::PATHS.into_iter().enumerate() {
                    assert_eq!(update_by(1, data, path), expected, "path {index}, {len} bytes");
                }
            }
        }
    }
}
