//! Streams and blocks.

mod bits;
mod huffman;
mod symbols;
mod unsort;

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::{Error, ErrorKind, Result, memory};

use crate::NAME;
use crate::format::{BLOCK_MAGIC, BLOCK_UNIT, END_MAGIC, RUN_START, STREAM_MAGIC};
use crate::format::{block_crc, combine_crc, find_run};
use bits::Reader;
use symbols::{SLACK, SymbolReader};
use unsort::Unsorter;

/// A reusable decompressor. It holds about 6 bytes for each byte of a block, or 7.5 for each byte of the
/// output if that is less.
#[derive(Default)]
pub struct Decoder {
    symbols: SymbolReader,
    unsorter: Unsorter,
    column: Vec<u8>,
    text: Vec<u8>,
    skips_crcs: bool,
}

impl Decoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the CRCs are verified, as they are at first.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.skips_crcs = !verify;
        self
    }

    /// Decompresses all the streams of `data` into the start of `output`, and returns the length.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        let mut bits = Reader::new(data);
        let mut len = 0;
        loop {
            let result = self.read_stream(&mut bits, &mut output[len..]);
            let place = |error: Error| error.in_codec(NAME).at_byte(bits.position().min(data.len()) as u64);
            if bits.overran() {
                return Err(place(Error::new(ErrorKind::Truncated, "the stream ends early")));
            }
            len += result.map_err(place)?;
            if bits.position() == data.len() {
                return Ok(len);
            }
        }
    }

    fn read_stream(&mut self, bits: &mut Reader, output: &mut [u8]) -> Result<usize> {
        let start = bits.position() as u64;
        if STREAM_MAGIC.iter().any(|&byte| bits.take(8) != u32::from(byte)) {
            let message =
                if start == 0 { "not a bzip2 stream" } else { "stray bytes follow the last stream" };
            return Err(corrupt(message).at_byte(start));
        }
        let level = match bits.take(8) as u8 {
            digit @ b'1'..=b'9' => usize::from(digit - b'0'),
            _ => return Err(corrupt("the level is outside 1 to 9").at_byte(start + 3)),
        };
        let (mut len, mut stream_crc) = (0, 0);
        loop {
            let magic = u64::from(bits.take(24)) << 24 | u64::from(bits.take(24));
            let stored_crc = bits.take(32);
            match magic {
                BLOCK_MAGIC => {
                    let block_len = self.read_block(bits, level, &mut output[len..])?;
                    if !self.skips_crcs {
                        check_crc("block", stored_crc, block_crc(&output[len..][..block_len]))?;
                    }
                    stream_crc = combine_crc(stream_crc, stored_crc);
                    len += block_len;
                }
                END_MAGIC => {
                    bits.skip_to_byte();
                    if !self.skips_crcs {
                        check_crc("stream", stored_crc, stream_crc)?;
                    }
                    return Ok(len);
                }
                _ => return Err(corrupt("neither a block nor the end of the stream follows")),
            }
        }
    }

    fn read_block(&mut self, bits: &mut Reader, level: usize, output: &mut [u8]) -> Result<usize> {
        if bits.take(1) == 1 {
            let message = "randomised blocks, which bzip2 wrote before version 0.9.5, are not supported";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let origin = bits.take(24) as usize;
        // At worst, every fifth byte of a block is a count of 0.
        let capacity = (level * BLOCK_UNIT).min(output.len() + output.len() / RUN_START);
        let column = memory::room(&mut self.column, capacity + SLACK)?;
        let len = match self.symbols.read(bits, column)? {
            Some(len) => len,
            None if capacity < level * BLOCK_UNIT => return Err(output_too_small()),
            None => return Err(corrupt("a block is longer than its level allows")),
        };
        if origin >= len {
            return Err(corrupt("a block's origin lies past its end"));
        }
        let text = &mut memory::room(&mut self.text, capacity)?[..len];
        self.unsorter.unsort(column, origin, text)?;
        expand_runs(text, output)
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").finish_non_exhaustive()
    }
}

fn expand_runs(mut text: &[u8], output: &mut [u8]) -> Result<usize> {
    let mut len = 0;
    while let Some(start) = find_run(text) {
        let (&count, rest) =
            text[start + RUN_START..].split_first().ok_or_else(|| corrupt("a block ends inside a run"))?;
        let end = len + start + RUN_START + usize::from(count);
        let (plain, run) = output.get_mut(len..end).ok_or_else(output_too_small)?.split_at_mut(start);
        plain.copy_from_slice(&text[..start]);
        run.fill(text[start]);
        (len, text) = (end, rest);
    }
    output.get_mut(len..len + text.len()).ok_or_else(output_too_small)?.copy_from_slice(text);
    Ok(len + text.len())
}

fn check_crc(owner: &str, stored: u32, computed: u32) -> Result<()> {
    if stored == computed {
        return Ok(());
    }
    let message = format!("the {owner}'s CRC is stored as {stored:08x}, but its data gives {computed:08x}");
    Err(Error::new(ErrorKind::Checksum, message))
}

#[cold]
fn corrupt(message: &'static str) -> Error {
    Error::new(ErrorKind::Corrupt, message)
}

#[cold]
fn output_too_small() -> Error {
    Error::new(ErrorKind::OutputTooSmall, "the decoded bytes do not fit the output")
}
