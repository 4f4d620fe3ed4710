//! MessagePack.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

use rmp::{Marker, decode, encode};
use zcodecs_core::Result;

use crate::lists::{Grammar, corrupt};

pub struct MessagePack;

/// Passes over the head of one value. Returns how many bytes of data follow it, and then how many values.
fn read_head(rest: &mut &[u8]) -> Option<(u32, u64)> {
    let marker = Marker::from_u8(*rest.first()?);
    let data = match marker {
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            return Some((0, decode::read_array_len(rest).ok()?.into()));
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            return Some((0, 2 * u64::from(decode::read_map_len(rest).ok()?)));
        }
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            decode::read_str_len(rest).ok()?
        }
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => decode::read_bin_len(rest).ok()?,
        // For these the marker counts as data.
        Marker::FixPos(_) | Marker::FixNeg(_) | Marker::Null | Marker::True | Marker::False => 1,
        Marker::U8 | Marker::I8 => 2,
        Marker::U16 | Marker::I16 => 3,
        Marker::U32 | Marker::I32 | Marker::F32 => 5,
        Marker::U64 | Marker::I64 | Marker::F64 => 9,
        Marker::Reserved => return None,
        _ => decode::read_ext_meta(rest).ok()?.size,
    };
    Some((data, 0))
}

/// Appends what one of rmp's functions writes, which cannot fail in memory.
pub fn write<T, E>(output: &mut Vec<u8>, write: impl FnOnce(&mut encode::ByteBuf) -> Result<T, E>) {
    let mut buffer = encode::ByteBuf::from_vec(core::mem::take(output));
    let _ = write(&mut buffer);
    *output = buffer.into_vec();
}

impl Grammar for MessagePack {
    const NULL: &[u8] = &[Marker::Null.to_u8()];
    const SEPARATOR: &[u8] = &[];
    const CLOSE: &[u8] = &[];

    fn parseable(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        Ok(bytes.into())
    }

    /// It counts the values that are still due, so no depth of nesting takes any stack.
    fn value(bytes: &[u8], position: usize) -> Result<Range<usize>> {
        let (mut rest, mut due) = (&bytes[position..], 1u64);
        while due > 0 {
            let invalid =
                |left: usize| corrupt("a value is cut short, or is not MessagePack", bytes.len() - left);
            let left = rest.len();
            let (data, values) = read_head(&mut rest).ok_or_else(|| invalid(left))?;
            rest = rest.get(data as usize..).ok_or_else(|| invalid(left))?;
            due = (due - 1).saturating_add(values);
        }
        Ok(position..bytes.len() - rest.len())
    }

    fn list(bytes: &[u8], position: usize, item: &mut dyn FnMut(usize) -> Result<usize>) -> Result<usize> {
        let mut rest = &bytes[position..];
        let len = decode::read_array_len(&mut rest).map_err(|_| corrupt("expected a list", position))?;
        (0..len).try_fold(bytes.len() - rest.len(), |position, _| item(position))
    }

    fn ends_at(bytes: &[u8], position: usize) -> bool {
        position == bytes.len()
    }

    fn length(mut value: &[u8]) -> Option<usize> {
        decode::read_int(&mut value).ok()
    }

    fn write_open(output: &mut Vec<u8>, len: usize) {
        write(output, |buffer| encode::write_array_len(buffer, len as u32));
    }

    fn write_length(output: &mut Vec<u8>, len: usize) {
        write(output, |buffer| encode::write_uint(buffer, len as u64));
    }

    fn write_text(output: &mut Vec<u8>, text: &str) {
        write(output, |buffer| encode::write_str(buffer, text));
    }
}
