//! Codec chains: configured, then bound, then run. Zarr v3's core specification defines them under "Chunk
//! encoding".
//!
//! A stage does not return its output. It lends it to a callback that runs the remaining stages, so that
//! every buffer comes from the scratch's stack and the last stage can write straight into the caller's view.

mod bound;
mod compressors;
mod decode;
mod encode;
mod encoded_chunk;
mod fidelity;
mod filter;
mod filter_selection;
mod nested;
mod partial;
mod reshape;
mod select;
mod update;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

pub use bound::BoundChain;
pub use encoded_chunk::EncodedChunk;
pub(crate) use filter::FilterStage;
pub use partial::PartialRead;

use crate::linked::COMPRESSORS;
use crate::{
    ArrayToArrayCodec, ArrayToBytesCodec, BytesToBytesCodec, ChunkSpec, Codec, Error, ErrorKind, Limits,
    NamedCodec, Result,
};

/// Filters, one serializer, and compressors. They encode in that order, and decode in reverse.
#[derive(Clone, Debug)]
pub struct CodecChain {
    filters: Vec<Box<dyn ArrayToArrayCodec>>,
    serializer: Box<dyn ArrayToBytesCodec>,
    compressors: Vec<Box<dyn BytesToBytesCodec>>,
}

impl CodecChain {
    /// A chain of only a serializer.
    pub fn new(serializer: impl ArrayToBytesCodec) -> Self {
        Self { filters: Vec::new(), serializer: Box::new(serializer), compressors: Vec::new() }
    }

    /// A chain of these codecs. Fails unless they are in order, with exactly one serializer.
    pub fn from_codecs(codecs: impl IntoIterator<Item = Codec>) -> Result<Self> {
        let (mut filters, mut serializer, mut compressors) = (Vec::new(), None, Vec::new());
        let mut problems = Vec::new();
        for (index, codec) in codecs.into_iter().enumerate() {
            let name = codec.as_named().name();
            let mut misplaced = |why: &'static str| {
                problems
                    .push(Error::new(ErrorKind::Config, why).in_codec(name).in_member(format!("[{index}]")));
            };
            match (codec, &serializer) {
                (Codec::Filter(codec), None) => {
                    FilterStage::link(&*codec);
                    filters.push(codec);
                }
                (Codec::Serializer(codec), None) => serializer = Some(codec),
                (Codec::Compressor(codec), Some(_)) => {
                    COMPRESSORS.link();
                    compressors.push(codec);
                }
                (Codec::Filter(_), _) => {
                    misplaced("an array-to-array codec must come before the array-to-bytes codec")
                }
                (Codec::Serializer(_), _) => misplaced("a chain can have only one array-to-bytes codec"),
                (Codec::Compressor(_), _) => {
                    misplaced("a bytes-to-bytes codec must come after an array-to-bytes codec")
                }
            }
        }
        let missing =
            || Error::new(ErrorKind::Config, "a chain needs an array-to-bytes codec, such as `bytes`");
        Error::join(problems.into_iter().chain(serializer.is_none().then(missing)))?;
        Ok(Self { filters, serializer: serializer.ok_or_else(missing)?, compressors })
    }

    /// Adds a filter after the others.
    #[must_use]
    pub fn with_filter(mut self, filter: impl ArrayToArrayCodec) -> Self {
        FilterStage::link(&filter);
        self.filters.push(Box::new(filter));
        self
    }

    /// Adds a compressor after the others.
    #[must_use]
    pub fn with_compressor(mut self, compressor: impl BytesToBytesCodec) -> Self {
        COMPRESSORS.link();
        self.compressors.push(Box::new(compressor));
        self
    }

    /// The array-to-array codecs.
    pub fn filters(&self) -> &[Box<dyn ArrayToArrayCodec>] {
        &self.filters
    }

    /// The array-to-bytes codec.
    pub fn serializer(&self) -> &dyn ArrayToBytesCodec {
        &*self.serializer
    }

    /// The bytes-to-bytes codecs.
    pub fn compressors(&self) -> &[Box<dyn BytesToBytesCodec>] {
        &self.compressors
    }

    /// Every codec, in the order of encoding.
    pub fn codecs(&self) -> impl Iterator<Item = &dyn NamedCodec> {
        let filters = self.filters.iter().map(|codec| &**codec as &dyn NamedCodec);
        let compressors = self.compressors.iter().map(|codec| &**codec as &dyn NamedCodec);
        filters.chain([&*self.serializer as &dyn NamedCodec]).chain(compressors)
    }

    /// Checks each codec against the chunk that it is handed, and prepares the chain for such chunks.
    /// An error's path starts with the codec's index.
    pub fn bind(&self, spec: &ChunkSpec) -> Result<BoundChain> {
        self.bind_with_limits(spec, &Limits::default())
    }

    /// [`bind`](Self::bind) under other limits than the default ones.
    pub fn bind_with_limits(&self, spec: &ChunkSpec, limits: &Limits) -> Result<BoundChain> {
        BoundChain::new(self, spec, limits)
    }

    /// The list of codecs for metadata, in the form that other implementations read.
    #[cfg(feature = "json")]
    pub fn to_json(&self) -> crate::json::Value {
        self.codecs().map(NamedCodec::to_json).collect()
    }

    /// The list of codecs in its simplest spelling, so that chains that mean the same compare equal.
    #[cfg(feature = "json")]
    pub fn to_canonical_json(&self) -> crate::json::Value {
        self.codecs().map(NamedCodec::to_canonical_json).collect()
    }
}
