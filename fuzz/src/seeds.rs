//! Seeds for the compressors' decoders: settings, two bytes for the output's size, and a stream.

use std::fs;
use std::path::PathBuf;

use zcodecs::pcodec::NumberType;
use zcodecs::{crc32, deflate};

use crate::compressors::{JUDGED_FORMATS, compress_used};
use crate::formats::{Format, SETTINGS_LEN, Settings};
use crate::input::{Input, Random};

/// An xz stream whose block headers give sizes: `printf 'two blocks' | xz -T2 --block-size=5 -C crc32`.
const XZ_WITH_SIZES: &[u8] = b"\xfd7zXZ\0\0\x01\x69\x22\xde\x36\
    \x02\xc0\x09\x05\x21\x01\x16\0\x9c\x8e\x21\x01\x01\0\x04two b\0\0\0\0\xfc\x81\x2b\x49\
    \x02\xc0\x09\x05\x21\x01\x16\0\x9c\x8e\x21\x01\x01\0\x04locks\0\0\0\0\x97\x6d\x31\xfc\
    \0\x02\x19\x05\x19\x05\0\0\x9d\xc8\x5e\x35\x3e\x30\x0d\x8b\x02\0\0\0\0\x01YZ";

/// A Snappy stream with literal counts of three and four bytes, and an offset of four.
const SNAPPY_WITH_WIDE_FIELDS: &[u8] = b"\x10\xf8\x03\0\0zarr\xfc\x03\0\0\0data\x1f\x08\0\0\0";

/// Data for a stream: mostly short, so that it runs quickly, and one time in eight [`long_data`].
pub fn data(random: &mut Random) -> Vec<u8> {
    if random.bits().is_multiple_of(8) {
        return long_data(random);
    }
    let (recipe_len, max_log) = (8 << (random.bits() % 8), 8 + random.bits() % 7);
    Input(&random.bytes(recipe_len)).expand(max_log as u32)
}

/// Literals of 2 to 6 bits, with a rare other byte for its long codeword, and in most cases short matches from far back.
///
/// The widest loops start only on long blocks: inflate's table of steps on a few KiB of such matches, or on 12 KiB with
/// few of them, and zstd's eight lanes on 8,192 literals. This gives all three, and in those formats fits the 16 KiB at
/// which `run` cuts an input.
fn long_data(random: &mut Random) -> Vec<u8> {
    // The literals' mask, the longest match, and how many of 10 symbols are matches.
    const KINDS: [(u8, usize, u64); 7] =
        [(3, 0, 0), (15, 0, 0), (63, 0, 0), (63, 6, 1), (63, 6, 5), (15, 14, 5), (63, 30, 5)];
    let ((mask, longest, matches), mut data) = (KINDS[random.bits() as usize % KINDS.len()], Vec::new());
    while data.len() < 18_000 + 1000 * longest {
        if data.len() > 1000 && random.bits() % 10 < matches {
            let start = data.len() - 64 - random.bits() as usize % 900;
            data.extend_from_within(start..start + 4 + random.bits() as usize % (longest - 3));
        } else {
            let is_rare = random.bits().is_multiple_of(1000);
            data.push(random.bits() as u8 & if is_rare { u8::MAX } else { mask });
        }
    }
    data
}

/// Multiples of a step, for which pco has modes of their own.
fn multiples(number_type: NumberType, random: &mut Random) -> Vec<u8> {
    let number = |_| {
        let count = 1 + random.bits() % 200;
        let bits = match number_type {
            // A `float32` of few digits, with the exponent's bias changed from 127 to 15.
            NumberType::F16 => (((count as f32 * 2.5).to_bits() >> 13) - (112 << 10)).into(),
            NumberType::F32 => (count as f32 / 10.0).to_bits().into(),
            NumberType::F64 => (count as f64 / 10.0).to_bits(),
            _ => count * 37,
        };
        bits.to_le_bytes().into_iter().take(number_type.size())
    };
    (0..600).flat_map(number).collect()
}

