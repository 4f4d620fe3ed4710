//! The decoder.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result, memory};
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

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
        match with_vectors!(|cpu| decode(cpu, data, start, output)) {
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

/// A fault comes with the position of its element.
#[inline(always)]
fn decode(
    cpu: impl Vectors,
    input: &[u8],
    mut position: usize,
    output: &mut [u8],
) -> Result<usize, (Fault, usize)> {
    let mut output = Output::new(output);
    while position < input.len() {
        position = element(cpu, input, position, &mut output).map_err(|fault| (fault, position))?;
    }
    Ok(output.written())
}

/// Decodes one element, and returns where the next starts.
#[inline(always)]
fn element(cpu: impl Vectors, input: &[u8], position: usize, output: &mut Output) -> Result<usize, Fault> {
    let tag = input[position];
    let (code, after_tag) = (usize::from(tag >> 2), position + 1);
    let (distance, len, offset_len) = match tag & 3 {
        LITERALS => {
            let count_len = (code + 1).saturating_sub(MAX_SHORT_LITERALS);
            let count = if count_len == 0 { code } else { read_number(input, after_tag, count_len)? };
            let (start, len) = (after_tag + count_len, count.saturating_add(1));
            output.push_literals(input, start, len)?;
            return Ok(start + len);
        }
        COPY_1 => (code >> 3 << 8 | read_number(input, after_tag, 1)?, 4 + (code & 7), 1),
        COPY_2 => (read_number(input, after_tag, 2)?, code + 1, 2),
        _ => (read_number(input, after_tag, 4)?, code + 1, 4),
    };
    output.push_match(cpu, distance, len)?;
    Ok(after_tag + offset_len)
}

/// The little-endian number in the `len` bytes at `position`. `len` is from 1 to 4.
#[inline(always)]
fn read_number(input: &[u8], position: usize, len: usize) -> Result<usize, Fault> {
    if let Some(bytes) = window(input, position) {
        return Ok((u32::from_le_bytes(*bytes) & u32::MAX >> (32 - 8 * len)) as usize);
    }
    let bytes = input.get(position..position + len).ok_or(Fault::Truncated)?;
    Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
}
