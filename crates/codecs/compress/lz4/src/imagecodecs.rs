//! The Zarr codecs `imagecodecs_lz4` and `imagecodecs_lz4f`.

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Result, Scratch};

use crate::frame::{self, BlockSize};
use crate::{Encoder, Lz4Codec, Mode, decompress_in, max_compressed_len};

const BLOCK_NAME: &str = "imagecodecs_lz4";
const FRAME_NAME: &str = "imagecodecs_lz4f";

/// The codec `imagecodecs_lz4`: one block. With a header, it is what [`Lz4Codec`] stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lz4BlockCodec {
    name: &'static str,
    mode: Mode,
    has_header: bool,
}

impl Lz4BlockCodec {
    /// With a header, the decoded length comes first, as a little-endian `u32`.
    pub const fn new(mode: Mode, has_header: bool) -> Self {
        Self { name: BLOCK_NAME, mode, has_header }
    }

    /// The encoder that it uses.
    pub const fn mode(&self) -> Mode {
        self.mode
    }

    /// The mode that imagecodecs' `level` and `hc` stand for.
    #[cfg(feature = "json")]
    pub fn read_mode(config: &Config<'_>) -> Mode {
        let level = config.member("level").encoder_only().nullable().integer(i32::MIN..=i32::MAX);
        match config.member("hc").encoder_only().boolean() {
            Some(true) => Mode::High(level.unwrap_or(9).clamp(1, 12) as u8),
            _ => Mode::Fast(level.unwrap_or(1)),
        }
    }

    /// The mode as imagecodecs' `level` and `hc`.
    #[cfg(feature = "json")]
    pub fn mode_config(&self) -> Value {
        match self.mode {
            Mode::High(level) => json!({ "level": level, "hc": true }),
            Mode::Fast(acceleration) => json!({ "level": acceleration }),
            _ => json!({}),
        }
    }
}

impl NamedCodec for Lz4BlockCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = self.mode_config();
        config["header"] = self.has_header.into();
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for Lz4BlockCodec {
    const NAMES: &'static [&'static str] = &[BLOCK_NAME, "numcodecs.imagecodecs_lz4"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let has_header = config.member("header").boolean().unwrap_or(false);
        Some(Self { name: config.name(), mode: Self::read_mode(config), has_header })
    }
}

impl BytesToBytesCodec for Lz4BlockCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        if self.has_header {
            Lz4Codec::default().max_encoded_len(decoded_len)
        } else {
            max_compressed_len(decoded_len)
        }
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let start = if self.has_header { crate::codec::write_header(decoded, output)? } else { 0 };
        let encode = |encoder: &mut Encoder, _: &mut Scratch| {
            // The scratch's encoder also serves `numcodecs.lz4`, which leaves its hints in it.
            encoder.set_hints(crate::Hints::NONE).compress(decoded, &mut output[start..], self.mode)
        };
        Ok(start + scratch.with_state(encode)?)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        if self.has_header {
            return Lz4Codec::default().decode_into(encoded, output, scratch);
        }
        Ok(decompress_in(encoded, output, &mut [])?)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        if self.has_header { Lz4Codec::default().declared_len(encoded) } else { Ok(None) }
    }
}

/// The codec `imagecodecs_lz4f`: a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lz4FrameCodec {
    name: &'static str,
    level: i32,
    /// The index in [`BLOCK_SIZES`].
    block_size: usize,
    has_block_checksums: bool,
    has_checksum: bool,
    has_content_size: bool,
}

const BLOCK_SIZES: [BlockSize; 4] = [BlockSize::Kib64, BlockSize::Kib256, BlockSize::Mib1, BlockSize::Mib4];
/// The frame format's number for the first of them.
#[cfg(feature = "json")]
const FIRST_BLOCK_ID: usize = 4;

impl Lz4FrameCodec {
    /// The codec at a level of the `lz4` command, of which 12 is the highest, with blocks of 64 KiB.
    pub fn new(level: i32, has_checksum: bool) -> Self {
        let level = level.min(12);
        Self {
            name: FRAME_NAME,
            level,
            block_size: 0,
            has_block_checksums: false,
            has_checksum,
            has_content_size: true,
        }
    }
}

impl NamedCodec for Lz4FrameCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({
            "level": self.level,
            "blocksizeid": FIRST_BLOCK_ID + self.block_size,
            "blockchecksum": self.has_block_checksums,
            "contentchecksum": self.has_checksum,
            "contentsize": self.has_content_size,
        }))
    }
}

#[cfg(feature = "json")]
impl FromConfig for Lz4FrameCodec {
    const NAMES: &'static [&'static str] = &[FRAME_NAME, "numcodecs.imagecodecs_lz4f"];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        let member = |key| config.member(key).encoder_only().nullable();
        let level = member("level").integer(i32::MIN..=i32::MAX).unwrap_or(0);
        Some(Self {
            name: config.name(),
            block_size: member("blocksizeid").integer(0..=7usize).unwrap_or(0).saturating_sub(FIRST_BLOCK_ID),
            has_block_checksums: member("blockchecksum").boolean().unwrap_or(false),
            has_content_size: member("contentsize").boolean().unwrap_or(true),
            ..Self::new(level, member("contentchecksum").boolean().unwrap_or(false))
        })
    }
}

impl BytesToBytesCodec for Lz4FrameCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        frame::max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let mut settings = frame::Settings::from(self.level)
            .with_block_size(BLOCK_SIZES[self.block_size])
            .with_linked_blocks(true)
            .with_block_checksums(self.has_block_checksums)
            .with_checksum(self.has_checksum);
        if self.has_content_size {
            settings = settings.with_content_size(decoded.len() as u64);
        }
        scratch.with_state(|encoder: &mut frame::Encoder, _| encoder.compress(decoded, output, settings))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        frame::Decoder::new()
            .validate_checksums(scratch.options().validate_checksums)
            .decompress(encoded, output)
    }
}
