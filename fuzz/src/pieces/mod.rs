//! The streams of every format, in pieces of any size, against themselves in one piece and against the judges.

pub mod adapters;
mod coders;
mod drive;
pub mod no_alloc;

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use judges::Judge;
use zcodecs::ErrorKind;
use zcodecs::stream::{self, Checks, Decode, FileDecoder, Flush};

use crate::input::{Input, Random};
use crate::simd::Path;
use crate::{repair, seeds};
use coders::{FORMATS, STREAM_LEN, Stream};
use drive::{Decoded, Splits};

const MAX_LEN: usize = 1 << 18;
const MAX_WINDOW: usize = 1 << 20;
/// The bytes of input that choose the splits, the SIMD path and the limits.
const CHOICES_LEN: usize = 12;
/// All that comes before a stream.
pub const HEADER_LEN: usize = STREAM_LEN + CHOICES_LEN;

/// A format's judge, or none for a decoder that goes by the magic number.
type Kind = Option<Discriminant<Judge>>;

thread_local! {
    /// These carry whatever earlier inputs left in them.
    static USED: RefCell<HashMap<Kind, Box<dyn Decode>>> = RefCell::default();
}

fn checks(window_limit: usize, output_limit: usize, verify: bool) -> Checks {
    let mut checks = Checks::new();
    (checks.window_limit, checks.output_limit, checks.validate_checksums) =
        (window_limit, output_limit as u64, verify);
    checks
}

fn decode_whole(decoder: &mut dyn Decode, checks: Checks, stream: &[u8], mut splits: Splits) -> Decoded {
    decoder.reset();
    *decoder.checks() = checks;
    let decoded = splits.decode(decoder, stream);
    let fault = decoder.finish().err();
    assert!(decoded.fault.is_none() || fault.is_some(), "`finish` forgets a fault");
    Decoded { fault, ..decoded }
}

/// With the decoder that is kept for the format, or without one, for the magic number.
fn decode_used(format: Option<&Stream>, checks: Checks, stream: &[u8], splits: Splits) -> Decoded {
    let make = || format.map_or_else(|| Box::new(FileDecoder::new(None).unwrap()) as _, Stream::decoder);
    if format.is_some_and(|format| !format.describes_itself()) {
        return decode_whole(&mut make(), checks, stream, splits);
    }
    let key = format.and_then(Stream::judge).map(|judge| discriminant(&judge));
    USED.with_borrow_mut(|used| decode_whole(used.entry(key).or_insert_with(make), checks, stream, splits))
}

fn assert_same(whole: &Decoded, split: &Decoded, what: &dyn std::fmt::Debug) {
    // A call that fails gives nothing, so then one may have got further.
    let agree = whole.content.iter().zip(&split.content).all(|(one, other)| one == other);
    assert!(agree, "{what:?}: the splits, the path or the decoder's history change the content");
    assert_eq!(
        whole.fault.is_some(),
        split.fault.is_some(),
        "{what:?}: {:?}, {:?}",
        whole.fault,
        split.fault
    );
    if whole.fault.is_none() {
        let summary = |it: &Decoded| (it.content.len(), it.consumed, it.ends.clone());
        assert_eq!(summary(whole), summary(split), "{what:?}");
    }
}

/// The input is a format, the choices, and any bytes.
pub fn decode(data: &[u8]) {
    let mut input = Input(data);
    let Some(format) = Stream::choose(&mut input) else { return };
    let (mut choices, mut stream) = (input.split(CHOICES_LEN), input.0.to_vec());
    let (path, verify, by_magic) =
        (Path::choose(choices.byte().into()), choices.below(4) == 0, choices.below(4) == 0);
    let window = if choices.below(4) == 0 { MAX_WINDOW >> choices.below(12) } else { MAX_WINDOW };
    let limit = if choices.below(4) == 0 { choices.short() } else { MAX_LEN };
    let checks = checks(window, limit, verify);
    repair::xz(&mut stream);

    let whole = decode_whole(&mut format.decoder(), checks, &stream, Splits::NONE);
    let split =
        path.run(|| decode_used(Some(&format), checks, &stream, Splits::choose(&mut Input(choices.0))));
    assert_same(&whole, &split, &format);
    if by_magic {
        let any = [Splits::NONE, Splits::choose(&mut choices)]
            .map(|splits| decode_used(None, checks, &stream, splits));
        assert_same(&any[0], &any[1], &"by the magic number");
    }

    if whole.fault.is_none() {
        let mut output = vec![0xa5; whole.content.len()];
        let len = format.decompress_into(&stream[..whole.consumed], &mut output, verify);
        assert!(
            len.is_none_or(|len| len == Ok(output.len()) && output == whole.content),
            "{format:?}: `Decoder` differs"
        );
    }

    let Some(judge) = format.judge() else { return };
    if let Some(fault) = whole.fault {
        // The other formats leave decoders some freedom in what they refuse.
        if matches!(judge, Judge::SnappyFrame) && fault.kind() != ErrorKind::Limit {
            assert!(judge.decode(&stream, usize::MAX).is_err(), "only we refuse: {fault}");
        }
        return;
    }
    let (stream, ours) = (&stream[..whole.consumed], whole.content);
    match format.decompress(stream, ours.len()) {
        Ok(at_once) => assert!(at_once == ours, "{format:?}: `decompress` differs"),
        Err(error) => assert!(!verify && error.kind() == ErrorKind::Checksum, "{format:?}: {error}"),
    }
    match judge.decode(stream, ours.len() + 1) {
        Ok(theirs) if judge.reads_one_stream() => {
            assert!(ours.starts_with(&theirs), "{judge:?}: the contents differ")
        }
        Ok(theirs) => assert!(theirs == ours, "{judge:?}: the contents differ"),
        Err(error) => {
            let is_strict = matches!(judge, Judge::Deflate | Judge::Zlib | Judge::SnappyFrame);
            assert!(!(verify && is_strict), "{judge:?}: only the judge refuses: {error}");
        }
    }
}

