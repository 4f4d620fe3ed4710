//! The registry of the built-in codecs.

use crate::json::Strictness;
use crate::{ArrayMetadata, Registry, Result};

/// Why a codec whose feature is off is refused.
#[allow(unused_macros, reason = "every feature may be on")]
macro_rules! left_out {
    ($feature:literal) => {
        concat!("is not in this build: turn on the feature `", $feature, "` of zcodecs")
    };
}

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
            $registry.add_refusal(name, left_out!($feature));
        }
    )+};
}

/// Other writers' names for codecs that store the same bytes.
const ALIASES: [(&str, &str); 9] = [
    ("endian", "bytes"),
    ("zarrs.zfp", "zfp"),
    ("imagecodecs_blosc2", "numcodecs.blosc"),
    ("numcodecs.imagecodecs_blosc2", "numcodecs.blosc"),
    ("https://codec.zarrs.dev/array_to_bytes/bitround", "bitround"),
    ("https://codec.zarrs.dev/array_to_bytes/pcodec", "numcodecs.pcodec"),
    ("https://codec.zarrs.dev/array_to_bytes/zfp", "zfp"),
    ("https://codec.zarrs.dev/array_to_bytes/zfpy", "numcodecs.zfpy"),
    ("https://codec.zarrs.dev/bytes_to_bytes/fletcher32", "numcodecs.fletcher32"),
];

/// Adds imagecodecs' names for numcodecs' formats, which are the same in Zarr v3 and as v2 ids.
macro_rules! add_imagecodecs {
    ($registry:ident; $($feature:literal: $read:ident($($name:literal),+);)+) => {$(
        for name in [$(concat!("imagecodecs_", $name), concat!("numcodecs.imagecodecs_", $name)),+] {
            #[cfg(feature = $feature)]
            $registry.add_codec(name, crate::imagecodecs::$read);
            #[cfg(not(feature = $feature))]
            $registry.add_refusal(name, left_out!($feature));
        }
    )+};
}

/// Refuses Zarr v3 names, and the same as v2 ids, and says how to add them.
macro_rules! refuse {
    ($registry:ident, $what:literal; $($prefix:literal [$($name:literal),+]),+) => {
        for name in [$($(concat!($prefix, $name), concat!("numcodecs.", $prefix, $name)),+),+] {
            $registry.add_refusal(name, concat!(
                "is ", $what, ", which zcodecs lacks. Add a codec of your own under this name, as \
                docs/adding-a-codec.md shows; in Python, the pipeline runs any that zarr has"
            ));
        }
    };
}

