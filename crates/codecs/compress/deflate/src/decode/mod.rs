//! Decoding.

mod bits;
mod block;
mod code;
mod copy;
mod entry;
mod fault;
mod symbols;
mod tables;
mod wrapper;

use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::memory;

use crate::{Format, Result};
use tables::Tables;

/// Decodes `data` to at most `limit` bytes.
pub fn decompress(data: &[u8], format: Format, limit: usize) -> Result<Vec<u8>> {
    let mut decoder = Decoder::new();
    memory::decode_to_vec(data.len(), None, limit, |output| decoder.decompress(data, output, format))
        .map_err(|error| error.in_codec(format.name()))
}

/// A reusable decoder. It allocates once, on first use: 18 KiB, or 10 KiB on a 32-bit CPU.
#[derive(Default)]
pub struct Decoder {
    tables: Option<Tables>,
    skips_checksums: bool,
}

impl Decoder {
    /// A decoder that verifies checksums.
    pub const fn new() -> Self {
        Self { tables: None, skips_checksums: false }
    }

    /// Sets whether the wrappers' checksums are verified. The length in a gzip trailer always is.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_checksums = !verify;
        self
    }

    /// Decodes `data` to the start of `output`, and returns the length. The rest of `output` may change.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8], format: Format) -> Result<usize> {
        let tables = made_once(&mut self.tables).map_err(|error| error.in_codec(format.name()))?;
        let verify = !self.skips_checksums;
        match format {
            Format::Raw => block::inflate(tables, data, &mut 0, output),
            Format::Zlib => wrapper::zlib(tables, data, output, verify),
            Format::Gzip => wrapper::gzip(tables, data, output, verify),
        }
        .map_err(|error| error.in_codec(format.name()))
    }
}

// Out of line, so that the new value's copies do not stay on the stack during decoding.
#[inline(never)]
fn made_once(tables: &mut Option<Tables>) -> Result<&mut Tables> {
    Ok(match tables {
        Some(tables) => tables,
        none => none.insert(Tables::new()?),
    })
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("validate_checksums", &!self.skips_checksums).finish_non_exhaustive()
    }
}
