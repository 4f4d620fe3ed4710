//! The decoder.

use alloc::vec::Vec;

use zcodecs_core::{Result, memory};
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault, Output, read_count};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

use crate::{CONTINUED, FAR, LEN_BIAS, NAME};

/// Decodes a stream to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::decode_to_vec(data.len(), None, limit, |output| Decoder::new().decompress(data, output))
        .map_err(|error| error.in_codec(NAME))
}

/// Decodes streams into the caller's buffers. It allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decoder;

impl Decoder {
    /// A decoder.
    pub const fn new() -> Self {
        Self
    }

    /// Decodes the stream that is all of `data`, and returns its length. The rest of `output` may change too.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        with_vectors!(|cpu| decode(cpu, data, output))
            .map_err(|(fault, position)| fault.in_codec(NAME).at_byte(position as u64))
    }
}

/// A fault comes with the position of its element.
#[inline(always)]
fn decode(cpu: impl Vectors, input: &[u8], output: &mut [u8]) -> Result<usize, (Fault, usize)> {
    let mut output = Output::new(output);
    let mut position = 0;
    // The first element is always literals, and its length code is a marker.
    let mut control = input.first().map(|byte| byte & 31);
    while let Some(byte) = control {
        position = element(cpu, byte, input, position + 1, &mut output).map_err(|fault| (fault, position))?;
        control = input.get(position).copied();
    }
    Ok(output.written())
}

/// Decodes the element whose `control` byte is before `position`, and returns where the next starts.
#[inline(always)]
fn element(
    cpu: impl Vectors,
    control: u8,
    input: &[u8],
    mut position: usize,
    output: &mut Output,
) -> Result<usize, Fault> {
    let (len_code, low_bits) = (usize::from(control >> 5), usize::from(control & 31));
    if len_code == 0 {
        output.push_literals(input, position, low_bits + 1)?;
        return Ok(position + low_bits + 1);
    }
    let mut len = len_code + LEN_BIAS;
    if len_code == CONTINUED {
        len = len.saturating_add(read_count(input, &mut position)?);
    }
    let mut distance = 1 + (low_bits << 8 | usize::from(*input.get(position).ok_or(Fault::Truncated)?));
    position += 1;
    if distance == FAR {
        distance += usize::from(u16::from_be_bytes(*window(input, position).ok_or(Fault::Truncated)?));
        position += 2;
    }
    output.push_match(cpu, distance, len)?;
    Ok(position)
}
