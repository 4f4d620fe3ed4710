//! Every codec's constructor.

use zcodecs::json::{FromConfig, Strictness, json};
use zcodecs::*;

use crate::Outcome;

const F32: DataType = DataType::FLOAT32;

fn floats() -> Result<ArrayBytes> {
    ArrayBytes::from_slice(&[2, 2], &[1f32, 2.0, 3.0, 4.0])
}

/// The chain keeps `values`, and so does the one that its metadata gives.
fn check(codecs: CodecChain, values: ArrayBytes) -> Result<()> {
    let spec =
        ChunkSpec::new(values.shape(), values.data_type().clone(), FillValue::zero(values.data_type())?)?;
    let encoded = codecs.bind(&spec)?.encode(&values)?;
    let reread = registry().chain(&codecs.to_json(), Strictness::Strict)?;
    assert_eq!(reread.bind(&spec)?.decode(&encoded)?, values, "{codecs:?}");
    Ok(())
}

fn compressor<C: BytesToBytesCodec + FromConfig + Clone>(name: &str, codec: C) -> Result<()> {
    assert!(codec.name() == name && C::NAMES.contains(&name));
    assert_eq!(C::from_config(&codec.to_json(), &registry())?.config(), codec.config());
    check(CodecChain::new(bytes::BytesCodec::big()).with_compressor(codec), floats()?)
}

fn filter<C: ArrayToArrayCodec + FromConfig>(name: &str, codec: C) -> Result<()> {
    assert_eq!(codec.name(), name);
    check(CodecChain::new(bytes::BytesCodec::new(Some(Endian::Little))).with_filter(codec), floats()?)
}

fn serializer<C: ArrayToBytesCodec + FromConfig>(name: &str, codec: C, values: ArrayBytes) -> Result<()> {
    assert_eq!(codec.name(), name);
    check(CodecChain::new(codec), values)
}

#[test]
fn bytes_to_bytes() -> Outcome {
    let zstd = zstd::ZstdCodec::new(3, true);
    assert_eq!((zstd.level(), zstd.checksum(), zstd.settings()), (3, true, zstd::Settings::new(3)));
    compressor("zstd", zstd)?;
    compressor(
        "blosc",
        blosc::BloscCodec::new(blosc::Compressor::Lz4, 5u8, blosc::Shuffle::Bits, None, Some(4))?,
    )?;
    compressor("gzip", deflate::GzipCodec::new(5u8)?)?;
    compressor("crc32c", crc32c::Crc32cCodec::new())?;
    let conditional = conditional::ConditionalCodec::new(vec![Box::new(zstd)]).with_header_bits(16)?;
    compressor("conditional", conditional.with_decision(|index, bytes| index < bytes.len()))?;

    assert_eq!(lz4::Lz4Codec::new(2).acceleration(), 2);
    compressor("numcodecs.lz4", lz4::Lz4Codec::default())?;
    compressor("numcodecs.zlib", deflate::ZlibCodec::new(5u8)?)?;
    compressor("numcodecs.bz2", bz2::Bz2Codec::new(9u8)?)?;
    compressor("numcodecs.lzma", lzma::LzmaCodec::new(lzma::Settings::default())?)?;
    compressor("numcodecs.shuffle", shuffle::ShuffleCodec::new(4)?)?;
    compressor("numcodecs.crc32", crc32::Crc32Codec::new(crc32::Location::End))?;
    compressor("numcodecs.crc32c", crc32c::NumcodecsCrc32cCodec::new(crc32c::Location::Start))?;
    compressor("numcodecs.adler32", adler32::Adler32Codec::new(adler32::Location::Start))?;
    compressor("numcodecs.fletcher32", fletcher32::Fletcher32Codec::new())?;
    compressor("numcodecs.jenkins_lookup3", lookup3::Lookup3Codec::new(7).with_prefix(vec![1]))?;

    let codecs = json!([bytes::BytesCodec::little().to_json(), { "name": "numcodecs.shuffle", "configuration": { "elementsize": 0 } }]);
    for (meaning, third) in
        [(shuffle::ZeroElementSize::ItemSize, 0), (shuffle::ZeroElementSize::NoShuffle, 0x80)]
    {
        let mut registry = registry();
        registry.add_codec("numcodecs.shuffle", shuffle::ShuffleCodec::reader(meaning));
        let chain =
            registry.chain(&codecs, Strictness::Tolerant)?.bind(&ChunkSpec::new(&[2, 2], F32, 0f32)?)?;
        assert_eq!(chain.encode(&floats()?)?[2], third);
    }
    Ok(())
}

