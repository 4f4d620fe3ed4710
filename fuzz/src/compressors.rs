//! The targets for the compressors' crates: decoding anything, round trips, and agreement with other decoders.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;

use zcodecs::{ErrorKind, Result, deflate, zfp, zstd};

use crate::formats::{Coders, FORMATS, Format, SETTINGS_LEN, Settings};
use crate::input::{Input, Random};

const JUDGED_FORMATS: [Format; 4] = [Format::Zstd, Format::Deflate, Format::Lz4, Format::Snappy];

thread_local! {
    /// These carry whatever earlier inputs left in them.
    static USED: RefCell<Coders> = RefCell::default();
}

/// What `write` puts in a buffer that held `filler`.
fn written(room: usize, filler: u8, write: impl FnOnce(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let mut output = vec![filler; room];
    let len = write(&mut output)?;
    assert!(len <= room, "a length of {len} in a buffer of {room}");
    output.truncate(len);
    Ok(output)
}

fn decompress_fresh(settings: &Settings, stream: &[u8], room: usize) -> Result<Vec<u8>> {
    written(room, 0, |output| Coders::default().decompress(settings, stream, output))
}

fn decompress_used(settings: &Settings, stream: &[u8], room: usize) -> Result<Vec<u8>> {
    USED.with_borrow_mut(|used| written(room, 0xa5, |output| used.decompress(settings, stream, output)))
}

fn compress_used(settings: &Settings, data: &[u8], room: usize) -> Result<Vec<u8>> {
    USED.with_borrow_mut(|used| written(room, 0xa5, |output| used.compress(settings, data, output)))
}

/// Settings, two bytes for the output's size, and a stream of ours.
pub fn seed(format: Format, random: &mut Random) -> Option<Vec<u8>> {
    let header = random.bytes(SETTINGS_LEN);
    let settings = Settings::choose(format, &mut Input(&header)).ok()?;
    let (recipe_len, max_log) = (8 << (random.bits() % 8), 8 + random.bits() % 7);
    let data = settings.fit(Input(&random.bytes(recipe_len)).expand(max_log as u32));
    let stream = compress_used(&settings, &data, settings.max_compressed_len(data.len())).ok()?;
    let room = (data.len() as u16 / 4 + 64).to_le_bytes();
    Some([&header[..], &room, &stream].concat())
}

/// The C libraries' streams among the crate's tests, which use parts of the format that we never write.
pub fn fixture_seeds(format: Format) -> Vec<Vec<u8>> {
    let (root, name) = (env!("CARGO_MANIFEST_DIR"), format!("{format:?}").to_lowercase());
    let mut paths = vec![PathBuf::from(format!("{root}/../crates/codecs/compress/{name}/tests/fixtures"))];
    let mut seeds = Vec::new();
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.flatten().map(|entry| entry.path()));
        } else if let Ok(stream) = fs::read(&path) {
            seeds.push([&[0; SETTINGS_LEN][..], &u16::MAX.to_le_bytes(), &stream].concat());
        }
    }
    seeds
}

