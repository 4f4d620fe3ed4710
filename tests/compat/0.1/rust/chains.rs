//! Chains, options, limits, errors, partial reads and shards.

use std::sync::Arc;

use zcodecs::codec::{Location, Plan, Stored};
use zcodecs::sharding::{ShardWriter, ShardingCodec};
use zcodecs::{
    ArrayBytes, BoundChain, ByteRange, ChunkSpec, Codec, CodecChain, CodecOptions, DataType, DecodeOnly,
    EncodedChunk, Error, ErrorKind, Limits, PartialRead, Result, Scratch, Size,
};
use zcodecs::{bytes::BytesCodec, crc32c::Crc32cCodec, transpose::TransposeCodec, zstd::ZstdCodec};

use crate::Outcome;

fn chunk() -> Result<(ChunkSpec, ArrayBytes)> {
    Ok((ChunkSpec::new(&[4], DataType::UINT8, 0u8)?, ArrayBytes::from_slice(&[4], &[1u8, 2, 3, 4])?))
}

fn plain() -> CodecChain {
    CodecChain::new(BytesCodec::little())
}

#[test]
fn a_chain_is_configured_bound_and_run() -> Outcome {
    fn is_shared<T: Send + Sync + 'static>() {}
    fn is_sent<T: Send + 'static>() {}
    is_shared::<(CodecChain, BoundChain, ArrayBytes, Error, PartialRead<Arc<BoundChain>>)>();
    is_sent::<Scratch>();

    let codecs = plain().with_filter(TransposeCodec::new(&[0])?).with_compressor(Crc32cCodec::new());
    assert!(codecs.codecs().map(|codec| codec.name()).eq(["transpose", "bytes", "crc32c"]));
    let listed = [
        Codec::Filter(codecs.filters()[0].clone()),
        Codec::Serializer(Box::new(BytesCodec::little())),
        Codec::Compressor(codecs.compressors()[0].clone()),
    ];
    assert_eq!(listed[1].as_named().to_json(), codecs.serializer().to_json());
    assert_eq!(CodecChain::from_codecs(listed)?.to_canonical_json(), codecs.to_canonical_json());
    assert_eq!(codecs.to_json()[2]["name"], "crc32c");

    let ((spec, values), mut scratch) = (chunk()?, Scratch::new());
    let chain = codecs.bind(&spec)?;
    assert_eq!((chain.spec(), chain.encoded_size()), (&spec, Size::Exact(8)));
    assert_eq!(
        (Size::AtMost(8).exact(), Size::AtMost(8).bound(), Size::Unknown.bound()),
        (None, Some(8), None)
    );
    assert!(chain.chunk_concurrency(&scratch) >= 1 && !chain.can_omit(&values.view(), &scratch));

    let (encoded, mut output) = (chain.encode(&values)?, [0; 8]);
    assert_eq!(chain.encode_into(&values.view(), &mut output, &mut scratch)?, 8);
    assert_eq!(chain.encode_with(&values.view(), &mut Vec::new(), &mut scratch)?, output);
    let mut decoded = ArrayBytes::filled(&spec)?;
    chain.decode_into(&output, &mut decoded.view_mut(), &mut scratch)?;
    assert_eq!((&decoded, &chain.decode(&encoded)?), (&values, &values));

    let updated = chain.update(Some(&encoded), &[0..1], &values.view().window(&[3..4])?, &mut scratch)?;
    let updated = EncodedChunk::new(&chain, updated.ok_or("it is not empty")?);
    assert_eq!(updated.decode_region(&[0..2])?.to_vec::<u8>()?, [4, 2]);
    assert_eq!(updated.chain().decode(updated.as_bytes())?, updated.decode()?);

    let reader = plain().with_compressor(DecodeOnly(ZstdCodec::default())).bind(&spec)?;
    assert_eq!(reader.decode(&zcodecs::zstd::compress(&[1, 2, 3, 4], 1)?)?, values);
    assert_eq!(reader.encode(&values).unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn options_and_limits() -> Outcome {
    let mut options = CodecOptions::default();
    assert!(options.validate_checksums && !options.refuse_deviations && !options.store_empty_chunks);
    assert!(!options.experimental_partial_encoding);
    (options.concurrent_target, options.chunk_concurrent_minimum) = (1, 2);
    let mut scratch = Scratch::with_options(options);
    assert_eq!((scratch.options(), scratch.threads()), (&options, 1));

    let ((spec, values), damaged) = (chunk()?, [1, 2, 3, 4, 0, 0, 0, 0]);
    let chain = plain().with_compressor(Crc32cCodec::new()).bind(&spec)?;
    assert_eq!(chain.decode(&damaged).unwrap_err().kind(), ErrorKind::Checksum);
    scratch.options_mut().validate_checksums = false;
    let mut decoded = ArrayBytes::filled(&spec)?;
    chain.decode_into(&damaged, &mut decoded.view_mut(), &mut scratch)?;
    assert_eq!(decoded, values);

    let mut limits = Limits::default();
    for (name, value) in [
        ("decoded_bytes", limits.decoded_bytes),
        ("padding_bytes", limits.padding_bytes),
        ("elements", limits.elements),
        ("item_bytes", limits.item_bytes),
        ("rank", limits.rank),
        ("inner_chunks", limits.inner_chunks),
        ("codecs", limits.codecs),
        ("nesting", limits.nesting),
        ("metadata_bytes", limits.metadata_bytes),
    ] {
        assert!(Limits::NAMES.contains(&name) && limits.get_mut(name).copied() == Some(value));
    }
    limits.elements = 3;
    assert_eq!(plain().bind_with_limits(&spec, &limits).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn errors() {
    use ErrorKind::*;
    let kinds = [
        Truncated,
        Corrupt,
        Checksum,
        OutputTooSmall,
        Value,
        Config,
        Deviation,
        Unsupported,
        Limit,
        OutOfMemory,
        Usage,
    ];
    let joined = Error::join(kinds.map(|kind| Error::new(kind, "why"))).unwrap_err();
    assert!(joined.problems().map(Error::kind).eq(kinds));

    let error =
        Error::new(Corrupt, String::from("why")).in_codec("x").at_byte(3).within("here").in_member("key");
    assert_eq!((error.message(), error.codec(), error.byte()), ("why", Some("x"), Some(3)));
    assert_eq!((error.place(), error.path()), (Some("here"), Some("key")));
    assert_eq!(error.clone().at_element(5).element(), Some(5));
    let wrapped = std::io::Error::from(error.clone());
    assert_eq!(wrapped.get_ref().and_then(|inner| inner.downcast_ref()), Some(&error));
}

#[test]
fn a_shard_is_written_and_read_in_pieces() -> Outcome {
    let codec =
        ShardingCodec::new(&[2], plain())?.with_index_codecs(plain()).with_index_location(Location::Start);
    assert_eq!((codec.chunk_shape(), codec.codecs().to_json()), (&[2][..], codec.index_codecs().to_json()));
    assert!(match codec.index_location() {
        Location::Start => true,
        Location::End => false,
    });

    let ((spec, values), mut scratch, mut shard) = (chunk()?, Scratch::new(), Vec::new());
    fn store(shard: &mut Vec<u8>) -> impl FnOnce(u64, &[u8]) -> Result<()> {
        |offset, bytes| {
            let range = offset as usize..offset as usize + bytes.len();
            shard.resize(shard.len().max(range.end), 0);
            shard[range].copy_from_slice(bytes);
            Ok(())
        }
    }
    let mut writer = ShardWriter::new(&codec, &spec)?;
    writer.write(&[0], &values.view().window(&[0..2])?, &mut scratch, store(&mut shard))?;
    let len = writer.finish(&mut scratch, store(&mut shard))?;
    let mut writer = ShardWriter::with_limits(&codec, &spec, &Limits::default())?;
    assert_eq!(writer.index_range().within(len), 0..32);
    writer.resume(&shard[..32], len, &mut scratch)?;
    writer.write(&[1], &values.view().window(&[2..4])?, &mut scratch, store(&mut shard))?;
    let len = writer.finish(&mut scratch, store(&mut shard))?;

    let chain = Arc::new(CodecChain::new(codec).bind(&spec)?);
    chain.plan(Stored::from(&shard[..]), &[0..4], &mut Plan::default(), &mut scratch)?;
    let mut read =
        PartialRead::new(chain, &[1..4])?.with_stored_len(len).with_pieces(vec![vec![1..2], vec![3..4]])?;
    while let ranges = read.needs(&mut scratch)?
        && !ranges.is_empty()
    {
        for range in ranges {
            let bytes = match &range {
                ByteRange::Span(span) => &shard[span.start as usize..span.end as usize],
                ByteRange::Suffix(suffix) => &shard[(len - suffix) as usize..],
                ByteRange::All => &shard,
            };
            read.supply(&range, bytes.into())?;
        }
    }
    let mut decoded = ArrayBytes::from_slice(&[3], &[9u8; 3])?;
    read.decode_into(&mut decoded.view_mut(), &mut scratch)?;
    assert_eq!((decoded.to_vec::<u8>()?, read.decode()?.to_vec::<u8>()?), (vec![2, 9, 4], vec![2, 0, 4]));
    Ok(())
}
