//! The second half of a Blosc2 chunk's header (FORMAT.md, "Blosc2").

use alloc::format;

use super::fields::{self, corrupt, unsupported, word};
use super::filter::Filter;
use crate::format::{VERSION, WORD, flag};
use crate::{Error, Result};

pub const HEADER_LEN: usize = 32;
pub const FILTER_SLOTS: usize = 6;
pub const PLUG_IN_COMPRESSOR: u8 = 6;
pub const CFRAME_MAGIC: &[u8] = b"\x9e\xa8b2frame";

/// This version left its last filter slot uninitialised.
const ALPHA_VERSION: u8 = 3;

/// Where the fields lie.
mod at {
    pub const FILTERS: usize = 16;
    pub const PLUG_IN_CODEC: usize = 22;
    pub const FILTERS_META: usize = 24;
    pub const FLAGS2: usize = 30;
    pub const FLAGS: usize = 31;
}

const HAS_DICTIONARY: u8 = 1;

/// Flags that change the layout: the field, the bit, and what it marks.
const REFUSED: [(usize, u8, &str); 3] = [
    (at::FLAGS, 0x08, "a lazy chunk, whose blocks lie in another file"),
    (at::FLAGS, 0x80, "an instrumented chunk, which holds measurements in place of data"),
    (at::FLAGS2, 0x01, "a chunk with blocks of variable length"),
];

/// A whole chunk that has the long header.
#[derive(Clone, Copy)]
pub struct Extension<'a>(&'a [u8]);

impl<'a> Extension<'a> {
    pub fn parse(chunk: &'a [u8]) -> Result<Option<Self>> {
        const MARK: u8 = flag::BYTE_SHUFFLE | flag::BITSHUFFLE;
        if chunk[fields::at::VERSION] <= VERSION || chunk[fields::at::FLAGS] & MARK != MARK {
            return Ok(None);
        }
        if chunk.len() < HEADER_LEN {
            return Err(corrupt(
                fields::at::CBYTES,
                format!("cbytes is {}, less than Blosc2's header", chunk.len()),
            ));
        }
        match REFUSED.iter().find(|&&(at, bit, _)| chunk[at] & bit != 0) {
            Some((at, _, what)) => Err(unsupported(*at, format!("Blosc2's flags mark {what}"))),
            None => Ok(Some(Self(chunk))),
        }
    }

    /// The item that fills all `len` bytes, if this is a chunk of special values.
    pub fn repeated_item(self, len: usize) -> Result<Option<&'a [u8]>> {
        let item: &[u8] = match (self.0[at::FLAGS] >> 4 & 7, self.0[fields::at::TYPESIZE]) {
            (0, _) => return Ok(None),
            // 4 stands for values that were never written.
            (1 | 4, _) => &[0],
            (2, 4) => &const { 0x7fc0_0000_u32.to_le_bytes() },
            (2, 8) => &const { 0x7ff8_0000_0000_0000_u64.to_le_bytes() },
            (2, size) => {
                return Err(corrupt(
                    fields::at::TYPESIZE,
                    format!("typesize is {size} in a chunk of NaNs, not 4 or 8"),
                ));
            }
            (3, _) => &self.0[HEADER_LEN..],
            (kind, _) => {
                return Err(unsupported(
                    at::FLAGS,
                    format!("Blosc2's flags name the unknown special value {kind}"),
                ));
            }
        };
        if item.is_empty() || !len.is_multiple_of(item.len()) {
            let message =
                format!("nbytes is {len}, which a repeated value of {} bytes cannot fill", item.len());
            return Err(corrupt(fields::at::NBYTES, message));
        }
        Ok(Some(item))
    }

    pub fn filters(self) -> Result<[Filter; FILTER_SLOTS]> {
        let mut filters = [Filter::None; _];
        let slots = FILTER_SLOTS - usize::from(self.0[fields::at::VERSION] == ALPHA_VERSION);
        for (slot, filter) in filters[..slots].iter_mut().enumerate() {
            *filter = match (self.0[at::FILTERS + slot], self.0[at::FILTERS_META + slot]) {
                // Truncating floats (4) or integers (36) leaves nothing to undo.
                (0 | 4 | 36, _) => Filter::None,
                (1, 0) => Filter::byte_shuffle(self.0[fields::at::TYPESIZE]),
                (1, item_size) => Filter::byte_shuffle(item_size),
                (2, _) => Filter::Bitshuffle,
                (3, _) => Filter::Delta,
                (id, _) => {
                    return Err(plug_in(
                        at::FILTERS + slot,
                        "filter",
                        id,
                        &["ndcell", "ndmean", "bytedelta", "bytedelta"],
                    ));
                }
            };
        }
        Ok(filters)
    }

    pub fn dictionary(self, table_end: usize) -> Result<Option<&'a [u8]>> {
        if self.0[at::FLAGS] & HAS_DICTIONARY == 0 {
            return Ok(None);
        }
        let size = word(self.0, table_end).and_then(|size| usize::try_from(size).ok());
        let dictionary = size.and_then(|size| self.0[table_end + WORD..].get(..size));
        dictionary
            .map(Some)
            .ok_or_else(|| corrupt(table_end, "the dictionary's size runs past cbytes".into()))
    }

    pub fn plug_in_codec(self) -> Error {
        let names =
            ["ndlz", "zfp_acc", "zfp_prec", "zfp_rate", "openhtj2k", "grok", "openzl", "j2k", "htj2k"];
        plug_in(at::PLUG_IN_CODEC, "codec", self.0[at::PLUG_IN_CODEC], &names)
    }
}

/// `registered` names the plug-ins from number 32 on.
#[cold]
fn plug_in(at: usize, kind: &str, id: u8, registered: &[&str]) -> Error {
    let name = registered.get(usize::from(id).wrapping_sub(32)).unwrap_or(&"unregistered");
    unsupported(at, format!("Blosc2's plug-in {kind} {id} ({name}) is not supported"))
}
