//! The rarer codecs, by the module that holds them. js/rare.ts has their names.

use zcodecs::*;

use crate::exchange::Outcome;
use crate::request::run_request;
use crate::stage;

/// Exports `stage::run` with a registry of a few codecs, so that the linker leaves all the others out.
macro_rules! stages {
    ($($export:ident: $($add:ident::<$codec:ty>),+;)+) => {
        export! {$(
            fn $export(limit: usize, is_expected: u32, split: usize) -> Outcome {
                let mut registry = Registry::new();
                $(registry.$add::<$codec>();)+
                run_request(split, |request, call| stage::run(&registry, request, (limit, is_expected), call))
            }
        )+}
    };
}

stages! {
    bz2_stage: add_compressor::<bz2::Bz2Codec>;
    cast_value_stage: add_filter::<cast_value::CastValueCodec>, add_filter::<scale_offset::ScaleOffsetCodec>;
    filters_stage: add_filter::<numcodecs_filters::NumcodecsFilterCodec>;
    hdf5_stage:
        add_any::<hdf5_filters::BitshuffleCodec>,
        add_compressor::<aec::AecCodec>,
        add_compressor::<aec::SzipCodec>,
        add_compressor::<hdf5_filters::BshufCodec>,
        add_compressor::<hdf5_filters::Lz4h5Codec>,
        add_compressor::<lzf::LzfCodec>;
    lz_stage:
        add_compressor::<lz4::Lz4BlockCodec>,
        add_compressor::<lz4::Lz4FrameCodec>,
        add_compressor::<snappy::SnappyCodec>;
    lzma_stage: add_compressor::<lzma::LzmaCodec>;
    pcodec_stage: add_serializer::<pcodec::PcodecCodec>;
    tiff_stage:
        add_any::<tiff::FloatpredCodec>,
        add_compressor::<lzw::LzwCodec>,
        add_compressor::<tiff_packbits::TiffPackbitsCodec>,
        add_filter::<tiff::DeltaCodec>,
        add_serializer::<tiff::ChunkyCodec>;
    zfp_stage: add_serializer::<zfp::ZfpCodec>, add_serializer::<zfp::ZfpyCodec>;
    // Each of these is a few kilobytes, where a module's JSON parser and data types take tens.
    misc_stage:
        add_compressor::<adler32::Adler32Codec>,
        add_compressor::<crc32::Crc32Codec>,
        add_compressor::<crc32c::NumcodecsCrc32cCodec>,
        add_compressor::<fletcher32::Fletcher32Codec>,
        add_compressor::<lookup3::Lookup3Codec>,
        add_compressor::<objects::Base64Codec>,
        add_compressor::<shuffle::ShuffleCodec>,
        add_filter::<bitround::BitroundCodec>,
        add_filter::<packbits::NumcodecsPackbitsCodec>,
        add_filter::<reshape::ReshapeCodec>,
        add_serializer::<numcodecs_filters::CategorizeCodec>,
        add_serializer::<packbits::PackbitsCodec>,
        add_serializer::<vlen::VlenCodec>;
}

export! {
    /// Any codec, by any of its names.
    fn chain_stage(limit: usize, is_expected: u32, split: usize) -> Outcome {
        run_request(split, |request, call| stage::run(&registry(), request, (limit, is_expected), call))
    }
}
