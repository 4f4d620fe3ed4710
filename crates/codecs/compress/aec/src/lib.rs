//! Adaptive entropy coding of samples (CCSDS 121.0-B-3), as libaec has it, and HDF5's [`szip`] filter on top of it.
//! The Zarr codecs are `imagecodecs_aec` and `imagecodecs_szip`.
//!
//! ```
//! use zcodecs_aec::{Settings, compress, decompress_in};
//!
//! let samples: Vec<u8> = (0..1000u16).flat_map(u16::to_le_bytes).collect();
//! let settings = Settings::new(16, 32, 128, Settings::PREPROCESS)?;
//! let encoded = compress(&samples, settings)?;
//! assert!(encoded.len() < 500);
//! let mut decoded = [0; 2000];
//! assert_eq!(decompress_in(&encoded, &mut decoded, settings)?, 2000);
//! assert_eq!(decoded[..], samples);
//! # Ok::<(), zcodecs_aec::Error>(())
//! ```
//!
//! # The format
//!
//! A stream has no header: both sides need the [`Settings`], and the reader needs the length too. Samples come in
//! blocks, and blocks in reference sample intervals. The last block is filled up. Bits are packed with the most
//! significant first.
//!
//! With preprocessing (section 4), an interval's first sample is stored as it is, as the reference. Each other one is
//! replaced by its difference from the one before, folded into an unsigned number of the same width.
//!
//! A block (section 5) starts with the identifier of its option. The reference follows, if the block has one. The
//! fundamental sequence (FS) code of a number is that many zeros and a one.
//!
//! | Identifier | Option | Then come |
//! | --- | --- | --- |
//! | Zeros, and one more zero | Zero blocks | One FS code for a run of blocks. 4 means up to the end of the interval or of its segment of 64 blocks |
//! | Zeros, and a one | Second extension | An FS code for each pair `a`, `b`: `(a + b) * (a + b + 1) / 2 + b`. A reference counts as 0 |
//! | `k + 1` | Split samples | The FS code of each sample without its low `k` bits, and then the low bits of each |
//! | Ones | No compression | The samples |
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod bits;
#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
mod samples;
mod settings;
pub mod szip;

#[cfg(feature = "codec")]
pub use codec::{AecCodec, SzipCodec};
pub use decode::decompress_in;
#[cfg(feature = "alloc")]
pub use encode::compress;
pub use encode::{compress_in, max_compressed_len};
pub use settings::Settings;
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault};
