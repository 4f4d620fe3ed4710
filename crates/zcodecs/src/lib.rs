//! Every Zarr codec, in safe Rust, without `std` and without C.
//!
//! `open` and the module `array` read and write selections of stored arrays. If you bring a chunk's bytes:
//!
//! ```
//! # let zarr_json = br#"{"zarr_format": 3, "node_type": "array", "shape": [2], "data_type": "float32",
//! #   "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}}, "fill_value": "NaN",
//! #   "chunk_key_encoding": "default", "codecs": [{"name": "bytes", "configuration": {"endian": "big"}}]}"#;
//! # let chunk = [0x3f, 0x80, 0, 0, 0x40, 0, 0, 0];
//! let array = zcodecs::read_metadata(zarr_json)?;
//! let values: Vec<f32> = array.chain().decode(&chunk)?.to_vec()?;
//! assert_eq!(values, [1.0, 2.0]);
//! # Ok::<(), zcodecs::Error>(())
//! ```
//!
//! Without JSON, a chain comes from constructors. Bind it once, and run it with a [`Scratch`] that you keep:
//!
//! ```
//! use zcodecs::{ArrayBytes, ChunkSpec, CodecChain, DataType, Scratch};
//! use zcodecs::{bytes::BytesCodec, crc32c::Crc32cCodec, zstd::ZstdCodec};
//!
//! let chain = CodecChain::new(BytesCodec::little())
//!     .with_compressor(ZstdCodec::new(3, false))
//!     .with_compressor(Crc32cCodec::new())
//!     .bind(&ChunkSpec::new(&[2, 2], DataType::INT16, 0i16)?)?;
//! let encoded = chain.encode(&ArrayBytes::from_slice(&[2, 2], &[1i16, 2, 3, 4])?)?;
//!
//! let (mut array, mut scratch) = (ArrayBytes::zeroed(&[2, 3], DataType::INT16)?, Scratch::new());
//! chain.decode_into(&encoded, &mut array.view_mut().window(&[0..2, 1..3])?, &mut scratch)?;
//! assert_eq!(array.to_vec::<i16>()?, [0, 1, 2, 0, 3, 4]);
//! # Ok::<(), zcodecs::Error>(())
//! ```
//!
//! # Features
//!
//! Each format has a feature, named as its module is, and `all-codecs` has them all. `json` adds arrays, metadata and
//! the registry, and `std` adds folders and `std::io` adapters. Those are on by default. `threads` spreads work over
//! rayon's pool, and `async` adds the arrays' driver for async stores. `tokio`, `futures-io`, `embedded-io` and
//! `embedded-io-async` add those crates' traits to the adapters in [`stream`].
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "json")]
mod builtin;
#[cfg(feature = "json")]
mod imagecodecs;
pub mod stream;

#[cfg(all(feature = "json", feature = "std"))]
pub use builtin::open;
#[cfg(feature = "json")]
pub use builtin::{read_metadata, registry};
#[cfg(feature = "json")]
pub use zcodecs_array as array;
pub use zcodecs_core::*;
#[cfg(feature = "json")]
pub use zcodecs_metadata::*;

// One module for each format.
#[cfg(feature = "adler32")]
pub use zcodecs_adler32 as adler32;
#[cfg(feature = "aec")]
pub use zcodecs_aec as aec;
#[cfg(feature = "bitround")]
pub use zcodecs_bitround as bitround;
#[cfg(feature = "blosc")]
pub use zcodecs_blosc as blosc;
#[cfg(feature = "blosclz")]
pub use zcodecs_blosclz as blosclz;
pub use zcodecs_bytes as bytes;
#[cfg(feature = "bz2")]
pub use zcodecs_bz2 as bz2;
#[cfg(feature = "cast-value")]
pub use zcodecs_cast_value as cast_value;
#[cfg(feature = "conditional")]
pub use zcodecs_conditional as conditional;
#[cfg(feature = "crc32")]
pub use zcodecs_crc32 as crc32;
#[cfg(feature = "crc32c")]
pub use zcodecs_crc32c as crc32c;
#[cfg(feature = "deflate")]
pub use zcodecs_deflate as deflate;
#[cfg(feature = "fletcher32")]
pub use zcodecs_fletcher32 as fletcher32;
#[cfg(feature = "hdf5-filters")]
pub use zcodecs_hdf5_filters as hdf5_filters;
#[cfg(feature = "lookup3")]
pub use zcodecs_lookup3 as lookup3;
#[cfg(feature = "lz4")]
pub use zcodecs_lz4 as lz4;
#[cfg(feature = "lzf")]
pub use zcodecs_lzf as lzf;
#[cfg(feature = "lzma")]
pub use zcodecs_lzma as lzma;
#[cfg(feature = "lzw")]
pub use zcodecs_lzw as lzw;
#[cfg(feature = "n5")]
pub use zcodecs_n5 as n5;
#[cfg(feature = "numcodecs-filters")]
pub use zcodecs_numcodecs_filters as numcodecs_filters;
#[cfg(feature = "objects")]
pub use zcodecs_objects as objects;
#[cfg(feature = "packbits")]
pub use zcodecs_packbits as packbits;
#[cfg(feature = "pcodec")]
pub use zcodecs_pcodec as pcodec;
#[cfg(feature = "reshape")]
pub use zcodecs_reshape as reshape;
#[cfg(feature = "scale-offset")]
pub use zcodecs_scale_offset as scale_offset;
#[cfg(feature = "sharding")]
pub use zcodecs_sharding as sharding;
#[cfg(feature = "shuffle")]
pub use zcodecs_shuffle as shuffle;
#[cfg(feature = "snappy")]
pub use zcodecs_snappy as snappy;
#[cfg(feature = "tiff")]
pub use zcodecs_tiff as tiff;
#[cfg(feature = "tiff-packbits")]
pub use zcodecs_tiff_packbits as tiff_packbits;
#[cfg(feature = "transpose")]
pub use zcodecs_transpose as transpose;
#[cfg(feature = "vlen")]
pub use zcodecs_vlen as vlen;
#[cfg(feature = "zfp")]
pub use zcodecs_zfp as zfp;
#[cfg(feature = "zstd")]
pub use zcodecs_zstd as zstd;
