//! A program that was written against release 0.1 of `zcodecs-zarrs`.
#![allow(clippy::single_range_in_vec_init, reason = "a region of one axis")]

use std::sync::Arc;

use zarrs::array::{Array, ArrayBuilder, data_type};
use zarrs::storage::store::MemoryStore;
use zcodecs_zarrs::zcodecs::{Limits, pcodec::PcodecCodec, zstd::ZstdCodec};
use zcodecs_zarrs::{compressor, register, serializer, set_limits, with_item_size};

#[test]
fn zarrs_writes_and_reads_with_our_codecs() -> Result<(), Box<dyn std::error::Error>> {
    register();
    set_limits(Limits::default());
    let store = Arc::new(MemoryStore::new());
    let array = ArrayBuilder::new([4], [2], data_type::uint16(), 0u16)
        .array_to_bytes_codec(serializer(PcodecCodec::default()))
        .bytes_to_bytes_codecs(vec![compressor(ZstdCodec::new(3, false))])
        .build(store.clone(), "/counts")?;
    array.store_metadata()?;
    with_item_size(array).store_array_subset(&[0..4], &[1u16, 2, 3, 4])?;

    let values: Vec<u16> = Array::open(store, "/counts")?.retrieve_array_subset(&[1..4])?;
    assert_eq!(values, [2, 3, 4]);
    Ok(())
}
