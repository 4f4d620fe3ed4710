//! zstd's streams, in pieces of any size and with any dictionary, against its one-shot decoder.

use std::cell::RefCell;
use std::io::Read;

use zcodecs::zstd::{self, Dictionary, StreamDecoder, StreamEncoder};
use zcodecs::{ErrorKind, Result};

use crate::compressors::written;
use crate::formats::{Format, zstd_settings};
use crate::input::{Input, Random};
use crate::seeds;
use crate::simd::Path;

const MAX_LEN: usize = 1 << 18;
const WINDOW_LIMIT: usize = 1 << 20;

thread_local! {
    static USED: RefCell<StreamDecoder> = RefCell::default();
}

/// The content of `stream`, unless it is refused or longer than [`MAX_LEN`].
fn decode_in_pieces(
    decoder: &mut StreamDecoder,
    mut stream: &[u8],
    mut piece_len: impl FnMut() -> usize,
) -> Option<Vec<u8>> {
    decoder.window_limit(WINDOW_LIMIT).reset();
    let mut content = Vec::new();
    while !stream.is_empty() {
        let mut piece = stream.split_off(..piece_len().min(stream.len()))?;
        while !piece.is_empty() {
            content.extend_from_slice(decoder.push(&mut piece).ok()?);
            if content.len() > MAX_LEN {
                return None;
            }
        }
    }
    decoder.finish().ok().map(|()| content)
}

/// Whether ruzstd may see `stream`. It sets up the window that a frame asks for, and forgets what lies beyond.
pub fn has_small_windows(stream: &[u8]) -> bool {
    USED.with_borrow_mut(|used| decode_in_pieces(used.validate_checksums(false), stream, || usize::MAX))
        .is_some()
}

/// Two bytes of input give endless lengths, of which the first says how long they may be.
fn piece_lens(input: &mut Input) -> impl FnMut() -> usize + use<> {
    let (longest, mut random) = (1 << input.below(18), Random(input.byte().into()));
    move || 1 + random.bits() as usize % longest
}

/// Some data, and its stream with flushes and several frames.
fn encode_in_pieces(mut input: Input, dictionary: Option<&Dictionary>, max_log: u32) -> (Vec<u8>, Vec<u8>) {
    let settings = zstd_settings(&mut input).with_window_log(10 + input.below(8)).unwrap();
    let (mut piece_len, mut random) = (piece_lens(&mut input), Random(input.byte().into()));
    let (rarity, data) = (4 << input.below(10), input.expand(max_log));
    let encoder = match dictionary {
        Some(dictionary) => StreamEncoder::with_dictionary(settings, dictionary.clone()),
        None => StreamEncoder::new(settings),
    };
    let (mut encoder, mut stream, mut rest) = (encoder.unwrap(), vec![], &data[..]);
    while !rest.is_empty() {
        let mut piece = rest.split_off(..piece_len().min(rest.len())).unwrap();
        while !piece.is_empty() {
            stream.extend_from_slice(encoder.push(&mut piece).unwrap());
        }
        match random.bits() % rarity {
            0 if random.bits().is_multiple_of(8) => stream.extend_from_slice(encoder.reset().unwrap()),
            0 => stream.extend_from_slice(encoder.flush().unwrap()),
            _ => {}
        }
    }
    stream.extend(encoder.finish().unwrap());
    (data, stream)
}

/// How a stream is to be decoded.
struct Case {
    dictionary: Option<Dictionary>,
    path: Path,
    piece_choices: [u8; 2],
}

impl Case {
    /// With a used decoder, unless it needs a dictionary.
    fn in_pieces(&self, stream: &[u8], verify: bool) -> Option<Vec<u8>> {
        let decode = |decoder: &mut StreamDecoder| {
            decode_in_pieces(
                decoder.validate_checksums(verify),
                stream,
                piece_lens(&mut Input(&self.piece_choices)),
            )
        };
        self.path.run(|| match &self.dictionary {
            Some(dictionary) => decode(&mut StreamDecoder::with_dictionary(dictionary.clone())),
            None => USED.with_borrow_mut(decode),
        })
    }

