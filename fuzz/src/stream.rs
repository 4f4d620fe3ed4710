//! zstd's streams, in pieces of any size, against its one-shot decoder.

use std::cell::RefCell;

use zcodecs::{ErrorKind, zstd};

use crate::formats::zstd_settings;
use crate::input::{Input, Random};

const MAX_LEN: usize = 1 << 18;

thread_local! {
    static USED: RefCell<zstd::StreamDecoder> = RefCell::default();
}

/// The content of `stream`, unless it is refused or longer than [`MAX_LEN`].
pub fn decode_in_pieces(
    decoder: &mut zstd::StreamDecoder,
    mut stream: &[u8],
    mut piece_len: impl FnMut() -> usize,
) -> Option<Vec<u8>> {
    decoder.reset();
    let mut content = Vec::new();
    while !stream.is_empty() {
        let mut piece = stream.split_off(..piece_len().min(stream.len()))?;
        while !piece.is_empty() {
            content.extend(decoder.push(&mut piece).ok()?);
            if content.len() > MAX_LEN {
                return None;
            }
        }
    }
    decoder.finish().ok().map(|()| content)
}

/// Two bytes of input give endless lengths, of which the first says how long they may be.
fn piece_lens(input: &mut Input) -> impl FnMut() -> usize + use<> {
    let (longest, mut random) = (1 << input.below(18), Random(input.byte().into()));
    move || 1 + random.bits() as usize % longest
}

/// Some data, and its stream with flushes and several frames.
fn encode_in_pieces(mut input: Input, max_log: u32) -> (Vec<u8>, Vec<u8>) {
    let settings = zstd_settings(&mut input).window_log(10 + input.below(8));
    let (mut piece_len, mut random) = (piece_lens(&mut input), Random(input.byte().into()));
    let (rarity, data) = (4 << input.below(10), input.expand(max_log));
    let (mut encoder, mut stream, mut rest) =
        (zstd::StreamEncoder::new(settings).unwrap(), vec![], &data[..]);
    while !rest.is_empty() {
        let mut piece = rest.split_off(..piece_len().min(rest.len())).unwrap();
        while !piece.is_empty() {
            stream.extend(encoder.push(&mut piece).unwrap());
        }
        match random.bits() % rarity {
            0 if random.bits().is_multiple_of(8) => stream.extend(encoder.reset().unwrap()),
            0 => stream.extend(encoder.flush().unwrap()),
            _ => {}
        }
    }
    stream.extend(encoder.finish().unwrap());
    (data, stream)
}

pub fn encode(data: &[u8]) {
    let mut input = Input(data);
    let (piece_len, max_log) = (piece_lens(&mut input), input.pick(&[11, 12, 13, 14, 14, 15, 16, 18]));
    let (data, stream) = encode_in_pieces(input, max_log);
    assert!(zstd::decompress(&stream, data.len()).unwrap() == data, "the one-shot decoder differs");
    let streamed = USED.with_borrow_mut(|used| decode_in_pieces(used, &stream, piece_len));
    assert!(streamed == Some(data), "the stream decoder differs");
}

pub fn seed(random: &mut Random) -> Option<Vec<u8>> {
    Some([random.bytes(2), encode_in_pieces(Input(&random.bytes(300)), 13).1].concat())
}

pub fn decode(data: &[u8]) {
    let mut input = Input(data);
    let (piece_len, stream) = (piece_lens(&mut input), input.0);
    let decode = |decoder: &mut zstd::StreamDecoder, piece_len: &mut dyn FnMut() -> usize| {
        decode_in_pieces(decoder.window_limit(1 << 20).verify_checksums(false), stream, piece_len)
    };
    let at_once = decode(&mut zstd::StreamDecoder::new(), &mut || usize::MAX);
    let in_pieces = USED.with_borrow_mut(|used| decode(used, &mut { piece_len }));
    assert!(at_once == in_pieces, "the pieces or the decoder's history matter");

    // The one-shot decoder takes more: any window, and matches that reach past it.
    let Some(content) = at_once else { return };
    let mut output = vec![0; content.len()];
    assert_eq!(
        zstd::Decoder::new().verify_checksums(false).decompress(stream, &mut output).unwrap(),
        content.len()
    );
    assert!(output == content, "the one-shot decoder differs");
    let verified = decode_in_pieces(&mut zstd::StreamDecoder::new(), stream, || usize::MAX);
    let kind = zstd::decompress(stream, content.len()).err().map(|error| error.kind());
    assert_eq!(kind, verified.is_none().then_some(ErrorKind::Checksum));
}
