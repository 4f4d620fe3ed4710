//! Decoded elements in memory: owned, or as strided views.
//!
//! An element of variable length is a fixed-size span (start and length) into one shared buffer, so that
//! windows, transposition and sharding treat all types alike.

mod allowance;
#[cfg(feature = "threads")]
mod bands;
mod copy;
mod gather;
mod interleave;
mod layout;
mod owned;
mod target;
mod temporary;
mod tiling;
mod transpose;
mod view;
mod view_mut;

use core::ops::Range;

pub use owned::ArrayBytes;
pub use target::Target;
pub use tiling::{Tile, Tiling};
pub use view::ArrayView;
pub use view_mut::ArrayViewMut;

use crate::data_type::SPAN_SIZE;

/// Where in the heap an element lies. Spans are made only by this module, so they need no check.
#[inline]
fn read_span(slot: &[u8]) -> Range<usize> {
    let [start, len] = zcodecs_simd::load::<[u64; 2]>(slot);
    start as usize..(start + len) as usize
}

#[inline]
fn span(start: usize, len: usize) -> [u8; SPAN_SIZE] {
    bytemuck::cast([start as u64, len as u64])
}
