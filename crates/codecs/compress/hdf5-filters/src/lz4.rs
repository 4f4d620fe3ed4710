//! The codec `imagecodecs_lz4h5`, which is HDF5's filter 32004.

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{BytesToBytesCodec, ErrorKind, NamedCodec, Result, Scratch};
use zcodecs_lz4::{Encoder, Hints, Lz4BlockCodec, Mode, decompress_in};
use zcodecs_stream::fault;

use crate::frame::{self, Frame, MAX_BLOCK_LEN};

const NAME: &str = "imagecodecs_lz4h5";
/// HDF5's own default, which makes one block of nearly every chunk.
const DEFAULT_BLOCK_LEN: usize = 1 << 30;
/// No byte of an LZ4 block stands for more decoded bytes than this.
const MAX_RATIO: u64 = 255;

/// The codec `imagecodecs_lz4h5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lz4h5Codec {
    name: &'static str,
    blocks: Lz4BlockCodec,
    block_len: usize,
}

impl Lz4h5Codec {
    /// The codec with blocks of `block_len` bytes, or of 1 GiB if that is 0.
    pub fn new(mode: Mode, block_len: usize) -> Result<Self> {
        if block_len > MAX_BLOCK_LEN {
            return Err(fault!(Config, "a block is too long", ": at most {} bytes", MAX_BLOCK_LEN)
                .in_codec(&NAME)
                .into());
        }
        let block_len = if block_len == 0 { DEFAULT_BLOCK_LEN } else { block_len };
        Ok(Self { name: NAME, blocks: Lz4BlockCodec::new(mode, false), block_len })
    }
}

impl NamedCodec for Lz4h5Codec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = self.blocks.mode_config();
        if self.block_len != DEFAULT_BLOCK_LEN {
            config["blocksize"] = self.block_len.into();
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for Lz4h5Codec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.imagecodecs_lz4h5"];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        let block_len = config.member("blocksize").encoder_only().nullable().integer(1..=MAX_BLOCK_LEN);
        let blocks = Lz4BlockCodec::new(Lz4BlockCodec::read_mode(config), false);
        Some(Self { name: config.name(), blocks, block_len: block_len.unwrap_or(DEFAULT_BLOCK_LEN) })
    }
}

impl BytesToBytesCodec for Lz4h5Codec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        frame::max_len(decoded_len, self.block_len, zcodecs_lz4::max_compressed_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|encoder: &mut Encoder, _| {
            // Other codecs share the encoder, and leave their hints in it.
            encoder.set_hints(Hints::NONE);
            frame::write((decoded, &[]), self.block_len.min(decoded.len().max(1)), output, |block, room| {
                match encoder.compress(block, room, self.blocks.mode()) {
                    Ok(len) if len < block.len() => return Ok(len),
                    Err(error) if error.kind() != ErrorKind::OutputTooSmall => return Err(error),
                    _ => output_prefix(room, block.len())?.copy_from_slice(block),
                }
                Ok(block.len())
            })
        })
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let frame = Frame::open(encoded, MAX_RATIO)?;
        frame.read((output_prefix(output, frame.decoded_len)?, &mut []), |block, output| {
            if block.len() != output.len() {
                return Ok(decompress_in(block, output, &mut [])?);
            }
            output.copy_from_slice(block);
            Ok(block.len())
        })?;
        Ok(frame.decoded_len)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(Frame::open(encoded, MAX_RATIO)?.decoded_len as u64))
    }
}
