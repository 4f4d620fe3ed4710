//! Decoding one stream with the frame's compressor.

use alloc::format;

#[cfg(feature = "zstd")]
use super::dictionary::Dictionary;
use super::fields::{corrupt, fault};
use super::header::Blocks;
use super::layout::Stream;
use crate::format::compiled_out;
use crate::{Compressor, Error, ErrorKind, NAME, Result};

#[derive(Debug, Default)]
pub struct StreamDecoder {
    #[cfg(feature = "zlib")]
    zlib: zcodecs_deflate::Decoder,
    #[cfg(feature = "zstd")]
    zstd: zcodecs_zstd::Decoder,
}

impl StreamDecoder {
    #[allow(unused_variables, reason = "zlib and zstd may be left out")]
    pub fn validate_checksums(&mut self, verify: bool) {
        #[cfg(feature = "zlib")]
        self.zlib.validate_checksums(verify);
        #[cfg(feature = "zstd")]
        self.zstd.validate_checksums(verify);
    }

    /// Fills `output`, which has the length that the header gives the stream.
    pub fn decode(&mut self, blocks: &Blocks, stream: Stream, output: &mut [u8]) -> Result<()> {
        match stream {
            Stream::Stored(bytes) => output.copy_from_slice(bytes),
            Stream::Run(byte) => output.fill(byte),
            Stream::Compressed(bytes, at) => match self.decompress(blocks, bytes, output) {
                Ok(len) if len == output.len() => {}
                result => return Err(explain(result, blocks.compressor, output.len(), at)),
            },
        }
        Ok(())
    }

    #[allow(unused_variables, reason = "every compressor may be left out")]
    fn decompress(&mut self, blocks: &Blocks, data: &[u8], output: &mut [u8]) -> Result<usize> {
        match blocks.compressor {
            #[cfg(feature = "blosclz")]
            Compressor::Blosclz => zcodecs_blosclz::Decoder::new().decompress(data, output),
            #[cfg(feature = "lz4")]
            Compressor::Lz4 => zcodecs_lz4::Decoder::new().decompress(data, output),
            #[cfg(feature = "snappy")]
            Compressor::Snappy => zcodecs_snappy::Decoder::new().decompress(data, output),
            #[cfg(feature = "zlib")]
            Compressor::Zlib => self.zlib.decompress(data, output, zcodecs_deflate::Format::Zlib),
            #[cfg(feature = "zstd")]
            Compressor::Zstd => match &blocks.dictionary {
                Some(Dictionary::Zstd(dictionary)) => {
                    self.zstd.decompress_with_dictionary(data, output, dictionary)
                }
                None => self.zstd.decompress(data, output),
            },
            compressor => Err(compiled_out(compressor)),
        }
    }
}

/// Puts a stream's failure in the frame's terms: the caller's buffer and input are not at fault.
#[cold]
fn explain(result: Result<usize>, compressor: Compressor, expected: usize, at: usize) -> Error {
    let name = compressor.name();
    match result {
        Ok(len) => corrupt(
            at,
            format!("nbytes and blocksize ask for {expected} bytes, but the {name} stream holds {len}"),
        ),
        Err(error) if error.codec() == Some(NAME) => error,
        Err(error) if error.kind() == ErrorKind::OutputTooSmall => corrupt(
            at,
            format!("nbytes and blocksize ask for {expected} bytes, but the {name} stream holds more"),
        ),
        Err(error) => {
            let at = at + error.byte().unwrap_or(0) as usize;
            match error.kind() {
                ErrorKind::OutOfMemory => error,
                ErrorKind::Truncated => {
                    corrupt(at, format!("csize cuts the {name} stream short: {}", error.message()))
                }
                kind => fault(
                    kind,
                    at,
                    format!(
                        "in a {name} stream of {expected} bytes by nbytes and blocksize: {}",
                        error.message()
                    ),
                ),
            }
        }
    }
}
