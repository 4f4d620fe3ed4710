//! The decoder.

use alloc::vec::Vec;
use core::hint::{cold_path, select_unpredictable};

use zcodecs_core::{Result, memory};
use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::matching::{read_u64, window};
use zcodecs_kernels::output::{Fault, Output, read_count};
use zcodecs_kernels::vectors::Vectors;

use crate::{CONTINUED, FAR, LEN_BIAS, MAX_LITERALS, NAME};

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
        let Some(control) = data.first() else {
            return Ok(0);
        };
        // The first element is always literals, whatever its code.
        let (mut output, len) = (Output::new(output), usize::from(control & 31) + 1);
        output
            .push_literals(data, 1, len)
            .map_err(|fault| (fault, 0))
            .and_then(|()| decode::<Elements>(data, 1 + len, output))
            .map_err(|(fault, position)| fault.in_codec(NAME).at_byte(position as u64))
    }
}

struct Elements;

impl Format for Elements {
    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let bytes = window::<{ MAX_LITERALS + 2 }>(input, element.position)?;
        let (code, low_bits) = (element.byte >> 5, element.byte & 31);
        if code == 0 {
            output.window()?[..MAX_LITERALS].copy_from_slice(&bytes[1..=MAX_LITERALS]);
            output.advance(low_bits + 1);
            return Some(element.after(bytes, low_bits + 2));
        }
        // Whether the length goes on is hard to predict, so its first byte takes no branch.
        let (word, continued) = (read_u64(bytes, 1), code == CONTINUED);
        let mut len = code + LEN_BIAS + select_unpredictable(continued, word as usize & 255, 0);
        let mut tail = select_unpredictable(continued, word >> 8, word) as u32;
        let mut position = element.position + 1 + usize::from(continued);
        if len == CONTINUED + LEN_BIAS + 255 {
            cold_path();
            len = len.saturating_add(read_count(input, &mut position).ok()?);
            tail = u32::from_le_bytes(*window(input, position)?);
        }
        let mut distance = 1 + (low_bits << 8 | tail as usize & 255);
        position += 1;
        // Without this branch, every element would wait for the last one's distance.
        if distance == FAR {
            cold_path();
            distance += usize::from(((tail >> 8) as u16).swap_bytes());
            position += 2;
        }
        if len <= SHORT_MATCH {
            output.try_short_match(cpu, distance, len)?;
        } else {
            output.try_match(cpu, distance, len)?;
        }
        Start::at(input, position)
    }

    fn careful(input: &[u8], mut position: usize, output: &mut Output) -> Result<Option<usize>, Fault> {
        let Some(control) = input.get(position) else {
            return Ok(None);
        };
        position += 1;
        let (code, low_bits) = (usize::from(control >> 5), usize::from(control & 31));
        if code == 0 {
            output.push_literals(input, position, low_bits + 1)?;
            return Ok(Some(position + low_bits + 1));
        }
        let mut len = code + LEN_BIAS;
        if code == CONTINUED {
            len = len.saturating_add(read_count(input, &mut position)?);
        }
        let mut distance = 1 + (low_bits << 8 | usize::from(*input.get(position).ok_or(Fault::Truncated)?));
        position += 1;
        if distance == FAR {
            distance += usize::from(u16::from_be_bytes(*window(input, position).ok_or(Fault::Truncated)?));
            position += 2;
        }
        output.push_match(distance, len)?;
        Ok(Some(position))
    }
}
