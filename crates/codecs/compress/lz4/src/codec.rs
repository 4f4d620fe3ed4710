//! The Zarr codec `numcodecs.lz4`.

use core::fmt::Arguments;

use zcodecs_core::codec::ByteSpec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, Error, ErrorKind, Limits, NamedCodec, Result, Scratch, memory};

use crate::decode::decode_all;
use crate::{Encoder, Hints, Mode, max_compressed_len};

const NAME: &str = "numcodecs.lz4";

const HEADER_LEN: usize = 4;
/// The longest input that liblz4 takes.
const MAX_LEN: usize = 0x7e00_0000;
/// No byte of a block stands for more decoded bytes than this.
const MAX_RATIO: u64 = 255;

/// The codec `numcodecs.lz4`: the decoded length as a little-endian `u32`, then one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lz4Codec {
    acceleration: i32,
    /// Those of the chain that has bound this copy.
    hints: Hints,
}

impl Lz4Codec {
    /// A codec that encodes with [`Mode::Fast`] and this `acceleration`.
    pub const fn new(acceleration: i32) -> Self {
        Self { acceleration, hints: Hints::NONE }
    }

    /// The acceleration, as it was given.
    pub const fn acceleration(&self) -> i32 {
        self.acceleration
    }
}

impl Default for Lz4Codec {
    fn default() -> Self {
        Self::new(1)
    }
}

impl NamedCodec for Lz4Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "acceleration": self.acceleration }))
    }
}

#[cfg(feature = "json")]
impl FromConfig for Lz4Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        let acceleration = config.member("acceleration").encoder_only().integer(i32::MIN..=i32::MAX);
        Some(acceleration.map_or_else(Self::default, Self::new))
    }
}

impl BytesToBytesCodec for Lz4Codec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len).saturating_add(HEADER_LEN)
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        self.hints = decoded.hints;
        Ok(1)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        write_header(decoded, output)?;
        let (block, mode) = (&mut output[HEADER_LEN..], Mode::Fast(self.acceleration));
        Ok(HEADER_LEN
            + scratch.with_state(|encoder: &mut Encoder, _| {
                encoder.set_hints(self.hints).compress(decoded, block, mode)
            })?)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let (declared, block) = split_header(encoded)?;
        let output = memory::output_prefix(output, declared as usize)?;
        let corrupt = |message: Arguments<'_>| {
            Error::detailed(ErrorKind::Corrupt, "decodes to another length than it declares", message)
                .in_codec(NAME)
                .at_byte(0)
        };
        match decode_all(block, output) {
            Ok(len) if len == output.len() => Ok(len),
            Ok(len) => {
                Err(corrupt(format_args!("decodes to {len} bytes, not the {declared} that it declares")))
            }
            Err(error) if error.kind() == ErrorKind::OutputTooSmall => {
                Err(corrupt(format_args!("decodes to more than the {declared} bytes that it declares")))
            }
            Err(fault) => Err(fault.in_codec(&NAME).after(HEADER_LEN as u64).into()),
        }
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(split_header(encoded)?.0.into()))
    }
}

/// Writes the length of `decoded`, and returns that of the header.
pub(crate) fn write_header(decoded: &[u8], output: &mut [u8]) -> Result<usize> {
    if decoded.len() > MAX_LEN {
        let message = format_args!("{} bytes are more than the limit of {MAX_LEN}", decoded.len());
        return Err(Error::detailed(ErrorKind::Limit, "the chunk is too long", message).in_codec(NAME));
    }
    memory::output_prefix(output, HEADER_LEN)?.copy_from_slice(&(decoded.len() as u32).to_le_bytes());
    Ok(HEADER_LEN)
}

/// The decoded length, which the block is able to reach, and the block.
fn split_header(encoded: &[u8]) -> Result<(u32, &[u8])> {
    let truncated = |message: Arguments<'_>| {
        Error::detailed(ErrorKind::Truncated, "the chunk ends too early", message).in_codec(NAME).at_byte(0)
    };
    let Some((header, block)) = encoded.split_first_chunk() else {
        return Err(truncated(format_args!(
            "{} bytes are too few for the header of {HEADER_LEN}",
            encoded.len()
        )));
    };
    let declared = u32::from_le_bytes(*header);
    if u64::from(declared) / MAX_RATIO > block.len() as u64 {
        return Err(truncated(format_args!(
            "declares {declared} bytes, which the {} that follow cannot hold",
            block.len()
        )));
    }
    Ok((declared, block))
}
