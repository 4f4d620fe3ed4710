//! Arbitrary arrays from typed constructors, as programs without JSON make them.

use zcodecs::cast_value::{CastValueCodec, OutOfRange};
use zcodecs::codec::Location;
use zcodecs::numcodecs_filters::{CategorizeCodec, NumcodecsFilterCodec};
use zcodecs::objects::Syntax;
use zcodecs::packbits::{NumcodecsPackbitsCodec, PackbitsCodec, PaddingEncoding};
use zcodecs::reshape::{Length, ReshapeCodec};
use zcodecs::vlen::VlenCodec;
use zcodecs::*;

use crate::input::Input;
use crate::registry::REGISTRY;

const TYPES: [&str; 13] = [
    "uint8",
    "int16",
    "int32",
    "uint64",
    "int64",
    "float16",
    "float32",
    "float64",
    "float8_e5m2",
    "bool",
    "complex64",
    "string",
    "bytes",
];

fn data_type(input: &mut Input) -> DataType {
    DataType::from_name(input.pick(&TYPES)).unwrap()
}

fn number(input: &mut Input) -> Number {
    match input.below(4) {
        0 => input.pick(&[0.5, -1e30, 1e300, f64::NAN, f64::INFINITY]).into(),
        1 => input.pick(&[i64::MIN, i64::MAX, 1 << 32]).into(),
        _ => i32::from(input.byte() as i8).into(),
    }
}

/// A filter for chunks of `spec`.
fn filter(input: &mut Input, spec: &ChunkSpec) -> Result<Box<dyn ArrayToArrayCodec>> {
    let (from, to, rank) = (spec.data_type().clone(), data_type(input), spec.shape().len());
    Ok(match input.below(11) {
        0 => Box::new(transpose::TransposeCodec::new(&(0..rank).rev().collect::<Vec<_>>())?),
        1 => {
            let first =
                if input.flag() { Length::Fixed(input.index(5)) } else { Length::Axes(vec![input.index(3)]) };
            Box::new(ReshapeCodec::new(vec![first, Length::Rest])?)
        }
        2 => Box::new(bitround::BitroundCodec::new(input.below(70))?),
        3 => Box::new(scale_offset::ScaleOffsetCodec::new(number(input), number(input))),
        4 => Box::new(
            CastValueCodec::new(to)?
                .with_rounding(input.pick(&[Rounding::NearestEven, Rounding::TowardsNegative]))
                .with_out_of_range(input.pick(&[OutOfRange::Clamp, OutOfRange::Wrap]))?
                .with_encode_pair(number(input), number(input))
                .with_decode_pair(number(input), number(input)),
        ),
        5 => Box::new(NumcodecsFilterCodec::astype(from, to)?),
        6 => Box::new(NumcodecsFilterCodec::delta(from, to)?),
        7 => Box::new(NumcodecsFilterCodec::fixed_scale_offset(number(input), number(input), from, to)?),
        8 => Box::new(NumcodecsFilterCodec::quantize((input.byte() as i8).into(), from, to)?),
        9 if input.flag() => Box::new(tiff::DeltaCodec::default()),
        9 => Box::new(tiff::DeltaCodec::new(input.below(4) as i32 - 2, input.index(4))?),
        _ => Box::new(NumcodecsPackbitsCodec::new()),
    })
}

