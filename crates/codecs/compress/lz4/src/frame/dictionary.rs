//! Dictionaries: history that both sides put before each frame, or before each independent block.

use super::WINDOW;

/// Bytes that both sides know, which stand before the content for matches to reach. The last 64 KiB count.
#[derive(Clone, Debug)]
pub struct Dictionary {
    content: Content,
    pub(super) id: Option<u32>,
}

#[derive(Clone, Debug)]
enum Content {
    Static(&'static [u8]),
    #[cfg(feature = "alloc")]
    Owned(alloc::vec::Vec<u8>),
}

impl Dictionary {
    pub(super) const NONE: Self = Self::from_static(&[]);

    /// A copy of `content`.
    #[cfg(feature = "alloc")]
    pub fn new(content: &[u8]) -> Result<Self, zcodecs_stream::Fault> {
        let (mut copy, content) = (alloc::vec::Vec::new(), within_reach(content));
        zcodecs_kernels::memory::reserve(&mut copy, content.len())?;
        copy.extend_from_slice(content);
        Ok(Self { content: Content::Owned(copy), id: None })
    }

    /// A dictionary that needs no allocator.
    pub const fn from_static(content: &'static [u8]) -> Self {
        Self { content: Content::Static(content), id: None }
    }

    /// Names the dictionary. An encoder writes the id, and a decoder refuses frames that state another.
    #[must_use]
    pub const fn with_id(mut self, id: u32) -> Self {
        self.id = Some(id);
        self
    }

    /// The bytes that count.
    pub fn content(&self) -> &[u8] {
        match &self.content {
            Content::Static(content) => within_reach(content),
            #[cfg(feature = "alloc")]
            Content::Owned(content) => content,
        }
    }
}

fn within_reach(content: &[u8]) -> &[u8] {
    content.last_chunk::<WINDOW>().map_or(content, |last| last)
}
