//! blosc, zstd, gzip and more for [zarrs], in safe Rust and with no C.
//!
//! Turn zarrs' default features off, and call [`register`] before you open an array.
//!
//! ```
//! use std::sync::Arc;
//! use zarrs::array::{Array, ArrayBuilder, data_type};
//! use zarrs::storage::store::MemoryStore;
//! use zcodecs_zarrs::zcodecs::zstd::ZstdCodec;
//!
//! zcodecs_zarrs::register();
//!
//! let store = Arc::new(MemoryStore::new());
//! let array = ArrayBuilder::new([4], [2], data_type::uint16(), 0u16)
//!     .bytes_to_bytes_codecs(vec![zcodecs_zarrs::compressor(ZstdCodec::new(3, false))])
//!     .build(store.clone(), "/counts")?;
//! array.store_metadata()?;
//! array.store_array_subset(&[0..4], &[1u16, 2, 3, 4])?;
//!
//! let values: Vec<u16> = Array::open(store, "/counts")?.retrieve_array_subset(&[1..4])?;
//! assert_eq!(values, [2, 3, 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A wrong checksum is zarrs' `CodecError::InvalidChecksum`. Any other fault in a chunk is a
//! `CodecError::IOError` that holds the [`zcodecs::Error`].
#![forbid(unsafe_code)]

mod chunk;
mod compressor;
mod metadata;
mod plugin;
mod predictor;
mod run;
mod serializer;
mod whole_chunks;

pub use compressor::{compressor, with_item_size};
pub use plugin::register;
pub use run::set_limits;
pub use serializer::serializer;
pub use zcodecs;
