//! zlib's preset dictionaries.

use core::fmt;

/// Bytes that a zlib or bare stream's matches may copy from, as if they came before its content.
///
/// Only the last window of them counts, so put the most useful last.
#[derive(Clone)]
pub struct Dictionary {
    #[cfg(feature = "alloc")]
    content: alloc::borrow::Cow<'static, [u8]>,
    #[cfg(not(feature = "alloc"))]
    content: &'static [u8],
    id: u32,
}

impl Dictionary {
    /// A dictionary with a copy of `content`.
    #[cfg(feature = "alloc")]
    pub fn new(content: &[u8]) -> crate::Result<Self> {
        let mut copy = alloc::vec::Vec::new();
        zcodecs_stream::memory::reserve(&mut copy, content.len())?;
        copy.extend_from_slice(content);
        Ok(Self { content: copy.into(), id: zcodecs_adler32::checksum(content) })
    }

    /// A dictionary that stays where it is, such as in flash.
    #[cfg_attr(not(feature = "alloc"), expect(clippy::useless_conversion))]
    pub fn from_static(content: &'static [u8]) -> Self {
        Self { content: content.into(), id: zcodecs_adler32::checksum(content) }
    }

    /// The Adler-32 of the content, by which a zlib header names it.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The content.
    #[cfg_attr(not(feature = "alloc"), expect(clippy::needless_borrow))]
    pub fn content(&self) -> &[u8] {
        &self.content
    }

    pub(crate) fn last(&self, len: usize) -> &[u8] {
        self.content.get(self.content.len().saturating_sub(len)..).unwrap_or_default()
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dictionary").field("id", &self.id).finish_non_exhaustive()
    }
}
