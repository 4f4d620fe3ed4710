//! The edges of the decoder's fast loops, against its compact one and miniz_oxide.
//!
//! Each kind of data makes blocks whose codes choose another loop, or another mode of the table of steps.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use zcodecs_deflate::{ErrorKind, Format, decompress_in, decompress_workspace_len};
use zcodecs_test_support::Random;

/// The percentage of the symbols that are matches, and their greatest length.
const KINDS: [(usize, usize); 6] = [(0, 0), (10, 4), (40, 8), (90, 14), (80, 32), (70, 258)];

/// Its literals have codewords of many widths, some wider than any table's index.
fn content(random: &mut Random, (percent, longest): (usize, usize), len: usize) -> Vec<u8> {
    let mut data = Vec::new();
    while data.len() < len {
        if data.len() > 300 && random.below(100) < percent {
            // A few overlap themselves.
            let distance =
                1 + if random.below(40) == 0 { random.below(8) } else { random.below(data.len().min(4000)) };
            (0..3 + random.below(longest - 2)).for_each(|_| data.push(data[data.len() - distance]));
        } else {
            let range = if random.below(200) == 0 { 256 } else { 40 << random.below(3) };
            data.push(random.below(range) as u8);
        }
    }
    data.truncate(len);
    data
}

/// What both sizes of workspace give, which must be the same, down to a fault's place.
#[track_caller]
fn decode(stream: &[u8], room: usize) -> Result<Vec<u8>, String> {
    let [compact, wide] = [decompress_workspace_len(), 128 << 10].map(|len| {
        let mut output = vec![0x55; room];
        let len = decompress_in(stream, &mut output, Format::Raw, &mut vec![0xaa; len]);
        len.map(|len| output[..len].to_vec()).map_err(|fault| match fault.kind() {
            // One loop takes literals in pairs, and so may stop a symbol sooner.
            ErrorKind::OutputTooSmall => "full".into(),
            _ => fault.to_string(),
        })
    });
    assert!(compact == wide, "{:?} and {:?}", compact.err(), wide.err());
    wide
}

#[test]
fn the_input_and_the_output_may_end_anywhere() {
    for (seed, kind) in KINDS.into_iter().enumerate() {
        let random = &mut Random(seed as u64);
        let data = content(random, kind, 60_000);
        let stream = compress_to_vec(&data, 6);
        // With bytes after the stream and room to spare, the block's end is met in the fast loop.
        for spare in [0, 1, 9, 700] {
            assert!(decode(&[&stream[..], &vec![0xff; spare]].concat(), data.len() + spare).unwrap() == data);
        }
        for _ in 0..12 {
            assert_eq!(decode(&stream, data.len() - 1 - random.below(700)).unwrap_err(), "full");
            assert_eq!(decode(&stream, random.below(1200)).unwrap_err(), "full");
            assert!(
                decode(&stream[..stream.len() - 1 - random.below(40)], data.len())
                    .unwrap_err()
                    .contains("ends")
            );
        }
    }
}

#[test]
fn a_flipped_bit_gives_their_bytes_or_the_same_error() {
    let (mut accepted, mut refused) = (0, 0);
    for (seed, kind) in KINDS.into_iter().enumerate() {
        let random = &mut Random(seed as u64);
        let stream = compress_to_vec(&content(random, kind, 40_000), 6);
        for _ in 0..60 {
            // Early on, a changed distance often reaches before the start.
            let (mut broken, among) =
                (stream.clone(), [1200, stream.len()][random.below(2)].min(stream.len()));
            broken[random.below(among)] ^= 1 << random.below(8);
            match decode(&broken, 50_000) {
                Ok(ours) => {
                    assert!(decompress_to_vec_with_limit(&broken, 50_000).ok() == Some(ours));
                    accepted += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(accepted > 50 && refused > 20, "{accepted} and {refused}");
}
