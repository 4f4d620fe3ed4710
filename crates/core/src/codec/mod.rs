//! The three kinds of codec, and what their implementations need.

mod array_to_array;
mod array_to_bytes;
mod budget;
mod bytes_to_bytes;
mod checksum;
mod fetched;
mod inner_chunks;
mod one_way;
mod slim;
mod stored;

use alloc::boxed::Box;
use core::any::Any;

use dyn_clone::DynClone;

pub use array_to_array::{ArrayToArrayCodec, BoundFilter, Transform};
pub use array_to_bytes::{ArrayToBytesCodec, BoundSerializer, PartialDecoder};
pub use budget::Budget;
pub use bytes_to_bytes::{ByteSpec, BytesToBytesCodec};
pub use checksum::{ChecksumCodec, Location};
pub use fetched::{Coalescing, Fetched};
pub use inner_chunks::{IndexEntry, IndexReader, InnerChunks};
pub use one_way::{DecodeOnly, EncodeOnly};
pub use stored::{Plan, Stored};
pub use zcodecs_stream::Hints;

use self::slim::Debug;
#[cfg(feature = "json")]
use crate::json::Value;

/// What every codec has: its name and configuration in Zarr v3 metadata. Codecs are `Clone`.
pub trait NamedCodec: Any + Debug + DynClone + Send + Sync {
    /// The name, such as `zstd`.
    fn name(&self) -> &'static str;

    /// The configuration, if there is one, in the form that other implementations read.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        None
    }

    /// The configuration in its simplest spelling, so that codecs that mean the same compare equal.
    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        self.config()
    }

    /// The entry for a list of codecs in metadata.
    #[cfg(feature = "json")]
    fn to_json(&self) -> Value {
        crate::json::named(self.name(), self.config())
    }

    /// The entry in its simplest spelling.
    #[cfg(feature = "json")]
    fn to_canonical_json(&self) -> Value {
        crate::json::named(self.name(), self.canonical_config())
    }
}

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

/// What is known beforehand about a number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// Always this many, whoever wrote them.
    Exact(usize),
    /// Our encoder writes no more than this. Others may.
    AtMost(usize),
    /// It depends on elements of variable length.
    Unknown,
}

impl Size {
    /// The size, if it is always the same.
    pub fn exact(self) -> Option<usize> {
        if let Self::Exact(len) = self { Some(len) } else { None }
    }

    /// The most that our encoder writes, if that is known.
    pub fn bound(self) -> Option<usize> {
        if let Self::Exact(len) | Self::AtMost(len) = self { Some(len) } else { None }
    }
}
