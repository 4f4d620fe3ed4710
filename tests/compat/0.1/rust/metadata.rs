//! Metadata and the registry.

use zcodecs::json::{Strictness, json};
use zcodecs::{CodecChain, DataType, ErrorKind, Limits, bytes::BytesCodec};
use zcodecs_core::Registry;
use zcodecs_metadata::{
    ArrayMetadata, Attributes, ChunkGrid, ChunkKeyEncoding, ChunkPart, GroupMetadata, NodeMetadata,
    ZarrFormat,
};

use crate::Outcome;

#[test]
fn an_array_is_written_and_read() -> Outcome {
    let (registry, grid) = (zcodecs::registry(), ChunkGrid::new(&[5], &[2])?);
    assert_eq!((grid.shape(), grid.chunk_shape(), grid.counts()), (&[5][..], &[2][..], vec![3]));
    let parts: Vec<ChunkPart> = grid.parts(&[3..5])?.collect();
    assert_eq!(
        (parts[0].coordinates(), parts[0].in_chunk(), parts[1].in_region()),
        (&[1][..], &[1..2][..], &[1..2][..])
    );

    let attributes = Attributes::from_json(br#"{"units": "K"}"#, &registry, Strictness::Strict)?;
    let codecs = CodecChain::new(BytesCodec::little());
    let written = ArrayMetadata::new(grid.clone(), DataType::INT16, -1i16, codecs.clone())?
        .with_attributes(attributes)
        .with_dimension_names(vec![Some("time".into())])?;
    let array = ArrayMetadata::from_json(written.to_v3_json()?.as_bytes(), &registry, Strictness::Strict)?;
    assert_eq!((array.format(), array.grid(), array.data_type()), (ZarrFormat::V3, &grid, &DataType::INT16));
    assert_eq!((array.fill_value(), array.codecs().to_json()), (&(-1i16).into(), codecs.to_json()));
    assert_eq!(
        (array.attributes().get("units"), array.dimension_names()),
        (Some(json!("K")), written.dimension_names())
    );
    assert_eq!((array.chunk_key(&[2]), array.key_encoding()), ("c/2".into(), ChunkKeyEncoding::default()));
    assert_eq!(array.key_encoding().decode(&array.key_encoding().encode(&[2]), 1), Some(vec![2]));

    let mut limits = Limits::default();
    limits.elements = 1;
    let refused = ArrayMetadata::with_limits(grid, DataType::INT16, 0i16, codecs, &limits);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn groups_and_zarr_v2() -> Outcome {
    let read = |json: &[u8]| NodeMetadata::from_json(json, &Registry::new(), Strictness::Tolerant);
    assert!(matches!(
        read(GroupMetadata::new(Attributes::default()).to_v3_json().as_bytes())?,
        NodeMetadata::Group(_)
    ));

    let attributes = Attributes::from_json(br#"{"a":1}"#, &Registry::new(), Strictness::Tolerant)?;
    match read(br#"{"zarr_format": 2}"#)?.with_v2_attributes(attributes) {
        NodeMetadata::Group(group) => {
            assert_eq!((group.format(), group.attributes().as_json()), (ZarrFormat::V2, r#"{"a":1}"#))
        }
        NodeMetadata::Array(array) => panic!("{array:?} is no group"),
        _ => panic!("this is no group"),
    }
    Ok(())
}

#[test]
fn the_registry() {
    let mut registry = zcodecs::registry();
    registry
        .add_alias("example.old", "crc32c")
        .add_refusal("example.never", "is refused")
        .limits_mut()
        .codecs = 5;
    assert!(registry.limits().codecs == 5 && registry.codec_names().any(|name| name == "zstd"));
    assert!(registry.codec(&json!("example.old"), Strictness::Tolerant).is_ok());
    assert_eq!(
        registry.codec(&json!("example.old"), Strictness::Strict).unwrap_err().kind(),
        ErrorKind::Deviation
    );
    assert_eq!(
        registry.codec(&json!("example.never"), Strictness::Tolerant).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}