/// The stream of `data` with a flush at each of `places`, and the two lengths at each flush that the format could do.
fn encode_with_flushes(
    encoder: &mut dyn stream::Encode,
    data: &[u8],
    places: &[usize],
    mut splits: Splits,
) -> (Vec<u8>, Vec<(usize, usize)>) {
    let (mut stream, mut flushes, mut start) = (Vec::new(), Vec::new(), 0);
    for &place in places {
        if splits.encode(encoder, &data[start..place], Flush::Sync, &mut stream) {
            flushes.push((stream.len(), place));
        }
        start = place;
    }
    splits.encode(encoder, &data[start..], Flush::Finish, &mut stream);
    (stream, flushes)
}

/// The input is a format, the choices, and a recipe for data.
pub fn encode(data: &[u8]) {
    let mut input = Input(data);
    let Some(format) = Stream::choose(&mut input) else { return };
    let mut choices = input.split(CHOICES_LEN);
    let (path, mut random) = (Path::choose(choices.byte().into()), Random(choices.byte().into()));
    let data = input.expand(choices.pick(&[9, 10, 11, 12, 13, 14, 17, 18]));
    let mut places: Vec<_> =
        (0..choices.below(5)).map(|_| random.bits() as usize % (data.len() + 1)).collect();
    places.sort_unstable();

    let mut encoder = format.encoder();
    let (stream, flushes) = encode_with_flushes(&mut encoder, &data, &places, Splits::NONE);
    encoder.reset();
    let split = path.run(|| encode_with_flushes(&mut encoder, &data, &places, Splits::choose(&mut choices)));
    assert!(split.0 == stream, "{format:?}: the splits, the path or a reset change the stream");

    // A legacy frame of LZ4 may need more of a window than any other stream here.
    let exact = checks(8 * MAX_WINDOW, data.len(), true);
    let decoded = decode_used(Some(&format), exact, &stream, Splits::choose(&mut choices));
    assert_eq!((decoded.fault, decoded.consumed), (None, stream.len()), "{format:?}");
    assert!(decoded.content == data, "{format:?}: the data differs");
    if let Some(theirs) = format.judge().map(|judge| judge.decode(&stream, data.len() + 1)) {
        assert!(theirs.as_ref() == Ok(&data), "{format:?}: the judge differs: {:?}", theirs.err());
    }
    if let Some(&(stream_len, len)) = flushes.last() {
        let flushed = decode_used(Some(&format), exact, &stream[..stream_len], Splits::NONE);
        assert!(flushed.content == data[..len], "{format:?}: a flush leaves bytes out: {:?}", flushed.fault);
    }
    if let Some(limit) = data.len().checked_sub(1) {
        let fault =
            decode_used(Some(&format), checks(8 * MAX_WINDOW, limit, true), &stream, Splits::NONE).fault;
        assert_eq!(fault.map(|fault| fault.kind()), Some(ErrorKind::Limit), "{format:?}");
    }
}

/// One to three streams, of ours with a flush or of the judge's.
pub fn seed(random: &mut Random) -> Option<Vec<u8>> {
    let mut seed = random.bytes(HEADER_LEN);
    let format = Stream::choose(&mut Input(&seed))?;
    for _ in 0..1 + random.bits() % 5 / 2 {
        let data = seeds::data(random);
        let judge = format.judge().filter(|_| random.bits().is_multiple_of(2));
        let ours = || encode_with_flushes(&mut format.encoder(), &data, &[data.len() / 3], Splits::NONE).0;
        seed.extend(judge.and_then(|judge| judge.encode(&data, random.bits() as u32)).unwrap_or_else(ours));
    }
    Some(seed)
}

/// The C libraries' files from the crates' tests, under each of the first few settings.
pub fn fixed_seeds() -> Vec<Vec<u8>> {
    let (mut seeds, random) = (Vec::new(), &mut Random(0));
    for (choice, format) in (0..).zip(FORMATS) {
        for (_, file) in seeds::fixtures(format) {
            let settings = [choice, 0, random.bits() as u8 % 3, random.bits() as u8 % 2];
            seeds.push([&settings[..], &[0; STREAM_LEN - 4], &random.bytes(CHOICES_LEN), &file].concat());
        }
    }
    seeds
}
