//! The codec `imagecodecs_bitshuffle`: the bitshuffle filter's blocks, with no compression.

use alloc::boxed::Box;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::codec::BoundSerializer;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{
    ArrayToBytesCodec, BytesToBytesCodec, ChunkSpec, Codec, CodecChain, Limits, NamedCodec, Result, Scratch,
};
use zcodecs_shuffle::{bitshuffle, bitunshuffle};
use zcodecs_stream::{Fault, fault};

use crate::frame::MAX_BLOCK_LEN;

const NAME: &str = "imagecodecs_bitshuffle";

/// How bytes are cut into blocks of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    pub item_size: usize,
    /// As it was given, where 0 is the default.
    pub items: usize,
    /// In bytes.
    pub len: usize,
}

impl Blocks {
    pub fn new(item_size: usize, items: usize) -> Result<Self, Fault> {
        // The format fixes the default, since a stream without a frame does not state it.
        let default = (8192 / item_size.max(1) / 8 * 8).max(128);
        match item_size.saturating_mul(if items == 0 { default } else { items }) {
            _ if !items.is_multiple_of(8) => {
                Err(fault!(Config, "a block must have a multiple of 8 items", ", not {}", items))
            }
            len @ 1..=MAX_BLOCK_LEN => Ok(Self { item_size, items, len }),
            _ => Err(fault!(Config, "a block is empty or too long", ": at most {} bytes", MAX_BLOCK_LEN)),
        }
    }

    pub fn check_whole(&self, len: usize) -> Result<(), Fault> {
        if len.is_multiple_of(self.item_size) {
            return Ok(());
        }
        Err(fault!(Corrupt, "the data is not whole items", ": {} bytes, by {}", len, self.item_size))
    }

    /// Applies [`bitshuffle`] or [`bitunshuffle`] to each block.
    pub fn rearrange(
        &self,
        input: &[u8],
        output: &mut [u8],
        rearrange: fn(&[u8], &mut [u8], usize) -> Result<()>,
    ) -> Result<usize> {
        self.check_whole(input.len())?;
        let mut blocks = input.chunks(self.len).zip(output_prefix(output, input.len())?.chunks_mut(self.len));
        blocks.try_for_each(|(block, output)| rearrange(block, output, self.item_size)).map(|()| input.len())
    }
}

/// The codec `imagecodecs_bitshuffle`, from bytes to bytes. In imagecodecs' Zarr v3 metadata it has no `itemsize`, and
/// is a serializer of little-endian elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitshuffleCodec {
    name: &'static str,
    blocks: Blocks,
    has_item_size: bool,
}

impl BitshuffleCodec {
    /// The codec with `block_items` items in a block: a multiple of 8, or 0 for about 8 KiB.
    pub fn new(item_size: usize, block_items: usize) -> Result<Self> {
        let blocks = Blocks::new(item_size, block_items).map_err(|fault| fault.in_codec(&NAME))?;
        Ok(Self { name: NAME, blocks, has_item_size: true })
    }
}

impl From<BitshuffleCodec> for Codec {
    fn from(codec: BitshuffleCodec) -> Self {
        if codec.has_item_size {
            Self::Compressor(Box::new(codec))
        } else {
            Self::Serializer(Box::new(Serializer(codec)))
        }
    }
}

impl NamedCodec for BitshuffleCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = json!({ "blocksize": self.blocks.items });
        if self.has_item_size {
            config["itemsize"] = self.blocks.item_size.into();
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for BitshuffleCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.imagecodecs_bitshuffle"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let (name, item_size) = (config.name(), config.member("itemsize").integer(1..=usize::MAX));
        let items = config.member("blocksize").integer(0..=usize::MAX);
        let blocks = Blocks::new(item_size.unwrap_or(1), items.unwrap_or(0)).map_err(Into::into);
        Some(Self {
            name,
            blocks: config.as_member().accept(blocks)?,
            has_item_size: item_size.is_some() || name != NAME,
        })
    }
}

impl BytesToBytesCodec for BitshuffleCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        self.blocks.rearrange(decoded, output, bitshuffle)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        self.blocks.rearrange(encoded, output, bitunshuffle)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(encoded.len() as u64))
    }
}

#[derive(Clone, Debug)]
struct Serializer(BitshuffleCodec);

impl NamedCodec for Serializer {
    fn name(&self) -> &'static str {
        self.0.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        self.0.config()
    }
}

impl ArrayToBytesCodec for Serializer {
    fn bind(&self, decoded: &ChunkSpec, limits: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let item_size = decoded.data_type().size().ok_or(fault!(Config, "needs elements of a fixed size"))?;
        let shuffle = BitshuffleCodec::new(item_size, self.0.blocks.items)?;
        Ok(Box::new(
            CodecChain::new(BytesCodec::little())
                .with_compressor(shuffle)
                .bind_with_limits(decoded, limits)?,
        ))
    }
}
