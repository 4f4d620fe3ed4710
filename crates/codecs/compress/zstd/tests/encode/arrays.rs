//! Sizes on arrays whose regularities can lead a match finder astray.

use zcodecs_test_support::Random;

use crate::checked_len;

const LEN: usize = 1 << 18;

fn array(item_len: usize, item: impl FnMut(usize) -> u64) -> Vec<u8> {
    (0..LEN / item_len).map(item).flat_map(|item| item.to_le_bytes().into_iter().take(item_len)).collect()
}

/// Planes of 32 by 32 items, in which cubes of one `side` each have one of `count` labels.
fn cubes(item_len: usize, side: usize, count: usize) -> Vec<u8> {
    array(item_len, |index| {
        let [x, y, z] = [index % 32, index / 32 % 32, index / 1024].map(|place| place / side);
        Random(Random((x + 32 * y + 1024 * z) as u64).below(count) as u64).bits() >> 24
    })
}

#[test]
fn no_array_takes_a_tenth_more_than_with_libzstd() {
    let (mut random, mut time) = (Random(1), 1_700_000_000_000_000_000);
    let timestamps = array(8, |_| {
        time += 1_000_000_000 << random.below(2);
        time
    });
    let sparse = array(8, |_| if random.below(50) == 0 { random.bits() >> 24 } else { 0 });
    let numbers = (0..LEN / 64).flat_map(|number| format!("{number:\0<16}").into_bytes());
    // What libzstd 1.5.6 writes at levels 1, 3, 9 and 15, with a checksum.
    for (name, data, peer_lens) in [
        ("2-byte labels in cubes of 4", cubes(2, 4, 60_000), [65_896, 7261, 5184, 4986]),
        ("4-byte labels in cubes of 4", cubes(4, 4, 60_000), [6739, 6627, 4691, 4627]),
        ("a few 2-byte labels", cubes(2, 8, 30), [18_202, 3931, 1319, 736]),
        ("a few 8-byte labels", cubes(8, 4, 30), [6125, 6126, 1466, 1271]),
        ("timestamps", timestamps, [209_268, 117_857, 117_835, 117_642]),
        ("sparse", sparse, [4286, 4792, 4397, 4941]),
        ("numbers in UTF-32", numbers.flat_map(|byte| [byte, 0, 0, 0]).collect(), [4620, 4358, 4215, 3781]),
    ] {
        for (level, peer_len) in [1, 3, 9, 15].into_iter().zip(peer_lens) {
            let len = checked_len(&data, level);
            assert!(10 * len <= 11 * peer_len, "{name} at level {level}: {len} bytes for {peer_len}");
        }
    }
}

#[test]
fn counters_take_under_two_bits_for_each_record() {
    let names = (10_000..10_000 + LEN / 32).flat_map(|number| format!("cell_{number:\0<27}").into_bytes());
    for (name, record_len, mut data) in [
        ("a ramp", 8, array(8, |index| index as u64)),
        ("a grid", 8, array(4, |index| [index / 2 % 256 * 7, index / 512 * 3][index % 2] as u64)),
        ("numbered names", 32, names.collect()),
    ] {
        for level in [1, 3, 9, 16] {
            let len = checked_len(&data, level);
            assert!(8 * len < 2 * LEN / record_len, "{name} at level {level}: {len} bytes");
        }
        // The counter stops in the middle of a block.
        data[LEN - 50_000..].copy_from_slice(&zcodecs_test_support::mixed(1, 50_000));
        checked_len(&data, 3);
    }
}

#[test]
fn small_counts_take_under_three_bits_each() {
    let mut random = Random(1);
    let data = array(8, |_| (0..3).map(|_| u64::from(random.below(4) == 0)).sum());
    for level in [1, 2, 3] {
        let len = checked_len(&data, level);
        assert!(8 * len < 3 * LEN / 8, "level {level}: {len} bytes");
    }
}

#[test]
fn padded_names_take_no_more_than_with_libzstd() {
    let (names, mut random) = (["T cell", "B cell", "NK", "monocyte", ""], Random(1));
    let data: Vec<u8> =
        (0..LEN / 16).flat_map(|_| format!("{:\0<32}", names[random.below(5)]).into_bytes()).collect();
    // libzstd 1.6.0 takes 5.25 bits for each name of such a column.
    assert!(8 * checked_len(&data, 15) < 21 * (LEN / 16) / 4);
}
