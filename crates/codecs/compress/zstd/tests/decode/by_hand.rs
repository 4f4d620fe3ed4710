//! The rare paths of the format, and each way of breaking it.

use zcodecs_test_support::{Random, noise};
use zcodecs_zstd::{Decoder, Dictionary, ErrorKind, StreamDecoder, decompress, decompressed_len};
use zcodecs_zstd::{decompress_in, decompress_workspace_len};

use crate::build::*;
use crate::peers::ruzstd_decode;
use crate::stream::push_all;

const LIMIT: usize = 32 << 20;

#[track_caller]
fn assert_decodes(data: &[u8], expected: &[u8]) {
    assert!(decompress(data, LIMIT).unwrap() == expected);
    let mut exact = vec![0xa5; expected.len()];
    assert_eq!(Decoder::new().decompress(data, &mut exact), Ok(expected.len()));
    assert!(exact == expected);
    assert!(push_all(&mut StreamDecoder::new(), data, 12).unwrap() == expected);
}

#[track_caller]
fn assert_fails(data: &[u8], kind: ErrorKind, cause: &str) {
    let error = decompress(data, LIMIT).unwrap_err();
    assert_eq!((error.kind(), error.codec()), (kind, Some("zstd")), "{error}");
    assert!(error.message().contains(cause), "{error}");
    assert_eq!(push_all(&mut StreamDecoder::new(), data, 3), Err(error));
}

fn copy_match(bytes: &mut Vec<u8>, offset: usize, len: usize) {
    (0..len).for_each(|_| bytes.push(bytes[bytes.len() - offset]));
}

#[test]
fn frames_that_older_decoders_refused() {
    assert_decodes(&frame(&[compressed(&raw_literals(b"abc"), &[128, 0])]), b"abc");
    assert_decodes(&frame_with(&[0x20, 0], &[compressed(&[0], &[0])]), b"");
    let literals = noise(1, (128 << 10) - 4);
    assert_decodes(&frame(&[compressed(&raw_literals(&literals), &[0])]), &literals);
    assert_decodes(&frame(&[run(7, 128 << 10), run(7, 1)]), &vec![7; (128 << 10) + 1]);
    // A table description within the block's last four bytes: one literal length symbol has all 32 states.
    let tail = [&[1, 0b1001_0100, 0xf0, 0x03, 2, 0][..], &backward_bits(&[(0, 5), (0, 2)])].concat();
    assert_decodes(&frame(&[raw(b"x"), compressed(&[0], &tail)]), b"xxxx");
}

#[test]
fn every_form_of_header() {
    let content = noise(2, 300);
    for header in ["40 00 2c00", "60 2c00", "a0 2c010000", "e0 2c01000000000000", "10 07", "03 ff 00000000"] {
        let data = frame_with(&hex(header), &[raw(&content)]);
        assert_eq!(decompress(&data, 300).unwrap(), content, "{header}");
        assert_eq!(decompressed_len(&data), Ok((header.as_bytes()[0] >= b'4').then_some(300)));
    }
}

#[test]
fn frames_follow_each_other() {
    let sized = frame_with(&[0x20, 2], &[raw(b"ab")]);
    let data = [skippable(0, b"x"), sized.clone(), skippable(15, b""), sized.clone(), skippable(3, b"yz")];
    assert_decodes(&data.concat(), b"abab");
    assert_eq!(decompressed_len(&data.concat()), Ok(Some(4)));
    assert_decodes(&skippable(1, b"only"), b"");
    assert_fails(
        &[sized.clone(), frame(&[sequence(b"", 2 + 3, 3)])].concat(),
        ErrorKind::Corrupt,
        "starts before",
    );
    let error = decompress(&[&sized[..], b"junk"].concat(), LIMIT).unwrap_err();
    assert_eq!((error.kind(), error.byte()), (ErrorKind::Corrupt, Some(sized.len() as u64)));
}

