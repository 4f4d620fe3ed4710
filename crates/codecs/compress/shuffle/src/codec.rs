//! The Zarr `numcodecs.shuffle` codec.

use alloc::format;

use zcodecs_core::codec::{ByteSpec, Hints};
use zcodecs_core::{BytesToBytesCodec, Limits, NamedCodec, Scratch};
#[cfg(feature = "json")]
use zcodecs_core::{
    Codec,
    json::{Config, FromConfig, Value, json},
};

use crate::{Error, ErrorKind, Result};

const NAME: &str = "numcodecs.shuffle";

/// What `elementsize: 0` means. Writers disagree, and an array does not say which it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ZeroElementSize {
    /// The size of the array's elements, as netCDF-C means it.
    ItemSize,
    /// No shuffle, as numcodecs means it.
    NoShuffle,
}

/// The Zarr `numcodecs.shuffle` codec, which is `shuffle` in Zarr v2.
#[derive(Clone, Debug)]
pub struct ShuffleCodec {
    element_size: usize,
    /// Whether an `element_size` of 0 stands for the array's.
    follows_array: bool,
}

impl ShuffleCodec {
    /// Shuffles elements of `element_size` bytes, which must be at least 1.
    pub fn new(element_size: usize) -> Result<Self> {
        if element_size == 0 {
            return Err(Error::new(ErrorKind::Config, "elementsize must be at least 1").in_codec(NAME));
        }
        Ok(Self { element_size, follows_array: false })
    }

    /// A reader for `Registry::add_codec` that takes `elementsize: 0` to have this meaning.
    #[cfg(feature = "json")]
    pub fn reader(zero: ZeroElementSize) -> fn(&Config<'_>) -> Option<Codec> {
        fn boxed(codec: ShuffleCodec) -> Option<Codec> {
            Some(Codec::Compressor(alloc::boxed::Box::new(codec)))
        }
        match zero {
            ZeroElementSize::ItemSize => |config| boxed(Self { follows_array: true, ..Self::read(config)? }),
            ZeroElementSize::NoShuffle => {
                |config| boxed(Self::new(Self::read(config)?.element_size.max(1)).ok()?)
            }
        }
    }

    /// The size to shuffle by. 0 is left only in a codec that no chain has bound.
    fn item_size(&self) -> Result<usize> {
        match self.element_size {
            0 => Err(ambiguous("the size of the array's elements is not known here")),
            size => Ok(size),
        }
    }
}

#[cold]
fn ambiguous(situation: &str) -> Error {
    let message = format!(
        "elementsize 0 means the size of an element to netCDF-C but no shuffle to numcodecs, and {situation}; \
         give the size, or 1 for no shuffle, or say which 0 means (`--elementsize-0` in the command, \
         `ShuffleCodec::reader` in Rust)"
    );
    Error::new(ErrorKind::Config, message).in_member("configuration.elementsize").in_codec(NAME)
}

impl NamedCodec for ShuffleCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "elementsize": self.element_size }))
    }
}

impl BytesToBytesCodec for ShuffleCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        if self.element_size == 0 {
            if decoded.item_size > 1 && !self.follows_array {
                return Err(ambiguous(&format!("these elements have {} bytes", decoded.item_size)));
            }
            self.element_size = decoded.item_size.max(1);
        }
        Ok(1)
    }

    fn encoded_hints(&self, decoded: ByteSpec) -> Hints {
        decoded.hints.shuffled(self.element_size, decoded.size.exact().unwrap_or(0))
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(encoded.len() as u64))
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        crate::shuffle(decoded, output, self.item_size()?).map(|()| decoded.len())
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        crate::unshuffle(encoded, output, self.item_size()?).map(|()| encoded.len())
    }

    fn decode_in_place<'a>(&self, encoded: &'a [u8], _: &mut Scratch) -> Option<Result<&'a [u8]>> {
        (self.element_size == 1).then_some(Ok(encoded))
    }
}

#[cfg(feature = "json")]
impl FromConfig for ShuffleCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let member = config.member("elementsize");
        let size = if member.value().is_some() { member.integer(i32::MIN..=i32::MAX)? } else { 4 };
        // numcodecs takes a negative size for no shuffle.
        Some(Self { element_size: size.try_into().unwrap_or(1), follows_array: false })
    }
}
