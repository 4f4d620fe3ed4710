//! The fuzz targets of zcodecs, and their seeds. Each panics where the library breaks a promise.

mod allocator;
mod archives;
mod arrays;
mod chain_checks;
mod chains;
mod compressors;
mod constructors;
mod documents;
mod drivers;
mod extras;
mod formats;
mod input;
mod metadata;
mod pieces;
mod process;
mod registry;
mod repair;
mod seeds;
mod selections;
mod shard_writer;
mod simd;
mod streams;

use archives::Archive;
use formats::{Format, SETTINGS_LEN};
use input::Random;
pub use process::{run, start};
use seeds::with_damage;

/// Defines the target that the binary is named after.
#[macro_export]
macro_rules! target {
    () => {
        libfuzzer_sys::fuzz_target!(init: $crate::start(env!("CARGO_BIN_NAME")), |data: &[u8]| $crate::run(data));
    };
}

/// What a campaign exercises. README.md says what each checks.
#[derive(Clone, Copy, Debug)]
enum Target {
    Decode(Format),
    Archive(Archive),
    Differential,
    RoundTrip,
    Streams,
    StreamDecode,
    StreamEncode,
    Adapters,
    NoAlloc,
    Extras,
    Simd,
    Chains,
    Shards,
    ShardWriter,
    Selections,
    Drivers,
    Metadata,
}

impl Target {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "zstd" => Self::Decode(Format::Zstd),
            "deflate" => Self::Decode(Format::Deflate),
            "lz4" => Self::Decode(Format::Lz4),
            "blosc" => Self::Decode(Format::Blosc),
            "bz2" => Self::Decode(Format::Bz2),
            "lzma" => Self::Decode(Format::Lzma),
            "pcodec" => Self::Decode(Format::Pcodec),
            "zfp" => Self::Decode(Format::Zfp),
            "lzw" => Self::Archive(Archive::Lzw),
            "packbits" => Self::Archive(Archive::Packbits),
            "lzf" => Self::Archive(Archive::Lzf),
            "aec" => Self::Archive(Archive::Aec),
            "hdf5" => Self::Archive(Archive::Hdf5),
            "tiff" => Self::Archive(Archive::Tiff),
            "n5" => Self::Archive(Archive::N5),
            "objects" => Self::Archive(Archive::Objects),
            "filters" => Self::Archive(Archive::Filters),
            "differential" => Self::Differential,
            "round-trip" => Self::RoundTrip,
            "streams" => Self::Streams,
            "stream-decode" => Self::StreamDecode,
            "stream-encode" => Self::StreamEncode,
            "adapters" => Self::Adapters,
            "no-alloc" => Self::NoAlloc,
            "extras" => Self::Extras,
            "simd" => Self::Simd,
            "chains" => Self::Chains,
            "shards" => Self::Shards,
            "shard-writer" => Self::ShardWriter,
            "selections" => Self::Selections,
            "drivers" => Self::Drivers,
            "metadata" => Self::Metadata,
            _ => return None,
        })
    }

    fn run(self, data: &[u8]) {
        match self {
            Self::Decode(format) => compressors::decode(format, data),
            Self::Archive(archive) => archive.run(data),
            Self::Differential => compressors::differential(data),
            Self::RoundTrip => compressors::round_trip(data),
            Self::Streams => streams::run(data),
            Self::StreamDecode => pieces::decode(data),
            Self::StreamEncode => pieces::encode(data),
            Self::Adapters => pieces::adapters::run(data),
            Self::NoAlloc => pieces::no_alloc::run(data),
            Self::Extras => extras::run(data),
            Self::Simd => simd::compare(data),
            Self::Chains => chains::run(data),
            Self::Shards => chains::decode(data, true),
            Self::ShardWriter => shard_writer::run(data),
            Self::Selections => selections::run(data),
            Self::Drivers => drivers::run(data),
            Self::Metadata => metadata::run(data),
        }
    }

    fn seeds(self) -> Vec<Vec<u8>> {
        // Arrays have far more forms than a compressor has settings.
        let count = match self {
            Self::Metadata => 2000,
            Self::Chains | Self::Archive(Archive::Filters) => 1000,
            _ => 300,
        };
        let made = |seed: &dyn Fn(&mut Random) -> Option<Vec<u8>>| -> Vec<_> {
            (0..count).filter_map(|index| seed(&mut Random(index))).collect()
        };
        match self {
            Self::Decode(format) => {
                // The fixtures are few, and alone have some forms, so they are damaged twice over.
                let fixed = with_damage(seeds::fixed(format), SETTINGS_LEN + 2);
                with_damage([made(&|random| seeds::made(format, random)), fixed].concat(), SETTINGS_LEN + 2)
            }
            Self::Archive(archive) => with_damage(made(&|random| archive.seed(random)), archives::HEADER_LEN),
            Self::Differential => with_damage(
                [made(&seeds::made_for_judges), seeds::fixed_for_judges()].concat(),
                SETTINGS_LEN + 3,
            ),
            Self::Selections | Self::ShardWriter => made(&|random| Some(random.bytes(180))),
            Self::Drivers => made(&|random| Some(random.bytes(220))),
            Self::StreamDecode => {
                with_damage([made(&pieces::seed), pieces::fixed_seeds()].concat(), pieces::HEADER_LEN)
            }
            Self::Adapters | Self::NoAlloc => [made(&pieces::seed), pieces::fixed_seeds()].concat(),
            Self::RoundTrip | Self::Simd | Self::StreamEncode => made(&|random| Some(random.bytes(160))),
            Self::Streams => [made(&|random| Some(streams::seed(random))), streams::fixed_seeds()].concat(),
            Self::Extras => with_damage(made(&extras::seed), extras::CHOICES_LEN),
            Self::Chains => made(&chains::seed),
            Self::Shards => made(&|random| chains::stored_seed(random, true)),
            Self::Metadata => {
                [made(&|random| Some(metadata::seed(random))), metadata::fixed_seeds()].concat()
            }
        }
    }
}