pub fn decode(format: Format, data: &[u8]) {
    let mut input = Input(data);
    let Ok(settings) = Settings::choose(format, &mut input) else { return };
    let (room, stream) = (4 * input.short(), input.0);

    // An output with no room to spare takes the careful paths where the first took the fast ones.
    let fresh = decompress_fresh(&settings, stream, room);
    let used = decompress_used(&settings, stream, fresh.as_ref().map_or(room, Vec::len));
    assert!(
        fresh.as_ref().ok() == used.as_ref().ok(),
        "{settings:?}: {:?}, then {:?}",
        fresh.err(),
        used.err()
    );

    match (settings.decompress_to_vec(stream, room), &settings) {
        (_, Settings::Zstd(_, true)) => {}
        (Ok(allocated), _) => {
            assert!(fresh.as_ref().ok() == Some(&allocated), "{settings:?}: {:?}", fresh.err())
        }
        (Err(error), _) => assert!(fresh.is_err() || error.kind() == ErrorKind::Checksum, "{error}"),
    }
    match settings {
        Settings::Blosc(_) => check_blosc_range(stream, &mut Input(data), room, fresh.ok()),
        Settings::Zstd(..) => check_zstd_extras(stream, fresh.ok()),
        Settings::Zfp(..) => {
            if let Ok(declared) = zfp::Settings::from_header(stream) {
                _ = zfp::decompress(stream, &declared, room);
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
        (Some(_), Err(error)) => panic!("only the range from {start} fails: {error}"),
        (None, _) => {}
    }
}

fn check_zstd_extras(stream: &[u8], decoded: Option<Vec<u8>>) {
    if let (Ok(Some(declared)), Some(decoded)) = (zstd::decompressed_len(stream), decoded) {
        assert_eq!(declared, decoded.len() as u64);
    }
    // Dictionaries are untrusted too. Frames have the same kinds of tables, so they make a fair start.
    let bytes = [b"\x37\xa4\x30\xec\x01\0\0\0", stream.get(8..).unwrap_or_default()].concat();
    if let Ok(dictionary) = zstd::Dictionary::new(&bytes) {
        let room = zstd::max_compressed_len(stream.len());
        let frame = written(room, 0, |output| {
            zstd::Encoder::new().compress_with_dictionary(stream, output, 3, &dictionary)
        });
        let decoded = written(stream.len(), 0, |output| {
            zstd::Decoder::new().decompress_with_dictionary(&frame.unwrap(), output, &dictionary)
        });
        assert!(decoded.unwrap() == stream, "a round trip with a dictionary differs");
    }
}

/// What an independent decoder makes of `stream`, if there is one for these settings.
fn judge(settings: &Settings, stream: &[u8], room: usize) -> Option<Result<Vec<u8>, String>> {
    use miniz_oxide::inflate::{decompress_to_vec_with_limit, decompress_to_vec_zlib_with_limit};
    let mut output = vec![0; room];
    let len = match settings {
        Settings::Zstd(_, false) => {
            ruzstd::decoding::FrameDecoder::new().decode_all(stream, &mut output).map_err(|e| e.to_string())
        }
        Settings::Lz4(_) => lz4_flex::decompress_into(stream, &mut output).map_err(|e| e.to_string()),
        Settings::Snappy => {
            snap::raw::Decoder::new().decompress(stream, &mut output).map_err(|e| e.to_string())
        }
        Settings::Deflate(deflate::Format::Raw, _) => {
            return Some(decompress_to_vec_with_limit(stream, room).map_err(|e| e.to_string()));
        }
        Settings::Deflate(deflate::Format::Zlib, _) => {
            return Some(decompress_to_vec_zlib_with_limit(stream, room).map_err(|e| e.to_string()));
        }
        _ => return None,
    };
    Some(len.map(|len| output[..len].to_vec()))
}

pub fn differential_seed(random: &mut Random) -> Option<Vec<u8>> {
    let choice = [random.bits() as u8];
    Some([&choice[..], &seed(Input(&choice).pick(&JUDGED_FORMATS), random)?].concat())
}

/// Whether ruzstd may see `stream`. It allocates the window that a frame asks for.
fn has_small_windows(stream: &[u8]) -> bool {
    let mut decoder = zstd::StreamDecoder::new();
    crate::stream::decode_in_pieces(decoder.window_limit(1 << 20), stream, || usize::MAX).is_some()
}

pub fn differential(data: &[u8]) {
    let mut input = Input(data);
    let Ok(settings) = Settings::choose(input.pick(&JUDGED_FORMATS), &mut input) else { return };
    let (room, stream) = (4 * input.short(), input.0);
    let ours = settings.decompress_to_vec(stream, room);
    if matches!(settings, Settings::Zstd(..)) && (ours.is_err() || !has_small_windows(stream)) {
        return;
    }
    // The formats leave decoders some freedom in what they refuse, Snappy's least.
    match (ours, judge(&settings, stream, room + 1), &settings) {
        (Ok(ours), Some(Ok(theirs)), _) => assert!(ours == theirs, "{settings:?}: the contents differ"),
        (Ok(_), Some(Err(error)), Settings::Snappy | Settings::Deflate(..)) => {
            panic!("{settings:?}: only the judge refuses: {error}")
        }
        (Err(error), Some(Ok(theirs)), Settings::Snappy) => {
            assert!(theirs.len() > room, "only we refuse: {error}")
        }
        _ => {}
    }
}

pub fn round_trip(data: &[u8]) {
    let mut input = Input(data);
    let Ok(settings) = Settings::choose(input.pick(&FORMATS), &mut input) else { return };
    let (shortfall, max_log) = (input.magnitude(12), input.pick(&[9, 10, 11, 12, 12, 13, 14, 18]));
    let data = settings.fit(input.expand(max_log));

    let bound = settings.max_compressed_len(data.len());
    let stream = match written(bound, 0, |output| Coders::default().compress(&settings, &data, output)) {
        Err(error) if error.kind() == ErrorKind::Value && matches!(settings, Settings::Zfp(..)) => return,
        stream => stream.unwrap_or_else(|error| panic!("{settings:?}: {error}")),
    };
    if let Some(room) = stream.len().checked_sub(shortfall) {
        let kind = compress_used(&settings, &data, room).err().map(|error| error.kind());
        assert_eq!(kind, Some(ErrorKind::OutputTooSmall), "{settings:?}: {shortfall} bytes short");
    }
    let again = compress_used(&settings, &data, stream.len());
    assert!(again.as_ref().ok() == Some(&stream), "{settings:?}: a used encoder differs: {:?}", again.err());

    let decoded = match settings {
        Settings::Zstd(_, true) => decompress_used(&settings, &stream, data.len()),
        _ => settings.decompress_to_vec(&stream, data.len()),
    };
    let decoded = decoded.unwrap_or_else(|error| panic!("{settings:?}: {error}"));
    assert_eq!(decoded.len(), data.len(), "{settings:?}");
    assert!(decoded == data || matches!(settings, Settings::Zfp(_, false)), "{settings:?}: the data differs");
    if let Some(theirs) = judge(&settings, &stream, data.len() + 1) {
        assert!(theirs.as_ref() == Ok(&data), "{settings:?}: the judge differs: {:?}", theirs.err());
    }
}
