//! The codec `bshuf`, which is HDF5's filter 32008. Its name and its settings' names are hdf5plugin's.

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::memory::{output_prefix, room};
use zcodecs_core::{BytesToBytesCodec, Error, NamedCodec, Result, Scratch};
use zcodecs_lz4::{Hints, Mode};
use zcodecs_shuffle::{bitshuffle, bitunshuffle};
use zcodecs_stream::fault;
use zcodecs_zstd::ZstdCodec;

use crate::bitshuffle::Blocks;
use crate::frame::{self, Frame};

const NAME: &str = "numcodecs.bshuf";
/// zstd's is the higher: 128 KiB from a block of 4 bytes.
const MAX_RATIO: u64 = 1 << 15;
/// No LZ4 block starts so: its first match would reach far before its two literals.
const ZSTD_MAGIC: [u8; 4] = 0xfd2f_b528u32.to_le_bytes();

/// What compresses the shuffled blocks. Either compressor's setting reads the other's blocks too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Nothing does, and there is no frame.
    None,
    /// LZ4's fast encoder.
    Lz4,
    /// zstd, at this level.
    Zstd(i32),
}

/// The codec `numcodecs.bshuf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BshufCodec {
    blocks: Blocks,
    compression: Compression,
}

impl BshufCodec {
    /// The codec with `block_items` items in a block: a multiple of 8, or 0 for about 8 KiB.
    pub fn new(item_size: usize, block_items: usize, compression: Compression) -> Result<Self> {
        Ok(Self {
            blocks: Blocks::new(item_size, block_items).map_err(|fault| fault.in_codec(&NAME))?,
            compression,
        })
    }

    /// How many of `len` bytes are in blocks.
    fn len_in_blocks(&self, len: usize) -> Result<usize> {
        self.blocks.check_whole(len)?;
        Ok(len - len % (8 * self.blocks.item_size))
    }

    fn compress(&self, shuffled: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let item_size = self.blocks.item_size;
        let hints = Hints::for_array(item_size, &[]).shuffled(8 * item_size, shuffled.len());
        match self.compression {
            Compression::Zstd(level) => scratch.with_state(|encoder: &mut zcodecs_zstd::Encoder, _| {
                encoder.compress(shuffled, output, ZstdCodec::new(level, false).settings().with_hints(hints))
            }),
            _ => scratch.with_state(|encoder: &mut zcodecs_lz4::Encoder, _| {
                encoder.set_hints(hints).compress(shuffled, output, Mode::Fast(1))
            }),
        }
    }
}

impl NamedCodec for BshufCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = match self.compression {
            Compression::None => json!({ "cname": "none" }),
            Compression::Lz4 => json!({ "cname": "lz4" }),
            Compression::Zstd(level) => json!({ "cname": "zstd", "clevel": level }),
        };
        (config["itemsize"], config["nelems"]) = (self.blocks.item_size.into(), self.blocks.items.into());
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for BshufCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let level = config.member("clevel").encoder_only().integer(i32::MIN..=i32::MAX).unwrap_or(3);
        let choices =
            [("none", Compression::None), ("lz4", Compression::Lz4), ("zstd", Compression::Zstd(level))];
        let compression = config.member("cname").choice(&choices).unwrap_or(Compression::Lz4);
        let items = config.member("nelems").integer(0..=usize::MAX).unwrap_or(0);
        let item_size = config.member("itemsize").required().integer(1..=usize::MAX)?;
        config.as_member().accept(Self::new(item_size, items, compression))
    }
}

impl BytesToBytesCodec for BshufCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        match self.compression {
            Compression::None => decoded_len,
            Compression::Lz4 => frame::max_len(decoded_len, self.blocks.len, zcodecs_lz4::max_compressed_len),
            Compression::Zstd(_) => {
                frame::max_len(decoded_len, self.blocks.len, zcodecs_zstd::max_compressed_len)
            }
        }
    }

    fn has_static_size(&self) -> bool {
        self.compression == Compression::None
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        if self.compression == Compression::None {
            return self.blocks.rearrange(decoded, output, bitshuffle);
        }
        let parts = decoded.split_at(self.len_in_blocks(decoded.len())?);
        scratch.with_buffer(|buffer, scratch| {
            frame::write(parts, self.blocks.len, output, |block, output| {
                let shuffled = room(buffer, block.len())?;
                bitshuffle(block, shuffled, self.blocks.item_size)?;
                self.compress(shuffled, output, scratch)
            })
        })
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        if self.compression == Compression::None {
            return self.blocks.rearrange(encoded, output, bitunshuffle);
        }
        let (mut frame, item_size) = (open(encoded)?, self.blocks.item_size);
        if frame.block_len == 0 {
            frame.block_len = Blocks::new(item_size, 0)?.len;
        }
        if !frame.block_len.is_multiple_of(8 * item_size) {
            let fault = fault!(
                Corrupt,
                "a block is not a multiple of 8 items",
                ": {} bytes, by {}",
                frame.block_len,
                item_size
            );
            return Err(fault.at_byte(8).into());
        }
        let parts =
            output_prefix(output, frame.decoded_len)?.split_at_mut(self.len_in_blocks(frame.decoded_len)?);
        scratch.with_buffer(|buffer, scratch| {
            frame.read(parts, |block, output| {
                let shuffled = room(buffer, output.len())?;
                let len = if block.starts_with(&ZSTD_MAGIC) {
                    ZstdCodec::default().decode_into(block, shuffled, scratch)?
                } else {
                    zcodecs_lz4::decompress_in(block, shuffled, &mut [])?
                };
                bitunshuffle(&shuffled[..len], output, item_size).map(|()| len)
            })
        })?;
        Ok(frame.decoded_len)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        let is_plain = self.compression == Compression::None;
        Ok(Some(if is_plain { encoded.len() } else { open(encoded)?.decoded_len } as u64))
    }
}

fn open(encoded: &[u8]) -> Result<Frame<'_>> {
    // VirtualiZarr passes on none of the filter's settings, so that is the likely cause.
    Frame::open(encoded, MAX_RATIO).map_err(|fault| {
        let message = alloc::format!("{}; if it is not compressed, set `cname` to \"none\"", fault.message());
        Error::new(fault.kind(), message).at_byte(0)
    })
}