fn serializer(input: &mut Input, spec: &ChunkSpec) -> Result<Box<dyn ArrayToBytesCodec>> {
    Ok(match (spec.data_type(), input.below(4)) {
        (DataType::Custom(_), _) => Box::new(objects::ObjectCodec::new(input.pick(&Syntax::ALL))),
        (DataType::String, 0) => {
            let labels = vec!["é".into(), "éé".into(), "é".into()];
            Box::new(CategorizeCodec::new(
                labels,
                DataType::String,
                input.pick(&[IntType::UInt8, IntType::Int64]),
            ))
        }
        (DataType::String, _) => Box::new(VlenCodec::utf8()),
        (DataType::Bytes, _) => Box::new(VlenCodec::bytes()),
        (DataType::NdArray(array), 0) => {
            Box::new(VlenCodec::array(NumpyType::new(array.scalar().clone(), Endian::Big)))
        }
        (DataType::NdArray(_), _) => Box::new(VlenCodec::ndarray()),
        (_, 0) => Box::new(
            PackbitsCodec::new()
                .with_padding_encoding(input.pick(&[PaddingEncoding::None, PaddingEncoding::LastByte]))
                .with_bits(input.below(8)..=input.below(70)),
        ),
        (_, 1) => Box::new(bytes::BytesCodec::big()),
        (_, 2) => Box::new(bytes::BytesCodec::little()),
        _ => match input.below(3) {
            0 => Box::new(tiff::FloatpredCodec::new(input.below(4) as i32 - 2, input.index(4))?),
            1 => Box::new(tiff::ChunkyCodec::new(Endian::Big)),
            _ => Box::new(n5::N5Codec::new(spec.shape().len(), Some(compressor(input)?))?),
        },
    })
}

fn compressor(input: &mut Input) -> Result<Box<dyn BytesToBytesCodec>> {
    let location = input.pick(&[Location::Start, Location::End]);
    Ok(match input.below(10) {
        0 => Box::new(crc32c::Crc32cCodec::new()),
        1 => Box::new(adler32::Adler32Codec::new(location)),
        2 => Box::new(fletcher32::Fletcher32Codec::new()),
        3 => Box::new(lookup3::Lookup3Codec::new(input.short() as u32)),
        4 => Box::new(lookup3::Lookup3Codec::new(0).with_prefix(input.split(3).0.into())),
        5 => Box::new(shuffle::ShuffleCodec::new(input.index(20))?),
        6 => Box::new(DecodeOnly(zstd::ZstdCodec::default())),
        7 => Box::new(hdf5_filters::Lz4h5Codec::new(lz4::Mode::Fast(1), input.pick(&[0, 7, usize::MAX]))?),
        8 => Box::new(hdf5_filters::BitshuffleCodec::new(input.index(4), input.pick(&[0, 8, 9]))?),
        _ => Box::new(
            conditional::ConditionalCodec::new(vec![compressor(input)?, compressor(input)?])
                .with_decision(|index, bytes| (index + bytes.len()) % 3 > 0),
        ),
    })
}

/// An error is the library's refusal of what `input` chooses.
pub fn array(mut input: Input) -> Result<ArrayMetadata> {
    let input = &mut input;
    let shape: Vec<_> = (0..input.below(4)).map(|_| 1 + input.index(12)).collect();
    let data_type = match (data_type(input), input.below(8)) {
        (scalar, 7) => DataType::NdArray(NdArrayType::new(scalar, &[None])?),
        (DataType::Bool | DataType::Bytes | DataType::String, 5 | 6) => input.pick(&Syntax::ALL).data_type(),
        (data_type, _) => data_type,
    };
    let fill_value = FillValue::zero(&data_type)?;
    let (mut spec, mut codecs) = (ChunkSpec::new(&shape, data_type.clone(), fill_value.clone())?, Vec::new());
    for _ in 0..input.pick(&[0, 1, 1, 2]) {
        let filter = filter(input, &spec)?;
        let (shape, data_type) =
            (filter.encoded_shape(spec.shape())?, filter.encoded_data_type(spec.data_type())?);
        assert!(
            filter.decoded_shape(&shape).is_none_or(|back| back == spec.shape()),
            "{filter:?} on {spec:?}"
        );
        spec = ChunkSpec::new(&shape, data_type.clone(), FillValue::zero(&data_type)?)?;
        codecs.push(Codec::Filter(filter));
    }
    codecs.push(Codec::Serializer(serializer(input, &spec)?));
    for _ in 0..input.below(3) {
        codecs.push(Codec::Compressor(compressor(input)?));
    }
    let grid = ChunkGrid::new(&shape.iter().map(|&len| 3 * len as u64).collect::<Vec<_>>(), &shape)?;
    ArrayMetadata::with_limits(
        grid,
        data_type,
        fill_value,
        CodecChain::from_codecs(codecs)?,
        REGISTRY.limits(),
    )
}
