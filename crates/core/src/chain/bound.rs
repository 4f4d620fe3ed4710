//! Binding a chain to the description of its chunks.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::compressors::CompressorStage;
use super::{CodecChain, FilterStage};
use crate::codec::{BoundSerializer, ByteSpec, Transform};
use crate::{ChunkSpec, Error, Limits, Result, Scratch, Size};

/// A chain that is ready for chunks of one shape, data type and fill value. Threads can share it.
#[derive(Debug)]
pub struct BoundChain {
    pub(super) spec: ChunkSpec,
    pub(super) filters: Vec<FilterStage>,
    pub(super) serializer_name: &'static str,
    pub(super) serializer: Box<dyn BoundSerializer>,
    pub(super) compressors: Vec<CompressorStage>,
    pub(super) limits: Limits,
    size: Size,
}

impl BoundChain {
    pub(super) fn new(chain: &CodecChain, spec: &ChunkSpec, limits: &Limits) -> Result<Self> {
        Limits::check("the number of codecs", Some(chain.codecs().count()), "codecs", limits.codecs)?;
        spec.check_limits(limits)?;
        let at =
            |index: usize, name| move |error: Error| error.in_codec(name).in_member(format!("[{index}]"));
        let mut problems = Vec::new();

        let mut filters: Vec<FilterStage> = Vec::new();
        let mut handed = Some(spec.clone());
        for (index, filter) in chain.filters.iter().enumerate() {
            let Some(decoded) = handed else { break };
            match FilterStage::new(&**filter, &decoded, limits).map_err(at(index, filter.name())) {
                Ok(stage) => {
                    handed = Some(stage.encoded.clone());
                    filters.push(stage);
                }
                Err(error) => {
                    problems.push(error);
                    // The later codecs can still be checked if this one's output can be described.
                    handed = FilterStage::outline(&**filter, &decoded);
                }
            }
        }

        let (first, serializer_name) = (chain.filters.len(), chain.serializer.name());
        let serializer = handed.and_then(|decoded| {
            let bound = chain.serializer.bind(&decoded, limits).map_err(at(first, serializer_name));
            bound.map_err(|error| problems.push(error)).ok()
        });

        let unknown = ByteSpec::new(Size::Unknown, 1);
        let mut bytes =
            serializer.as_ref().map_or(unknown, |s| ByteSpec::new(s.encoded_size(), s.item_size()));
        let mut compressors = Vec::new();
        for (index, codec) in (first + 1..).zip(&chain.compressors) {
            match CompressorStage::new(codec.clone(), bytes, limits).map_err(at(index, codec.name())) {
                Ok((stage, encoded)) => {
                    bytes = encoded;
                    compressors.push(stage);
                }
                Err(error) => {
                    bytes = unknown;
                    problems.push(error);
                }
            }
        }

        Error::join(problems)?;
        let serializer = serializer.expect("a serializer is missing only after a problem");
        Ok(Self {
            spec: spec.clone(),
            filters,
            serializer_name,
            serializer,
            compressors,
            limits: *limits,
            size: bytes.size,
        })
    }

    /// The description of a decoded chunk.
    pub fn spec(&self) -> &ChunkSpec {
        &self.spec
    }

    /// The limits that it was bound under.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The size of an encoded chunk.
    pub fn encoded_size(&self) -> Size {
        self.size
    }

    /// How many chunks to work on at once, so that the threads left over go to the inside of each.
    pub fn chunk_concurrency(&self, scratch: &Scratch) -> usize {
        let threads = scratch.threads();
        let needed = threads.div_ceil(self.serializer.concurrency().max(1));
        needed.max(scratch.options().chunk_concurrent_minimum).min(threads)
    }

    /// The description of what the serializer is handed.
    pub(super) fn serialized_spec(&self) -> &ChunkSpec {
        self.filters.last().map_or(&self.spec, |stage| &stage.encoded)
    }

    /// The last filter and its transform, if what that gives is stored as it is, so that no copy is needed.
    pub(super) fn stored_transform(&self) -> Option<(&FilterStage, &dyn Transform)> {
        let last =
            self.filters.last().filter(|_| self.compressors.is_empty() && self.serializer.is_verbatim())?;
        Some((last, last.transform()?))
    }

    pub(super) fn in_serializer(&self) -> impl Fn(Error) -> Error {
        |error| error.in_codec(self.serializer_name)
    }
}
