//! HDF5's LZ4 filter (32004) and bitshuffle filter (32008), as Zarr codecs.
//!
//! ```
//! use zcodecs_core::BytesToBytesCodec;
//! use zcodecs_hdf5_filters::{BshufCodec, Compression};
//!
//! let counts: Vec<u8> = (0..1000u32).flat_map(u32::to_le_bytes).collect();
//! let codec = BshufCodec::new(4, 0, Compression::Lz4)?;
//! let encoded = codec.encode(&counts)?;
//! assert!(encoded.len() < 400);
//! assert_eq!(codec.decode(&encoded, 1 << 20)?, counts);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
//!
//! # The formats
//!
//! Both have one frame, whose numbers are big-endian: the decoded length in 8 bytes, a block's decoded length in 4, and
//! then each block, after its encoded length in 4. The last block may be shorter.
//!
//! The LZ4 filter has LZ4 blocks. A block that is as long as its data is that data.
//!
//! The bitshuffle filter shuffles the bits of each block, which holds a multiple of 8 items, and makes an LZ4 block or a
//! zstd frame of it. The up to 7 items that are left over follow the last block as they are. Without compression there
//! is no frame, only the shuffled blocks and those items.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bitshuffle;
mod bshuf;
mod frame;
mod lz4;

pub use bitshuffle::BitshuffleCodec;
pub use bshuf::{BshufCodec, Compression};
pub use lz4::Lz4h5Codec;
