//! Frames, held against lz4_flex.

use std::io::{Read, Write};

use lz4_flex::frame as judge;
use zcodecs_lz4::frame::*;
use zcodecs_lz4::{Decode, Encode, Error, ErrorKind, Flush, Mode};
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{damaged, mixed, noise};

const FAST: Settings = Settings::new(Mode::Fast(1));

fn their_compress(data: &[u8], info: judge::FrameInfo) -> Vec<u8> {
    let mut encoder = judge::FrameEncoder::with_frame_info(info, Vec::new());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn their_decompress(stream: &[u8]) -> Vec<u8> {
    let mut data = Vec::new();
    judge::FrameDecoder::new(stream).read_to_end(&mut data).unwrap();
    data
}

fn streamed(mut encoder: StreamEncoder, data: &[u8]) -> Vec<u8> {
    let mut stream = Vec::new();
    streams::encode(&mut encoder, data, Flush::Finish, &mut Splits::seeded(2), &mut stream);
    stream
}

/// The outcome of one call, which a stream must share.
fn read(stream: &[u8]) -> Result<Vec<u8>, Error> {
    let outcome = decompress(stream, 1 << 24);
    assert!(
        streams::decode(&mut StreamDecoder::new(), stream, Splits::seeded(1)).ok() == outcome.clone().ok()
    );
    outcome
}

#[test]
fn streams_split_anywhere() {
    let linked = |mode| Settings::new(mode).with_linked_blocks(true);
    for settings in [
        FAST,
        linked(Mode::Fast(1)).with_block_checksums(true),
        linked(Mode::High(3)),
        linked(Mode::High(10)),
    ] {
        let (mut encoder, mut decoder) = (StreamEncoder::new(settings).unwrap(), StreamDecoder::new());
        streams::check(&mut encoder, &mut decoder, their_decompress, Lacks::default(), (12, 150_000));
    }
    let settings = linked(Mode::Small).with_checksum(false);
    let (mut first, mut second) =
        (noise(1, stream_encoder_workspace_len(settings)), noise(2, stream_decoder_workspace_len(1 << 16)));
    let mut encoder = StreamEncoder::new_in(settings, &mut first[..]).unwrap();
    streams::check(
        &mut encoder,
        &mut StreamDecoder::new_in(&mut second[..]),
        their_decompress,
        Lacks::default(),
        (3, 150_000),
    );
}

#[test]
fn every_kind_of_frame_both_ways() {
    use judge::BlockSize::*;
    let data = [mixed(1, 200_000), noise(2, 140_000), noise(3, 60_000).repeat(5)].concat();
    let sizes = [
        (BlockSize::Kib64, Max64KB),
        (BlockSize::Kib256, Max256KB),
        (BlockSize::Mib1, Max1MB),
        (BlockSize::Mib4, Max4MB),
    ];
    for (choice, (size, their_size)) in (0..16).zip(sizes.map(|size| [size; 4]).concat()) {
        let [linked, blocks, content, states_size] =
            [1, 2, 5, 6].map(|bits: u32| (choice & bits).count_ones() == 1);
        let settings = FAST
            .with_block_size(size)
            .with_linked_blocks(linked)
            .with_block_checksums(blocks)
            .with_checksum(content);
        let settings = if states_size { settings.with_content_size(data.len() as u64) } else { settings };
        let info = judge::FrameInfo::new()
            .block_size(their_size)
            .block_mode(if linked { judge::BlockMode::Linked } else { judge::BlockMode::Independent })
            .block_checksums(blocks)
            .content_checksum(content)
            .content_size(states_size.then_some(data.len() as u64));
        let (ours, theirs) = (compress(&data, settings).unwrap(), their_compress(&data, info));
        // The judge states the size of any content that fits one block.
        assert_eq!((ours[4] | 8, ours[5]), (theirs[4] | 8, theirs[5]));
        assert!(their_decompress(&ours) == data && read(&theirs).unwrap() == data);
        assert!(streamed(StreamEncoder::new(settings).unwrap(), &data) == ours);
    }
}

#[test]
fn linked_blocks_find_what_came_before() {
    let data = noise(1, 40_000).repeat(8);
    for mode in [Mode::Fast(1), Mode::High(4), Mode::High(10)] {
        assert!(
            compress(&data, Settings::new(mode).with_linked_blocks(true)).unwrap().len() < 42_000,
            "{mode:?}"
        );
    }
}

#[test]
fn exact_room_is_enough() {
    for data in [Vec::new(), vec![1], noise(1, 70_000), mixed(2, 70_000)] {
        let expected = compress(&data, FAST).unwrap();
        let (mut encoded, mut decoded) = (vec![0; expected.len()], vec![0; data.len()]);
        assert_eq!(
            Encoder::new().compress(&data, &mut encoded[1..], FAST).unwrap_err().kind(),
            ErrorKind::OutputTooSmall
        );
        assert_eq!(
            compress_in(&data, &mut encoded, FAST, &mut [7; compress_workspace_len(FAST)]),
            Ok(expected.len())
        );
        assert_eq!(decompress_in(&encoded, &mut decoded, &mut []), Ok(data.len()));
        assert!(encoded == expected && decoded == data);
        if let Some(short) = decoded.get_mut(1..) {
            assert_eq!(
                decompress_in(&encoded, short, &mut []).unwrap_err().kind(),
                ErrorKind::OutputTooSmall
            );
        }
    }
}

#[test]
fn legacy_and_skippable_frames() {
    let (settings, data) = (FAST.with_legacy_format(true), [noise(1, 8 << 20), mixed(1, 5000)].concat());
    let ours = compress(&data, settings).unwrap();
    assert!(
        their_decompress(&ours) == data && streamed(StreamEncoder::new(settings).unwrap(), &data) == ours
    );
    assert!(read(&ours).unwrap() == data);
    let refusal = StreamEncoder::new(settings).unwrap().encode(b"some", &mut [], Flush::Sync).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Unsupported);

    // From `printf one, | lz4 -l`.
    let legacy = b"\x02\x21\x4c\x18\x05\0\0\0\x40one,";
    assert_eq!(skippable_header(3, 2), *b"\x53\x2a\x4d\x18\x02\0\0\0");
    let frame = their_compress(b"two,", judge::FrameInfo::new());
    let stream =
        [&skippable_header(3, 2)[..], b"..", legacy, legacy, &frame, legacy, &skippable_header(0, 0)]
            .concat();
    streams::check_decoder(
        &mut StreamDecoder::new(),
        &stream,
        b"one,one,two,one,",
        Lacks { end: true, flush: false },
        0,
    );
}

