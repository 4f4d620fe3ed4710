//! Arrays as plain files: raw elements in C order, or `.npy`.
//!
//! Raw elements of variable length are a `u32` count, then a `u32` length and the bytes of each.

mod grid_file;
mod npy;
mod reader;
mod writer;

pub use reader::{FlatReader, open_input};
pub use writer::FlatWriter;

pub fn is_npy(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// Where an element of variable length lies in a file: its offset and its length, as two `u64`s.
type Span = [u8; 16];

fn to_span(offset: u64, len: u64) -> Span {
    (u128::from(len) << 64 | u128::from(offset)).to_le_bytes()
}

fn from_span(span: &Span) -> std::ops::Range<u64> {
    let both = u128::from_le_bytes(*span);
    both as u64..both as u64 + (both >> 64) as u64
}
