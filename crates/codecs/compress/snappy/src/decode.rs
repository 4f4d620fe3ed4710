//! The decoder.

use alloc::format;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

use zcodecs_core::{Error, ErrorKind, Result, memory};
use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::matching::{read_u32, window};
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Vectors;

use crate::{COPY_1, COPY_2, LITERALS, MAX_COPY_LEN, MAX_SHORT_LITERALS, NAME};

/// Decodes `data` to at most `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    let (declared, _) = read_header(data)?;
    memory::decode_to_vec(data.len(), Some(declared.into()), limit, |output| {
        Decoder::new().decompress(data, output)
    })
    .map_err(|error| error.in_codec(NAME))
}

/// Decodes into the caller's buffers. It allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decoder;

impl Decoder {
    /// A decoder.
    pub const fn new() -> Self {
        Self
    }

    /// Decodes all of `data`, and returns the decoded length.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        let (declared, start) = read_header(data)?;
        let output = usize::try_from(declared).ok().and_then(|len| output.get_mut(..len));
        let output = output.ok_or_else(|| Fault::Full.in_codec(NAME).at_byte(0))?;
        match decode::<Elements>(data, start, Output::new(output)) {
            Ok(len) if len == output.len() => Ok(len),
            Ok(len) => {
                let message = format!("the input ends after {len} of the {declared} bytes that it declares");
                Err(error(ErrorKind::Truncated, message, data.len()))
            }
            Err((Fault::Full, position)) => {
                let message = format!("decodes to more than the {declared} bytes that it declares");
                Err(error(ErrorKind::Corrupt, message, position))
            }
            Err((fault, position)) => Err(fault.in_codec(NAME).at_byte(position as u64)),
        }
    }
}

fn error(kind: ErrorKind, message: alloc::string::String, position: usize) -> Error {
    Error::new(kind, message).in_codec(NAME).at_byte(position as u64)
}

/// The decoded length, which the elements are able to reach, and the position of the first element.
fn read_header(data: &[u8]) -> Result<(u32, usize)> {
    let too_long = || error(ErrorKind::Corrupt, "the declared length does not fit 32 bits".into(), 0);
    let start = match data.iter().take(5).position(|&byte| byte < 0x80) {
        Some(last) => last + 1,
        None if data.len() < 5 => return Err(Fault::Truncated.in_codec(NAME).at_byte(0)),
        None => return Err(too_long()),
    };
    let declared = data[..start].iter().rfold(0, |len, &byte| len << 7 | u64::from(byte & 0x7f));
    let declared = u32::try_from(declared).map_err(|_| too_long())?;
    let rest = data.len() - start;
    // The densest element is the longest copy in three bytes.
    if u64::from(declared) * 3 / MAX_COPY_LEN as u64 > rest as u64 {
        let message = format!("declares {declared} bytes, which the {rest} that follow cannot hold");
        return Err(error(ErrorKind::Truncated, message, 0));
    }
    Ok((declared, start))
}

struct Elements;

impl Format for Elements {
    /// Takes a few literals and the copy after them in one step.
    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let bytes = window::<32>(input, element.position)?;
        if element.byte as u8 & 3 != LITERALS {
            return Some(element.after(bytes, quick_copy(cpu, element.byte, read_u32(bytes, 1), output)?));
        }
        let (mut start, mut len) = (element.position + 1, (element.byte >> 2) + 1);
        if len <= 16 {
            output.window()?[..16].copy_from_slice(&bytes[1..17]);
            output.advance(len);
            let copy_len = quick_copy(cpu, bytes[len + 1].into(), read_u32(bytes, len + 2), output)?;
            return Some(element.after(bytes, len + 1 + copy_len));
        }
        if len == MAX_SHORT_LITERALS + 1 {
            (start, len) = (start + 1, usize::from(bytes[1]) + 1);
        } else if len > MAX_SHORT_LITERALS {
            return None;
        }
        output.try_literals(input, start, len)?;
        Start::at(input, start + len)
    }

    fn careful(input: &[u8], position: usize, output: &mut Output) -> Result<Option<usize>, Fault> {
        let Some(tag) = input.get(position) else {
            return Ok(None);
        };
        let (code, after_tag) = (usize::from(tag >> 2), position + 1);
        let (distance, len, offset_len) = match tag & 3 {
            LITERALS => {
                let count_len = (code + 1).saturating_sub(MAX_SHORT_LITERALS);
                let count = if count_len == 0 { code } else { read_number(input, after_tag, count_len)? };
                let (start, len) = (after_tag + count_len, count.saturating_add(1));
                output.push_literals(input, start, len)?;
                return Ok(Some(start + len));
            }
            COPY_1 => (code >> 3 << 8 | read_number(input, after_tag, 1)?, 4 + (code & 7), 1),
            COPY_2 => (read_number(input, after_tag, 2)?, code + 1, 2),
            _ => (read_number(input, after_tag, 4)?, code + 1, 4),
        };
        output.push_match(distance, len)?;
        Ok(Some(after_tag + offset_len))
    }
}

/// Decodes a copy with an offset of one or two bytes, with no branch on which, and returns its size.
#[inline(always)]
fn quick_copy(cpu: impl Vectors, tag: usize, after_tag: u32, output: &mut Output) -> Option<usize> {
    let (kind, offset) = (tag & 3, after_tag as usize);
    let short = kind == usize::from(COPY_1);
    if kind.wrapping_sub(1) > 1 {
        return None;
    }
    let len = select_unpredictable(short, 4 + (tag >> 2 & 7), 1 + (tag >> 2));
    let distance = select_unpredictable(short, tag >> 5 << 8 | offset & 255, offset & 0xffff);
    if len <= SHORT_MATCH {
        output.try_short_match(cpu, distance, len)?;
    } else {
        output.try_match(cpu, distance, len)?;
    }
    Some(1 + kind)
}

/// The little-endian number in the `len` bytes at `position`. `len` is at most 4.
#[inline(always)]
fn read_number(input: &[u8], position: usize, len: usize) -> Result<usize, Fault> {
    let bytes = input.get(position..position + len).ok_or(Fault::Truncated)?;
    Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
}
