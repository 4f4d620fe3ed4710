//! One-call encoding with an allocator.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_stream::{Heap, memory};

use super::{Full, Settings, StreamEncoder, max_compressed_len, whole};
use crate::{Dictionary, Encode, Fault, Flush, Format, Result, Status};

/// Encodes `data` at a level from 0, which only stores it, to 9.
pub fn compress(data: &[u8], format: Format, level: u8) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, format, level)
    })
}

/// A reusable encoder. Its tables grow with the input, to at most 631 KiB, and are kept.
#[derive(Default)]
pub struct Encoder(Heap);

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Encodes `data` to the start of `output`, and returns the length. The rest of `output` may change.
    ///
    /// `level` is from 0, which only stores the data, to 9.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], format: Format, level: u8) -> Result<usize> {
        Ok(whole(data, output, Settings::new(format, level), &mut self.0)
            .map_err(|fault| fault.in_codec(format.name()))?)
    }

    /// Encodes a zlib or bare stream that starts with a preset dictionary.
    pub fn compress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
        dictionary: &Dictionary,
    ) -> Result<usize> {
        let settings = settings.into();
        let progress = StreamEncoder::with_dictionary(settings, dictionary.clone())?.encode(
            data,
            output,
            Flush::Finish,
        )?;
        if progress.status != Status::End {
            return Err(Fault::from(Full).in_codec(settings.format.name()).into());
        }
        Ok(progress.produced)
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}
