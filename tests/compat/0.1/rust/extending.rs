//! Codecs from another crate: some with only the methods that they must have, and some with every method.

use std::ops::Range;

use zcodecs::codec::{
    BoundFilter, BoundSerializer, ByteSpec, ChecksumCodec, Location, PartialDecoder, Plan, Stored, Transform,
};
use zcodecs::json::{Config, FromConfig, Member, Strictness, Value, json};
use zcodecs::memory::{output_prefix, reserve, room, zeroed};
use zcodecs::*;

use crate::Outcome;

macro_rules! named_codecs {
    ($($codec:ident: $name:literal),+) => {$(
        #[derive(Clone, Debug)]
        struct $codec;

        impl NamedCodec for $codec {
            fn name(&self) -> &'static str {
                $name
            }
        }

        impl FromConfig for $codec {
            const NAMES: &'static [&'static str] = &[$name];

            fn read(_: &Config<'_>) -> Option<Self> {
                Some(Self)
            }
        }
    )+};
}

named_codecs!(Least: "example.least", Most: "example.most", Sum: "example.sum", SumFirst: "example.sum_first");

fn copy(from: &[u8], to: &mut [u8]) -> Result<usize> {
    output_prefix(to, from.len())?.copy_from_slice(from);
    Ok(from.len())
}

impl Transform for Least {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        copy(decoded, encoded).map(drop)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        copy(encoded, decoded).map(drop)
    }
}

impl ArrayToArrayCodec for Least {
    fn bind(&self, _: &ChunkSpec) -> Result<BoundFilter> {
        Ok(BoundFilter::Elements(Box::new(Self)))
    }
}

impl ArrayToArrayCodec for Most {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        Ok(match decoded.shape().len() {
            0 => BoundFilter::Reshape,
            1 => BoundFilter::Chunk(Box::new(Least)),
            rank => BoundFilter::Permute((0..rank).collect()),
        })
    }

    fn encoded_shape(&self, decoded_shape: &[usize]) -> Result<Vec<usize>> {
        Least.encoded_shape(decoded_shape)
    }

    fn decoded_shape(&self, encoded_shape: &[usize]) -> Option<Vec<usize>> {
        Least.decoded_shape(encoded_shape)
    }

    fn encoded_data_type(&self, decoded_data_type: &DataType) -> Result<DataType> {
        Least.encoded_data_type(decoded_data_type)
    }

    fn encoded_fill_value(&self, data_type: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        Least.encoded_fill_value(data_type, fill_value)
    }
}

impl ArrayToBytesCodec for Least {
    fn bind(&self, _: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        Ok(Box::new(Self))
    }
}

impl BoundSerializer for Least {
    fn encoded_size(&self) -> Size {
        Size::Exact(4)
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        chunk.with_bytes(scratch, |bytes, _| copy(bytes, output))
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        chunk.write_with(scratch, |bytes, _| copy(encoded, bytes).map(drop))
    }
}

impl ArrayToBytesCodec for Most {
    fn bind(&self, _: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        Ok(Box::new(Self))
    }
}

impl BoundSerializer for Most {
    fn encoded_size(&self) -> Size {
        Least.encoded_size()
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        BoundSerializer::encode(&Least, chunk, output, scratch)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        BoundSerializer::decode(&Least, encoded, chunk, scratch)
    }

    fn is_verbatim(&self) -> bool {
        Least.decodes_verbatim()
    }

    fn item_size(&self) -> usize {
        1
    }

    fn concurrency(&self) -> usize {
        1
    }

    fn partial_decoder(&self) -> Option<&dyn PartialDecoder> {
        Some(self)
    }

    fn update(
        &self,
        _: Option<&[u8]>,
        _: &[Range<usize>],
        _: &ArrayView<'_>,
        _: &mut Scratch,
    ) -> Option<Result<Vec<u8>>> {
        None
    }
}

impl PartialDecoder for Most {
    fn plan(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        plan: &mut Plan,
        _: &mut Scratch,
    ) -> Result<()> {
        plan.inspect(stored, ByteRange::Span(0..0))?;
        plan.need(stored, ByteRange::Span(region[0].start as u64..region[0].end as u64))
    }

    fn decode_region(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let part = stored.inner(region[0].start as u64..region[0].end as u64)?;
        assert_eq!(part.known_len(), Some(region[0].len() as u64));
        BoundSerializer::decode(&Least, part.read(ByteRange::All)?, target, scratch)
    }

    fn span(&self, region: &[Range<usize>]) -> Option<Range<usize>> {
        Some(region[0].clone())
    }
}

impl BytesToBytesCodec for Least {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        copy(decoded, output)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        copy(encoded, output)
    }
}

impl BytesToBytesCodec for Most {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|table: &mut Vec<u32>, _| reserve(table, 1))?;
        scratch.with_buffer(|buffer, _| copy(decoded, room(buffer, decoded.len())?))?;
        scratch.for_each(2, decoded.chunks(2).zip(output.chunks_mut(2)), |(from, to), _| {
            copy(from, to).map(drop)
        })?;
        Ok(decoded.len())
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.options().check_deviation(|| encoded.is_empty(), "it is empty")?;
        copy(encoded, output)
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        Ok(ByteSpec::new(decoded.size, decoded.item_size).item_size)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(encoded.len() as u64))
    }

    fn decode_in_place<'a>(&self, encoded: &'a [u8], _: &mut Scratch) -> Option<Result<&'a [u8]>> {
        Some(Ok(encoded))
    }

    fn decode_range(
        &self,
        encoded: &[u8],
        start: usize,
        output: &mut [u8],
        _: &mut Scratch,
    ) -> Option<Result<()>> {
        Some(copy(&encoded[start..][..output.len()], output).map(drop))
    }
}

