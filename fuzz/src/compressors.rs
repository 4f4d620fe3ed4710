//! The targets for the compressors' crates: decoding anything, round trips, and agreement with other decoders.

use std::borrow::Cow;
use std::cell::RefCell;

use judges::Judge;
use zcodecs::{ErrorKind, Result, lzma, pcodec, zfp, zstd};

use crate::formats::{Coders, FORMATS, Format, Settings};
use crate::input::Input;
use crate::simd::Path;
use crate::{repair, streams};

/// BloscLZ has no judge. It and Snappy are too small for targets of their own, and get those checks here.
pub const JUDGED_FORMATS: [Format; 9] = {
    use Format::*;
    [Zstd, Deflate, Lz4, Snappy, Blosclz, Bz2, Lzma, Pcodec, Zfp]
};

thread_local! {
    /// These carry whatever earlier inputs left in them.
    static USED: RefCell<Coders> = RefCell::default();
}

/// What `write` puts in a buffer that held `filler`.
pub fn written(room: usize, filler: u8, write: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut output = vec![filler; room];
    let len = write(&mut output)?;
    assert!(len <= room, "a length of {len} in a buffer of {room}");
    output.truncate(len);
    Ok(output)
}

pub fn decompress_used(settings: &Settings, stream: &[u8], room: usize) -> Result<Vec<u8>> {
    USED.with_borrow_mut(|used| written(room, 0xa5, |output| used.decompress(settings, stream, output)))
}

pub fn compress_used(settings: &Settings, data: &[u8], room: usize) -> Result<Vec<u8>> {
    USED.with_borrow_mut(|used| written(room, 0xa5, |output| used.compress(settings, data, output)))
}

/// Any bytes, and how to decode them.
struct Case<'a> {
    settings: Settings,
    room: usize,
    stream: Cow<'a, [u8]>,
    /// This picks the SIMD path and the rarer checks. It follows from the rest, so that it changes often.
    variant: usize,
}

impl<'a> Case<'a> {
    fn new(format: Format, mut input: Input<'a>) -> Option<Self> {
        let settings = Settings::choose(format, &mut input).ok()?;
        let (words, mut stream) = (input.short(), Cow::from(input.0));
        let variant = words + stream.len();
        if matches!(format, Format::Lzma) && variant % 16 != 1 {
            repair::xz(stream.to_mut());
        }
        Some(Self { settings, room: 4 * words, stream, variant })
    }

    /// Decodes with a new decoder on the best path, and with a used one on any path into other bytes.
    fn decode_twice(&self) -> Result<Vec<u8>> {
        let Self { settings, room, stream, variant } = self;
        let fresh = written(*room, 0, |output| Coders::default().decompress(settings, stream, output));
        // An output with no room to spare takes the careful loops where the first took the fast ones.
        let (path, room) = (Path::choose(*variant), fresh.as_ref().map_or(*room, Vec::len));
        let used = path.run(|| decompress_used(settings, stream, room));
        let is_same = fresh.as_ref().ok() == used.as_ref().ok();
        assert!(is_same, "{settings:?}: {:?}, then on {path:?}: {:?}", fresh.err(), used.err());
        fresh
    }

    /// The function that allocates its output must agree with `decoded`, unless a checksum fails.
    fn check_allocating(&self, decoded: Option<&[u8]>) {
        let Self { settings, room, stream, .. } = self;
        let allocated = match settings {
            Settings::Zstd(_, true) => return,
            Settings::Lzma(_, Some(Judge::Xz | Judge::LzmaAlone)) if decoded.is_some() => {
                lzma::decompress(stream, *room)
            }
            _ => settings.decompress_to_vec(stream, *room),
        };
        match allocated {
            Ok(allocated) => assert!(decoded == Some(&allocated), "{settings:?}: `decompress` differs"),
            Err(error) => assert!(decoded.is_none() || error.kind() == ErrorKind::Checksum, "{error}"),
        }
    }
}

pub fn decode(format: Format, data: &[u8]) {
    let Some(case) = Case::new(format, Input(data)) else { return };
    let (decoded, stream) = (case.decode_twice().ok(), &case.stream[..]);
    // It decodes up to five times as its buffer grows, which would take most of the target's time.
    if case.variant.is_multiple_of(4) {
        case.check_allocating(decoded.as_deref());
    }
    match case.settings {
        Settings::Blosc(_) => check_blosc_range(stream, &mut Input(data), case.room, decoded),
        Settings::Zstd(..) => {
            if let (Ok(Some(declared)), Some(decoded)) = (zstd::decompressed_len(stream), decoded) {
                assert_eq!(declared, decoded.len() as u64);
            }
        }
        Settings::Pcodec(expected, ..) => {
            let found = pcodec::number_type(stream);
            assert!(decoded.is_none() || found.unwrap().is_none_or(|found| found == expected));
        }
        Settings::Zfp { .. } if decoded.is_none() => {
            if let Ok(declared) = zfp::Settings::from_header(stream) {
                _ = zfp::decompress(stream, declared, case.room);
            }
        }
        _ => {}
    }
}

