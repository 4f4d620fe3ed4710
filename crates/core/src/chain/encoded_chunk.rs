//! Encoded bytes, together with the chain that decodes them.

use alloc::borrow::Cow;
use core::ops::Range;

use super::BoundChain;
use crate::shape::{check_region, shape_of};
use crate::{ArrayBytes, Result, Scratch};

/// The bytes of a chunk, together with the chain that decodes them.
#[derive(Clone, Debug)]
pub struct EncodedChunk<'a> {
    chain: &'a BoundChain,
    bytes: Cow<'a, [u8]>,
}

impl<'a> EncodedChunk<'a> {
    /// Pairs `bytes`, borrowed or owned, with the chain that encoded them.
    pub fn new(chain: &'a BoundChain, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { chain, bytes: bytes.into() }
    }

    /// The chain.
    pub fn chain(&self) -> &'a BoundChain {
        self.chain
    }

    /// The encoded bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Decodes the whole chunk.
    pub fn decode(&self) -> Result<ArrayBytes> {
        self.chain.decode(&self.bytes)
    }

    /// Decodes one region of the chunk.
    pub fn decode_region(&self, region: &[Range<usize>]) -> Result<ArrayBytes> {
        check_region(region, self.chain.spec.shape())?;
        let mut values = ArrayBytes::zeroed(&shape_of(region), self.chain.spec.data_type().clone())?;
        self.chain.decode_region_into(
            self.as_bytes(),
            region,
            &mut values.view_mut(),
            &mut Scratch::new(),
        )?;
        Ok(values)
    }
}
