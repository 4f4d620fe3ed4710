//! The seekable format. The benchmarks' workspace also has libzstd read and write it.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use zcodecs_test_support::streams::{self, Splits};
use zcodecs_test_support::{Random, damaged, mixed};
use zcodecs_zstd::seekable::{Reader, SeekTable, Settings, StreamEncoder, Writer};
use zcodecs_zstd::{Dictionary, Encode, Error, ErrorKind, Flush, decompress};

const PEER_FILE: &[u8] = include_bytes!("../fixtures/seekable.zst");
const PEER_CONTENT: &[u8] = include_bytes!("../fixtures/raw.dictionary");

fn file_of(content: &[u8], frame_len: usize) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), Settings::from(3).with_frame_len(frame_len)).unwrap();
    writer.write_all(content).unwrap();
    writer.finish().unwrap()
}

fn read_all(file: &[u8]) -> Result<Vec<u8>, Error> {
    let mut content = Vec::new();
    let read = Reader::new(Cursor::new(file)).and_then(|mut reader| reader.read_to_end(&mut content));
    read.map(|_| content).map_err(|error| error.downcast().unwrap())
}

/// The frames, and then a table with these rows of words.
fn with_table<const N: usize>(frames: &[u8], rows: &[[u32; N]], descriptor: u8) -> Vec<u8> {
    let rows_len = (4 * N * rows.len()) as u32;
    let words = [&[0x184d_2a5e, rows_len + 9], rows.as_flattened(), &[rows.len() as u32]].concat();
    let table: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    [frames, &table, &[descriptor], b"\xb1\xea\x92\x8f"].concat()
}

#[test]
fn any_range_of_a_peers_file_and_of_ours_is_read() {
    let (content, mut random) = (mixed(1, 300_000), Random(2));
    for (file, content) in [(PEER_FILE.to_vec(), PEER_CONTENT), (file_of(&content, 9000), &content)] {
        let mut reader = Reader::new(Cursor::new(file)).unwrap();
        assert!(reader.table().frames(0..u64::MAX).count() > 2);
        assert_eq!(reader.seek(SeekFrom::End(0)).unwrap(), content.len() as u64);
        for _ in 0..200 {
            let (start, len, mut part) = (random.below(content.len() + 50), random.magnitude(15), Vec::new());
            reader.seek(SeekFrom::Start(start as u64)).unwrap();
            reader.by_ref().take(len as u64).read_to_end(&mut part).unwrap();
            assert!(part == content[start.min(content.len())..content.len().min(start + len)]);
        }
        assert_eq!(reader.seek(SeekFrom::Current(i64::MIN)).unwrap_err().kind(), io::ErrorKind::InvalidInput);
    }
}

#[test]
fn a_file_is_frames_that_ruzstd_reads_and_the_specified_table() {
    for (len, frame_len, count) in [(0, 10, 1), (30, 10, 3), (31, 10, 4), (400_000, 150_000, 3)] {
        let content = mixed(3, len);
        let file = file_of(&content, frame_len);
        let (mut rest, mut rows, mut decoded) = (&file[..], Vec::new(), Vec::new());
        for _ in 0..count {
            let before = rest.len();
            let len = ruzstd::decoding::StreamingDecoder::new(&mut rest)
                .unwrap()
                .read_to_end(&mut decoded)
                .unwrap();
            rows.push([(before - rest.len()) as u32, len as u32]);
        }
        assert!(decoded == content && rest == with_table(&[], &rows, 0));
        assert!(decompress(&file, len).unwrap() == content && read_all(&file).unwrap() == content);
    }
}