/// A new registry with every codec of this build, to which you may add your own.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_serializer::<crate::bytes::BytesCodec>();
    add_codecs! { registry;
        "adler32": add_compressor::<crate::adler32::Adler32Codec>("numcodecs.adler32");
        "aec": add_compressor::<crate::aec::AecCodec>("imagecodecs_aec", "numcodecs.imagecodecs_aec");
        "aec": add_compressor::<crate::aec::SzipCodec>("imagecodecs_szip", "numcodecs.imagecodecs_szip");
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
        "hdf5-filters": add_any::<crate::hdf5_filters::BitshuffleCodec>(
            "imagecodecs_bitshuffle", "numcodecs.imagecodecs_bitshuffle"
        );
        "hdf5-filters": add_compressor::<crate::hdf5_filters::BshufCodec>("numcodecs.bshuf");
        "hdf5-filters": add_compressor::<crate::hdf5_filters::Lz4h5Codec>(
            "imagecodecs_lz4h5", "numcodecs.imagecodecs_lz4h5"
        );
        "lookup3": add_compressor::<crate::lookup3::Lookup3Codec>("numcodecs.jenkins_lookup3");
        "lz4": add_compressor::<crate::lz4::Lz4Codec>("numcodecs.lz4");
        "lz4": add_compressor::<crate::lz4::Lz4BlockCodec>("imagecodecs_lz4", "numcodecs.imagecodecs_lz4");
        "lz4": add_compressor::<crate::lz4::Lz4FrameCodec>("imagecodecs_lz4f", "numcodecs.imagecodecs_lz4f");
        "lzf": add_compressor::<crate::lzf::LzfCodec>("imagecodecs_lzf", "numcodecs.imagecodecs_lzf");
        "lzma": add_compressor::<crate::lzma::LzmaCodec>("numcodecs.lzma");
        "lzw": add_compressor::<crate::lzw::LzwCodec>("imagecodecs_lzw", "numcodecs.imagecodecs_lzw");
        "n5": add_serializer::<crate::n5::N5Codec>("n5_default");
        "numcodecs-filters": add_filter::<crate::numcodecs_filters::NumcodecsFilterCodec>(
            "numcodecs.astype", "numcodecs.delta", "numcodecs.fixedscaleoffset", "numcodecs.quantize"
        );
        "numcodecs-filters": add_serializer::<crate::numcodecs_filters::CategorizeCodec>(
            "numcodecs.categorize"
        );
        "objects": add_compressor::<crate::objects::Base64Codec>("numcodecs.base64");
        "objects": add_serializer::<crate::objects::ObjectCodec>("numcodecs.json2", "numcodecs.msgpack2");
        "packbits": add_serializer::<crate::packbits::PackbitsCodec>("packbits");
        "packbits": add_filter::<crate::packbits::NumcodecsPackbitsCodec>("numcodecs.packbits");
        "pcodec": add_serializer::<crate::pcodec::PcodecCodec>("numcodecs.pcodec");
        "reshape": add_filter::<crate::reshape::ReshapeCodec>("reshape");
        "scale-offset": add_filter::<crate::scale_offset::ScaleOffsetCodec>("scale_offset");
        "sharding": add_serializer::<crate::sharding::ShardingCodec>("sharding_indexed");
        "shuffle": add_compressor::<crate::shuffle::ShuffleCodec>("numcodecs.shuffle");
        "snappy": add_compressor::<crate::snappy::SnappyCodec>(
            "imagecodecs_snappy", "numcodecs.imagecodecs_snappy"
        );
        "tiff": add_serializer::<crate::tiff::ChunkyCodec>(
            "ChunkyCodec", "numcodecs.ChunkyCodec", "virtual_tiff.ChunkyCodec"
        );
        "tiff": add_filter::<crate::tiff::DeltaCodec>(
            "imagecodecs_delta", "numcodecs.imagecodecs_delta", "HorizontalDeltaCodec",
            "numcodecs.HorizontalDeltaCodec", "virtual_tiff.HorizontalDeltaCodec"
        );
        "tiff": add_any::<crate::tiff::FloatpredCodec>("imagecodecs_floatpred", "numcodecs.imagecodecs_floatpred");
        "tiff-packbits": add_compressor::<crate::tiff_packbits::TiffPackbitsCodec>(
            "imagecodecs_packbits", "numcodecs.imagecodecs_packbits"
        );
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
        "blosc": blosc("blosc");
        "bz2": bz2("bz2");
        "deflate": zlib("deflate", "zlib", "zlibng");
        "lzma": lzma("lzma");
        "pcodec": pcodec("pcodec");
        "zfp": zfp("zfp");
        "zstd": zstd("zstd");
    }
    #[cfg(feature = "objects")]
    {
        use crate::objects::Syntax::{Json, MessagePack};
        registry.add_data_type(Json.type_name(), |_| Some(Json.data_type()));
        registry.add_data_type(MessagePack.type_name(), |_| Some(MessagePack.data_type()));
    }
    refuse! { registry, "an image codec";
        "" ["jpeg", "jpeg2k", "jpegxl", "png", "webp", "lerc"],
        "imagecodecs_" [
            "apng", "avif", "htj2k", "jpeg", "jpeg2k", "jpeg8", "jpegls", "jpegxl", "jpegxr", "lerc", "ljpeg", "png", "spng",
            "webp"
        ]
    }
    refuse! { registry, "for whole GRIB messages"; "" ["grib", "gribberish", "gribscan.rawgrib", "rawgrib"] }
    registry.add_refusal("numcodecs.pickle", "is never supported: unpickling runs code from the data");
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
