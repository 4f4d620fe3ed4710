//! Streams that are written out by hand: rare features, and each way to break the formats.

use zcodecs_deflate::ErrorKind::{self, *};
use zcodecs_deflate::{Decoder, Format, compress, decompress};
use zcodecs_test_support::mixed;

/// Packs values, each with its width in bits.
fn pack(fields: &[(u32, u32)]) -> Vec<u8> {
    let bits: Vec<u8> = fields
        .iter()
        .flat_map(|&(value, width)| (0..width).map(move |bit| (value >> bit & 1) as u8))
        .collect();
    bits.chunks(8).map(|byte| byte.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect()
}

fn codeword(code: u32, width: u32) -> (u32, u32) {
    (code.reverse_bits() >> (32 - width), width)
}

/// A last, dynamic block whose header gives each length in 4 bits.
fn dynamic(main: &[(usize, u32)], distances: &[u32], body: &[(u32, u32)]) -> Vec<u8> {
    let mut lengths = [0; 286];
    main.iter().for_each(|&(symbol, length)| lengths[symbol] = length);
    let mut fields = vec![(0b101, 3), (29, 5), (distances.len() as u32 - 1, 5), (15, 4), (0, 9)];
    fields.extend([(4, 3); 16]);
    fields.extend(lengths.iter().chain(distances).map(|&length| codeword(length, 4)));
    pack(&[&fields, body].concat())
}

#[track_caller]
fn assert_refused(data: &[u8], format: Format, kind: ErrorKind, words: &str) {
    let error = decompress(data, format, 1 << 20).unwrap_err();
    assert!(error.kind() == kind && error.message().contains(words) && error.byte().is_some(), "{error}");
}

#[test]
fn incomplete_codes_that_the_format_allows() {
    assert_eq!(decompress(&dynamic(&[(256, 1)], &[0], &[(0, 1)]), Format::Raw, 9).unwrap(), b"");
    let body = [codeword(0, 1), codeword(3, 2), codeword(0, 1), codeword(2, 2)];
    assert_eq!(
        decompress(&dynamic(&[(97, 1), (256, 2), (257, 2)], &[1], &body), Format::Raw, 9).unwrap(),
        b"aaaa"
    );
}

#[test]
fn broken_blocks_name_their_fault() {
    let main = [(97, 1), (256, 2), (257, 2)];
    let (fixed, a, three) = ((0b011, 3), codeword(0x30 + 97, 8), codeword(1, 7));
    // Only the header symbols 16 and 18 have codewords: 0 and 1.
    let repeats = [(0b101, 3), (0, 14), (1, 3), (0, 3), (1, 3), (0, 3)];
    for (stream, words) in [
        (pack(&[(0b111, 3)]), "reserved type"),
        (vec![1, 1, 0, 0xff, 0xff, 0], "complement"),
        (pack(&[(0b101, 3), (30, 5), (0, 9)]), "more than 286"),
        (pack(&[&repeats[..], &[(0, 3)]].concat()), "repeat"),
        (pack(&[&repeats[..], &[(0xffff, 16)]].concat()), "repeat"),
        (dynamic(&[(97, 1), (98, 1)], &[0], &[]), "its end"),
        (dynamic(&[(97, 1), (98, 1), (256, 15)], &[0], &[]), "more codewords"),
        (dynamic(&[(97, 1), (256, 2)], &[0], &[]), "incomplete"),
        (dynamic(&main, &[2], &[]), "incomplete"),
        (dynamic(&[(256, 1)], &[0], &[(1, 1)]), "stands for no"),
        (dynamic(&main, &[0], &[(0, 1), (3, 2), (0, 1)]), "stands for no"),
        (dynamic(&main, &[1], &[(0, 1), (3, 2), (1, 1)]), "stands for no"),
        (pack(&[fixed, codeword(0xc6, 8)]), "stands for no"),
        (pack(&[fixed, a, three, codeword(30, 5)]), "stands for no"),
        (pack(&[fixed, a, three, codeword(1, 5)]), "before the start"),
    ] {
        assert_refused(&stream, Format::Raw, Corrupt, words);
        // With bytes to spare, the fast loop meets the fault.
        assert_refused(&[stream, vec![0; 40]].concat(), Format::Raw, Corrupt, words);
    }
}

/// The block is long and its codes favour short matches, so a 64-bit CPU decodes it with the table of steps.
#[test]
fn a_long_block_of_short_matches() {
    let main = [(257, 1), (97, 2), (98, 3), (258, 4), (256, 5), (285, 5)];
    let [three, a, b, four, end, longest] =
        [(0, 1), (2, 2), (6, 3), (14, 4), (30, 5), (31, 5)].map(|(code, width)| codeword(code, width));
    let mut distances = [0; 31];
    (distances[10], distances[29], distances[4], distances[0], distances[1]) = (1, 2, 3, 4, 4);
    let [from_33, from_24577, from_5, one, unused] =
        [(0, 1), (2, 2), (6, 3), (14, 4), (15, 4)].map(|(code, width)| codeword(code, width));
    let literals =
        |count: u32| (0..count).map(move |i| if (i * i / 7).count_ones() % 2 == 0 { a } else { b });

    let mut body: Vec<_> = literals(32768).collect();
    for i in 0..500 {
        body.extend(literals(i % 5));
        body.extend([four, from_24577, (8191, 13), three, from_24577, (i, 13), b, four, from_5, (i % 2, 1)]);
        body.extend([three, from_33, (i % 16, 4), four, one, longest, from_33, (i % 16, 4)]);
    }
    body.push(end);
    let stream = dynamic(&main, &distances[..30], &body);
    let expected = miniz_oxide::inflate::decompress_to_vec(&stream).map_err(|error| error.status).unwrap();
    assert!(decompress(&stream, Format::Raw, expected.len()).unwrap() == expected);

    // The last codeword now goes to a symbol that is no distance.
    distances.swap(1, 30);
    // The fault comes in either step of a turn, with and without a literal before it.
    for count in 1000..1008 {
        for (fault, words) in
            [(&[three, from_24577][..], "before the start"), (&[three, unused], "stands for no")]
        {
            let body: Vec<_> = literals(count).chain(fault.iter().copied()).collect();
            let stream = [dynamic(&main, &distances, &body), vec![0; 5000]].concat();
            assert_refused(&stream, Format::Raw, Corrupt, words);
        }
    }
}

fn member_with_every_field(data: &[u8]) -> Vec<u8> {
    let header = b"\x1f\x8b\x08\x1f\x01\x02\x03\x04\x02\x03\x05\x00AB\x01\x00\x00name\0comment\0";
    let crc = (crc32fast::hash(header) as u16).to_le_bytes();
    [header, &crc[..], &compress(data, Format::Gzip, 5).unwrap()[10..]].concat()
}

#[test]
fn gzip_is_written_without_a_time_stamp() {
    let expected = b"\x1f\x8b\x08\0\0\0\0\0\0\xff\x4b\x04\x00\x43\xbe\xb7\xe8\x01\0\0\0";
    assert_eq!(compress(b"a", Format::Gzip, 5).unwrap(), expected);
}

#[test]
fn members_and_padding() {
    let [one, empty, two] = [&b"one "[..], b"", b"two"].map(member_with_every_field);
    let all = [one, empty, vec![0; 3], two, vec![0; 500]].concat();
    assert_eq!(decompress(&all, Format::Gzip, 7).unwrap(), b"one two");
    assert_eq!(decompress(&all, Format::Gzip, 6).unwrap_err().kind(), Limit);
    assert_refused(&[&all[..], b"x"].concat(), Format::Gzip, Corrupt, "after a member");
    // A member cannot refer to the one before it.
    let copy = pack(&[(0b011, 3), codeword(1, 7), codeword(0, 5), codeword(0, 7)]);
    let second = [&b"\x1f\x8b\x08\0\0\0\0\0\0\xff"[..], &copy, &[0; 8]].concat();
    assert_refused(&[all, second].concat(), Format::Gzip, Corrupt, "before the start");
}

#[test]
fn every_cut_is_reported_as_one() {
    let data = mixed(5, 3000);
    for (encoded, format) in [
        (member_with_every_field(&data), Format::Gzip),
        (compress(&data, Format::Zlib, 1).unwrap(), Format::Zlib),
        (compress(&data[..90], Format::Raw, 0).unwrap(), Format::Raw),
        (compress(b"abcabcabcabc", Format::Raw, 9).unwrap(), Format::Raw),
    ] {
        (0..encoded.len()).for_each(|len| assert_refused(&encoded[..len], format, Truncated, "ends"));
    }
}

#[test]
fn broken_wrappers_name_their_fault() {
    let (gzip, zlib) = (member_with_every_field(b"data"), compress(b"data", Format::Zlib, 6).unwrap());
    assert_refused(&gzip, Format::Zlib, Corrupt, "has a gzip header");
    assert_refused(&zlib, Format::Gzip, Corrupt, "has a zlib header");
    assert_refused(&[0x78, 0xbb, 0, 0, 0, 1], Format::Zlib, Unsupported, "dictionary");
    assert_eq!(decompress(&[&zlib[..], b"more"].concat(), Format::Zlib, 4).unwrap(), b"data");
    for (intact, format, index, kind, words) in [
        (&gzip, Format::Gzip, 0, Corrupt, "gzip header"),
        (&gzip, Format::Gzip, 2, Corrupt, "method"),
        (&gzip, Format::Gzip, 3, Corrupt, "reserved flag"),
        (&gzip, Format::Gzip, 4, Checksum, "header CRC"),
        (&gzip, Format::Gzip, gzip.len() - 5, Checksum, "CRC-32"),
        (&gzip, Format::Gzip, gzip.len() - 1, Corrupt, "trailer gives"),
        (&zlib, Format::Zlib, 1, Corrupt, "zlib header"),
        (&zlib, Format::Zlib, zlib.len() - 1, Checksum, "Adler-32"),
    ] {
        let mut broken = intact.clone();
        broken[index] ^= 0x80;
        assert_refused(&broken, format, kind, words);
        let mut trusting = Decoder::new();
        trusting.validate_checksums(false);
        assert_eq!(trusting.decompress(&broken, &mut [0; 4], format).is_ok(), kind == Checksum);
    }
}
