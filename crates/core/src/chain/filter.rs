//! Running one array-to-array codec of a chain.

use core::ops::Range;

use super::reshape::Cover;
use crate::codec::{BoundFilter, Transform};
use crate::linked::{COPYING_FILTERS, FILTERS};
use crate::shape::{Dims, Region, is_whole, ravel, shape_of, unravel, whole};
use crate::{
    ArrayBytes, ArrayToArrayCodec, ArrayView, ArrayViewMut, ChunkSpec, Error, ErrorKind, FillValue, Limits,
    Result, Scratch,
};

/// Takes the elements that a stage has encoded.
type Consumer<'a> = &'a mut dyn FnMut(&ArrayView<'_>, &mut Scratch) -> Result<()>;
/// Sets a view to a region of a stage's encoded elements.
type Producer<'a> = &'a dyn Fn(&[Range<usize>], &mut ArrayViewMut<'_>, &mut Scratch) -> Result<()>;

/// A bound filter, with the chunks on both its sides.
#[derive(Debug)]
pub(crate) struct FilterStage {
    pub(super) name: &'static str,
    pub(super) filter: BoundFilter,
    pub(super) decoded: ChunkSpec,
    pub(super) encoded: ChunkSpec,
}

impl FilterStage {
    /// Keeps the code that `codec` needs in the program.
    #[inline(always)]
    pub fn link<C: ArrayToArrayCodec + ?Sized>(codec: &C) {
        FILTERS.link();
        if !codec.only_permutes() {
            COPYING_FILTERS.link();
        }
    }

    pub fn new<C: ArrayToArrayCodec + ?Sized>(
        codec: &C,
        decoded: &ChunkSpec,
        limits: &Limits,
    ) -> Result<Self> {
        let describe = || {
            let filter = codec.bind(decoded)?;
            let data_type = codec.encoded_data_type(decoded.data_type())?;
            let fill_value =
                codec.encoded_fill_value(decoded.data_type(), decoded.fill_value()).map_err(|error| {
                    let message = format_args!("cannot encode the fill value: {}", error.message());
                    Error::detailed(error.kind(), "cannot encode the fill value", message)
                })?;
            let encoded = ChunkSpec::new(&codec.encoded_shape(decoded.shape())?, data_type, fill_value)?;
            let only_moves = matches!(filter, BoundFilter::Permute(_) | BoundFilter::Reshape);
            let encoded = encoded.with_floats_as_integers(
                codec.hands_on_integers() || (only_moves && decoded.floats_may_be_integers()),
            );
            encoded.check_limits(limits)?;
            let stage = Self { name: codec.name(), filter, decoded: decoded.clone(), encoded };
            if !stage.is_consistent()
                || (codec.only_permutes() && !matches!(stage.filter, BoundFilter::Permute(_)))
            {
                return Err(Error::new(ErrorKind::Config, "cannot work on this shape and data type"));
            }
            Ok(stage)
        };
        describe().map_err(|error| error.in_codec(codec.name()))
    }

    /// The shape and data type that a filter would hand on, though it has a problem.
    pub(super) fn outline(codec: &dyn ArrayToArrayCodec, decoded: &ChunkSpec) -> Option<ChunkSpec> {
        let data_type = codec.encoded_data_type(decoded.data_type()).ok()?;
        let fill_value = FillValue::zero(&data_type).ok()?;
        ChunkSpec::new(&codec.encoded_shape(decoded.shape()).ok()?, data_type, fill_value).ok()
    }

    /// Whether the codec's answers fit together, so that nothing here can index out of range.
    fn is_consistent(&self) -> bool {
        let (from, to) = (self.decoded.shape(), self.encoded.shape());
        let sizes = (self.decoded.data_type().size(), self.encoded.data_type().size());
        let fixed = sizes.0.is_some() && sizes.1.is_some();
        match &self.filter {
            BoundFilter::Permute(order) => {
                let is_permutation =
                    order.len() == from.len() && (0..from.len()).all(|axis| order.contains(&axis));
                is_permutation && order.iter().map(|&axis| &from[axis]).eq(to) && sizes.0 == sizes.1
            }
            BoundFilter::Reshape => {
                self.decoded.element_count() == self.encoded.element_count() && sizes.0 == sizes.1
            }
            BoundFilter::Elements(transform) => {
                fixed && from == to && (sizes.0 == sizes.1 || !transform.decodes_verbatim())
            }
            BoundFilter::Chunk(_) => fixed,
        }
    }

    /// The filter, behind the flag that lets firmware with only `transpose` drop the code for other kinds.
    #[inline(always)]
    fn filter(&self) -> &BoundFilter {
        if !matches!(self.filter, BoundFilter::Permute(_)) {
            COPYING_FILTERS.require();
        }
        &self.filter
    }

    /// The encoded elements that `region` of the decoded ones needs.
    pub(super) fn encoded_region(&self, region: &[Range<usize>]) -> Region {
        match self.filter() {
            BoundFilter::Permute(order) => order.iter().map(|&axis| region[axis].clone()).collect(),
            BoundFilter::Elements(_) => region.iter().cloned().collect(),
            BoundFilter::Reshape if !is_whole(region, self.decoded.shape()) => {
                Cover::new(region, self.decoded.shape(), self.encoded.shape()).region
            }
            _ => whole(self.encoded.shape()),
        }
    }

    /// Whether a region can be encoded by itself, to just its `encoded_region`.
    pub(super) fn encodes_regions(&self) -> bool {
        matches!(self.filter, BoundFilter::Permute(_) | BoundFilter::Elements(_))
    }

    /// Encodes `values`, which fill `region`.
    pub(super) fn encode(
        &self,
        region: &[Range<usize>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
        consume: Consumer<'_>,
    ) -> Result<()> {
        match self.filter() {
            BoundFilter::Permute(order) => {
                consume(&values.permuted(order), scratch).map_err(|e| self.unpermute(e, order))
            }
            BoundFilter::Reshape => values.with_contiguous(scratch, |values, scratch| {
                consume(&values.reshaped(self.encoded.shape())?, scratch)
            }),
            BoundFilter::Elements(transform) | BoundFilter::Chunk(transform) => {
                self.with_encoded(&self.encoded_region(region), scratch, |encoded, scratch| {
                    values
                        .with_bytes(scratch, |from, scratch| {
                            encoded.write_with(scratch, |to, _| transform.encode(from, to))
                        })
                        .map_err(|error| self.locate(error, region))?;
                    consume(&encoded.as_view(), scratch)
                })
            }
        }
    }

    /// Sets `target` to `region` of the decoded elements.
    pub(super) fn decode(
        &self,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
        produce: Producer<'_>,
    ) -> Result<()> {
        let (needed, is_whole) = (self.encoded_region(region), is_whole(region, self.decoded.shape()));
        match self.filter() {
            BoundFilter::Permute(order) => produce(&needed, &mut target.permuted(order), scratch)
                .map_err(|error| self.unpermute(error, order)),
            BoundFilter::Reshape => {
                if is_whole && let Some(mut target) = target.reshaped(self.encoded.shape()) {
                    return produce(&needed, &mut target, scratch);
                }
                let cover = Cover::new(region, self.decoded.shape(), self.encoded.shape());
                self.with_encoded(&needed, scratch, |encoded, scratch| {
                    produce(&needed, encoded, scratch)?;
                    target.copy_from(&encoded.as_view().restrided(
                        cover.start,
                        &shape_of(region),
                        &cover.strides,
                    )?)
                })
            }
            BoundFilter::Elements(transform) if transform.decodes_verbatim() => {
                produce(region, target, scratch)
            }
            BoundFilter::Chunk(_) if !is_whole => {
                let (shape, item_size) = (self.decoded.shape(), self.decoded.data_type().size());
                ArrayViewMut::temporary(shape, item_size, scratch, |chunk, scratch| {
                    self.decode(&whole(shape), chunk, scratch, produce)?;
                    target.copy_from(&chunk.as_view().window(region)?)
                })
            }
            BoundFilter::Elements(transform) | BoundFilter::Chunk(transform) => {
                self.with_encoded(&needed, scratch, |encoded, scratch| {
                    produce(&needed, encoded, scratch)?;
                    let decode = |from: &[u8], scratch: &mut Scratch| {
                        target.write_with(scratch, |to, _| transform.decode(from, to))
                    };
                    encoded.as_view().with_bytes(scratch, decode).map_err(|error| self.locate(error, region))
                })
            }
        }
    }

    /// The transform, if the filter computes rather than only moves elements.
    #[inline(always)]
    pub(super) fn transform(&self) -> Option<&dyn Transform> {
        match self.filter() {
            BoundFilter::Elements(transform) | BoundFilter::Chunk(transform) => Some(&**transform),
            _ => None,
        }
    }

    /// The bytes in a decoded and in an encoded element.
    pub(super) fn item_sizes(&self) -> [usize; 2] {
        [&self.decoded, &self.encoded].map(|spec| spec.data_type().slot_size())
    }

    /// Whether `region` is all of the decoded chunk.
    pub(super) fn is_whole(&self, region: &[Range<usize>]) -> bool {
        is_whole(region, self.decoded.shape())
    }

    fn with_encoded(
        &self,
        region: &[Range<usize>],
        scratch: &mut Scratch,
        work: impl FnOnce(&mut ArrayViewMut<'_>, &mut Scratch) -> Result<()>,
    ) -> Result<()> {
        ArrayViewMut::temporary(&shape_of(region), self.encoded.data_type().size(), scratch, work)
    }

    /// Turns the index of an element in `region` into its index in the chunk.
    #[cold]
    #[inline(never)]
    pub(super) fn locate(&self, error: Error, region: &[Range<usize>]) -> Error {
        self.reindex(error.in_codec(self.name), |index| {
            unravel(index, &shape_of(region))
                .iter()
                .zip(region)
                .map(|(step, range)| range.start + step)
                .collect()
        })
    }

    /// Turns the index of an encoded element into that of the decoded one.
    pub(super) fn unpermute(&self, error: Error, order: &[usize]) -> Error {
        self.reindex(error, |index| {
            let encoded = unravel(index, self.encoded.shape());
            let mut decoded = encoded;
            order.iter().zip(encoded).for_each(|(&axis, coordinate)| decoded[axis] = coordinate);
            decoded
        })
    }

    pub(super) fn reindex(&self, error: Error, coordinates: impl FnOnce(usize) -> Dims) -> Error {
        // With a place, the index counts within an inner chunk.
        match error.element().filter(|_| error.place().is_none()) {
            Some(index) => error.at_element(ravel(coordinates(index as usize), self.decoded.shape()) as u64),
            None => error,
        }
    }

    /// Encodes a whole chunk outside any chain.
    pub fn encode_alone(&self, value: &ArrayBytes) -> Result<ArrayBytes> {
        value.check_matches(&self.decoded)?;
        let mut encoded = ArrayBytes::zeroed(self.encoded.shape(), self.encoded.data_type().clone())?;
        let region = whole(self.decoded.shape());
        self.encode(&region, &value.view(), &mut Scratch::new(), &mut |view, _| {
            encoded.view_mut().copy_from(view)
        })?;
        Ok(encoded)
    }

    /// Decodes a whole chunk outside any chain.
    pub fn decode_alone(&self, value: &ArrayBytes) -> Result<ArrayBytes> {
        value.check_matches(&self.encoded)?;
        let mut decoded = ArrayBytes::zeroed(self.decoded.shape(), self.decoded.data_type().clone())?;
        let region = whole(self.decoded.shape());
        self.decode(&region, &mut decoded.view_mut(), &mut Scratch::new(), &|_, view, _| {
            view.copy_from(&value.view())
        })?;
        Ok(decoded)
    }
}
