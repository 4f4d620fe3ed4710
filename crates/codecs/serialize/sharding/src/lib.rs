//! The Zarr `sharding_indexed` codec: many inner chunks in one stored object, with an index.
//!
//! ```
//! use zcodecs_bytes::BytesCodec;
//! use zcodecs_core::{ArrayBytes, ChunkSpec, CodecChain, DataType, PartialRead, Scratch};
//! use zcodecs_sharding::ShardingCodec;
//!
//! let sharding = ShardingCodec::new(&[2], CodecChain::new(BytesCodec::little()))?;
//! let chain = CodecChain::new(sharding).bind(&ChunkSpec::new(&[6], DataType::UINT8, 0u8)?)?;
//! let stored = chain.encode(&ArrayBytes::from_slice(&[6], &[1u8, 2, 3, 4, 5, 6])?)?;
//!
//! // First the index is fetched, and then one inner chunk.
//! let (mut read, mut scratch) = (PartialRead::new(&chain, &[2..4])?, Scratch::new());
//! while let ranges = read.needs(&mut scratch)? && !ranges.is_empty() {
//!     for range in ranges {
//!         let span = range.within(stored.len() as u64);
//!         read.supply(&range, stored[span.start as usize..span.end as usize].to_vec())?;
//!     }
//! }
//! assert_eq!(read.decode()?.to_vec::<u8>()?, [3, 4]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod decode;
mod encode;
mod index;
mod shard;
mod writer;

pub use codec::ShardingCodec;
pub use writer::ShardWriter;
pub use zcodecs_core::codec::Location;
