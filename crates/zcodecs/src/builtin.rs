//! The registry of the built-in codecs.

use crate::json::Strictness;
use crate::{ArrayMetadata, Registry, Result};

/// Adds each codec whose feature is on. The names of the others are refused with the feature to turn on.
macro_rules! add_codecs {
    ($registry:ident; $($feature:literal: $add:ident::<$codec:ty>($($name:literal),+);)+) => {$(
        #[cfg(feature = $feature)]
        {
            debug_assert_eq!(<$codec as crate::json::FromConfig>::NAMES, [$($name),+]);
            $registry.$add::<$codec>();
        }
        #[cfg(not(feature = $feature))]
        for name in [$($name),+] {
            $registry.add_refusal(name, concat!("is not in this build: turn on the feature `", $feature, "` of zcodecs"));
        }
    )+};
}

/// Other writers' names for codecs that store the same bytes.
const ALIASES: [(&str, &str); 8] = [
    ("endian", "bytes"),
    ("numcodecs.imagecodecs_blosc", "numcodecs.blosc"),
    ("numcodecs.imagecodecs_blosc2", "numcodecs.blosc"),
    ("numcodecs.imagecodecs_bz2", "numcodecs.bz2"),
    ("numcodecs.imagecodecs_deflate", "numcodecs.zlib"),
    ("numcodecs.imagecodecs_lzma", "numcodecs.lzma"),
    ("numcodecs.imagecodecs_zlib", "numcodecs.zlib"),
    ("numcodecs.imagecodecs_zstd", "numcodecs.zstd"),
];

/// A new registry with every codec of this build, to which you may add your own.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_serializer::<crate::bytes::BytesCodec>();
    add_codecs! { registry;
        "conditional": add_compressor::<crate::conditional::ConditionalCodec>("conditional");
        "crc32c": add_compressor::<crate::crc32c::Crc32cCodec>("crc32c");
        "sharding": add_serializer::<crate::sharding::ShardingCodec>("sharding_indexed");
        "transpose": add_filter::<crate::transpose::TransposeCodec>("transpose");
        "vlen": add_serializer::<crate::vlen::VlenCodec>(
            "vlen-bytes", "vlen-utf8", "vlen-ndarray", "numcodecs.vlen-bytes", "numcodecs.vlen-utf8", "numcodecs.vlen-array"
        );
    }
    for (alias, name) in ALIASES {
        registry.add_alias(alias, name);
    }
    registry.add_refusal("numcodecs.pickle", "is never supported: unpickling runs code from the data");
    for name in ["numcodecs.json2", "numcodecs.msgpack2", "numcodecs.base64"] {
        registry.add_refusal(name, "is not supported");
    }
    registry
}

/// Reads an array's `zarr.json` or `.zarray` tolerantly, with the built-in codecs and the default limits.
pub fn read_metadata(json: &[u8]) -> Result<ArrayMetadata> {
    ArrayMetadata::from_json(json, &registry(), Strictness::Tolerant)
}
