//! Long-distance matching, and windows of any size.

use proptest::prelude::*;
use zcodecs_test_support::{Random, any_bytes, noise, seeded};
use zcodecs_zstd::{Settings, StreamEncoder, max_compressed_len};

use crate::{checked_len, judge, streamed};

/// The longer of the one-shot frame and the streamed one, both judged.
fn longer_len(data: &[u8], settings: Settings) -> usize {
    let frame = streamed(&mut StreamEncoder::new(settings).unwrap(), data);
    assert!(judge(&frame) == data);
    frame.len().max(checked_len(data, settings))
}

#[test]
fn repeats_at_the_far_end_of_the_window_are_found_lap_after_lap() {
    let period = (1 << 20) - 1;
    let mut data = noise(1, period).repeat(6);
    // Each changed byte ends a match, so that the next must be found anew.
    (0..data.len()).step_by(100_003).for_each(|index| data[index] ^= 1);
    assert!(longer_len(&data, Settings::new(1).with_window_log(20).unwrap().with_ldm(true)) < period + 5000);
    assert!(checked_len(&data, 1) > data.len());
}

#[test]
fn repeats_beyond_the_window_are_left() {
    let data = noise(2, (1 << 20) + 1).repeat(2);
    assert!(longer_len(&data, Settings::new(1).with_window_log(20).unwrap().with_ldm(true)) > data.len());
}

#[test]
fn short_scattered_repeats_are_found() {
    let (mut data, mut random) = (noise(3, 2 << 20), Random(4));
    for _ in 0..500 {
        let start = random.below(1 << 20);
        data.extend_from_within(start..start + 2000);
    }
    assert!(longer_len(&data, Settings::new(1).with_ldm(true)) < (2 << 20) + 30_000);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_window_is_kept(data in any_bytes(300_000), level in -8..=6, window_log in 10..=27u32, ldm: bool) {
        let len = checked_len(&data, Settings::new(level).with_window_log(window_log).unwrap().with_ldm(ldm));
        prop_assert!(len <= max_compressed_len(data.len()));
    }
}
