//! The dictionary of a Blosc2 chunk (FORMAT.md, "Blosc2").

use alloc::format;

use super::fields::unsupported;
use crate::{Compressor, Result};

/// What the streams of a Blosc2 chunk may refer back to.
#[derive(Debug)]
pub enum Dictionary {
    #[cfg(feature = "zstd")]
    Zstd(alloc::boxed::Box<zcodecs_zstd::Dictionary>),
}

impl Dictionary {
    #[allow(unused_variables, reason = "zstd may be left out")]
    pub fn new(compressor: Compressor, bytes: &[u8], at: usize) -> Result<Self> {
        match compressor {
            #[cfg(feature = "zstd")]
            Compressor::Zstd => match zcodecs_zstd::Dictionary::new(bytes) {
                Ok(dictionary) => Ok(Self::Zstd(dictionary.into())),
                Err(error) => Err(super::fields::fault(
                    error.kind(),
                    at,
                    format!("in the dictionary: {}", error.message()),
                )),
            },
            #[cfg(not(feature = "zstd"))]
            Compressor::Zstd => Err(crate::format::compiled_out(compressor)),
            _ => Err(unsupported(
                at,
                format!("Blosc2's dictionaries are not supported with {}", compressor.name()),
            )),
        }
    }
}
