//! Encoding and decoding the shared format: "Format and algorithm" in `codecs/vlen-bytes` and
//! `codecs/vlen-utf8` of zarr-extensions.

use alloc::format;
use core::ops::Range;

use zcodecs_core::codec::{BoundSerializer, Fidelity};
use zcodecs_core::memory::{output_prefix, room};
use zcodecs_core::{ArrayView, ArrayViewMut, Error, ErrorKind, Result, Scratch, Size};

const LEN_SIZE: usize = 4;

/// What an element must be.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Content {
    Text,
    /// Whole rows of `size` bytes, which are stored with each `swap` bytes reversed.
    Rows {
        size: usize,
        swap: usize,
    },
}

impl Content {
    #[inline]
    fn check(self, element: &[u8], kind: ErrorKind) -> Result<()> {
        match self {
            // For short strings this takes a fraction of the full check's time.
            Self::Text if element.is_ascii() => Ok(()),
            Self::Text if let Err(error) = str::from_utf8(element) => Err(Error::new(
                kind,
                format!("a string is not UTF-8 from its byte {} on", error.valid_up_to()),
            )),
            Self::Rows { size: size @ 2.., .. } if !element.len().is_multiple_of(size) => Err(Error::new(
                kind,
                format!("{} bytes are not a whole number of {size}-byte rows", element.len()),
            )),
            _ => Ok(()),
        }
    }

    fn swap_unit(self) -> Option<usize> {
        if let Self::Rows { swap: swap @ 2.., .. } = self { Some(swap) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct BoundVlen {
    pub count: u32,
    pub content: Content,
}

/// The bytes of the element whose length is at `position`.
#[inline]
fn element_at(body: &[u8], position: usize) -> Result<Range<usize>> {
    #[cold]
    fn cut_short(len: Option<&[u8; LEN_SIZE]>, left: usize) -> Error {
        let message = match len.map(|len| u32::from_le_bytes(*len)) {
            Some(len) => format!("an element claims {len} bytes, and {} are left", left - LEN_SIZE),
            None => "the chunk ends where an element's length should be".into(),
        };
        Error::new(ErrorKind::Truncated, message)
    }
    match body[position..].split_first_chunk() {
        Some((len, rest)) if u32::from_le_bytes(*len) as usize <= rest.len() => {
            Ok(position + LEN_SIZE..position + LEN_SIZE + u32::from_le_bytes(*len) as usize)
        }
        found => Err(cut_short(found.map(|(len, _)| len), body.len() - position)),
    }
}

/// A stretch of the body that has been checked in one pass. Short lengths are ASCII, so it is usually all
/// UTF-8, and then so is every string in it that starts and ends between two characters.
#[derive(Default)]
struct Stretch<'a> {
    range: Range<usize>,
    is_ascii: bool,
    /// As much of it as is UTF-8.
    text: &'a str,
}

impl<'a> Stretch<'a> {
    /// How far a stretch reaches past its first string. A longer one spreads the cost of a pass, but more of
    /// it is wasted after a length that is not UTF-8.
    const LEN: usize = 2048;

    /// Whether the string at `range` is surely UTF-8. Ranges must come in order.
    #[inline(always)]
    fn vouches_for(&mut self, body: &'a [u8], range: &Range<usize>) -> bool {
        if range.end > self.range.end {
            *self = Self::new(
                body,
                range.start..body.len().min(range.start + (range.len() + Self::LEN).next_multiple_of(128)),
            );
        }
        self.is_ascii || self.text.get(range.start - self.range.start..range.end - self.range.start).is_some()
    }

    fn new(body: &'a [u8], range: Range<usize>) -> Self {
        let bytes = &body[range.clone()];
        let is_ascii = zcodecs_simd::dispatch(
            #[inline(always)]
            || bytes.iter().fold(0, |all, byte| all | byte) < 0x80,
        );
        let valid = |error: core::str::Utf8Error| str::from_utf8(&bytes[..error.valid_up_to()]);
        Self {
            range,
            is_ascii,
            text: if is_ascii { "" } else { str::from_utf8(bytes).or_else(valid).unwrap_or("") },
        }
    }
}

impl BoundVlen {
    fn decode_body(&self, body: &[u8], chunk: &mut ArrayViewMut<'_>) -> Result<()> {
        let (mut position, mut index, mut ahead) = (0, 0, Stretch::default());
        chunk.write_spans(body, || {
            let range = element_at(body, position).map_err(|error| error.at_element(index))?;
            if !(matches!(self.content, Content::Text) && ahead.vouches_for(body, &range)) {
                self.content
                    .check(&body[range.clone()], ErrorKind::Corrupt)
                    .map_err(|error| error.at_element(index))?;
            }
            (position, index) = (range.end, index + 1);
            Ok(range)
        })?;
        if position < body.len() {
            let message = format!("{} bytes follow the last element", body.len() - position);
            return Err(Error::new(ErrorKind::Corrupt, message).at_byte((LEN_SIZE + position) as u64));
        }
        Ok(())
    }
}

impl BoundSerializer for BoundVlen {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encoded_size(&self) -> Size {
        Size::Unknown
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        output_prefix(output, LEN_SIZE)?.copy_from_slice(&self.count.to_le_bytes());
        let (mut end, mut index) = (LEN_SIZE, 0);
        chunk.try_for_each(|element| {
            let too_long = |_| {
                Error::new(ErrorKind::Value, "an element can have at most 2^32 - 1 bytes").at_element(index)
            };
            let len = u32::try_from(element.len()).map_err(too_long)?;
            self.content.check(element, ErrorKind::Value).map_err(|error| error.at_element(index))?;
            let (head, tail) =
                output_prefix(&mut output[end..], LEN_SIZE + element.len())?.split_at_mut(LEN_SIZE);
            head.copy_from_slice(&len.to_le_bytes());
            tail.copy_from_slice(element);
            if let Some(unit) = self.content.swap_unit() {
                tail.chunks_exact_mut(unit).for_each(<[u8]>::reverse);
            }
            (end, index) = (end + LEN_SIZE + element.len(), index + 1);
            Ok::<(), Error>(())
        })?;
        Ok(end)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        let too_short = || Error::new(ErrorKind::Truncated, "too short to hold the number of elements");
        let (count, body) = encoded.split_first_chunk().ok_or_else(too_short)?;
        if u32::from_le_bytes(*count) != self.count {
            let message = format!("claims {} elements instead of {}", u32::from_le_bytes(*count), self.count);
            return Err(Error::new(ErrorKind::Corrupt, message).at_byte(0));
        }
        let Some(unit) = self.content.swap_unit() else {
            return self.decode_body(body, chunk);
        };
        scratch.with_buffer(|buffer, _| {
            let swapped = room(buffer, body.len())?;
            swapped.copy_from_slice(body);
            let mut position = 0;
            while let Ok(range) = element_at(swapped, position) {
                position = range.end;
                swapped[range].chunks_exact_mut(unit).for_each(<[u8]>::reverse);
            }
            self.decode_body(swapped, chunk)
        })
    }
}
