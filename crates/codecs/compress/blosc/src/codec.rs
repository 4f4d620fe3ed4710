//! The Zarr `blosc` and `numcodecs.blosc` codecs.

use zcodecs_core::codec::ByteSpec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Member, Value, json};
use zcodecs_core::{BytesToBytesCodec, Limits, NamedCodec, Scratch};

use crate::{Compressor, Error, ErrorKind, MAX_LEN, NAME, Result, Settings, Shuffle, decode, encode};

#[cfg(feature = "json")]
const NUMCODECS_NAME: &str = "numcodecs.blosc";

/// The Zarr `blosc` codec, and `numcodecs.blosc`, which is `blosc` in Zarr v2.
///
/// Its settings serve only to write: a frame's header says how to read it.
#[derive(Clone, Debug)]
pub struct BloscCodec {
    name: &'static str,
    /// With the compressor, the level and the block size.
    settings: Settings,
    /// `None` is numcodecs' automatic choice.
    shuffle: Option<Shuffle>,
    typesize: Option<usize>,
    /// The item size of the bytes that a chain hands over, for when there is no `typesize`.
    bound_item_size: usize,
}

impl BloscCodec {
    /// The `blosc` codec. `clevel` is 0 to 9, a `blocksize` of `None` or 0 is automatic, and `typesize` must
    /// be at least 1 unless there is no shuffle.
    pub fn new(
        cname: Compressor,
        clevel: u8,
        shuffle: Shuffle,
        blocksize: Option<usize>,
        typesize: Option<usize>,
    ) -> Result<Self> {
        let settings = Settings::new(cname, clevel)?.with_block_size(blocksize.unwrap_or(0));
        let typesize = typesize.filter(|&size| size > 0);
        if typesize.is_none() && shuffle != Shuffle::None {
            return Err(
                Error::new(ErrorKind::Config, "a shuffle needs a typesize of at least 1").in_codec(NAME)
            );
        }
        Ok(Self { name: NAME, settings, shuffle: Some(shuffle), typesize, bound_item_size: 1 })
    }

    fn settings(&self) -> Settings {
        let item_size = self.typesize.unwrap_or(self.bound_item_size);
        let automatic = if item_size == 1 { Shuffle::Bits } else { Shuffle::Bytes };
        self.settings.with_shuffle(self.shuffle.unwrap_or(automatic), item_size)
    }
}

impl BytesToBytesCodec for BloscCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        crate::max_compressed_len(decoded_len)
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        if let Some(len) = decoded.size.exact() {
            crate::format::check_len(len)?;
        }
        self.bound_item_size = decoded.item_size;
        self.settings = self.settings.with_hints(decoded.hints);
        Ok(1)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        crate::decompressed_len(encoded).map(|len| Some(len as u64))
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        encode::compress_with(decoded, output, self.settings(), scratch)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        // The frame's length is the last field of its header.
        let is_padded = || {
            encoded.get(12..16).is_some_and(|len| {
                (u32::from_le_bytes([len[0], len[1], len[2], len[3]]) as usize) < encoded.len()
            })
        };
        scratch.options().check_deviation(is_padded, "has bytes after the frame")?;
        scratch.options().check_deviation(
            || matches!(encoded, [3..=6, ..]),
            "is a Blosc2 chunk, which c-blosc cannot read",
        )?;
        decode::decompress_with(encoded, output, scratch)
    }

    fn decode_range(
        &self,
        encoded: &[u8],
        start: usize,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Option<Result<()>> {
        Some(decode::with_decoder(scratch, |decoder| {
            decoder.decompress_range(encoded, start, output, MAX_LEN)
        }))
    }
}

/// Each shuffle by its name in `blosc`. Its place here is its number in `numcodecs.blosc`.
#[cfg(feature = "json")]
const SHUFFLES: [(&str, Shuffle); 3] =
    [("noshuffle", Shuffle::None), ("shuffle", Shuffle::Bytes), ("bitshuffle", Shuffle::Bits)];

impl NamedCodec for BloscCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let Settings { compressor, level, block_size, .. } = self.settings;
        let mut config = json!({ "cname": compressor.name(), "clevel": level, "blocksize": block_size });
        let number = SHUFFLES.iter().position(|&(_, shuffle)| Some(shuffle) == self.shuffle);
        if self.name == NUMCODECS_NAME {
            // Without `typesize`, which older readers refuse.
            config["shuffle"] = number.map_or(json!(-1), Value::from);
        } else {
            config["shuffle"] = SHUFFLES[number.unwrap_or(1)].0.into();
            if self.typesize.is_some() || self.shuffle != Some(Shuffle::None) {
                config["typesize"] = self.settings().item_size.into();
            }
        }
        Some(config)
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        Self { typesize: self.typesize.filter(|_| self.shuffle != Some(Shuffle::None)), ..self.clone() }
            .config()
    }
}

#[cfg(feature = "json")]
impl FromConfig for BloscCodec {
    const NAMES: &'static [&'static str] = &[NAME, NUMCODECS_NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        use Compressor::*;

        config.tolerate_unknown_keys();
        let is_numcodecs = config.name() == NUMCODECS_NAME;
        let member = |key| {
            let member = config.member(key).encoder_only();
            if is_numcodecs { member } else { member.required() }
        };
        let compressors =
            [Lz4, Lz4hc, Blosclz, Snappy, Zlib, Zstd].map(|compressor| (compressor.name(), compressor));
        let compressor = member("cname").choice(&compressors).unwrap_or(Lz4);
        let level = member("clevel").integer(0..=9).unwrap_or(5);
        let typesize = config.member("typesize").encoder_only();
        let (shuffle, typesize, blocksize) = if is_numcodecs {
            let blocksize =
                member("blocksize").integer(i32::MIN..=i32::MAX).and_then(|size| size.try_into().ok());
            (numbered_shuffle(&member("shuffle")), typesize.nullable().integer(1..=usize::MAX), blocksize)
        } else {
            let shuffle = member("shuffle").choice(&SHUFFLES);
            let typesize = match shuffle {
                Some(Shuffle::Bytes | Shuffle::Bits) => typesize.required().integer(1..=usize::MAX),
                // It is ignored, so any integer will do.
                _ => typesize
                    .integer(i64::MIN..=i64::MAX)
                    .and_then(|size| size.try_into().ok())
                    .filter(|&size| size > 0),
            };
            (shuffle.or(Some(Shuffle::Bytes)), typesize, member("blocksize").integer(0..=usize::MAX))
        };
        let settings = Settings::new(compressor, level).ok()?.with_block_size(blocksize.unwrap_or(0));
        Some(Self { name: config.name(), settings, shuffle, typesize, bound_item_size: 1 })
    }
}

/// numcodecs' shuffle, or `None` for its automatic one.
#[cfg(feature = "json")]
fn numbered_shuffle(member: &Member<'_>) -> Option<Shuffle> {
    let flag = member.value().and_then(Value::as_bool).map(i8::from);
    let number = flag.or_else(|| member.integer(-1..=2)).unwrap_or(1);
    usize::try_from(number).ok().map(|number| SHUFFLES[number].1)
}