/// `seeds`, and three damaged copies of each: one cut, and two with another byte. The first `kept` bytes are settings,
/// and damage is likeliest just after those, where the headers are.
pub fn with_damage(seeds: Vec<Vec<u8>>, kept: usize) -> Vec<Vec<u8>> {
    let (mut damaged, mut random) = (Vec::new(), Random(0));
    for seed in seeds.iter().filter(|seed| seed.len() > kept) {
        let [cut, first, second] = [(); 3].map(|()| {
            let (len, bits) = (seed.len() - kept, random.bits() as usize);
            kept + (bits >> 8) % len.min(8 << (bits % 10))
        });
        damaged.push(seed[..cut].to_vec());
        for (place, change) in [(first, 1 << (random.bits() % 8)), (second, random.bits() as u8 | 1)] {
            let mut copy = seed.clone();
            copy[place] ^= change;
            damaged.push(copy);
        }
    }
    [seeds, damaged].concat()
}

/// A stream of ours or of a judge's, or several in a row.
pub fn made(format: Format, random: &mut Random) -> Option<Vec<u8>> {
    let header = random.bytes(SETTINGS_LEN);
    let settings = Settings::choose(format, &mut Input(&header)).ok()?;
    let data = match settings {
        Settings::Pcodec(number_type, ..) if random.bits().is_multiple_of(2) => {
            multiples(number_type, random)
        }
        _ => settings.fit(data(random)),
    };
    let judge = settings.judge().filter(|_| !random.bits().is_multiple_of(3));
    let stream = judge
        .and_then(|judge| judge.encode(&data, random.bits() as u32))
        .or_else(|| compress_used(&settings, &data, settings.max_compressed_len(data.len())).ok())?;
    let (stream, len) = match random.bits() % 6 {
        0 if let Some(second) = second_stream(&settings, &stream) => {
            ([stream, second].concat(), 2 * data.len())
        }
        _ => (stream, data.len()),
    };
    let room = (len / 4 + 1 + random.bits() as usize % 64) as u16;
    Some([&header[..], &room.to_le_bytes(), &stream].concat())
}

/// What may follow `stream` to repeat its content, with the padding and optional fields that the format has.
fn second_stream(settings: &Settings, stream: &[u8]) -> Option<Vec<u8>> {
    Some(match settings {
        Settings::Zstd(..) => [b"\x53\x2a\x4d\x18\x04\0\0\0skip", stream].concat(),
        Settings::Deflate(deflate::Format::Gzip, _) => {
            let header = b"\x1f\x8b\x08\x1f\0\0\0\0\0\x03\x04\0ab\0\0name\0comment\0";
            [&[0; 3], &header[..], &crc32::checksum(header).to_le_bytes()[..2], &stream[10..]].concat()
        }
        Settings::Lzma(_, Some(judges::Judge::Xz)) => [&[0; 4], stream].concat(),
        Settings::Lzma(..) | Settings::Bz2(_) => stream.into(),
        _ => return None,
    })
}

/// The files that the C libraries made for a crate's tests, with their names.
pub fn fixtures(format: Format) -> Vec<(String, Vec<u8>)> {
    let (root, name) = (env!("CARGO_MANIFEST_DIR"), format!("{format:?}").to_lowercase());
    let mut paths = vec![PathBuf::from(format!("{root}/../crates/codecs/compress/{name}/tests/fixtures"))];
    let mut files = Vec::new();
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.flatten().map(|entry| entry.path()));
        } else if let (Some(name), Ok(bytes)) = (path.file_name(), fs::read(&path)) {
            files.push((name.to_string_lossy().into_owned(), bytes));
        }
    }
    files.sort();
    files
}

/// Streams that neither our encoders nor the judges' would write.
pub fn fixed(format: Format) -> Vec<Vec<u8>> {
    let written_out = match format {
        Format::Lzma => Some(XZ_WITH_SIZES),
        Format::Snappy => Some(SNAPPY_WITH_WIDE_FIELDS),
        _ => None,
    };
    let streams = fixtures(format).into_iter().map(|(_, bytes)| bytes).chain(written_out.map(Vec::from));
    streams.map(|stream| [&[0; SETTINGS_LEN][..], &8192u16.to_le_bytes(), &stream].concat()).collect()
}

pub fn made_for_judges(random: &mut Random) -> Option<Vec<u8>> {
    let choice = [random.bits() as u8];
    Some([&choice[..], &made(Input(&choice).pick(&JUDGED_FORMATS), random)?].concat())
}

pub fn fixed_for_judges() -> Vec<Vec<u8>> {
    let seeds = |(choice, format)| fixed(format).into_iter().map(move |seed| [vec![choice], seed].concat());
    (0..).zip(JUDGED_FORMATS).flat_map(seeds).collect()
}
