//! Both shuffles, both ways.

use zcodecs_shuffle::{Result, bitshuffle, bitunshuffle, shuffle, unshuffle};

use crate::MAX_LEN;

const ITEM_SIZES: [usize; 15] = [1, 2, 3, 4, 5, 7, 8, 12, 15, 16, 17, 24, 32, 33, 255];
const COUNTS: [usize; 14] = [1, 15, 16, 17, 64, 70, 128, 139, 512, 523, 1032, 2051, 4104, 9003];

type Pass = fn(&[u8], &mut [u8], usize) -> Result<()>;

/// Returns the number of cases.
pub fn check_all(noise: &[u8]) -> usize {
    let mut cases = 0;
    for item_size in ITEM_SIZES {
        for count in COUNTS.into_iter().filter(|count| count * item_size <= MAX_LEN) {
            let items = &noise[..count * item_size];
            let offset = [0, 1, 16, 40][cases / 2 % 4];
            check::<8>(shuffle, unshuffle, items, item_size, offset);
            check::<1>(bitshuffle, bitunshuffle, items, item_size, offset);
            cases += 2;
        }
    }
    cases
}

/// Checks a shuffle whose units have `BITS` bits, into outputs that start at `offset`.
fn check<const BITS: usize>(forward: Pass, backward: Pass, items: &[u8], item_size: usize, offset: usize) {
    let (mut shuffled, mut restored) = ([0xa5; MAX_LEN + 64], [0xa5; MAX_LEN + 64]);
    let (shuffled, restored) =
        (&mut shuffled[offset..][..items.len()], &mut restored[offset..][..items.len()]);
    forward(items, shuffled, item_size).unwrap();
    backward(shuffled, restored, item_size).unwrap();

    let case = (BITS, item_size, items.len());
    let unit =
        |bytes: &[u8], index: usize| bytes[index * BITS / 8] >> (index * BITS % 8) & u8::MAX >> (8 - BITS);
    let (units, count) = (item_size * 8 / BITS, items.len() / item_size / (8 / BITS) * (8 / BITS));
    for item in 0..count {
        for place in 0..units {
            assert!(unit(shuffled, place * count + item) == unit(items, item * units + place), "{case:?}");
        }
    }
    assert!(shuffled[count * item_size..] == items[count * item_size..], "{case:?}");
    assert!(restored == items, "{case:?}");
}
