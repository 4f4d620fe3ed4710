//! The block decoder.

use alloc::vec::Vec;

use zcodecs_core::{Result, memory};
use zcodecs_kernels::greedy::MIN_MATCH;
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault, Output, read_count};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

use crate::{CONTINUED, NAME};

/// Decodes a block to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::decode_to_vec(data.len(), None, limit, |output| Decoder::new().decompress(data, output))
}

/// Decodes blocks into the caller's buffers. It allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decoder;

impl Decoder {
    /// A decoder.
    pub const fn new() -> Self {
        Self
    }

    /// Decodes the block that is all of `data`, and returns its length. The rest of `output` may change too.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        with_vectors!(|cpu| decode(cpu, data, output))
            .map_err(|(fault, position)| fault.in_codec(NAME).at_byte(position as u64))
    }
}

/// A fault comes with the position of its sequence.
#[inline(always)]
fn decode(cpu: impl Vectors, input: &[u8], output: &mut [u8]) -> Result<usize, (Fault, usize)> {
    let mut output = Output::new(output);
    let mut position = 0;
    loop {
        match sequence(cpu, input, position, &mut output) {
            Ok(Some(next)) => position = next,
            Ok(None) => return Ok(output.written()),
            Err(fault) => return Err((fault, position)),
        }
    }
}

/// Decodes one sequence, and returns where the next starts, if there is one.
#[inline(always)]
fn sequence(
    cpu: impl Vectors,
    input: &[u8],
    mut position: usize,
    output: &mut Output,
) -> Result<Option<usize>, Fault> {
    let (distance, mut len);
    // A token, 14 literals, an offset and one byte of length.
    if let (Some(bytes), Some(target)) = (window::<18>(input, position), output.window::<16>())
        && usize::from(bytes[0]) < CONTINUED << 4
    {
        let (literal_len, len_code) = (usize::from(bytes[0] >> 4), usize::from(bytes[0] & 15));
        target.copy_from_slice(&bytes[1..17]);
        output.advance(literal_len);
        let tail = &bytes[1 + literal_len..];
        distance = u16::from_le_bytes([tail[0], tail[1]]);
        // Whether the length goes on is hard to predict, so its first byte takes no branch.
        let continued = usize::from(len_code == CONTINUED);
        len = MIN_MATCH + len_code + (usize::from(tail[2]) & continued.wrapping_neg());
        position += 3 + literal_len + continued;
        if len == MIN_MATCH + CONTINUED + 255 {
            len = len.saturating_add(read_count(input, &mut position)?);
        }
    } else {
        let token = *input.get(position).ok_or(Fault::Truncated)?;
        position += 1;
        let literal_len = read_len(token >> 4, input, &mut position)?;
        output.push_literals(input, position, literal_len)?;
        position += literal_len;
        if position == input.len() {
            return Ok(None);
        }
        distance = u16::from_le_bytes(*window(input, position).ok_or(Fault::Truncated)?);
        position += 2;
        len = read_len(token & 15, input, &mut position)?.saturating_add(MIN_MATCH);
    }
    output.push_match(cpu, distance.into(), len)?;
    Ok(Some(position))
}

#[inline(always)]
fn read_len(code: u8, input: &[u8], position: &mut usize) -> Result<usize, Fault> {
    match code.into() {
        CONTINUED => Ok(read_count(input, position)?.saturating_add(CONTINUED)),
        len => Ok(len),
    }
}
