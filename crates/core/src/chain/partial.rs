//! Reading a region of a chunk from only the bytes that it needs, with no I/O here.

use alloc::format;
use alloc::vec::Vec;
use core::ops::{Deref, Range};

use super::BoundChain;
use crate::codec::Fetched;
use crate::shape::{Region, check_region, shape_of};
use crate::{ArrayBytes, ArrayViewMut, ByteRange, Error, ErrorKind, Result, Scratch};

/// A read of one region of one chunk. It says which bytes it needs, and the caller fetches them.
///
/// Call [`needs`](Self::needs) and [`supply`](Self::supply) until nothing is needed, then decode. A shard
/// takes two rounds, one for its index and one for the inner chunks, and one more for each shard nested in
/// it. `C` is a reference to the chain, or a pointer that owns it.
#[derive(Debug)]
pub struct PartialRead<C> {
    chain: C,
    region: Vec<Range<usize>>,
    /// Parts of the region, if not all of it is wanted.
    pieces: Option<Vec<Vec<Range<usize>>>>,
    fetched: Fetched,
}

impl<C: Deref<Target = BoundChain>> PartialRead<C> {
    /// Starts a read of `region`.
    pub fn new(chain: C, region: &[Range<usize>]) -> Result<Self> {
        check_region(region, chain.spec.shape())?;
        Ok(Self { chain, region: region.into(), pieces: None, fetched: Fetched::default() })
    }

    /// Gives the stored object's length. Every request is then a span inside it, and a chunk of the wrong
    /// size is noticed even if the region lies in its sound part.
    #[must_use]
    pub fn with_stored_len(mut self, len: u64) -> Self {
        self.fetched.set_len(len);
        self
    }

    /// Narrows the read to these pieces of its region, which count from the chunk's origin. Decoding then leaves
    /// the other elements as they are. This suits scattered points in a shard; other chunks are decoded anew for
    /// each piece.
    pub fn with_pieces(mut self, pieces: Vec<Vec<Range<usize>>>) -> Result<Self> {
        for piece in &pieces {
            check_region(piece, self.chain.spec.shape())?;
            if !piece
                .iter()
                .zip(&self.region)
                .all(|(part, all)| all.start <= part.start && part.end <= all.end)
            {
                let message = format!("the piece {piece:?} does not lie in the region {:?}", self.region);
                return Err(Error::new(ErrorKind::Usage, message));
            }
        }
        self.pieces = Some(pieces);
        Ok(self)
    }

    fn pieces(&self) -> &[Vec<Range<usize>>] {
        self.pieces.as_deref().unwrap_or(core::slice::from_ref(&self.region))
    }

    /// The ranges to fetch now, in order and with adjacent ones joined. It is empty once decoding can start.
    pub fn needs(&mut self, scratch: &mut Scratch) -> Result<Vec<ByteRange>> {
        let pieces = self.pieces.as_deref().unwrap_or(core::slice::from_ref(&self.region));
        self.fetched.needs(&self.chain.limits, |stored, plan| {
            pieces.iter().try_for_each(|piece| self.chain.plan(stored, piece, plan, scratch))
        })
    }

    /// Takes the reply for a range that is needed, in any order. It is shorter if the object ends sooner.
    pub fn supply(&mut self, range: &ByteRange, bytes: Vec<u8>) -> Result<()> {
        self.fetched.supply(range, bytes)
    }

    /// Decodes the region into `target`.
    pub fn decode_into(&self, target: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        target.as_view().check_holds(&shape_of(&self.region), self.chain.spec.data_type())?;
        self.pieces().iter().try_for_each(|piece| {
            let from_start =
                |(part, all): (&Range<usize>, &Range<usize>)| part.start - all.start..part.end - all.start;
            let window: Region = piece.iter().zip(&self.region).map(from_start).collect();
            self.chain.decode_region_into(self.fetched.stored(), piece, &mut target.window(&window)?, scratch)
        })
    }

    /// Decodes the region to new memory.
    pub fn decode(&self) -> Result<ArrayBytes> {
        let mut values = ArrayBytes::zeroed(&shape_of(&self.region), self.chain.spec.data_type().clone())?;
        self.decode_into(&mut values.view_mut(), &mut Scratch::new())?;
        Ok(values)
    }
}
