//! What lies around the formats' streams: zstd's seekable files, gzip's header fields, and dictionaries.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use zcodecs::deflate::{self, Format, GzipHeader};
use zcodecs::lz4::frame as lz4;
use zcodecs::stream::io::{Reader, Writer};
use zcodecs::stream::{Decode, Encode};
use zcodecs::zstd::{self, seekable};

use crate::input::{Input, Random};

const MAX_LEN: usize = 1 << 20;
/// The bytes of input that choose the check and its settings.
pub const CHOICES_LEN: usize = 8;
/// A header with every field and no CRC, and then an empty member.
const GZIP: &[u8] = b"\x1f\x8b\x08\x1d\0\0\0\0\0\x03\x04\0ab\0\0name\0comment\0\x03\0\0\0\0\0\0\0\0\0";

const PRESET: &[u8] = b"{\"zarr_format\": 3, \"node_type\": \"array\"}";

pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let mut choices = input.split(CHOICES_LEN);
    match choices.below(5) {
        0 => drop(read_seekable(input.0, &mut choices)),
        1 => {
            let data = input.expand(12);
            let file = write_seekable(&data, &mut choices);
            assert!(read_seekable(&file, &mut choices).unwrap() == data, "a seekable file differs");
        }
        2 => gzip_header(input.0),
        3 => with_preset(input.0, choices.pick(&[Format::Raw, Format::Zlib])),
        _ => dictionaries(&input.expand(13), choices),
    }
}

pub fn seed(random: &mut Random) -> Option<Vec<u8>> {
    let (choices, recipe) = (random.bytes(CHOICES_LEN), random.bytes(60));
    let rest = match choices[0] % 5 {
        0 => write_seekable(&Input(&recipe).expand(9), &mut Input(&recipe)),
        2 => GZIP.into(),
        3 => {
            let settings = (Input(&choices[1..]).pick(&[Format::Raw, Format::Zlib]), 6);
            let encoder =
                deflate::StreamEncoder::with_dictionary(settings, deflate::Dictionary::from_static(PRESET));
            written(encoder.ok()?, &[&PRESET[4..], &Input(&recipe).expand(10), PRESET].concat())
        }
        _ => recipe,
    };
    Some([choices, rest].concat())
}

fn written(encoder: impl Encode, data: &[u8]) -> Vec<u8> {
    let mut writer = Writer::with_encoder(Vec::new(), encoder);
    writer.write_all(data).unwrap();
    writer.finish().unwrap()
}

fn read_all(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    reader.take(MAX_LEN as u64).read_to_end(&mut content).map(|_| content)
}

fn write_seekable(data: &[u8], choices: &mut Input) -> Vec<u8> {
    let settings = seekable::Settings::from(1).with_frame_len(16 << choices.below(8));
    written(seekable::StreamEncoder::new(settings).unwrap(), data)
}

/// The content, of which what follows a seek must be the end.
fn read_seekable(file: &[u8], choices: &mut Input) -> io::Result<Vec<u8>> {
    let mut reader = seekable::Reader::new(Cursor::new(file))?;
    reader.frame_limit(MAX_LEN).validate_checksums(choices.flag());
    let content = read_all(&mut reader)?;
    if content.len() < MAX_LEN {
        assert_eq!(reader.table().content_len(), content.len() as u64);
        let start = choices.short() % (content.len() + 1);
        reader.seek(SeekFrom::Start(start as u64)).unwrap();
        assert!(read_all(reader).unwrap() == content[start..], "the content from {start} differs");
    }
    Ok(content)
}

/// A header that a decoder has read is the one that `parse` gives, and survives being written again.
fn gzip_header(stream: &[u8]) {
    let (parsed, mut decoder) = (GzipHeader::parse(stream), deflate::StreamDecoder::new(Format::Gzip));
    if decoder.decode(stream, &mut [0; 64]).is_ok()
        && let Some(header) = decoder.gzip_header()
    {
        assert_eq!(parsed, Ok(header));
    }
    if let Ok(header) = parsed {
        let again = written(deflate::StreamEncoder::with_gzip_header(1, header).unwrap(), b"");
        assert_eq!(GzipHeader::parse(&again), Ok(header));
    }
}

/// With a preset dictionary, a stream and one call agree on any bytes.
fn with_preset(stream: &[u8], format: Format) {
    let (dictionary, mut output) = (deflate::Dictionary::from_static(PRESET), vec![0xa5; 1 << 16]);
    let len = deflate::Decoder::new().decompress_with_dictionary(stream, &mut output, format, &dictionary);
    let read =
        read_all(Reader::with_decoder(stream, deflate::StreamDecoder::with_dictionary(format, dictionary)));
    let read = read.ok().filter(|content| content.len() <= output.len());
    assert!(len.as_ref().ok().map(|&len| &output[..len]) == read.as_deref(), "{format:?}: {len:?}");
}

/// The first half of the data makes a dictionary for all of it.
fn dictionaries(data: &[u8], mut choices: Input) {
    let known = &data[..data.len() / 2];
    let kind = choices.below(3);
    let found = if kind == 0 {
        let samples: Vec<_> = known.chunks(32 << choices.below(4)).collect();
        let Ok(dictionary) = zstd::Dictionary::train(&samples, 512 << choices.below(3)) else { return };
        let dictionary = zstd::Dictionary::new(dictionary.as_bytes()).unwrap();
        let stream = written(zstd::StreamEncoder::with_dictionary(3, dictionary.clone()).unwrap(), data);
        read_all(Reader::with_decoder(&stream[..], zstd::StreamDecoder::with_dictionary(dictionary)))
    } else if kind == 1 {
        let (dictionary, format) =
            (deflate::Dictionary::new(known).unwrap(), choices.pick(&[Format::Raw, Format::Zlib]));
        let encoder =
            deflate::StreamEncoder::with_dictionary((format, choices.below(10) as u8), dictionary.clone());
        let stream = written(encoder.unwrap(), data);
        read_all(Reader::with_decoder(
            &stream[..],
            deflate::StreamDecoder::with_dictionary(format, dictionary),
        ))
    } else {
        let dictionary = lz4::Dictionary::new(known).unwrap().with_id(choices.byte().into());
        let settings = lz4::Settings::default().with_linked_blocks(choices.flag());
        let settings = settings.with_content_size(data.len() as u64);
        let frame = written(lz4::StreamEncoder::with_dictionary(settings, dictionary.clone()).unwrap(), data);
        let stream = [&lz4::skippable_header(choices.byte(), 2)[..], b"no", &frame].concat();
        assert!(lz4::decompress(&stream, MAX_LEN).is_err(), "a frame that names a dictionary needs none");
        read_all(Reader::with_decoder(&stream[..], lz4::StreamDecoder::with_dictionary(dictionary)))
    };
    assert!(found.unwrap() == data, "the data differs with a dictionary");
}
