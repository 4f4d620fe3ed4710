//! The block decoder.

use alloc::vec::Vec;
use core::hint::{cold_path, select_unpredictable};

use zcodecs_core::{Result, memory};
use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::greedy::MIN_MATCH;
use zcodecs_kernels::matching::{read_u32, window};
use zcodecs_kernels::output::{Fault, Output, read_count};
use zcodecs_kernels::vectors::Vectors;

use crate::{CONTINUED, NAME};

/// Decodes a block to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::decode_to_vec(data.len(), None, limit, |output| Decoder::new().decompress(data, output))
        .map_err(|error| error.in_codec(NAME))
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
        decode::<Sequences>(data, 0, Output::new(output))
            .map_err(|(fault, position)| fault.in_codec(NAME).at_byte(position as u64))
    }
}

struct Sequences;

impl Format for Sequences {
    #[inline(always)]
    fn shortest(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let (literal_len, len) = (element.byte >> 4, MIN_MATCH + (element.byte & 15));
        if literal_len >= CONTINUED || len > SHORT_MATCH {
            return None;
        }
        let bytes = window::<32>(input, element.position)?;
        output.window()?[..16].copy_from_slice(&bytes[1..17]);
        // The offset and the next token.
        let tail = read_u32(bytes, 1 + literal_len) as usize;
        output.try_short_match_after(cpu, literal_len, tail & 0xffff, len)?;
        Some(Start { position: element.position + literal_len + 3, byte: tail >> 16 & 255 })
    }

    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let bytes = window::<32>(input, element.position)?;
        let (literal_len, len_code) = (element.byte >> 4, element.byte & 15);
        let (tail, mut position);
        if literal_len < CONTINUED {
            output.window()?[..16].copy_from_slice(&bytes[1..17]);
            output.advance(literal_len);
            (tail, position) = (read_u32(bytes, 1 + literal_len), element.position + 1 + literal_len);
        } else {
            let mut literal_len = CONTINUED + usize::from(bytes[1]);
            position = element.position + 2;
            if bytes[1] == 255 {
                literal_len = literal_len.saturating_add(read_count(input, &mut position).ok()?);
            }
            output.try_literals(input, position, literal_len)?;
            position += literal_len;
            tail = read_u32(window::<32>(input, position)?, 0);
            if MIN_MATCH + len_code <= SHORT_MATCH {
                output.try_short_match(cpu, tail as usize & 0xffff, MIN_MATCH + len_code)?;
                return Start::at(input, position + 2);
            }
        }
        // Whether the length goes on is hard to predict, so its first byte takes no branch.
        let continued = len_code == CONTINUED;
        let mut len = MIN_MATCH + len_code + select_unpredictable(continued, tail as usize >> 16 & 255, 0);
        position += 2 + usize::from(continued);
        if len == MIN_MATCH + CONTINUED + 255 {
            cold_path();
            len = len.saturating_add(read_count(input, &mut position).ok()?);
        }
        output.try_match(cpu, tail as usize & 0xffff, len)?;
        Start::at(input, position)
    }

    fn careful(input: &[u8], mut position: usize, output: &mut Output) -> Result<Option<usize>, Fault> {
        let token = *input.get(position).ok_or(Fault::Truncated)?;
        position += 1;
        let literal_len = read_len(token >> 4, input, &mut position)?;
        output.push_literals(input, position, literal_len)?;
        position += literal_len;
        if position == input.len() {
            return Ok(None);
        }
        let distance = u16::from_le_bytes(*window(input, position).ok_or(Fault::Truncated)?);
        position += 2;
        let len = read_len(token & 15, input, &mut position)?.saturating_add(MIN_MATCH);
        output.push_match(distance.into(), len)?;
        Ok(Some(position))
    }
}

#[inline(always)]
fn read_len(code: u8, input: &[u8], position: &mut usize) -> Result<usize, Fault> {
    match code.into() {
        CONTINUED => Ok(read_count(input, position)?.saturating_add(CONTINUED)),
        len => Ok(len),
    }
}
