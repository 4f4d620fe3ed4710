//! What a frame starts from: nothing, or a dictionary (5).

use super::huffman::Singles;
use super::tables::{Entries, Summary};
use crate::format::FIRST_REPEAT_OFFSETS;

#[derive(Clone, Copy)]
pub struct Past<'a> {
    /// `None` without a dictionary, and 0 for a raw one.
    pub id: Option<u32>,
    pub content: &'a [u8],
    pub repeat_offsets: [u32; 3],
    pub tables: Option<&'a PastTables>,
}

impl Past<'_> {
    pub const NONE: Self =
        Self { id: None, content: &[], repeat_offsets: FIRST_REPEAT_OFFSETS, tables: None };
}

/// A dictionary's entropy tables, ready to decode with.
#[derive(Clone)]
pub struct PastTables {
    #[cfg(feature = "alloc")]
    built: alloc::boxed::Box<(Entries, Singles)>,
    /// Without an allocator there are no dictionaries.
    #[cfg(not(feature = "alloc"))]
    built: &'static (Entries, Singles),
    summaries: [Summary; 3],
}

impl PastTables {
    #[cfg(feature = "alloc")]
    pub fn new(
        huffman: &super::huffman::Weights,
        fields: &[super::fse::Distribution; 3],
    ) -> crate::Result<Self> {
        let mut built = crate::memory::zeroed_box::<(Entries, Singles)>()?;
        { super::huffman::Huffman::NONE }.build(huffman, &mut built.1);
        let summaries = [0, 1, 2].map(|field| super::tables::build(&mut built.0, field, &fields[field]));
        Ok(Self { built, summaries })
    }

    pub(super) fn sequences(&self) -> (&Entries, &[Summary; 3]) {
        (&self.built.0, &self.summaries)
    }

    pub(super) fn singles(&self) -> &Singles {
        &self.built.1
    }
}
