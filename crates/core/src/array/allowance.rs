//! How far the heap of variable-length elements may grow.
//!
//! No size is known when a chain is bound, and a few stored bytes can stand for many: a long label or fill
//! value for each element, or one compressed inner chunk for each entry of a shard's index.

use alloc::vec::Vec;

use super::span;
use crate::data_type::SPAN_SIZE;
use crate::memory::reserve;
use crate::{Error, Limits, Result};

/// What a view may still add to its heap.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The longest that the heap may get.
    end: usize,
    /// The value of `decoded_bytes` behind that.
    limit: usize,
}

impl Allowance {
    pub const ANY: Self = Self { end: usize::MAX, limit: usize::MAX };

    /// At most `limit` bytes on top of `used`, and no more than before.
    pub fn narrowed(self, used: usize, limit: usize) -> Self {
        let end = used.saturating_add(limit);
        if end < self.end { Self { end, limit } } else { self }
    }

    /// Makes room for `len` more bytes, if they are allowed.
    #[inline]
    pub fn reserve(self, heap: &mut Vec<u8>, len: usize) -> Result<()> {
        if heap.len() + len > self.end { Err(self.exceeded()) } else { reserve(heap, len) }
    }

    /// Puts `element` at the end of `heap`, and gives the slot that points to it.
    #[inline]
    pub fn append(self, heap: &mut Vec<u8>, element: &[u8]) -> Result<[u8; SPAN_SIZE]> {
        self.reserve(heap, element.len())?;
        heap.extend_from_slice(element);
        Ok(span(heap.len() - element.len(), element.len()))
    }

    #[cold]
    fn exceeded(self) -> Error {
        Limits::passed("the elements' bytes", "decoded_bytes", self.limit)
    }
}
