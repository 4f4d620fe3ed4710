//! Both directions with no allocator.

use allocation_counter::measure;
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{damaged, mixed, noise};
use zcodecs_zstd::*;

use crate::{FAST_LEVELS, judge};

const SMALL: Settings = Settings::new(1).with_budget(24 << 10);

/// Dirty, and at the worst alignment.
fn with_workspace<R>(len: usize, work: impl FnOnce(&mut [u8]) -> R) -> R {
    let mut bytes = noise(7, len + 8);
    let start = bytes.as_ptr().addr().wrapping_neg() % 8 + 1;
    work(&mut bytes[start..start + len])
}

#[test]
fn the_budgets_hold() {
    assert!(compress_workspace_len(SMALL) <= 24 << 10 && stream_encoder_workspace_len(SMALL) <= 24 << 10);
    assert!(decompress_workspace_len() <= 15 << 10);
    for log in 10..28 {
        assert!(stream_decoder_workspace_len(1 << log) <= (3 << log) + (16 << 10));
        let budget = (24 << 10) + (1 << log);
        let settings = Settings::new(19).with_ldm(true).with_budget(budget);
        assert!(compress_workspace_len(settings).max(stream_encoder_workspace_len(settings)) <= budget);
    }
}

#[test]
fn one_call_allocates_nothing_and_gives_what_the_heap_gives() {
    let all = FAST_LEVELS.map(Settings::new).into_iter().chain([
        SMALL,
        SMALL.with_budget(0),
        SMALL.with_budget(99_000),
    ]);
    for (seed, settings) in (0..).zip(all) {
        for len in [0, 9, 3000, 16 << 10, 200_000, 300_000] {
            let data = if seed == 13 { noise(seed, len) } else { mixed(seed, len) };
            let expected = compress(&data, settings).unwrap();
            let (mut frame, mut content) = (vec![0; expected.len()], vec![0; len]);
            let used = with_workspace(compress_workspace_len(settings), |workspace| {
                measure(|| {
                    assert_eq!(compress_in(&data, &mut frame, settings, workspace), Ok(expected.len()))
                })
            });
            assert!(used.count_total == 0 && frame == expected && judge(&frame) == data);
            let used = with_workspace(decompress_workspace_len(), |workspace| {
                measure(|| assert_eq!(decompress_in(&frame, &mut content, workspace), Ok(len)))
            });
            assert!(used.count_total == 0 && content == data);
        }
    }
}

#[test]
fn literals_inside_the_output_fail_as_those_apart_do() {
    let (frame, mut workspace) =
        (compress(&mixed(1, 9000), Settings::new(3).with_checksum(false)).unwrap(), [0; 15 << 10]);
    for seed in 0..3000 {
        let (frame, mut tight, mut roomy) = (damaged(&frame, seed), [0; 9000], [0; 9000]);
        let len = decompress_in(&frame, &mut tight, &mut workspace).ok();
        assert_eq!(len, Decoder::new().decompress(&frame, &mut roomy).ok());
        assert!(tight[..len.unwrap_or(0)] == roomy[..len.unwrap_or(0)]);
    }
}

#[test]
fn streams_keep_the_shared_contract() {
    let windowed = |bytes| Settings::new(3).with_window(bytes);
    for (settings, window, max_len) in
        [(SMALL, 4 << 10, 30_000), (windowed(1), 1 << 10, 9000), (windowed(1 << 15), 1 << 15, 120_000)]
    {
        with_workspace(stream_encoder_workspace_len(settings), |ours| {
            with_workspace(stream_decoder_workspace_len(window), |theirs| {
                let mut encoder = StreamEncoder::new_in(settings, ours).unwrap();
                streams::check(
                    &mut encoder,
                    &mut StreamDecoder::new_in(theirs),
                    judge,
                    Lacks::default(),
                    (12, max_len),
                );
            });
        });
    }
}

#[test]
fn a_workspace_that_is_too_small_is_told_its_size() {
    let data = mixed(2, 1 << 20);
    for window in [1 << 15, 1 << 17, 1 << 18] {
        let frame = compress(&data, Settings::new(1).with_window(window)).unwrap();
        let needed = stream_decoder_workspace_len(window);
        let decode = |workspace: &mut [u8]| {
            streams::decode(&mut StreamDecoder::new_in(workspace), &frame, Splits::seeded(1))
        };
        assert_eq!(with_workspace(needed - 1, decode).unwrap_err().needed(), Some(needed as u64));
        assert!(with_workspace(needed, decode).unwrap() == data);
    }
    let fault = StreamEncoder::new_in(SMALL, &mut [0; 99]).unwrap_err();
    assert_eq!(fault.needed(), Some(stream_encoder_workspace_len(SMALL) as u64));
    let fault = compress_in(b"", &mut [0; 99], SMALL, &mut []).unwrap_err();
    assert_eq!(fault.needed(), Some(compress_workspace_len(SMALL) as u64));
}

#[test]
fn a_small_window_takes_as_little_on_the_heap() {
    let frame = compress(&mixed(2, 300_000), Settings::new(3).with_window(1 << 15)).unwrap();
    let (mut decoder, mut input) = (StreamDecoder::new(), &frame[..]);
    let used = measure(|| {
        while !input.is_empty() {
            input = &input[decoder.decode(&input[..input.len().min(256)], &mut [0; 256]).unwrap().consumed..];
        }
    });
    assert!(used.bytes_max <= (3 * 32 + 16) << 10, "{used:?}");
}
