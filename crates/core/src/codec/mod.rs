//! The three kinds of codec, as "Codecs" in Zarr v3's core specification has them, and what their
//! implementations need.

mod array_to_array;
mod array_to_bytes;
mod budget;
mod byte_range;
mod bytes_to_bytes;
mod checksum;
mod fetched;
mod inner_chunks;
pub(crate) mod named;
mod one_way;
mod plan;
mod slim;
mod stored;

use alloc::boxed::Box;

pub use array_to_array::{ArrayToArrayCodec, BoundFilter, Transform};
pub use array_to_bytes::{ArrayToBytesCodec, BoundSerializer, PartialDecoder};
pub use budget::Budget;
pub use byte_range::ByteRange;
pub use bytes_to_bytes::{ByteSpec, BytesToBytesCodec};
pub use checksum::{ChecksumCodec, Location};
pub use fetched::{Coalescing, Fetched};
pub use inner_chunks::{IndexEntry, IndexReader, InnerChunks};
pub use named::NamedCodec;
pub use one_way::{DecodeOnly, EncodeOnly};
pub use plan::Plan;
pub use stored::Stored;
pub use zcodecs_stream::Hints;

pub use crate::size::Size;

/// A codec of any kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Codec {
    /// Array to array.
    Filter(Box<dyn ArrayToArrayCodec>),
    /// Array to bytes.
    Serializer(Box<dyn ArrayToBytesCodec>),
    /// Bytes to bytes.
    Compressor(Box<dyn BytesToBytesCodec>),
}

impl Codec {
    /// Its name and configuration.
    pub fn as_named(&self) -> &dyn NamedCodec {
        match self {
            Self::Filter(codec) => &**codec,
            Self::Serializer(codec) => &**codec,
            Self::Compressor(codec) => &**codec,
        }
    }
}

/// What a codec does to values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fidelity {
    /// Every value comes back bit for bit.
    Exact,
    /// A value may change, whatever its neighbours are, into one that comes back unchanged from then on.
    Idempotent,
    /// Values may change, or be refused, each time that they are encoded.
    Lossy,
}

/// On a microcontroller `slim::Debug` gives trait objects no `Debug`, so they get one here that shows only a name.
macro_rules! show {
    ($($object:ident: $name:expr),+) => {$(
        #[cfg(target_os = "none")]
        impl core::fmt::Debug for dyn $object {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str($name(self))
            }
        }
    )+};
}

show!(
    NamedCodec: Self::name,
    ArrayToArrayCodec: Self::name,
    ArrayToBytesCodec: Self::name,
    BytesToBytesCodec: Self::name,
    BoundSerializer: |_| "BoundSerializer",
    Transform: |_| "Transform"
);