fn check_blosc_range(stream: &[u8], choices: &mut Input, limit: usize, whole: Option<Vec<u8>>) {
    let len = whole.as_ref().map_or(limit, Vec::len);
    let start = choices.short() % (len + 1);
    let mut part = vec![0x5a; choices.short() % (len - start + 1)];
    let result =
        USED.with_borrow_mut(|used| used.blosc.1.decompress_range(stream, start, &mut part, 1 << 20));
    match (whole, result) {
        (Some(whole), Ok(())) => assert!(whole[start..].starts_with(&part), "the range from {start} differs"),
        (Some(_), Err(error)) => {
            assert_eq!(error.kind(), ErrorKind::Checksum, "only the range fails: {error}")
        }
        (None, _) => {}
    }
}

pub fn differential(data: &[u8]) {
    let mut input = Input(data);
    let format = input.pick(&JUDGED_FORMATS);
    let Some(mut case) = Case::new(format, input) else { return };
    let ours = case.decode_twice();
    if matches!(format, Format::Snappy | Format::Blosclz) {
        case.check_allocating(ours.as_deref().ok());
    }
    let Some(judge) = case.settings.judge() else { return };
    let ours = match (ours, judge) {
        // The formats leave decoders some freedom in what they refuse, but Snappy's does not.
        (Err(error), Judge::Snappy) => {
            return assert!(judge.decode(&case.stream, case.room).is_err(), "only we refuse: {error}");
        }
        (Err(_), _) => return,
        (Ok(_), Judge::Zstd) if !streams::has_small_windows(&case.stream) => return,
        (Ok(ours), _) => ours,
    };
    if matches!(judge, Judge::Bz2) && case.settings.decompress_to_vec(&case.stream, case.room).is_err() {
        repair::bz2(case.stream.to_mut(), &ours);
    }
    match judge.decode(&case.stream, ours.len() + 1) {
        Ok(theirs) if judge.reads_one_stream() => {
            assert!(ours.starts_with(&theirs), "{judge:?}: the contents differ")
        }
        Ok(theirs) => assert!(judge.agrees(&theirs, &ours), "{judge:?}: the contents differ"),
        Err(error) if matches!(judge, Judge::Snappy | Judge::Deflate | Judge::Zlib | Judge::Bz2) => {
            let verified = case.settings.decompress_to_vec(&case.stream, case.room);
            assert!(verified.is_err(), "{judge:?}: only the judge refuses: {error}");
        }
        Err(_) => {}
    }
}

pub fn round_trip(data: &[u8]) {
    let mut input = Input(data);
    let Ok(settings) = Settings::choose(input.pick(&FORMATS), &mut input) else { return };
    let (path, shortfall) = (Path::choose(input.byte().into()), input.magnitude(12));
    let max_log = input.pick(&[9, 10, 11, 12, 12, 13, 14, 18]);
    let data = settings.fit(input.expand(max_log));

    let bound = settings.max_compressed_len(data.len());
    let stream = match written(bound, 0, |output| Coders::default().compress(&settings, &data, output)) {
        Err(error) if error.kind() == ErrorKind::Value && matches!(settings, Settings::Zfp { .. }) => return,
        stream => stream.unwrap_or_else(|error| panic!("{settings:?}: {error}")),
    };
    if let Some(room) = stream.len().checked_sub(shortfall) {
        let kind = compress_used(&settings, &data, room).err().map(|error| error.kind());
        assert_eq!(kind, Some(ErrorKind::OutputTooSmall), "{settings:?}: {shortfall} bytes short");
    }
    let again = path.run(|| compress_used(&settings, &data, stream.len()));
    let is_same = again.as_ref().ok() == Some(&stream);
    assert!(is_same, "{settings:?}: a used encoder on {path:?} differs: {:?}", again.err());

    let decoded = path.run(|| match settings {
        Settings::Zstd(_, true) => decompress_used(&settings, &stream, data.len()),
        _ => settings.decompress_to_vec(&stream, data.len()),
    });
    let decoded = decoded.unwrap_or_else(|error| panic!("{settings:?}: {error}"));
    assert_eq!(decoded.len(), data.len(), "{settings:?}");
    let is_lossy = matches!(settings, Settings::Zfp { is_lossless: false, .. });
    assert!(decoded == data || is_lossy, "{settings:?}: the data differs");
    if let Some(theirs) = settings.judge().map(|judge| judge.decode(&stream, data.len() + 1)) {
        assert!(theirs.as_ref() == Ok(&decoded), "{settings:?}: the judge differs: {:?}", theirs.err());
    }
}
