//! The chains. `make_chunks.py` has each of them under the same name.

use alloc::boxed::Box;
use alloc::vec;

use zcodecs::adler32::Adler32Codec;
use zcodecs::aec::{self, AecCodec, SzipCodec};
use zcodecs::bitround::BitroundCodec;
use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::bytes::BytesCodec;
use zcodecs::bz2::Bz2Codec;
use zcodecs::cast_value::CastValueCodec;
use zcodecs::conditional::ConditionalCodec;
use zcodecs::crc32::{Crc32Codec, Location};
use zcodecs::crc32c::{Crc32cCodec, NumcodecsCrc32cCodec};
use zcodecs::deflate::{GzipCodec, ZlibCodec};
use zcodecs::fletcher32::Fletcher32Codec;
use zcodecs::hdf5_filters::Lz4h5Codec;
use zcodecs::lookup3::Lookup3Codec;
use zcodecs::lz4::Lz4Codec;
use zcodecs::lzf::LzfCodec;
use zcodecs::lzma::{self, LzmaCodec};
use zcodecs::lzw::LzwCodec;
use zcodecs::numcodecs_filters::{CategorizeCodec, NumcodecsFilterCodec};
use zcodecs::packbits::{NumcodecsPackbitsCodec, PackbitsCodec};
use zcodecs::pcodec::{self, PcodecCodec};
use zcodecs::reshape::{Length, ReshapeCodec};
use zcodecs::scale_offset::ScaleOffsetCodec;
use zcodecs::sharding::ShardingCodec;
use zcodecs::shuffle::ShuffleCodec;
use zcodecs::tiff::DeltaCodec;
use zcodecs::tiff_packbits::TiffPackbitsCodec;
use zcodecs::transpose::TransposeCodec;
use zcodecs::vlen::VlenCodec;
use zcodecs::zfp::{Mode, ZfpCodec, ZfpyCodec};
use zcodecs::zstd::ZstdCodec;
use zcodecs::{CodecChain, DataType, DecodeOnly, Endian, IntType, NdArrayType, NumpyType, Result};

use crate::Case;

const I16: DataType = DataType::INT16;
const I32: DataType = DataType::INT32;
const I64: DataType = DataType::INT64;
const F32: DataType = DataType::FLOAT32;
const F64: DataType = DataType::FLOAT64;

fn little() -> CodecChain {
    CodecChain::new(BytesCodec::little())
}

fn ragged() -> Result<DataType> {
    NdArrayType::new(I16, &[None]).map(DataType::NdArray)
}

macro_rules! case {
    ($name:ident, $data_type:expr, $chain:expr) => {
        Case {
            name: stringify!($name),
            data_type: || Ok($data_type),
            chain: || Ok($chain),
            decode_only: None,
        }
    };
}

macro_rules! compressor {
    ($name:ident, $data_type:expr, $codec:expr) => {
        Case {
            decode_only: Some(|| Ok(little().with_compressor(DecodeOnly($codec)))),
            ..case!($name, $data_type, little().with_compressor($codec))
        }
    };
}

macro_rules! blosc {
    ($name:ident, $data_type:expr, $cname:ident, $shuffle:ident) => {
        compressor!(
            $name,
            $data_type,
            BloscCodec::new(Compressor::$cname, 5, Shuffle::$shuffle, None, $data_type.size())?
        )
    };
}

macro_rules! filter {
    ($name:ident, $data_type:expr, $codec:expr) => {
        case!($name, $data_type, little().with_filter($codec))
    };
}

macro_rules! serializer {
    ($name:ident, $data_type:expr, $codec:expr) => {
        case!($name, $data_type, CodecChain::new($codec))
    };
}

