//! The decoder. Sections are those of Snappy's `format_description.txt`.

use core::hint::select_unpredictable;

use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode};
use zcodecs_kernels::matching::{read_u32, window};
use zcodecs_kernels::output::{Fault as Stop, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::{Fault, fault};

use crate::{COPY_1, COPY_2, LITERALS, MAX_COPY_LEN, MAX_SHORT_LITERALS, NAME};

/// Decodes `data` to at most `limit` bytes.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    let (declared, _) = read_header(data).map_err(|fault| fault.in_codec(&NAME).at_byte(0))?;
    zcodecs_stream::memory::decode_to_vec(data.len(), Some(declared as u64), limit, |output| {
        Decoder::new().decompress(data, output)
    })
    .map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decodes the stream that is all of `data` without an allocator, and returns its length.
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    let mut position = 0;
    decode_all(data, &mut position, output).map_err(|fault| fault.in_codec(&NAME).at_byte(position as u64))
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Decodes into the caller's buffers. It allocates nothing.
    Decoder;
    /// Decodes the stream that is all of `data`, and returns its length.
    decompress = decompress_in;
}

/// `position` starts at 0, and is then the place of any fault.
#[inline]
pub fn decode_all(data: &[u8], position: &mut usize, output: &mut [u8]) -> Result<usize, Fault> {
    let (declared, start) = read_header(data)?;
    let mut output = Output::new(output.get_mut(..declared).ok_or(Stop::Full)?);
    *position = start;
    match decode::<Elements>(data, position, &mut output, careful) {
        Ok(()) if output.room() == 0 => Ok(declared),
        Ok(()) => {
            let len = output.written();
            Err(fault!(
                Truncated,
                "the input ends too early",
                ", after {} of the {} bytes that it declares",
                len,
                declared
            ))
        }
        Err(Stop::Full) => {
            Err(fault!(Corrupt, "decodes to more than it declares", ", which is {} bytes", declared))
        }
        Err(stop) => Err(stop.into()),
    }
}

/// The preamble (section 1): the decoded length, which the elements are able to reach, and the position of the first element.
#[inline]
pub fn read_header(data: &[u8]) -> Result<(usize, usize), Fault> {
    let (mut declared, mut start) = (0, 0);
    loop {
        let byte = *data.get(start).ok_or(Stop::Truncated)?;
        if start == 4 && byte >= 1 << 4 {
            return Err(fault!(Corrupt, "the declared length does not fit 32 bits"));
        }
        declared |= usize::from(byte & 0x7f) << (7 * start);
        start += 1;
        if byte < 0x80 {
            break;
        }
    }
    let rest = data.len() - start;
    // The densest element is the longest copy in three bytes.
    if declared / MAX_COPY_LEN * 3 > rest {
        return Err(fault!(
            Truncated,
            "the input ends too early",
            ": it declares {} bytes, and only {} follow",
            declared,
            rest
        ));
    }
    Ok((declared, start))
}

/// The fast loop. Each of its wide copies is checked by the window that it goes through, so an element near the end of
/// either buffer is left to [`careful`], and so is every error.
///
/// A window of 32 bytes on the input holds a tag, 16 literals, a copy's tag and the four bytes after that.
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
}

/// Decodes any one element: literals (section 2.1), or a copy with an offset of one, two or four bytes (2.2.1 to 2.2.3).
#[inline(always)]
fn careful(input: &[u8], position: usize, output: &mut Output) -> Result<Option<usize>, Stop> {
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
fn read_number(input: &[u8], position: usize, len: usize) -> Result<usize, Stop> {
    let bytes = input.get(position..position + len).ok_or(Stop::Truncated)?;
    Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
}