#[test]
fn dictionaries() {
    let (content, lacks) = (noise(1, 70_000), Lacks::default());
    let dictionary = Dictionary::new(&content).unwrap();
    let data = [&content[60_000..], &mixed(2, 55_536), &content[65_000..]].concat();
    for linked in [false, true] {
        let encoder =
            StreamEncoder::with_dictionary(FAST.with_linked_blocks(linked), dictionary.clone().with_id(7));
        let stream = streamed(encoder.unwrap(), &data);
        let len = u32::from_le_bytes(stream[11..15].try_into().unwrap()) as usize;
        assert!(
            lz4_flex::block::decompress_with_dict(&stream[15..][..len], 1 << 16, &content).unwrap()
                == data[..1 << 16]
        );
        assert!(stream.len() + 9000 < compress(&data, FAST).unwrap().len());
        streams::check_decoder(
            &mut StreamDecoder::with_dictionary(dictionary.clone()),
            &stream,
            &data,
            lacks,
            0,
        );

        assert!(read(&stream).unwrap_err().to_string().contains("needs a dictionary, with the id 7"));
        let mut other = StreamDecoder::with_dictionary(dictionary.clone().with_id(8));
        assert!(other.decode(&stream, &mut []).unwrap_err().to_string().contains("7, not 8"));
    }
}

#[test]
fn damage_gives_an_error_or_the_data() {
    for seed in 0..2000 {
        let data = mixed(seed, 500);
        assert!(
            read(&damaged(&compress(&data, FAST).unwrap(), seed)).ok().is_none_or(|content| content == data),
            "{seed}"
        );
    }
}

#[test]
fn errors_name_the_cause() {
    let stream = compress(b"some bytes", FAST.with_block_checksums(true).with_content_size(10)).unwrap();
    let flipped = |index: usize, bits: u8| {
        let mut stream = stream.clone();
        stream[index] ^= bits;
        read(&stream).unwrap_err().to_string()
    };
    assert_eq!(flipped(0, 1), "lz4-frame: not an LZ4 frame (at byte 4)");
    for (index, bits, cause) in [
        (4, 0x80, "version"),
        (6, 1, "header"),
        (17, 1, "longer than its frame"),
        (20, 1, "block's checksum"),
        (37, 1, "content's checksum"),
    ] {
        assert!(flipped(index, bits).contains(cause), "{}", flipped(index, bits));
    }
    assert!(read(&[&stream, &b"more"[..]].concat()).unwrap_err().message().starts_with("stray bytes"));
    for (other, cause) in [(&b"short"[..], "shorter than"), (b"far too long", "longer than")] {
        let blocks = &compress(other, FAST.with_block_checksums(true)).unwrap()[7..];
        assert!(read(&[&stream[..15], blocks].concat()).unwrap_err().message().contains(cause));
        assert_eq!(compress(other, FAST.with_content_size(10)).unwrap_err().kind(), ErrorKind::Usage);
    }
    let long = compress(&[0; 70_000], FAST.with_block_size(BlockSize::Mib1)).unwrap();
    assert!(
        read(&[&compress(b"", FAST).unwrap()[..7], &long[7..]].concat())
            .unwrap_err()
            .message()
            .contains("decodes to more")
    );
}

#[test]
fn a_window_or_a_workspace_that_is_too_small_is_refused() {
    let (data, mut workspace) = (mixed(1, 3000), [0; stream_decoder_workspace_len(3000)]);
    let (usual, stated) =
        (compress(&data, FAST).unwrap(), compress(&data, FAST.with_content_size(3000)).unwrap());
    let mut decoder = StreamDecoder::new_in(&mut workspace[..]);
    let needed = streams::decode(&mut decoder, &usual, Splits::NONE).unwrap_err().needed();
    assert_eq!(needed, Some(stream_decoder_workspace_len(1 << 16) as u64));
    assert!(streams::decode(decoder.window_limit(3000), &stated, Splits::BYTES).unwrap() == data);
    assert_eq!(streams::decode(&mut decoder, &usual, Splits::NONE).unwrap_err().needed(), Some(1 << 16));
}
