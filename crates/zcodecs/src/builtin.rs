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
const ALIASES: [(&str, &str); 7] = [
    ("endian", "bytes"),
    ("zarrs.zfp", "zfp"),
    ("https://codec.zarrs.dev/array_to_bytes/bitround", "bitround"),
    ("https://codec.zarrs.dev/array_to_bytes/pcodec", "numcodecs.pcodec"),
    ("https://codec.zarrs.dev/array_to_bytes/zfp", "zfp"),
    ("https://codec.zarrs.dev/array_to_bytes/zfpy", "numcodecs.zfpy"),
    ("https://codec.zarrs.dev/bytes_to_bytes/fletcher32", "numcodecs.fletcher32"),
];

/// Adds imagecodecs' names, which are the same in Zarr v3 and as v2 ids.
macro_rules! add_imagecodecs {
    ($registry:ident; $($theirs:literal => $ours:literal),+) => {$(
        $registry.add_alias(concat!("imagecodecs_", $theirs), concat!("numcodecs.", $ours));
        $registry.add_alias(concat!("numcodecs.imagecodecs_", $theirs), concat!("numcodecs.", $ours));
    )+};
}

/// A new registry with every codec of this build, to which you may add your own.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_serializer::<crate::bytes::BytesCodec>();
    add_codecs! { registry;
        "adler32": add_compressor::<crate::adler32::Adler32Codec>("numcodecs.adler32");
        "bitround": add_filter::<crate::bitround::BitroundCodec>("bitround", "numcodecs.bitround");
        "blosc": add_compressor::<crate::blosc::BloscCodec>("blosc", "numcodecs.blosc");
        "bz2": add_compressor::<crate::bz2::Bz2Codec>("numcodecs.bz2");
        "cast-value": add_filter::<crate::cast_value::CastValueCodec>("cast_value");
        "conditional": add_compressor::<crate::conditional::ConditionalCodec>("conditional");
        "crc32": add_compressor::<crate::crc32::Crc32Codec>("numcodecs.crc32");
        "crc32c": add_compressor::<crate::crc32c::Crc32cCodec>("crc32c");
        "crc32c": add_compressor::<crate::crc32c::NumcodecsCrc32cCodec>("numcodecs.crc32c");
        "deflate": add_compressor::<crate::deflate::GzipCodec>("gzip", "numcodecs.gzip");
        "deflate": add_compressor::<crate::deflate::ZlibCodec>("numcodecs.zlib");
        "fletcher32": add_compressor::<crate::fletcher32::Fletcher32Codec>("numcodecs.fletcher32");
        "lookup3": add_compressor::<crate::lookup3::Lookup3Codec>("numcodecs.jenkins_lookup3");
        "lz4": add_compressor::<crate::lz4::Lz4Codec>("numcodecs.lz4");
        "lzma": add_compressor::<crate::lzma::LzmaCodec>("numcodecs.lzma");
        "numcodecs-filters": add_filter::<crate::numcodecs_filters::NumcodecsFilterCodec>(
            "numcodecs.astype", "numcodecs.delta", "numcodecs.fixedscaleoffset", "numcodecs.quantize"
        );
        "numcodecs-filters": add_serializer::<crate::numcodecs_filters::CategorizeCodec>(
            "numcodecs.categorize"
        );
        "packbits": add_serializer::<crate::packbits::PackbitsCodec>("packbits");
        "packbits": add_filter::<crate::packbits::NumcodecsPackbitsCodec>("numcodecs.packbits");
        "pcodec": add_serializer::<crate::pcodec::PcodecCodec>("numcodecs.pcodec");
        "reshape": add_filter::<crate::reshape::ReshapeCodec>("reshape");
        "scale-offset": add_filter::<crate::scale_offset::ScaleOffsetCodec>("scale_offset");
        "sharding": add_serializer::<crate::sharding::ShardingCodec>("sharding_indexed");
        "shuffle": add_compressor::<crate::shuffle::ShuffleCodec>("numcodecs.shuffle");
        "transpose": add_filter::<crate::transpose::TransposeCodec>("transpose");
        "vlen": add_serializer::<crate::vlen::VlenCodec>(
            "vlen-bytes", "vlen-utf8", "vlen-ndarray", "numcodecs.vlen-bytes", "numcodecs.vlen-utf8",
            "numcodecs.vlen-array"
        );
        "zfp": add_serializer::<crate::zfp::ZfpCodec>("zfp");
        "zfp": add_serializer::<crate::zfp::ZfpyCodec>("numcodecs.zfpy");
        "zstd": add_compressor::<crate::zstd::ZstdCodec>("zstd", "numcodecs.zstd");
    }
    for (alias, name) in ALIASES {
        registry.add_alias(alias, name);
    }
    add_imagecodecs! { registry;
        "blosc" => "blosc", "blosc2" => "blosc", "bz2" => "bz2", "deflate" => "zlib", "lzma" => "lzma",
        "zlib" => "zlib", "zlibng" => "zlib", "zstd" => "zstd"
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

/// Opens the array in a folder, with the built-in codecs and the default limits.
#[cfg(feature = "std")]
pub fn open(
    folder: impl AsRef<std::path::Path>,
) -> std::io::Result<crate::array::Array<crate::array::Folder>> {
    crate::array::Folder::new(folder.as_ref()).open_array(&registry())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_codec_that_is_left_out_names_its_feature() {
        let outcome = registry().codec(&crate::json::json!({ "id": "zlib" }), Strictness::Strict);
        let names_feature =
            |error: crate::Error| error.message().ends_with("turn on the feature `deflate` of zcodecs");
        assert_eq!(outcome.err().map(names_feature), (!cfg!(feature = "deflate")).then_some(true));
    }
}
