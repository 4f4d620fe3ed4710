//! What `--codec` asks for.

use std::any::Any;

use zcodecs::codec::ByteSpec;
use zcodecs::json::Strictness;
use zcodecs::lzma::LzmaCodec;
use zcodecs::stream::{Decode, Encode, FileDecoder, Format};
use zcodecs::zstd::{self, ZstdCodec};
use zcodecs::{BytesToBytesCodec, Codec, Registry, Size};

use crate::failure::{Failure, Place, Result, blame};
use zcodecs_dataset::chain::short_form;

pub const HELP: &str = "\
These formats stream, in their window's size plus a constant:

  gzip:LEVEL, zlib:LEVEL, deflate:LEVEL     0 to 9
  zstd:LEVEL:CHECKSUM                       -8 to 22
  lz4-frame:LEVEL                           1 to 12, or below 0 for more speed
  snappy-frame
  bz2:LEVEL                                 1 to 9
  xz:LEVEL (or lzma), lzma-alone:LEVEL      0 to 9

Any other bytes-to-bytes codec, such as blosc, or lz4 as numcodecs frames it, holds the whole input and output.";

pub enum Method {
    /// A format with its level.
    Stream(Format, Option<i32>),
    Zstd(ZstdCodec),
    Lzma(LzmaCodec),
    /// A codec whose format needs all the bytes at once.
    Whole(Box<dyn BytesToBytesCodec>),
}

impl Method {
    pub fn parse(text: &str, registry: &Registry, strictness: Strictness) -> Result<Self> {
        let (name, settings) = text.split_once(':').map_or((text, None), |(name, rest)| (name, Some(rest)));
        // Where a Zarr codec writes the format, its settings and its defaults hold.
        let name = match name.parse() {
            Ok(Format::Xz) => "lzma",
            Ok(format @ (Format::Gzip | Format::Zlib | Format::Zstd | Format::Bz2)) => format.name(),
            Ok(format) => {
                let level = settings.map(|text| text.trim().trim_start_matches("level=").parse()).transpose();
                let wrong = |_| Failure::Usage(format!("--codec: {format}: the only setting is a level"));
                return Ok(Self::Stream(format, level.map_err(wrong)?));
            }
            Err(_) if name.trim().eq_ignore_ascii_case("snappy") => {
                return Err(Failure::Usage("--codec: Snappy's format for files is `snappy-frame`".into()));
            }
            Err(_) => name,
        };
        // A plain file has no chain that could add a checksum.
        let is_unstated = settings.is_none_or(|text| !text.contains(':') && !text.contains("checksum"));
        let checksum = (name == "zstd" && is_unstated).then_some("checksum=true");
        let text = [Some(name), settings, checksum].into_iter().flatten().collect::<Vec<_>>().join(":");

        let Codec::Compressor(mut codec) = short_form::codec(&text, registry, strictness).map_err(blame)?
        else {
            return Err(Failure::Usage("--codec: this codec works on arrays, not on plain bytes".into()));
        };
        let bytes = ByteSpec::new(Size::Unknown, 1);
        codec.bind(bytes, registry.limits()).within("--codec").map_err(Failure::into_usage)?;
        Ok(Self::of_codec(codec))
    }

    fn of_codec(codec: Box<dyn BytesToBytesCodec>) -> Self {
        let any: &dyn Any = &*codec;
        if let Some(codec) = any.downcast_ref::<ZstdCodec>() {
            Self::Zstd(*codec)
        } else if let Some(codec) = any.downcast_ref::<LzmaCodec>() {
            Self::Lzma(codec.clone())
        } else if let Ok(format) = codec.name().trim_start_matches("numcodecs.").parse() {
            let level = codec.canonical_config().and_then(|config| config["level"].as_i64()?.try_into().ok());
            Self::Stream(format, level)
        } else {
            Self::Whole(codec)
        }
    }

    /// The format that it streams. For `.lzma` and raw LZMA too, that is xz.
    pub fn format(&self) -> Option<Format> {
        match self {
            Self::Stream(format, _) => Some(*format),
            Self::Zstd(_) => Some(Format::Zstd),
            Self::Lzma(_) => Some(Format::Xz),
            Self::Whole(_) => None,
        }
    }

    /// The encoder, if the format streams. `long` is zstd's window for long-distance matching.
    pub fn encoder(&self, long: Option<u32>) -> Result<Option<Box<dyn Encode>>> {
        let make = || -> zcodecs::Result<Option<Box<dyn Encode>>> {
            Ok(match self {
                Self::Stream(format, level) => Some(format.encoder(*level)?),
                Self::Zstd(codec) => {
                    let plain = codec.settings();
                    let settings = long.map_or(Ok(plain), |log| plain.with_ldm(true).with_window_log(log))?;
                    Some(Box::new(zstd::StreamEncoder::new(settings)?))
                }
                Self::Lzma(codec) => Some(Box::new(codec.stream_encoder()?)),
                Self::Whole(_) => None,
            })
        };
        if long.is_some() && !matches!(self, Self::Zstd(_)) {
            return Err(Failure::Usage("--long applies only to zstd".into()));
        }
        make().within("--codec").map_err(Failure::into_usage)
    }

    /// The decoder of a format that streams, for a file whose magic number is `found`'s.
    pub fn decoder(&self, found: Option<Format>) -> zcodecs::Result<Box<dyn Decode>> {
        let format = match (self, found) {
            (Self::Lzma(codec), _) => return Ok(Box::new(codec.stream_decoder())),
            // Some writers of chunks store zlib under the name gzip.
            (Self::Stream(Format::Gzip, _), Some(Format::Zlib)) => found,
            _ => self.format(),
        };
        Ok(Box::new(FileDecoder::new(format)?))
    }
}