#[test]
fn splits_change_nothing_and_a_flush_gives_all_so_far() {
    let content = mixed(4, 5000);
    let mut encoder = StreamEncoder::new(Settings::from(1).with_frame_len(1000)).unwrap();
    let files = [Splits::NONE, Splits::BYTES, Splits::seeded(1), Splits::seeded(2)].map(|mut splits| {
        let mut file = Vec::new();
        encoder.reset();
        for (start, end) in [(0, 700), (700, 2000), (2000, 2000), (2000, 4500)] {
            streams::encode(&mut encoder, &content[start..end], Flush::Sync, &mut splits, &mut file);
            let mut so_far = Vec::new();
            _ = zcodecs_zstd::Reader::new(&file[..]).read_to_end(&mut so_far);
            assert!(so_far == content[..end]);
        }
        streams::encode(&mut encoder, &content[4500..], Flush::Finish, &mut splits, &mut file);
        file
    });
    assert!(files.iter().all(|file| *file == files[0]) && read_all(&files[0]).unwrap() == content);
}

#[test]
fn a_range_needs_only_the_frames_that_hold_it() {
    let file = with_table(&[0; 60], &[[10, 100], [20, 0], [30, 50]], 0);
    let table = SeekTable::parse(&file, file.len() as u64).unwrap();
    let needed =
        |range| table.frames(range).map(|frame| (frame.compressed(), frame.content())).collect::<Vec<_>>();
    assert_eq!(needed(99..101), [(0..10, 0..100), (30..60, 100..150)]);
    assert_eq!([needed(0..100), needed(100..999)], [[(0..10, 0..100)], [(30..60, 100..150)]]);
    assert!(needed(5..5).is_empty() && needed(150..151).is_empty());
}

#[test]
fn a_table_is_checked_against_its_file_and_its_frames() {
    let frame =
        zcodecs_zstd::compress(b"hello world", zcodecs_zstd::Settings::new(1).with_checksum(false)).unwrap();
    let (len, checksum) = (frame.len() as u32, 0xb21e_6968);
    let good = with_table(&frame, &[[len, 11, checksum]], 0x83);
    assert_eq!(read_all(&good).unwrap(), b"hello world");
    for (file, kind, words) in [
        (with_table(&frame, &[[len, 11, checksum + 1]], 0x80), ErrorKind::Checksum, "table's checksum"),
        (with_table(&frame, &[[len, 10]], 0), ErrorKind::Corrupt, "which is 10 bytes"),
        (with_table(&frame, &[[len, 0]], 0), ErrorKind::Corrupt, "which is 0 bytes"),
        (with_table(&frame, &[[len, 12]], 0), ErrorKind::Corrupt, "which is 12 bytes"),
        (with_table(&frame, &[[len, u32::MAX]], 0), ErrorKind::Limit, "`frame_limit`"),
        (with_table(&frame, &[[len, 11]], 4), ErrorKind::Unsupported, "reserved bit"),
        (good.repeat(2), ErrorKind::Corrupt, "does not fit its file"),
        (good[good.len() - 12..].to_vec(), ErrorKind::Corrupt, "cannot have its length"),
        (frame.clone(), ErrorKind::Corrupt, "not seekable"),
        (Vec::new(), ErrorKind::Corrupt, "not seekable"),
    ] {
        let error = read_all(&file).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{error}");
    }
    let content = mixed(5, 600);
    let file = file_of(&content, 100);
    for seed in 0..2000 {
        assert!(read_all(&damaged(&file, seed)).map_or(true, |read| read == content), "{seed}");
    }
}

#[test]
fn frames_may_share_a_dictionary() {
    let dictionary = Dictionary::raw(PEER_CONTENT).unwrap();
    let mut writer =
        Writer::with_dictionary(Vec::new(), Settings::from(3).with_frame_len(500), dictionary.clone())
            .unwrap();
    writer.write_all(PEER_CONTENT).unwrap();
    let file = writer.finish().unwrap();
    assert!(file.len() * 3 < file_of(PEER_CONTENT, 500).len());
    let text = io::read_to_string(Reader::with_dictionary(Cursor::new(file), dictionary).unwrap()).unwrap();
    assert!(text.as_bytes() == PEER_CONTENT);
}