#[test]
fn repeat_offsets_follow_the_rules() {
    let mut random = Random(3);
    let mut expected = noise(3, 64);
    let (mut blocks, mut recent) = (vec![raw(&expected)], vec![1, 4, 8]);
    for _ in 0..500 {
        let literals = noise(random.bits(), random.below(2));
        let value = if random.below(3) == 0 { 4 + random.below(60) } else { 1 + random.below(3) };
        let offset = match value - 1 + usize::from(literals.is_empty()) {
            _ if value > 3 => value - 3,
            3 if recent[0] == 1 => continue,
            3 => recent[0] - 1,
            index => recent.remove(index),
        };
        recent.insert(0, offset);
        expected.extend(&literals);
        copy_match(&mut expected, offset, 5);
        blocks.push(sequence(&literals, value, 5));
    }
    assert_decodes(&frame(&blocks), &expected);
}

#[test]
fn matches_of_every_short_offset_and_length() {
    for offset in 1..=70usize {
        let code = (offset + 3).ilog2() as usize;
        let mut expected = noise(0, offset);
        let mut blocks = vec![raw(&expected)];
        let long = [(32, 35, 1), (42, 99, 5), (47, 2051, 11)];
        for (match_code, len, bits) in (0..32).map(|code| (code, code + 3, 0)).chain(long) {
            for (literal_code, literal_len, literal_bits) in
                [(0, 0, 0), (15, 15, 0), (16, 16, 1), (26, 128, 7)]
            {
                // A block's last sequence takes the careful path, and the others the fast one.
                let literals = noise(len as u64, 3 * literal_len + 70);
                let extra = [(offset + 3, code), (0, bits), (0, literal_bits)].repeat(3);
                let sequences = uniform_sequences(3, [literal_code, code as u8, match_code as u8], &extra);
                blocks.push(compressed(&raw_literals(&literals), &sequences));
                for index in 0..3 {
                    expected.extend(&literals[index * literal_len..][..literal_len]);
                    copy_match(&mut expected, offset, len);
                }
                expected.extend(&literals[3 * literal_len..]);
            }
        }
        assert_decodes(&frame(&blocks), &expected);
    }
}

#[test]
fn sequences_with_more_bits_than_a_word() {
    let mut expected = noise(4, 1000);
    let mut blocks = vec![raw(&expected)];
    blocks.extend((0..32).map(|index| run(index, 128 << 10)));
    (0..32).for_each(|index| expected.extend(vec![index; 128 << 10]));
    let mut extra = Vec::new();
    for (start, match_extra, literal_extra) in [(10, 0x155, 0x2aa), (500, 0x333, 0x111)] {
        expected.extend(vec![b'z'; 32768 + literal_extra]);
        let offset = expected.len() - start;
        copy_match(&mut expected, offset, 16387 + match_extra);
        extra.extend([(offset + 3, 22), (match_extra, 14), (literal_extra, 15)]);
    }
    let literals = run_literals(b'z', 65536 + 0x2aa + 0x111);
    blocks.push(compressed(&literals, &uniform_sequences(2, [34, 22, 50], &extra)));
    assert_decodes(&frame(&blocks), &expected);
}

#[test]
fn the_longest_count_of_sequences() {
    let literals = noise(5, 0x7f05);
    let data = frame(&[compressed(&raw_literals(&literals), &uniform_sequences(0x7f05, [1, 0, 0], &[]))]);
    assert_decodes(&data, &literals.iter().flat_map(|&byte| [byte; 4]).collect::<Vec<_>>());
}

/// Literals under a code whose symbols 0 to 11 have 1, 2, ..., 11 and 11 bits.
fn huffman_literals(literals: &[u8], with_weights: bool, four: bool) -> Vec<u8> {
    let code = |&symbol: &u8| if symbol < 10 { (1, symbol as usize + 1) } else { (symbol as usize - 10, 11) };
    let stream = |part: &[u8]| backward_bits(&part.iter().map(code).collect::<Vec<_>>());
    let mut content = if with_weights { hex("8a ba 98 76 54 32 10") } else { Vec::new() };
    let (len, kind) = (literals.len(), 3 - u64::from(with_weights));
    if !four {
        content.extend(stream(literals));
        let header = kind | (len as u64) << 4 | (content.len() as u64) << 14;
        return [&header.to_le_bytes()[..3], &content].concat();
    }
    let bound = |index: usize| len.min(index * len.div_ceil(4));
    let streams = [0, 1, 2, 3].map(|index| stream(&literals[bound(index)..bound(index + 1)]));
    content.extend(streams[..3].iter().flat_map(|stream| (stream.len() as u16).to_le_bytes()));
    content.extend(streams.concat());
    let header = kind | 12 | (len as u64) << 4 | (content.len() as u64) << 22;
    [&header.to_le_bytes()[..5], &content].concat()
}

