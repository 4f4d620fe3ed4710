//! The frame that both filters put around their blocks.

use zcodecs_core::memory::output_prefix;
use zcodecs_core::{Error, ErrorKind, Result};
use zcodecs_stream::{Fault, fault};

const HEADER_LEN: usize = 12;
const PREFIX_LEN: usize = 4;
/// The longest input that liblz4 takes.
pub const MAX_BLOCK_LEN: usize = 0x7e00_0000;

/// The most that `len` bytes take in blocks of `block_len`, where `bound` is the most that one block takes.
pub fn max_len(len: usize, block_len: usize, bound: impl Fn(usize) -> usize) -> usize {
    let framed = |len| bound(len).saturating_add(PREFIX_LEN);
    let whole = (len / block_len).saturating_mul(framed(block_len));
    whole.saturating_add(framed(len % block_len)).saturating_add(HEADER_LEN)
}

/// Writes a frame of `blocks` and then `rest`. `encode` writes one block, and returns its length.
pub fn write(
    (blocks, rest): (&[u8], &[u8]),
    block_len: usize,
    output: &mut [u8],
    mut encode: impl FnMut(&[u8], &mut [u8]) -> Result<usize>,
) -> Result<usize> {
    let header = output_prefix(output, HEADER_LEN)?;
    header[..8].copy_from_slice(&((blocks.len() + rest.len()) as u64).to_be_bytes());
    header[8..].copy_from_slice(&(block_len as u32).to_be_bytes());
    let mut written = HEADER_LEN;
    for block in blocks.chunks(block_len) {
        let (prefix, room) = output[written..].split_first_chunk_mut().ok_or(Fault::OUTPUT_FULL)?;
        let len = encode(block, room)?;
        *prefix = (len as u32).to_be_bytes();
        written += PREFIX_LEN + len;
    }
    output_prefix(&mut output[written..], rest.len())?.copy_from_slice(rest);
    Ok(written + rest.len())
}

/// A frame whose header has been read.
pub struct Frame<'a> {
    bytes: &'a [u8],
    pub decoded_len: usize,
    pub block_len: usize,
}

impl<'a> Frame<'a> {
    /// No byte of a block stands for more than `max_ratio` decoded ones.
    pub fn open(bytes: &'a [u8], max_ratio: u64) -> Result<Self, Fault> {
        let truncated = Fault::TRUNCATED.at_byte(0);
        let (declared, rest) = bytes.split_first_chunk().ok_or(truncated)?;
        let (block_len, blocks) = rest.split_first_chunk().ok_or(truncated)?;
        let declared = u64::from_be_bytes(*declared);
        let decoded_len =
            usize::try_from(declared).ok().filter(|_| declared / max_ratio <= blocks.len() as u64);
        let too_long =
            fault!(Truncated, "declares more than it can hold", ": {} bytes in {}", declared, blocks.len());
        let decoded_len = decoded_len.ok_or(too_long.at_byte(0))?;
        Ok(Self { bytes, decoded_len, block_len: u32::from_be_bytes(*block_len) as usize })
    }

    /// Fills `blocks` and then `rest`. `decode` gets a block and exactly its room, and returns the decoded length.
    pub fn read(
        &self,
        (blocks, rest): (&mut [u8], &mut [u8]),
        mut decode: impl FnMut(&[u8], &mut [u8]) -> Result<usize>,
    ) -> Result<()> {
        if self.block_len == 0 && !blocks.is_empty() {
            return Err(fault!(Corrupt, "the block size is 0").at_byte(8).into());
        }
        let mut position = HEADER_LEN;
        for output in blocks.chunks_mut(self.block_len.max(1)) {
            let place = position as u64;
            let block = self.bytes[position..]
                .split_first_chunk()
                .and_then(|(len, after)| after.get(..u32::from_be_bytes(*len) as usize))
                .ok_or(Fault::TRUNCATED.at_byte(place))?;
            match decode(block, output) {
                Ok(len) if len == output.len() => position += PREFIX_LEN + block.len(),
                Err(error) if error.kind() != ErrorKind::OutputTooSmall => {
                    return Err(in_block(error, place));
                }
                _ => {
                    let fault =
                        fault!(Corrupt, "a block does not decode to its size", " of {}", output.len());
                    return Err(fault.at_byte(place).into());
                }
            }
        }
        let stored = &self.bytes[position..];
        if stored.len() != rest.len() {
            let fault = fault!(
                Corrupt,
                "the wrong number of bytes follows the blocks",
                ": {}, not {}",
                stored.len(),
                rest.len()
            );
            return Err(fault.at_byte(position as u64).into());
        }
        rest.copy_from_slice(stored);
        Ok(())
    }
}

/// Gives a block's error the block's place in the frame.
#[cold]
fn in_block(error: Error, place: u64) -> Error {
    Error::new(error.kind(), alloc::format!("in a block, {}", error.message())).at_byte(place)
}
