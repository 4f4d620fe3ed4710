//! What the codecs that add a 32-bit checksum have in common.

use super::{ByteSpec, BytesToBytesCodec, Hints, NamedCodec};
use crate::memory::output_prefix;
use crate::{Error, ErrorKind, Limits, Result, Scratch};

const SUM_LEN: usize = 4;

/// Which end of the encoded bytes something is at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Location {
    /// Before the data.
    Start,
    /// After the data.
    #[default]
    End,
}

impl Location {
    /// The spellings in metadata.
    pub const NAMES: [(&'static str, Self); 2] = [("start", Self::Start), ("end", Self::End)];

    /// The spelling in metadata.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// A codec that stores a little-endian `u32` beside the data. Each is a [`BytesToBytesCodec`].
pub trait ChecksumCodec: NamedCodec {
    /// The checksum of `data`.
    fn checksum(&self, data: &[u8]) -> u32;

    /// Where the checksum is stored.
    fn location(&self) -> Location {
        Location::End
    }

    /// Whether a `stored` checksum stands for the `computed` one.
    fn accepts(&self, stored: u32, computed: u32) -> bool {
        stored == computed
    }
}

fn verified<'a>(codec: &impl ChecksumCodec, encoded: &'a [u8], scratch: &Scratch) -> Result<&'a [u8]> {
    let (offset, parts) = match codec.location() {
        Location::Start => (0, encoded.split_first_chunk::<SUM_LEN>().map(|(sum, data)| (data, sum))),
        Location::End => (encoded.len().saturating_sub(SUM_LEN), encoded.split_last_chunk()),
    };
    let (data, sum) =
        parts.ok_or_else(|| Error::new(ErrorKind::Truncated, "too short to hold a checksum"))?;
    if scratch.options().validate_checksums {
        let (stored, computed) = (u32::from_le_bytes(*sum), codec.checksum(data));
        if !codec.accepts(stored, computed) {
            let message =
                format_args!("the stored checksum is {stored:#010x}, and the data gives {computed:#010x}");
            return Err(Error::detailed(ErrorKind::Checksum, "the checksum does not match", message)
                .at_byte(offset as u64));
        }
        scratch.options().check_deviation(|| stored != computed, "the checksum is in an outdated form")?;
    }
    Ok(data)
}

impl<C: ChecksumCodec> BytesToBytesCodec for C {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len.saturating_add(SUM_LEN)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let output = output_prefix(output, decoded.len() + SUM_LEN)?;
        let (data_start, sum_start) = match self.location() {
            Location::Start => (SUM_LEN, 0),
            Location::End => (0, decoded.len()),
        };
        output[sum_start..][..SUM_LEN].copy_from_slice(&self.checksum(decoded).to_le_bytes());
        output[data_start..][..decoded.len()].copy_from_slice(decoded);
        Ok(output.len())
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let data = verified(self, encoded, scratch)?;
        output_prefix(output, data.len())?.copy_from_slice(data);
        Ok(data.len())
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        Ok(decoded.item_size)
    }

    fn encoded_hints(&self, decoded: ByteSpec) -> Hints {
        match self.location() {
            Location::End => decoded.hints,
            // Items no longer start at multiples of their size.
            Location::Start => Hints::NONE,
        }
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(encoded.len().saturating_sub(SUM_LEN) as u64))
    }

    fn decode_in_place<'a>(&self, encoded: &'a [u8], scratch: &mut Scratch) -> Option<Result<&'a [u8]>> {
        Some(verified(self, encoded, scratch))
    }
}