impl ChecksumCodec for Sum {
    fn checksum(&self, data: &[u8]) -> u32 {
        data.iter().copied().map(u32::from).sum()
    }
}

impl ChecksumCodec for SumFirst {
    fn checksum(&self, data: &[u8]) -> u32 {
        Sum.checksum(data)
    }

    fn location(&self) -> Location {
        Location::Start
    }

    fn accepts(&self, stored: u32, computed: u32) -> bool {
        stored == computed
    }
}

#[test]
fn they_run_in_chains_and_alone() -> Outcome {
    let (spec, values) =
        (ChunkSpec::new(&[4], DataType::UINT8, 0u8)?, ArrayBytes::from_slice(&[4], &[1u8, 2, 3, 4])?);
    for codecs in [
        CodecChain::new(Least).with_filter(Most).with_compressor(Least),
        CodecChain::new(Most).with_filter(Least).with_compressor(Most),
        CodecChain::new(Most),
    ] {
        let chain = codecs.bind(&spec)?;
        assert_eq!(chain.encode(&values)?, [1, 2, 3, 4]);
        assert_eq!(
            EncodedChunk::new(&chain, &[1, 2, 3, 4][..]).decode_region(&[1..3])?.to_vec::<u8>()?,
            [2, 3]
        );
    }
    assert_eq!(
        ArrayToArrayCodec::decode(&Most, &ArrayToArrayCodec::encode(&Most, &values, &spec)?, &spec)?,
        values
    );
    assert_eq!(
        ArrayToBytesCodec::decode(&Most, &ArrayToBytesCodec::encode(&Most, &values, &spec)?, &spec)?,
        values
    );
    assert_eq!(
        (Sum.encode(&[1, 2])?, SumFirst.decode(&[3, 0, 0, 0, 1, 2], 2)?),
        (vec![1, 2, 3, 0, 0, 0], vec![1, 2])
    );
    assert_eq!((zeroed::<u16>(2)?, Sum.canonical_config()), (vec![0, 0], None));

    let mut registry = Registry::new();
    registry.add_filter::<Least>().add_serializer::<Most>().add_compressor::<Sum>();
    let codecs = json!([Least.to_canonical_json(), "example.most", "example.sum"]);
    assert_eq!(
        registry.chain(&codecs, Strictness::Strict)?.bind(&spec)?.encode(&values)?,
        [1, 2, 3, 4, 10, 0, 0, 0]
    );
    Ok(())
}

/// Reads every kind of member, and refuses one where asked to.
fn read_everything(config: &Config<'_>) -> Option<DataType> {
    config.tolerate_unknown_keys();
    let (whole, member): (&Member<'_>, _) = (config.as_member(), |key| config.member(key));
    assert_eq!((whole.get("count").value(), whole.limits()), (Some(&json!(2)), &Limits::default()));
    assert_eq!(member("count").required().integer(1..=9), Some(2u8));
    assert_eq!((member("count").float(), member("count").number()), (Some(2.0), Some(Number::Int(2))));
    assert_eq!(member("count").fill_value(&DataType::UINT8), Some(2u8.into()));
    assert_eq!(member("count").encoder_only().expect("a count", Value::as_u64), Some(2));
    assert_eq!((member("flag").boolean(), member("null").nullable().string()), (Some(true), None));
    assert_eq!(member("codecs").list()?.len(), member("codecs").chain()?.codecs().count());
    assert_eq!(member("codecs").list_of(|codec| codec.codec())?.len(), 1);
    assert_eq!(member("inner").object(|inner| inner.member("side").choice(&[("left", 1)])), Some(1));
    match member("fault").string() {
        Some("refuse") => whole.refuse("is refused"),
        Some("tolerate") => whole.tolerate("is tolerated"),
        Some(_) => whole.report(Error::new(ErrorKind::Value, "is reported")),
        None => {}
    }
    whole.accept(Ok(DataType::Custom(CustomType::new(config.name(), member("storage").data_type()?))))
}

#[test]
fn a_configuration_is_read() {
    let mut registry = zcodecs::registry();
    registry.add_data_type("example.type", read_everything);
    let read = |fault: Option<&str>| {
        let mut configuration = json!({
            "count": 2, "flag": true, "null": null, "codecs": ["bytes"], "inner": { "side": "left" }, "storage": "int16"
        });
        if let Some(fault) = fault {
            configuration["fault"] = fault.into();
        }
        let metadata = json!({ "name": "example.type", "configuration": configuration });
        registry
            .data_type(&metadata, Strictness::Strict)
            .map(|data_type| data_type.size())
            .map_err(|error| error.kind())
    };
    assert_eq!(read(None), Ok(Some(2)));
    let kinds = [ErrorKind::Config, ErrorKind::Deviation, ErrorKind::Value];
    assert_eq!(["refuse", "tolerate", "report"].map(Some).map(read), kinds.map(Err));
}
