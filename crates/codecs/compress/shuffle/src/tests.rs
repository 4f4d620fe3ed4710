//! Every path that this CPU has against the scalar one, and that against the definitions.

use alloc::vec;
use alloc::vec::Vec;

use zcodecs_test_support::noise;

use crate::kernels::{Kernels, Scalar};
use crate::{arch, bits, bytes};

type Transform = fn(&dyn Kernels, &[u8], &mut [u8], usize);

const ITEM_SIZES: [usize; 19] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 255, 300];

/// Runs `transform` on an output that starts `offset` bytes into its allocation.
fn run(transform: Transform, kernels: &dyn Kernels, data: &[u8], item_size: usize, offset: usize) -> Vec<u8> {
    let mut output = vec![0xa5; offset + data.len()];
    transform(kernels, data, &mut output[offset..], item_size);
    output.split_off(offset)
}

fn paths_agree(forward: Transform, backward: Transform, counts: &[usize]) {
    let noise = noise(1, 1 << 18);
    for item_size in ITEM_SIZES {
        for &count in counts.iter().filter(|&count| count * item_size <= noise.len()) {
            let items = &noise[..count * item_size];
            let expected = run(forward, &Scalar, items, item_size, 0);
            arch::with_available(|available| {
                for (path, kernels) in available.enumerate() {
                    for offset in [0, 1, 16, 40] {
                        let case = (path, item_size, count, offset);
                        assert!(run(forward, kernels, items, item_size, offset) == expected, "{case:?}");
                        assert!(run(backward, kernels, &expected, item_size, offset) == items, "{case:?}");
                    }
                }
            });
        }
    }
}

#[test]
fn every_path_shuffles_bytes_as_the_scalar_one() {
    let counts = [1, 2, 15, 16, 17, 21, 31, 32, 33, 63, 64, 65, 70, 255, 511, 512, 513, 600, 1024, 2051];
    paths_agree(bytes::shuffle, bytes::unshuffle, &counts);
}

#[test]
fn every_path_shuffles_bits_as_the_scalar_one() {
    let counts = [8, 16, 120, 128, 136, 248, 256, 264, 504, 512, 520, 1024, 1032, 2056, 4096, 4104, 9000];
    paths_agree(bits::shuffle, bits::unshuffle, &counts);
    // From 128 KiB on, tiles are longer.
    paths_agree(bits::shuffle, bits::unshuffle, &[1 << 15, (1 << 15) - 8, 1 << 16, (1 << 16) + 8]);
}

#[test]
fn the_scalar_path_follows_the_definitions() {
    let bit = |bytes: &[u8], index: usize| bytes[index / 8] >> (index % 8) & 1;
    for item_size in ITEM_SIZES {
        for count in [8, 40, 1048] {
            let items = noise(2, count * item_size);
            let planes = run(bytes::shuffle, &Scalar, &items, item_size, 0);
            let rows = run(bits::shuffle, &Scalar, &items, item_size, 0);
            for item in 0..count {
                for byte in 0..item_size {
                    assert_eq!(planes[byte * count + item], items[item * item_size + byte]);
                }
                for row in 0..8 * item_size {
                    assert_eq!(bit(&rows, row * count + item), bit(&items, item * 8 * item_size + row));
                }
            }
        }
    }
}