    fn through_reader(&self, stream: &[u8]) -> Option<Vec<u8>> {
        let mut reader = match &self.dictionary {
            Some(dictionary) => zstd::Reader::with_dictionary(stream, dictionary.clone()),
            None => zstd::Reader::new(stream),
        };
        let mut content = Vec::new();
        reader.window_limit(WINDOW_LIMIT).validate_checksums(false);
        reader.take(MAX_LEN as u64 + 1).read_to_end(&mut content).ok().filter(|&len| len <= MAX_LEN)?;
        Some(content)
    }

    fn at_once(&self, stream: &[u8], room: usize, verify: bool) -> Result<Vec<u8>> {
        let mut decoder = zstd::Decoder::new();
        decoder.validate_checksums(verify);
        written(room, 0xa5, |output| match &self.dictionary {
            Some(dictionary) => decoder.decompress_with_dictionary(stream, output, dictionary),
            None => decoder.decompress(stream, output),
        })
    }

    fn round_trip(&self, mut input: Input) {
        let max_log = input.pick(&[9, 10, 11, 12, 13, 14, 16, 18]);
        let (data, stream) = encode_in_pieces(input, self.dictionary.as_ref(), max_log);
        assert!(self.at_once(&stream, data.len(), true).unwrap() == data, "the one-shot decoder differs");
        assert!(self.in_pieces(&stream, true) == Some(data), "the stream decoder differs");
    }

    fn decode(&self, stream: &[u8]) {
        let content = self.through_reader(stream);
        assert!(
            self.in_pieces(stream, false) == content,
            "the pieces, the path or the decoder's history matter"
        );
        // The one-shot decoder takes more: any window, and matches that reach past it.
        let Some(content) = content else { return };
        match self.at_once(stream, content.len(), true) {
            Ok(at_once) => assert!(at_once == content, "the one-shot decoder differs"),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Checksum, "{error}");
                assert!(self.in_pieces(stream, true).is_none(), "the stream decoder misses a wrong checksum");
                assert!(
                    self.at_once(stream, content.len(), false).unwrap() == content,
                    "the one-shot decoder differs"
                );
            }
        }
    }
}

/// The input is four choices, a dictionary after its length, and a stream or a recipe for one.
pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let (decodes, path) = (input.flag(), Path::choose(input.byte().into()));
    let (piece_choices, dictionary_len) = ([input.byte(), input.byte()], input.short());
    let bytes = input.split(dictionary_len).0;
    let Ok(dictionary) = (!bytes.is_empty()).then(|| Dictionary::new(bytes)).transpose() else { return };
    let case = Case { dictionary, path, piece_choices };
    if decodes { case.decode(input.0) } else { case.round_trip(input) }
}

fn join(decodes: bool, random: &mut Random, dictionary: &[u8], rest: &[u8]) -> Vec<u8> {
    [&[decodes.into()][..], &random.bytes(3), &(dictionary.len() as u16).to_le_bytes(), dictionary, rest]
        .concat()
}

pub fn seed(random: &mut Random) -> Vec<u8> {
    let recipe = random.bytes(160);
    match random.bits() % 3 {
        0 => join(false, random, &[], &recipe),
        _ => join(true, random, &[], &encode_in_pieces(Input(&recipe), None, 13).1),
    }
}

/// Each of libzstd's frames with no dictionary and with each of its own, and recipes with those.
pub fn fixed_seeds() -> Vec<Vec<u8>> {
    let (files, random) = (seeds::fixtures(Format::Zstd), &mut Random(0));
    let ending_in =
        |end| files.iter().filter(move |(name, _)| name.ends_with(end)).map(|(_, bytes)| &bytes[..]);
    let mut seeds = Vec::new();
    for dictionary in ending_in(".dictionary").chain([&[][..]]) {
        for frame in ending_in(".zst") {
            let (recipe, skipped) = (random.bytes(160), [b"\x50\x2a\x4d\x18\x02\0\0\0no", frame].concat());
            seeds
                .extend([join(true, random, dictionary, &skipped), join(false, random, dictionary, &recipe)]);
        }
    }
    seeds
}
