//! The fuzz targets of zcodecs, and their seeds. Each panics where the library breaks a promise.

mod allocator;
mod chains;
mod compressors;
mod documents;
mod formats;
mod input;
mod metadata;
mod stream;

use std::path::Path;
use std::{env, fs, process};

pub use allocator::CappedAllocator;
use formats::Format;
use input::Random;

/// What a campaign exercises. README.md says what each checks.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    Decode(Format),
    Differential,
    RoundTrip,
    StreamDecode,
    StreamEncode,
    Chains,
    Chunks,
    Shards,
    Metadata,
    MetadataValues,
}

const TARGETS: [(&str, Target); 19] = [
    ("zstd", Target::Decode(Format::Zstd)),
    ("deflate", Target::Decode(Format::Deflate)),
    ("lz4", Target::Decode(Format::Lz4)),
    ("snappy", Target::Decode(Format::Snappy)),
    ("blosclz", Target::Decode(Format::Blosclz)),
    ("blosc", Target::Decode(Format::Blosc)),
    ("bz2", Target::Decode(Format::Bz2)),
    ("lzma", Target::Decode(Format::Lzma)),
    ("pcodec", Target::Decode(Format::Pcodec)),
    ("zfp", Target::Decode(Format::Zfp)),
    ("differential", Target::Differential),
    ("round-trip", Target::RoundTrip),
    ("stream-decode", Target::StreamDecode),
    ("stream-encode", Target::StreamEncode),
    ("chains", Target::Chains),
    ("chunks", Target::Chunks),
    ("shards", Target::Shards),
    ("metadata", Target::Metadata),
    ("metadata-values", Target::MetadataValues),
];

const SEED_COUNT: u64 = 200;

impl Target {
    /// The target that `FUZZ_TARGET` names. Without one, it prints the names and exits, with success for `list`.
    pub fn from_environment() -> Self {
        let wanted = env::var("FUZZ_TARGET").unwrap_or_default();
        if let Some((_, target)) = TARGETS.iter().find(|(name, _)| *name == wanted) {
            return *target;
        }
        let names = TARGETS.map(|(name, _)| name).join(" ");
        if wanted == "list" {
            println!("{names}");
            process::exit(0);
        }
        eprintln!("FUZZ_TARGET is {wanted:?}, and must be one of: {names}");
        process::exit(2)
    }

    /// Tries one input.
    pub fn run(self, data: &[u8]) {
        match self {
            Self::Decode(format) => compressors::decode(format, data),
            Self::Differential => compressors::differential(data),
            Self::RoundTrip => compressors::round_trip(data),
            Self::StreamDecode => stream::decode(data),
            Self::StreamEncode => stream::encode(data),
            Self::Chains => chains::round_trip(data),
            Self::Chunks => chains::decode(data, false),
            Self::Shards => chains::decode(data, true),
            Self::Metadata => metadata::read(data),
            Self::MetadataValues => metadata::read_with_odd_values(data),
        }
    }

    /// Writes this target's seeds into the folder that `FUZZ_SEEDS` names, if it names one.
    pub fn write_seeds(self) {
        let Some(folder) = env::var_os("FUZZ_SEEDS") else { return };
        let mut seeds: Vec<_> = (0..SEED_COUNT).filter_map(|index| self.seed(&mut Random(index))).collect();
        if let Self::Decode(format) = self {
            seeds.extend(compressors::fixture_seeds(format));
        }
        for (index, seed) in seeds.iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).expect("writing a seed");
        }
    }

    fn seed(self, random: &mut Random) -> Option<Vec<u8>> {
        match self {
            Self::Decode(format) => compressors::seed(format, random),
            Self::Differential => compressors::differential_seed(random),
            Self::StreamDecode => stream::seed(random),
            Self::Chunks => chains::seed(random, false),
            Self::Shards => chains::seed(random, true),
            Self::Metadata => Some(metadata::seed(random)),
            Self::RoundTrip | Self::StreamEncode | Self::Chains | Self::MetadataValues => {
                Some(random.bytes(160))
            }
        }
    }
}
