//! Every format's streams, with settings that the fuzzer chooses.

use judges::Judge;
use zcodecs::lz4::frame::{self as lz4, BlockSize};
use zcodecs::stream::{Decode, Encode};
use zcodecs::{Result, bz2, deflate, lzma, snappy, zstd};

use crate::formats::{Format, SETTINGS_LEN, Settings};
use crate::input::Input;

/// Deflate and LZMA each stand for several formats.
pub const FORMATS: [Format; 8] = {
    use Format::*;
    [Zstd, Deflate, Deflate, Lz4, Snappy, Bz2, Lzma, Lzma]
};

/// The bytes of input that choose a stream.
pub const STREAM_LEN: usize = 2 + SETTINGS_LEN;

#[derive(Debug)]
pub enum Stream {
    Zstd(zstd::Settings),
    Deflate(deflate::Format, deflate::Settings),
    Lz4(lz4::Settings),
    Snappy,
    Bz2(u8),
    Lzma(lzma::Settings, Option<Judge>),
}

impl Stream {
    pub fn choose(input: &mut Input) -> Option<Self> {
        let (format, extra) = (input.pick(&FORMATS), input.byte());
        let has = |bit: u8| extra >> bit & 1 == 1;
        Some(match Settings::choose(format, input).ok()? {
            // Small windows slide within little data.
            Settings::Zstd(settings, _) => {
                Self::Zstd(settings.with_window_log(10 + u32::from(extra % 8)).ok()?)
            }
            Settings::Deflate(format, level) => {
                let settings = match extra % 4 {
                    0 => deflate::Settings::small(format),
                    1 => deflate::Settings::new(format, level).with_window_log(9 + extra / 4 % 7),
                    _ => deflate::Settings::new(format, level),
                };
                Self::Deflate(format, settings)
            }
            Settings::Lz4(mode) => Self::Lz4(
                lz4::Settings::new(mode)
                    .with_linked_blocks(has(0))
                    .with_checksum(has(1))
                    .with_block_checksums(has(2))
                    .with_block_size(if has(3) { BlockSize::Kib256 } else { BlockSize::Kib64 })
                    .with_legacy_format(extra >> 4 == 15),
            ),
            Settings::Snappy => Self::Snappy,
            Settings::Bz2(level) => Self::Bz2(level),
            Settings::Lzma(settings, judge) => Self::Lzma(settings, judge),
            _ => return None,
        })
    }

    pub fn encoder(&self) -> Box<dyn Encode> {
        match *self {
            Self::Zstd(settings) => Box::new(zstd::StreamEncoder::new(settings).unwrap()),
            Self::Deflate(_, settings) => Box::new(deflate::StreamEncoder::new(settings).unwrap()),
            Self::Lz4(settings) => Box::new(lz4::StreamEncoder::new(settings).unwrap()),
            Self::Snappy => Box::new(snappy::frame::StreamEncoder::new()),
            Self::Bz2(level) => Box::new(bz2::StreamEncoder::new(level).unwrap()),
            Self::Lzma(settings, _) => Box::new(lzma::StreamEncoder::new(settings).unwrap()),
        }
    }

    pub fn decoder(&self) -> Box<dyn Decode> {
        match *self {
            Self::Zstd(_) => Box::new(zstd::StreamDecoder::new()),
            Self::Deflate(format, _) => Box::new(deflate::StreamDecoder::new(format)),
            Self::Lz4(_) => Box::new(lz4::StreamDecoder::new()),
            Self::Snappy => Box::new(snappy::frame::StreamDecoder::new()),
            Self::Bz2(_) => Box::new(bz2::StreamDecoder::new()),
            Self::Lzma(settings, _) => Box::new(lzma::StreamDecoder::with_settings(settings)),
        }
    }

    /// The crate's function for a whole buffer, which verifies checksums.
    pub fn decompress(&self, stream: &[u8], limit: usize) -> Result<Vec<u8>> {
        match *self {
            Self::Zstd(_) => zstd::decompress(stream, limit),
            Self::Deflate(format, _) => deflate::decompress(stream, format, limit),
            Self::Lz4(_) => lz4::decompress(stream, limit),
            Self::Snappy => snappy::frame::decompress(stream, limit),
            Self::Bz2(_) => bz2::decompress(stream, limit),
            Self::Lzma(settings, _) => lzma::decompress_as(stream, settings, limit),
        }
    }

    /// The `Decoder` of a framing. Those of the other formats have targets of their own.
    pub fn decompress_into(&self, stream: &[u8], output: &mut [u8], verify: bool) -> Option<Result<usize>> {
        match self {
            Self::Lz4(_) => Some(lz4::Decoder::new().validate_checksums(verify).decompress(stream, output)),
            Self::Snappy => {
                Some(snappy::frame::Decoder::new().validate_checksums(verify).decompress(stream, output))
            }
            _ => None,
        }
    }

    /// The independent implementation. Only raw LZMA with a filter has none.
    pub fn judge(&self) -> Option<Judge> {
        Some(match *self {
            Self::Zstd(_) => Judge::Zstd,
            Self::Deflate(deflate::Format::Raw, _) => Judge::Deflate,
            Self::Deflate(deflate::Format::Zlib, _) => Judge::Zlib,
            Self::Deflate(..) => Judge::Gzip,
            Self::Lz4(_) => Judge::Lz4Frame,
            Self::Snappy => Judge::SnappyFrame,
            Self::Bz2(_) => Judge::Bz2,
            Self::Lzma(_, judge) => judge?,
        })
    }

    /// Whether its decoder is the same for all settings, and so can be kept under its judge's name.
    pub fn describes_itself(&self) -> bool {
        !matches!(self, Self::Lzma(_, None | Some(Judge::Lzma1 { .. } | Judge::Lzma2)))
    }
}