#[test]
fn huffman_streams_of_every_length() {
    let mut random = Random(6);
    for len in (6..120).chain([700, 5000, 5001, 40_002, 90_003]) {
        // Stretches of the shortest and of the longest codes make the streams advance unevenly.
        let mut literals = Vec::new();
        while literals.len() < len {
            let (least, spread) = [(0, 1), (0, 3), (0, 12), (10, 2)][random.below(4)];
            let stretch = 1 + random.below(len / 2);
            literals.extend((0..stretch).map(|_| (least + random.below(spread)) as u8));
        }
        literals.truncate(len);
        let blocks = [(true, true), (false, len > 700)]
            .map(|(with_weights, four)| compressed(&huffman_literals(&literals, with_weights, four), &[0]));
        assert_decodes(&frame(&blocks), &literals.repeat(2));
        if len < 120 {
            assert_eq!(ruzstd_decode(&frame(&blocks), None).unwrap(), literals.repeat(2));
        }
    }
}

/// Long streams are also decoded from their middle, where a decoder may or may not fall into step.
#[test]
fn long_huffman_streams_decode_alike_from_their_middle() {
    let mut random = Random(7);
    // Symbol 10 is all zeros, so a decoder that starts inside one stays out of step. 0 is a single bit.
    for symbols in [&[10][..], &[0], &[1, 3], &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], &[9, 10, 11]] {
        for len in [8191, 8192, 20_001] {
            let literals: Vec<u8> = (0..len).map(|_| symbols[random.below(symbols.len())]).collect();
            let section = huffman_literals(&literals, true, true);
            assert_decodes(&frame(&[compressed(&section, &[0])]), &literals);

            // Without a spare buffer there are no second lanes. Damage must have the same outcome.
            for _ in 0..20 {
                let mut section = section.clone();
                let place = 12 + random.below(section.len() - 12);
                section[place] ^= 1 << random.below(8);
                let data = frame(&[compressed(&section, &[0])]);
                let (mut plain, mut workspace) = (vec![0; len], [0; decompress_workspace_len()]);
                let expected = decompress_in(&data, &mut plain, &mut workspace).ok().map(|_| plain);
                assert!(decompress(&data, LIMIT).ok() == expected);
            }
        }
    }
}

#[test]
fn a_match_runs_from_the_dictionary_into_the_frame() {
    let (dictionary, mut output) = (Dictionary::new(b"0123456789").unwrap(), [0; 20]);
    let mut decode = |offset: usize| {
        let data = frame(&[sequence(b"ab", offset + 3, 9)]);
        let len = Decoder::new().decompress_with_dictionary(&data, &mut output, &dictionary);
        len.map(|len| output[..len].to_vec()).map_err(|error| error.kind())
    };
    assert_eq!(decode(5).unwrap(), b"ab789ab789a");
    assert_eq!(decode(12).unwrap(), b"ab012345678");
    assert_eq!(decode(13), Err(ErrorKind::Corrupt));
}

