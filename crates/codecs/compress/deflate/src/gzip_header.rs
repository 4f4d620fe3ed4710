//! The fields of a gzip header (RFC 1952, section 2.3.1).

use zcodecs_stream::fault;

use crate::Fault;
use crate::format::*;

/// The fields of a gzip member's header. The texts are bytes: the format says Latin-1, and most writers use UTF-8.
///
/// The name comes from the stream's writer, so do not use it as a path without checking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GzipHeader<'a> {
    /// The file's name.
    pub name: Option<&'a [u8]>,
    /// A comment.
    pub comment: Option<&'a [u8]>,
    /// The extra field, of at most 65,535 bytes.
    pub extra: Option<&'a [u8]>,
    /// When the file was last changed, in seconds since 1970, or 0.
    pub mtime: u32,
    /// The operating system: 3 is Unix, and 255 is unknown.
    pub os: u8,
    /// Whether the content is probably text.
    pub is_text: bool,
}

impl<'a> GzipHeader<'a> {
    /// A header that says nothing.
    pub const fn new() -> Self {
        Self { name: None, comment: None, extra: None, mtime: 0, os: 255, is_text: false }
    }

    /// Reads the header at the start of `data`. Its CRC, if it has one, is left to the decoder.
    pub fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (start, name) = ([GZIP_MAGIC[0], GZIP_MAGIC[1], METHOD], crate::Format::Gzip.name());
        if data.iter().zip(start).any(|(&byte, expected)| byte != expected) {
            return Err(fault!(Corrupt, "the data does not start with a gzip header")
                .in_codec(name)
                .at_byte(0));
        }
        let cut =
            fault!(Truncated, "the data ends within the header").in_codec(name).at_byte(data.len() as u64);
        Self::read(data).ok_or(cut)
    }

    fn read(data: &'a [u8]) -> Option<Self> {
        let (&[_, _, _, flags, a, b, c, d, _, os], mut rest) = data.split_first_chunk()?;
        let mut header = Self {
            mtime: u32::from_le_bytes([a, b, c, d]),
            os,
            is_text: flags & GZIP_TEXT != 0,
            ..Self::new()
        };
        if flags & GZIP_EXTRA != 0 {
            let len = u16::from_le_bytes(*rest.split_off(..2)?.first_chunk()?);
            header.extra = Some(rest.split_off(..len.into())?);
        }
        for (flag, text) in [(GZIP_NAME, &mut header.name), (GZIP_COMMENT, &mut header.comment)] {
            if flags & flag != 0 {
                *text = rest.split_off(..rest.iter().position(|&byte| byte == 0)?);
                rest.split_off_first();
            }
        }
        Some(header)
    }

    /// The first ten bytes. `hint` is what they say of the level.
    pub(crate) fn fixed_part(&self, hint: u8) -> [u8; 10] {
        let flags = (u8::from(self.is_text) * GZIP_TEXT)
            | self.extra.map_or(0, |_| GZIP_EXTRA)
            | self.name.map_or(0, |_| GZIP_NAME)
            | self.comment.map_or(0, |_| GZIP_COMMENT);
        let [a, b, c, d] = self.mtime.to_le_bytes();
        [GZIP_MAGIC[0], GZIP_MAGIC[1], METHOD, flags, a, b, c, d, hint, self.os]
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn to_vec(self, hint: u8) -> crate::Result<alloc::vec::Vec<u8>> {
        let mut bytes = alloc::vec::Vec::new();
        let lens = [self.extra, self.name, self.comment].map(|field| field.map_or(0, <[u8]>::len));
        zcodecs_stream::memory::reserve(&mut bytes, lens.into_iter().fold(14, usize::saturating_add))?;
        bytes.extend(self.fixed_part(hint));
        if let Some(extra) = self.extra {
            let too_long = fault!(Config, "the extra field is over 65535 bytes", ": it has {}", extra.len());
            bytes.extend(u16::try_from(extra.len()).map_err(|_| too_long)?.to_le_bytes());
            bytes.extend(extra);
        }
        for text in [self.name, self.comment].into_iter().flatten() {
            if text.contains(&0) {
                return Err(fault!(Config, "the header's name or comment holds a zero byte").into());
            }
            bytes.extend(text.iter().chain(&[0]));
        }
        Ok(bytes)
    }
}

impl Default for GzipHeader<'_> {
    fn default() -> Self {
        Self::new()
    }
}
