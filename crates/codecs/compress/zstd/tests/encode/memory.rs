//! What the encoders allocate.

use allocation_counter::measure;
use zcodecs_test_support::{mixed, noise};
use zcodecs_zstd::{Encoder, Settings, StreamEncoder, max_compressed_len};

fn push_and_discard(encoder: &mut StreamEncoder, mut data: &[u8]) {
    while !data.is_empty() {
        encoder.push(&mut data).unwrap();
    }
}

#[test]
fn a_small_chunk_fits_a_microcontroller_and_a_warm_encoder_allocates_nothing() {
    let chunks = [vec![0; 16 << 10], noise(1, 16 << 10), mixed(2, 16 << 10), mixed(3, 16 << 10)];
    let mut output = vec![0; max_compressed_len(16 << 10)];
    let mut encoder = Encoder::new();
    let mut compress = |chunk: &Vec<u8>| measure(|| _ = encoder.compress(chunk, &mut output, 1).unwrap());
    assert!(compress(&chunks[0]).bytes_max <= 96 << 10);
    assert!(chunks.iter().all(|chunk| compress(chunk).count_total == 0));
}

#[test]
fn a_short_message_pays_for_neither_the_window_nor_a_block() {
    let usage = measure(|| {
        let mut encoder =
            StreamEncoder::new(Settings::new(4).with_window_log(27).unwrap().with_ldm(true)).unwrap();
        push_and_discard(&mut encoder, b"hello world");
        encoder.finish().unwrap();
    });
    assert!(usage.bytes_max < 16 << 10, "{usage:?}");
}

#[test]
fn a_stream_takes_its_window_and_a_fixed_amount() {
    let data = mixed(4, 1 << 20);
    let usage = measure(|| {
        let mut encoder =
            StreamEncoder::new(Settings::new(1).with_window_log(23).unwrap().with_ldm(true)).unwrap();
        (0..10).for_each(|_| push_and_discard(&mut encoder, &data));
        encoder.reset().unwrap();
        assert_eq!(measure(|| (0..2).for_each(|_| push_and_discard(&mut encoder, &data))).count_total, 0);
    });
    assert!(usage.bytes_max < 11 << 20, "{usage:?}");
}
