//! Binding a chain to the description of its chunks: "Determination of encoded representations" in Zarr v3's
//! core specification.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::compressors::CompressorStage;
use super::{CodecChain, FilterStage};
use crate::codec::{BoundSerializer, ByteSpec, Hints, PartialDecoder, Transform};
use crate::linked::{COMPRESSORS, FILTERS, REGIONS};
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

/// Every problem so far, or only the first where errors are brief.
#[derive(Default)]
struct Problems(Option<Error>);

impl Problems {
    fn add(&mut self, problem: Error) {
        self.0 = match self.0.take() {
            Some(earlier) if Error::HAS_DETAILS => Error::join([earlier, problem]).err(),
            earlier => earlier.or(Some(problem)),
        };
    }
}

/// The bytes that `serializer` makes of a `chunk`.
fn serialized((serializer, chunk): (&dyn BoundSerializer, &ChunkSpec)) -> ByteSpec {
    let bytes = ByteSpec::new(serializer.encoded_size(), serializer.item_size());
    if cfg!(target_os = "none") {
        return bytes;
    }
    // One item for each element is taken to mean C order. Anything else has no rows.
    let dense_len = chunk.shape().iter().try_fold(bytes.item_size, |len, &axis| len.checked_mul(axis));
    let is_dense = dense_len.is_some_and(|len| bytes.size == Size::Exact(len));
    bytes.with_hints(if is_dense { Hints::for_array(bytes.item_size, chunk.shape()) } else { Hints::NONE })
}

impl BoundChain {
    pub(super) fn new(chain: &CodecChain, spec: &ChunkSpec, limits: &Limits) -> Result<Self> {
        let count = chain.filters.len() + 1 + chain.compressors.len();
        Limits::check("the number of codecs", Some(count), "codecs", limits.codecs)?;
        spec.check_limits(limits)?;
        let mut problems = Problems::default();
        let mut report = |error: Error, index: usize, name| {
            problems.add(error.in_codec(name).in_member(format_args!("[{index}]")));
        };

        let mut filters: Vec<FilterStage> = Vec::new();
        // After a filter with a problem, the later codecs can still be checked if its output can be described.
        let mut outline;
        let mut handed = Some(spec);
        for (index, filter) in chain.filters.iter().enumerate() {
            FILTERS.require();
            let Some(decoded) = handed else { break };
            match FilterStage::new(&**filter, decoded, limits) {
                Ok(stage) => handed = Some(&filters.push_mut(stage).encoded),
                Err(error) => {
                    report(error, index, filter.name());
                    outline = Error::HAS_DETAILS.then(|| FilterStage::outline(&**filter, decoded)).flatten();
                    handed = outline.as_ref();
                }
            }
        }

        let (first, serializer_name) = (chain.filters.len(), chain.serializer.name());
        let serializer = handed.and_then(|decoded| {
            chain.serializer.bind(decoded, limits).map_err(|error| report(error, first, serializer_name)).ok()
        });

        let unknown = ByteSpec::new(Size::Unknown, 1);
        let mut bytes = serializer.as_deref().zip(handed).map_or(unknown, serialized);
        let mut compressors = Vec::new();
        for (index, codec) in (first + 1..).zip(&chain.compressors) {
            COMPRESSORS.require();
            match CompressorStage::new(codec.clone(), bytes, limits) {
                Ok((stage, encoded)) => {
                    bytes = encoded;
                    compressors.push(stage);
                }
                Err(error) => {
                    bytes = unknown;
                    report(error, index, codec.name());
                }
            }
        }

        problems.0.map_or(Ok(()), Err)?;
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
        let last = self.filters.last()?;
        let transform = last.transform()?;
        (self.compressors.is_empty() && self.serializer.is_verbatim()).then_some((last, transform))
    }

    /// The serializer's way to decode a region.
    pub(super) fn partial_decoder(&self) -> Option<&dyn PartialDecoder> {
        REGIONS.link();
        self.serializer.partial_decoder()
    }

    pub(super) fn in_serializer(&self) -> impl Fn(Error) -> Error {
        |error| error.in_codec(self.serializer_name)
    }
}