pub const CASES: &[Case] = &[
    serializer!(bytes, I16, BytesCodec::little()),
    serializer!(bytes_big, F64, BytesCodec::big()),
    compressor!(zstd_minus_5, I16, ZstdCodec::new(-5, false)),
    compressor!(zstd_1, I16, ZstdCodec::new(1, false)),
    compressor!(zstd_3, I16, ZstdCodec::new(3, true)),
    compressor!(zstd_7, I16, ZstdCodec::new(7, false)),
    compressor!(zstd_13, I16, ZstdCodec::new(13, false)),
    compressor!(zstd_19, I16, ZstdCodec::new(19, true)),
    compressor!(gzip_1, I16, GzipCodec::new(1)?),
    compressor!(gzip_6, I16, GzipCodec::new(6)?),
    compressor!(gzip_9, I16, GzipCodec::new(9)?),
    compressor!(zlib_4, I16, ZlibCodec::new(4)?),
    compressor!(lz4, I16, Lz4Codec::new(1)),
    blosc!(blosc_blosclz, I16, Blosclz, Bytes),
    blosc!(blosc_lz4, F32, Lz4, Bits),
    blosc!(blosc_lz4hc, I32, Lz4hc, Bytes),
    blosc!(blosc_snappy, I64, Snappy, Bytes),
    blosc!(blosc_zlib, I16, Zlib, None),
    blosc!(blosc_zstd, I16, Zstd, Bits),
    compressor!(bz2_9, I16, Bz2Codec::new(9)?),
    compressor!(lzma_1, I16, LzmaCodec::new(lzma::Settings::new(1)?)?),
    compressor!(lzma_6, I16, LzmaCodec::new(lzma::Settings::new(6)?)?),
    compressor!(lzw, I16, LzwCodec::new()),
    compressor!(tiff_packbits, I16, TiffPackbitsCodec::new()),
    compressor!(lzf, I16, LzfCodec::new(true)),
    compressor!(lz4h5, I16, Lz4h5Codec::new(zcodecs::lz4::Mode::Fast(1), 0)?),
    compressor!(aec, I16, AecCodec::new(aec::Settings::new(16, 32, 128, aec::Settings::PREPROCESS)?)),
    compressor!(szip, F32, SzipCodec::new([169, 8, 32, 64], true)?),
    compressor!(shuffle, F32, ShuffleCodec::new(4)?),
    compressor!(conditional, I16, ConditionalCodec::new(vec![Box::new(Crc32cCodec::new())])),
    compressor!(crc32c, I16, Crc32cCodec::new()),
    compressor!(numcodecs_crc32c, I16, NumcodecsCrc32cCodec::new(Location::Start)),
    compressor!(crc32, I16, Crc32Codec::new(Location::Start)),
    compressor!(adler32, I16, Adler32Codec::new(Location::Start)),
    compressor!(fletcher32, I16, Fletcher32Codec::new()),
    compressor!(jenkins_lookup3, I16, Lookup3Codec::new(0)),
    serializer!(sharding, I16, ShardingCodec::new(&[16, 32], little())?),
    serializer!(pcodec_int, I16, PcodecCodec::new(pcodec::Settings::new(8)?)),
    serializer!(pcodec_float, F64, PcodecCodec::new(pcodec::Settings::new(8)?)),
    serializer!(zfp_reversible, I32, ZfpCodec::new(Mode::Reversible)?),
    serializer!(zfp_rate, F32, ZfpCodec::new(Mode::FixedRate(10.0))?),
    serializer!(zfpy_accuracy, F64, ZfpyCodec::new(Mode::FixedAccuracy(0.01))?),
    serializer!(packbits, DataType::Bool, PackbitsCodec::new()),
    serializer!(vlen_bytes, DataType::Bytes, VlenCodec::bytes()),
    serializer!(vlen_utf8, DataType::String, VlenCodec::utf8()),
    serializer!(vlen_ndarray, ragged()?, VlenCodec::ndarray()),
    serializer!(vlen_array, ragged()?, VlenCodec::array(NumpyType::new(I16, Endian::Little))),
    serializer!(
        categorize,
        DataType::String,
        CategorizeCodec::new(vec!["α0".into(), "α1".into(), "α2".into()], DataType::String, IntType::UInt16)
    ),
    filter!(transpose, I16, TransposeCodec::new(&[1, 0])?),
    filter!(reshape, I16, ReshapeCodec::new(vec![Length::Rest])?),
    filter!(bitround, F32, BitroundCodec::new(7)?),
    filter!(scale_offset, F32, ScaleOffsetCodec::new(2.5, 10.0)),
    filter!(cast_value, F32, CastValueCodec::new(I16)?),
    filter!(astype, F64, NumcodecsFilterCodec::astype(F64, F32)?),
    filter!(delta, I32, NumcodecsFilterCodec::delta(I32, I32)?),
    filter!(tiff_delta, I16, DeltaCodec::default()),
    filter!(fixedscaleoffset, F64, NumcodecsFilterCodec::fixed_scale_offset(10, 100, F64, I32)?),
    filter!(quantize, F64, NumcodecsFilterCodec::quantize(1, F64, F32)?),
    filter!(numcodecs_packbits, DataType::Bool, NumcodecsPackbitsCodec::new()),
];