#[test]
fn array_to_array() -> Outcome {
    use cast_value::{CastValueCodec, OutOfRange};
    use numcodecs_filters::NumcodecsFilterCodec as Filter;
    use reshape::{Length, ReshapeCodec};

    filter("transpose", transpose::TransposeCodec::new(&[1, 0])?)?;
    filter("reshape", ReshapeCodec::new(vec![Length::Axes(vec![0]), Length::Fixed(1), Length::Rest])?)?;
    filter("bitround", bitround::BitroundCodec::new(3)?)?;
    filter("scale_offset", scale_offset::ScaleOffsetCodec::new(2, 0.5))?;
    for rule in [OutOfRange::Clamp, OutOfRange::Wrap] {
        let cast = CastValueCodec::new(DataType::INT8)?
            .with_rounding(Rounding::TowardsZero)
            .with_out_of_range(rule)?;
        filter("cast_value", cast.with_encode_pair(1, -1).with_decode_pair(-1, 1))?;
    }
    filter("numcodecs.astype", Filter::astype(F32, DataType::INT8)?)?;
    filter("numcodecs.delta", Filter::delta(F32, F32)?)?;
    filter("numcodecs.fixedscaleoffset", Filter::fixed_scale_offset(2, 1, F32, DataType::INT8)?)?;
    filter("numcodecs.quantize", Filter::quantize(1, F32, F32)?)?;
    let packed =
        CodecChain::new(bytes::BytesCodec::new(None)).with_filter(packbits::NumcodecsPackbitsCodec::new());
    Ok(check(packed, ArrayBytes::from_slice(&[3], &[true, false, true])?)?)
}

#[test]
fn array_to_bytes() -> Outcome {
    use packbits::{PackbitsCodec, PaddingEncoding};

    for padding in [PaddingEncoding::None, PaddingEncoding::FirstByte, PaddingEncoding::LastByte] {
        let codec = PackbitsCodec::new().with_padding_encoding(padding).with_bits(0..=2);
        serializer("packbits", codec, ArrayBytes::from_slice(&[3], &[1u8, 5, 7])?)?;
    }
    let sharding = sharding::ShardingCodec::new(&[1, 2], CodecChain::new(bytes::BytesCodec::little()))?;
    serializer("sharding_indexed", sharding.with_index_location(sharding::Location::End), floats()?)?;
    serializer("numcodecs.pcodec", pcodec::PcodecCodec::new(pcodec::Settings::default()), floats()?)?;
    serializer("zfp", zfp::ZfpCodec::new(zfp::Mode::Reversible)?, floats()?)?;
    serializer("numcodecs.zfpy", zfp::ZfpyCodec::new(zfp::Mode::Reversible)?, floats()?)?;

    let words = |data_type| ArrayBytes::from_elements(&[2], data_type, &["ab", ""]);
    let ragged = DataType::NdArray(NdArrayType::new(DataType::INT16, &[None])?);
    serializer("vlen-bytes", vlen::VlenCodec::bytes(), words(DataType::Bytes)?)?;
    serializer("vlen-utf8", vlen::VlenCodec::utf8(), words(DataType::String)?)?;
    serializer("vlen-ndarray", vlen::VlenCodec::ndarray(), words(ragged.clone())?)?;
    let array = vlen::VlenCodec::array(NumpyType::new(DataType::INT16, Endian::Big));
    serializer("numcodecs.vlen-array", array, words(ragged)?)?;
    let labels = numcodecs_filters::CategorizeCodec::new(vec!["ab".into()], DataType::String, IntType::UInt8);
    Ok(serializer("numcodecs.categorize", labels, words(DataType::String)?)?)
}
