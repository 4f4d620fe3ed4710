//! The chunks of an array that a selection touches.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::Deref;

use zcodecs_core::{BoundChain, Indices, Part, Result, Selection, Split};
use zcodecs_metadata::ArrayMetadata;

use crate::Chunk;

/// The chain of one of an array's chunks. `A` is a reference to the array's metadata, or a pointer that owns it.
#[derive(Debug)]
pub struct ChainOf<A> {
    array: A,
    /// For a chunk of a rectilinear grid that is not of the largest shape.
    own: Option<Box<BoundChain>>,
}

impl<A: Deref<Target = ArrayMetadata>> ChainOf<A> {
    /// The chain of the chunk at `coordinates`.
    pub fn new(array: A, coordinates: &[u64]) -> Result<Self> {
        let shape = || array.grid().shape_at(coordinates);
        let is_largest = shape().eq(array.grid().chunk_shape().iter().copied());
        let own =
            (!is_largest).then(|| array.bind(&shape().collect::<Vec<_>>()).map(Box::new)).transpose()?;
        Ok(Self { array, own })
    }
}

impl<A: Deref<Target = ArrayMetadata>> Deref for ChainOf<A> {
    type Target = BoundChain;

    fn deref(&self) -> &BoundChain {
        self.own.as_deref().unwrap_or(self.array.chain())
    }
}

#[derive(Debug)]
pub(crate) struct Touched<A, S> {
    pub array: A,
    pub split: Split<S>,
}

/// The memory of a chunk that is finished, for the next.
pub(crate) type Spare = (String, Part);

impl<A: Deref<Target = ArrayMetadata> + Clone, S: Borrow<Selection>> Touched<A, S> {
    pub fn new(array: A, selection: S) -> Result<Self> {
        Ok(Self { split: array.grid().split(selection)?, array })
    }

    pub fn chunk(&self, index: usize, (mut key, mut part): Spare) -> Result<Chunk<ChainOf<A>>> {
        self.split.load(index, &mut part);
        self.array.key_encoding().encode_into(&part.cell, &mut key);
        let in_array = self.array.grid().region_at(&part.cell).map(|range| range.end - range.start);
        let is_covered =
            part.in_cell.indices().iter().map(Indices::len).eq(in_array) && part.in_cell.is_box();
        Ok(Chunk { key, chain: ChainOf::new(self.array.clone(), &part.cell)?, part, is_covered })
    }
}
