//! Trained dictionaries and seekable files, judged by libzstd and its reference implementation of that format.

use std::io::{Cursor, Read, Seek, SeekFrom, Write};

use zcodecs_test_support::{Random, mixed};
use zcodecs_zstd::{Decoder, Dictionary, Encoder, seekable};
use zstd_safe::seekable::{Seekable, SeekableCStream};
use zstd_safe::{InBuffer, OutBuffer};

#[test]
fn libzstd_takes_trained_dictionaries_for_both_directions() {
    for (seed, sample_len, max_len) in
        [(1, 300, 512), (2, 50, 4096), (3, 5000, 1 << 16), (4, 40_000, 1 << 20)]
    {
        let data = mixed(seed, 100_000).repeat(2);
        let samples: Vec<_> = data.chunks(sample_len).collect();
        let dictionary = Dictionary::train(&samples, max_len).unwrap();
        assert_eq!(zstd_safe::get_dict_id_from_dict(dictionary.as_bytes()).unwrap().get(), dictionary.id());
        let (mut frame, mut content) = (vec![0; 50_000], vec![0; sample_len]);
        for level in [-3, 1, 3, 5, 9, 19] {
            let mut encoder = zstd::bulk::Compressor::with_dictionary(level, dictionary.as_bytes()).unwrap();
            let mut decoder = zstd::bulk::Decompressor::with_dictionary(dictionary.as_bytes()).unwrap();
            for &sample in samples.iter().step_by(7) {
                let len =
                    Encoder::new().compress_with_dictionary(sample, &mut frame, level, &dictionary).unwrap();
                assert!(decoder.decompress(&frame[..len], sample_len).unwrap() == sample);
                let theirs = encoder.compress(sample).unwrap();
                let len =
                    Decoder::new().decompress_with_dictionary(&theirs, &mut content, &dictionary).unwrap();
                assert!(content[..len] == *sample);
            }
        }
    }
}

#[test]
fn seekable_files_are_read_both_ways() {
    let mut random = Random(1);
    for (len, frame_len) in
        [(1, 1), (500, 1), (4096, 1024), (300_000, 7001), (700_000, 1 << 18), (9000, 1 << 20)]
    {
        let content = mixed(len as u64, len);
        let mut writer =
            seekable::Writer::new(Vec::new(), seekable::Settings::from(3).with_frame_len(frame_len)).unwrap();
        writer.write_all(&content).unwrap();
        let ours = writer.finish().unwrap();
        let mut their_reader = Seekable::create();
        their_reader.init_buff(&ours).unwrap();
        assert_eq!(their_reader.num_frames() as usize, len.div_ceil(frame_len));

        let (mut encoder, mut theirs) = (SeekableCStream::create(), Vec::with_capacity(2 * len + 50_000));
        encoder.init(3, len % 1000 == 0, frame_len as u32).unwrap();
        let (mut input, mut output) = (InBuffer::around(&content), OutBuffer::around(&mut theirs));
        while input.pos() < len {
            encoder.compress_stream(&mut output, &mut input).unwrap();
        }
        assert_eq!(encoder.end_stream(&mut output), Ok(0));
        let mut our_reader = seekable::Reader::new(Cursor::new(theirs)).unwrap();

        for _ in 0..30 {
            let start = random.below(len);
            let expected = &content[start..len.min(start + random.magnitude(17))];
            let (mut first, mut second) = (vec![0; expected.len()], vec![0; expected.len()]);
            their_reader.decompress(&mut first[..], start as u64).unwrap();
            our_reader.seek(SeekFrom::Start(start as u64)).unwrap();
            our_reader.read_exact(&mut second).unwrap();
            assert!(first == expected && second == expected);
        }
    }
}
