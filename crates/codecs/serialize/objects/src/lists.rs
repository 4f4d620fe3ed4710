//! What the two syntaxes have in common: lists, and values that are passed over.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::{Error, ErrorKind, Result};

/// The spelling of lists and of the few values that a chunk has of its own.
pub trait Grammar {
    const NULL: &[u8];
    const SEPARATOR: &[u8];
    const CLOSE: &[u8];

    /// What to parse in the place of `bytes`. It has the same length.
    fn parseable(bytes: &[u8]) -> Result<Cow<'_, [u8]>>;

    /// Where the value at `position` lies, without any space before it.
    fn value(bytes: &[u8], position: usize) -> Result<Range<usize>>;

    /// Has `item` read each item of the list at `position`, and returns where the list ends. `item` gets the position of
    /// one, and returns where that ends.
    fn list(bytes: &[u8], position: usize, item: &mut dyn FnMut(usize) -> Result<usize>) -> Result<usize>;

    /// Whether nothing but space follows `position`.
    fn ends_at(bytes: &[u8], position: usize) -> bool;

    /// The length that `value` spells, if any.
    fn length(value: &[u8]) -> Option<usize>;

    fn write_open(output: &mut Vec<u8>, len: usize);

    fn write_length(output: &mut Vec<u8>, len: usize);

    fn write_text(output: &mut Vec<u8>, text: &str);
}

pub fn corrupt(message: impl Into<String>, position: usize) -> Error {
    Error::new(ErrorKind::Corrupt, message.into()).at_byte(position as u64)
}