#[test]
fn broken_frames_name_their_cause() {
    let corrupt = |data: Vec<u8>, cause| assert_fails(&data, ErrorKind::Corrupt, cause);
    let block =
        |literals: &[u8], sequences: &[u8]| frame(&[raw(b"abcdefgh"), compressed(literals, sequences)]);
    assert_fails(b"", ErrorKind::Truncated, "empty");
    assert_fails(&hex("27b52ffd 0000"), ErrorKind::Unsupported, "before zstd 0.8");
    assert_fails(&frame_with(&[1, 0, 9], &[raw(b"a")]), ErrorKind::Unsupported, "needs dictionary 9");
    corrupt(b"PK\x03\x04....".to_vec(), "magic number");
    corrupt(frame_with(&[8, 0], &[raw(b"a")]), "reserved bit");
    corrupt(frame(&[vec![6, 0, 0]]), "reserved type");
    corrupt(frame(&[run(0, (128 << 10) + 1)]), "larger than");
    corrupt(frame_with(&[0, 0], &[run(0, 1025)]), "larger than");
    corrupt(frame_with(&[0, 0], &[compressed(&run_literals(0, 1025), &[0])]), "larger than");
    corrupt(frame_with(&[0x20, 2], &[raw(b"abc")]), "declares 2 bytes, but its blocks hold more");
    corrupt(frame_with(&[0x20, 3], &[sequence(b"a", 1, 3)]), "declares 3 bytes, but its blocks hold more");
    corrupt(frame_with(&[0x20, 5], &[sequence(b"a", 1, 3)]), "declares 5 bytes, but its blocks hold fewer");
    corrupt(frame(&[sequence(b"a", 2 + 3, 3)]), "starts before");
    corrupt(frame(&[raw(b"a"), sequence(b"", 3, 3)]), "offset 0");
    // The same faults where the fast loop meets them, with short and long sequences and the widest offset.
    let padded = raw_literals(&[0; 200]);
    for (match_code, bits) in [(0, 0), (32, 1)] {
        let thrice = |code: u8, value| {
            uniform_sequences(3, [0, code, match_code], &[(value, code.into()), (0, bits)].repeat(3))
        };
        corrupt(block(&padded, &thrice(1, 3)), "offset 0");
        corrupt(block(&padded, &thrice(3, 9 + 3)), "starts before");
        corrupt(block(&padded, &thrice(30, usize::MAX)), "starts before");
        corrupt(block(&padded, &thrice(31, usize::MAX)), "starts before");
    }
    corrupt(block(&padded, &uniform_sequences(30, [15, 0, 0], &[])), "more literals");
    corrupt(block(&[], &[]), "literals do not fit");
    corrupt(block(&[0], &[]), "header of a block's sequences");
    corrupt(block(&[0], &[0, 0]), "header of a block's sequences");
    corrupt(block(&[0], &[1, 0b0101_0101, 0, 0, 0, 1]), "header of a block's sequences");
    corrupt(block(&[0], &uniform_sequences(1, [36, 0, 0], &[])), "header of a block's sequences");
    corrupt(block(&[0], &[1, 0b1101_0100, 0, 0, 1]), "repeats an FSE table");
    corrupt(block(&[0], &[1, 0b1001_0100, 5, 0, 0, 0, 1]), "FSE distribution");
    corrupt(block(&[0], &uniform_sequences(1, [0, 0, 0], &[(0, 1)])), "last sequence");
    corrupt(block(&[0], &uniform_sequences(1, [0, 2, 0], &[(0, 1)])), "last sequence");
    corrupt(block(&raw_literals(b"a"), &uniform_sequences(1, [2, 0, 0], &[])), "more literals");
    corrupt(block(&huffman_literals(&[0; 9], false, false), &[0]), "repeats a Huffman table");
    let mut one_short = huffman_literals(&[0; 9], true, false);
    one_short[0] -= 16;
    corrupt(block(&one_short, &[0]), "last literal");
    // Weights that leave a gap, that have no 1, and that need 12 bits.
    for weights in ["81 31", "81 22", "82 bb 10"] {
        let header = (2 | 1 << 4 | (hex(weights).len() + 1) << 14).to_le_bytes();
        corrupt(block(&[&header[..3], &hex(weights), &[2]].concat(), &[0]), "Huffman weights");
    }
}

#[test]
fn a_false_size_is_corruption_whatever_the_room() {
    let data = frame_with(&hex("e0 0000000000010000"), &[sequence(b"a", 1, 3)]);
    assert_eq!(decompress(&data, usize::MAX).unwrap_err().kind(), ErrorKind::Corrupt);
    assert_eq!(Decoder::new().decompress(&data, &mut [0; 9]).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn the_limit_holds_with_and_without_a_size() {
    for data in [frame(&[run(1, 999)]), frame_with(&hex("a0 e7030000"), &[run(1, 999)])] {
        assert_eq!(decompress(&data, 999).unwrap(), [1; 999]);
        assert_eq!(decompress(&data, 998).unwrap_err().kind(), ErrorKind::Limit);
    }
}
