//! The formats of streams, by name and by magic number.

use alloc::boxed::Box;
use alloc::format;
// Without compare-and-swap, a zstd dictionary cannot be shared between threads, nor can a coder that may hold one.
#[cfg(not(target_has_atomic = "ptr"))]
pub(super) use core::marker::Send as Shareable;
#[cfg(target_has_atomic = "ptr")]
pub(super) use core::marker::Sync as Shareable;
use core::ops::RangeInclusive;
use core::{fmt, str};

use zcodecs_stream::{Decode, Encode, Fault, fault};

use crate::{Error, ErrorKind, Result};

/// A format of streams. Every build knows them all, and refuses those whose feature is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Deflate with no wrapper, which has no magic number.
    Deflate,
    /// zlib.
    Zlib,
    /// gzip.
    Gzip,
    /// Zstandard.
    Zstd,
    /// LZ4's frame format.
    Lz4Frame,
    /// Snappy's framing.
    SnappyFrame,
    /// bzip2.
    Bz2,
    /// xz. As in numcodecs and Python, the name `lzma` means this too, and its decoder also reads `.lzma` files.
    Xz,
    /// The `.lzma` format, which cannot flush.
    LzmaAlone,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Deflate,
        Self::Zlib,
        Self::Gzip,
        Self::Zstd,
        Self::Lz4Frame,
        Self::SnappyFrame,
        Self::Bz2,
        Self::Xz,
        Self::LzmaAlone,
    ];

    const fn names(self) -> &'static [&'static str] {
        match self {
            Self::Deflate => &["deflate"],
            Self::Zlib => &["zlib", "zz"],
            Self::Gzip => &["gzip", "gz"],
            Self::Zstd => &["zstd", "zst", "zstandard"],
            Self::Lz4Frame => &["lz4-frame", "lz4_frame"],
            Self::SnappyFrame => &["snappy-frame", "snappy_frame", "sz"],
            Self::Bz2 => &["bz2", "bzip2"],
            Self::Xz => &["xz", "lzma"],
            Self::LzmaAlone => &["lzma-alone", "lzma_alone"],
        }
    }

    /// The name that `parse` takes. That also takes any letter case, and such names as `gz` and `bzip2`.
    pub const fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The format whose magic number `start` starts with. Six bytes are always enough.
    pub fn from_magic(start: &[u8]) -> Option<Self> {
        Some(match *start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Zstd,
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => Self::Lz4Frame,
            [0xff, 0x06, 0, 0, b's', b'N', ..] => Self::SnappyFrame,
            [b'B', b'Z', b'h', ..] => Self::Bz2,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            // These two have none, but their usual headers are rare in other files.
            [0x5d, 0, _, ..] => Self::LzmaAlone,
            [method, flags, ..]
                if method & 0x8f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31) =>
            {
                Self::Zlib
            }
            _ => return None,
        })
    }

    /// The levels that [`encoder`](Self::encoder) takes.
    pub const fn levels(self) -> RangeInclusive<i32> {
        match self {
            Self::Deflate | Self::Zlib | Self::Gzip | Self::Xz | Self::LzmaAlone => 0..=9,
            Self::Zstd => -131_072..=22,
            Self::Lz4Frame => -65_536..=12,
            Self::SnappyFrame => 0..=0,
            Self::Bz2 => 1..=9,
        }
    }

    /// The level that the format's own command takes when it is given none.
    pub const fn default_level(self) -> i32 {
        match self {
            Self::Deflate | Self::Zlib | Self::Gzip | Self::Xz | Self::LzmaAlone => 6,
            Self::Zstd => 3,
            Self::Lz4Frame => 1,
            Self::SnappyFrame => 0,
            Self::Bz2 => 9,
        }
    }

    /// An encoder at one of the [`levels`](Self::levels), or at the default one.
    #[allow(unreachable_code, unreachable_patterns, reason = "they depend on the features")]
    pub fn encoder(self, level: Option<i32>) -> Result<Box<dyn Encode + Send + Shareable>> {
        let (level, levels) = (level.unwrap_or(self.default_level()), self.levels());
        if !levels.contains(&level) {
            let message =
                format!("the level must be from {} to {}, but is {level}", levels.start(), levels.end());
            return Err(Error::new(ErrorKind::Config, message).in_codec(self.name()));
        }
        Ok(match self {
            #[cfg(feature = "deflate")]
            Self::Deflate | Self::Zlib | Self::Gzip => {
                Box::new(crate::deflate::StreamEncoder::new((self.of_deflate(), level as u8))?)
            }
            // Level 0 is the default, as in libzstd.
            #[cfg(feature = "zstd")]
            Self::Zstd => Box::new(crate::zstd::StreamEncoder::new(if level == 0 {
                self.default_level()
            } else {
                level
            })?),
            #[cfg(feature = "lz4")]
            Self::Lz4Frame => Box::new(crate::lz4::frame::StreamEncoder::new(level)?),
            #[cfg(feature = "snappy")]
            Self::SnappyFrame => Box::new(crate::snappy::frame::StreamEncoder::new()),
            #[cfg(feature = "bz2")]
            Self::Bz2 => Box::new(crate::bz2::StreamEncoder::new(level as u8)?),
            #[cfg(feature = "lzma")]
            Self::Xz | Self::LzmaAlone => {
                use crate::lzma::{Format, Settings, StreamEncoder};
                let settings = Settings::new(level as u8)?;
                Box::new(StreamEncoder::new(if self == Self::Xz {
                    settings
                } else {
                    settings.with_format(Format::Alone)
                })?)
            }
            _ => return Err(self.missing().into()),
        })
    }

    /// A decoder that verifies checksums and accepts windows up to 128 MiB.
    #[allow(unreachable_code, unreachable_patterns, reason = "they depend on the features")]
    pub fn decoder(self) -> Result<Box<dyn Decode + Send + Shareable>, Fault> {
        Ok(match self {
            #[cfg(feature = "deflate")]
            Self::Deflate | Self::Zlib | Self::Gzip => {
                Box::new(crate::deflate::StreamDecoder::new(self.of_deflate()))
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => Box::new(crate::zstd::StreamDecoder::new()),
            #[cfg(feature = "lz4")]
            Self::Lz4Frame => Box::new(crate::lz4::frame::StreamDecoder::new()),
            #[cfg(feature = "snappy")]
            Self::SnappyFrame => Box::new(crate::snappy::frame::StreamDecoder::new()),
            #[cfg(feature = "bz2")]
            Self::Bz2 => Box::new(crate::bz2::StreamDecoder::new()),
            #[cfg(feature = "lzma")]
            Self::Xz | Self::LzmaAlone => Box::new(crate::lzma::StreamDecoder::new()),
            _ => return Err(self.missing()),
        })
    }

    #[cfg(feature = "deflate")]
    fn of_deflate(self) -> crate::deflate::Format {
        match self {
            Self::Deflate => crate::deflate::Format::Raw,
            Self::Zlib => crate::deflate::Format::Zlib,
            _ => crate::deflate::Format::Gzip,
        }
    }

    fn missing(self) -> Fault {
        macro_rules! needs {
            ($feature:literal) => {
                fault!(
                    Unsupported,
                    concat!("this build lacks the format: turn on the feature `", $feature, "` of zcodecs")
                )
            };
        }
        match self {
            Self::Deflate | Self::Zlib | Self::Gzip => needs!("deflate"),
            Self::Zstd => needs!("zstd"),
            Self::Lz4Frame => needs!("lz4"),
            Self::SnappyFrame => needs!("snappy"),
            Self::Bz2 => needs!("bz2"),
            Self::Xz | Self::LzmaAlone => needs!("lzma"),
        }
    }
}

impl str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_named =
            |format: &Self| format.names().iter().any(|known| known.eq_ignore_ascii_case(name.trim()));
        Self::ALL.iter().copied().find(is_named).ok_or_else(|| {
            let known =
                Self::ALL.iter().map(|format| format.name()).collect::<alloc::vec::Vec<_>>().join(", ");
            Error::new(ErrorKind::Config, format!("{name:?} is not a format of streams, which are {known}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
