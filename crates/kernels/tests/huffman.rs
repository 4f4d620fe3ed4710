//! Code lengths against the optimum, which package-merge gives.

use zcodecs_kernels::huffman::code_lengths;
use zcodecs_test_support::Random;

fn optimal_cost(frequencies: &[u32], limit: u32) -> u64 {
    let leaves: Vec<u64> = frequencies.iter().filter(|&&f| f != 0).map(|&f| f.into()).collect();
    let mut row: Vec<u64> = Vec::new();
    for _ in 0..limit {
        row = row.chunks_exact(2).map(|pair| pair[0] + pair[1]).chain(leaves.iter().copied()).collect();
        row.sort_unstable();
    }
    row[..2 * leaves.len() - 2].iter().sum()
}

/// Checks that the code is complete and within the limit. Returns its cost and its longest length.
fn checked_cost(frequencies: &[u32], limit: u32) -> (u64, u32) {
    let mut lengths = vec![0xff; frequencies.len()];
    let longest = code_lengths(frequencies, limit, &mut lengths);
    assert!(longest <= limit);
    assert_eq!(lengths.iter().max(), Some(&(longest as u8)));
    assert!(frequencies.iter().zip(&lengths).all(|(&f, &length)| (f == 0) == (length == 0)));
    assert_eq!(lengths.iter().filter(|&&l| l != 0).map(|&l| 1u32 << (20 - l)).sum::<u32>(), 1 << 20);
    (frequencies.iter().zip(&lengths).map(|(&f, &length)| u64::from(f) * u64::from(length)).sum(), longest)
}

#[test]
fn codes_are_complete_and_near_the_optimum() {
    let mut random = Random(1);
    let (mut bound, mut loss) = (0.0, 0.0);
    for _ in 0..3000 {
        let limit = 7 + random.below(14) as u32;
        let count = 2 + random.below(287.min((1 << limit) - 1));
        let spread = random.below(15);
        let mut frequencies: Vec<u32> = (0..count).map(|_| random.magnitude(spread) as u32 - 1).collect();
        frequencies[0] += 1;
        frequencies[count - 1] += random.magnitude(18) as u32;
        let ((cost, longest), best) = (checked_cost(&frequencies, limit), optimal_cost(&frequencies, limit));
        if longest < limit {
            assert_eq!(cost, best);
        } else {
            assert!(
                cost as f64 <= best as f64 * if limit > 10 { 1.003 } else { 1.04 },
                "{cost} against {best}"
            );
            bound += 1.0;
            loss += cost as f64 / best as f64 - 1.0;
        }
    }
    assert!(loss / bound < 0.0005, "mean loss {}", loss / bound);
}

#[test]
fn extreme_frequencies_get_complete_codes() {
    let fibonacci: Vec<u32> =
        std::iter::successors(Some((1u32, 1u32)), |&(a, b)| Some((b, a.checked_add(b)?)))
            .map(|p| p.0)
            .collect();
    for limit in 7..=20 {
        checked_cost(&fibonacci, limit);
        checked_cost(&[&fibonacci[..], &[1; 128][fibonacci.len()..]].concat(), limit);
    }
    assert_eq!(checked_cost(&[u32::MAX; 288], 15).1, 9);
}

#[test]
fn fewer_than_two_symbols() {
    let mut lengths = [9; 3];
    assert_eq!((code_lengths(&[0, 0, 0], 7, &mut lengths), lengths), (0, [0, 0, 0]));
    assert_eq!((code_lengths(&[0, 5, 0], 7, &mut lengths), lengths), (1, [0, 1, 0]));
}
