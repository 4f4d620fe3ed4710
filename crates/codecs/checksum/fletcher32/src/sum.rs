//! Fletcher-32: `a` is the sum of the words, and `b` the sum of `a` after each word, both modulo 65535.

/// Words that are added up side by side, which the compiler turns into vectors.
const LANES: usize = 16;
/// Few enough rows that a lane's sum of sums stays within 32 bits: 65535 * 360 * 361 / 2 is below 2^32.
const MAX_ROWS: usize = 360;

/// The Fletcher-32 of `data`, taken as big-endian 16-bit words, with a zero after an odd last byte.
pub fn checksum(data: &[u8]) -> u32 {
    let (rows, rest) = data.as_chunks::<{ 2 * LANES }>();
    // Swapping a word's bytes multiplies it by 256 modulo 65535, so the sums can be swapped instead.
    let (mut a, mut b) = (0, 0);
    for block in rows.chunks(MAX_ROWS) {
        let [sum, weighted] = block_sums(block);
        (a, b) = (reduce(a + sum), reduce(b + a * (block.len() * LANES) as u64 + weighted));
    }
    for word in rest.chunks(2) {
        a += u64::from(u16::from_le_bytes([word[0], word.get(1).copied().unwrap_or(0)]));
        b += a;
    }
    let [a, b] = [a, b].map(|sum| u32::from((reduce(sum) as u16).swap_bytes()));
    b << 16 | a
}

/// The sum of the little-endian words, and of each times the number of words from it to the end.
fn block_sums(rows: &[[u8; 2 * LANES]]) -> [u64; 2] {
    let (mut sums, mut sums_of_sums) = ([0u32; LANES], [0u32; LANES]);
    add_rows(rows, &mut sums, &mut sums_of_sums);
    (0..LANES).fold([0, 0], |[sum, weighted], lane| {
        let (a, b) = (u64::from(sums[lane]), u64::from(sums_of_sums[lane]));
        // `b` counts each word once for its own row and each later one, and its own row ends `lane` words
        // sooner than that.
        [sum + a, weighted + LANES as u64 * b - lane as u64 * a]
    })
}

/// Apart from the reduction across lanes, which would keep the compiler from using vectors.
#[inline(never)]
fn add_rows(rows: &[[u8; 2 * LANES]], sums: &mut [u32; LANES], sums_of_sums: &mut [u32; LANES]) {
    let (mut a, mut b) = (*sums, *sums_of_sums);
    for row in rows {
        for (lane, &word) in row.as_chunks().0.iter().enumerate() {
            a[lane] += u32::from(u16::from_le_bytes(word));
            b[lane] += a[lane];
        }
    }
    (*sums, *sums_of_sums) = (a, b);
}

/// Modulo 65535 with end-around carry: only zero gives 0, and other multiples give 65535.
fn reduce(sum: u64) -> u64 {
    sum.checked_sub(1).map_or(0, |less| less % 65535 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(data: &[u8]) -> u32 {
        let add = |x: u32, y: u32| ((x + y) & 0xffff) + ((x + y) >> 16);
        let words =
            data.chunks(2).map(|word| u32::from(word[0]) << 8 | u32::from(*word.get(1).unwrap_or(&0)));
        let (a, b) = words.fold((0, 0), |(a, b), word| (add(a, word), add(b, add(a, word))));
        b << 16 | a
    }

    #[test]
    fn agrees_with_the_definition() {
        for data in [&zcodecs_test_support::noise(1, 40_000)[..], &[0xff; 40_000], &[0; 40_000]] {
            for len in (0..200).chain([11_519, 11_520, 11_521, 11_552, 40_000]) {
                assert_eq!(checksum(&data[..len]), by_definition(&data[..len]), "{len} bytes");
            }
        }
    }
}
