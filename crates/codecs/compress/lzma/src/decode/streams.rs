//! LZMA1 streams, and LZMA2's chunks.

use alloc::format;

use zcodecs_core::{ErrorKind, Result};
use zcodecs_kernels::with_vectors;

use super::input::Input;
use super::packets::{self, Stop};
use super::range::RangeDecoder;
use crate::format::control;
use crate::model::{History, Model, Properties, Tables};

/// A `.lzma` header and its stream.
pub fn read_alone(tables: &mut Tables, input: &mut Input, output: &mut [u8]) -> Result<usize> {
    let properties = read_properties(input)?;
    // The dictionary's size plays no part, since the whole output is at hand.
    input.take(4)?;
    let size = Some(u64::from_le_bytes(input.array()?)).filter(|&size| size != u64::MAX);
    read_lzma1(tables, properties, input, output, size)
}

pub fn read_lzma1(
    tables: &mut Tables,
    properties: Properties,
    input: &mut Input,
    output: &mut [u8],
    size: Option<u64>,
) -> Result<usize> {
    let mut model = tables.model(properties)?;
    model.reset();
    read_packets(&mut model, &mut History::default(), input, output, 0, size).map(|(_, len)| len)
}

pub fn read_lzma2(tables: &mut Tables, input: &mut Input, output: &mut [u8]) -> Result<usize> {
    let (mut len, mut dictionary_start, mut properties) = (0, None, None);
    let mut history = History::default();
    loop {
        let chunk = *input;
        let kind = input.byte()?;
        match kind {
            control::END => return Ok(len),
            control::STORED_NEW_DICTIONARY | control::PACKED_NEW_DICTIONARY.. => {
                (dictionary_start, properties) = (Some(len), None);
            }
            control::STORED | control::PACKED.. => {}
            _ => return Err(chunk.corrupt("an LZMA2 chunk has an invalid first byte")),
        }
        let start =
            dictionary_start.ok_or_else(|| chunk.corrupt("the first LZMA2 chunk starts no dictionary"))?;
        let size = usize::from(u16::from_be_bytes(input.array()?)) + 1;
        if kind < control::PACKED {
            let bytes = input.take(size)?;
            output[len..].get_mut(..size).ok_or_else(|| chunk.output_too_small())?.copy_from_slice(bytes);
            len += size;
            continue;
        }

        let size = size + (usize::from(kind & 0x1f) << 16);
        let packed_size = usize::from(u16::from_be_bytes(input.array()?)) + 1;
        if kind >= control::PACKED_NEW_PROPERTIES {
            properties = Some(read_properties(input)?);
        }
        let properties = properties.ok_or_else(|| chunk.corrupt("an LZMA2 chunk lacks its properties"))?;
        let mut model = tables.model(properties)?;
        if kind >= control::PACKED_NEW_STATE {
            model.reset();
            history = History::default();
        }
        let mut packed = input.field(packed_size)?;
        let end = Some((len - start) as u64 + size as u64);
        let (stop, _) =
            read_packets(&mut model, &mut history, &mut packed, &mut output[start..], len - start, end)?;
        if stop != Stop::Full || !packed.rest().is_empty() {
            return Err(packed.corrupt("an LZMA2 chunk does not end where it declares"));
        }
        len += size;
    }
}

fn read_properties(input: &mut Input) -> Result<Properties> {
    let place = *input;
    match Properties::from_byte(input.byte()?) {
        None => Err(place.corrupt("the byte of LZMA properties is invalid")),
        Some(Properties { lc, lp, .. }) if lc + lp > 4 => Err(place
            .error(ErrorKind::Unsupported, format!("lc + lp is {}, and at most 4 is supported", lc + lp))),
        Some(properties) => Ok(properties),
    }
}

/// Decodes one run of the range coder into `window` from `start`, up to `end` or else to a marker.
fn read_packets(
    model: &mut Model,
    history: &mut History,
    input: &mut Input,
    window: &mut [u8],
    start: usize,
    end: Option<u64>,
) -> Result<(Stop, usize)> {
    let place = *input;
    let [0, code @ ..] = input.array::<5>()? else {
        return Err(place.corrupt("the LZMA data does not start with a zero"));
    };
    // An end past the window is not believed until the data gets there, lest a caller allocate on its word.
    let fitting = end.filter(|&end| end <= window.len() as u64).map(|end| end as usize);
    let window_len = fitting.unwrap_or(window.len());
    let mut range = RangeDecoder::new(code, input.rest());
    let (window, may_fill) = (&mut window[..window_len], fitting.is_some());
    let (stop, len) =
        with_vectors!(|cpu| packets::decode(cpu, model, history, &mut range, window, start, may_fill));
    input.take(range.position)?;
    match stop {
        Stop::OutOfInput => Err(input.exhausted()),
        Stop::TooFar => Err(input.corrupt("a match reaches back before the start of the data")),
        Stop::Overflow if fitting.is_none() => Err(input.output_too_small()),
        Stop::Overflow => Err(input.corrupt("the data goes on past its declared size")),
        _ if end.is_some_and(|end| end != len as u64) => {
            Err(input.corrupt("the data ends before its declared size"))
        }
        _ if !range.is_finished() => Err(input.corrupt("the bytes after the end marker are wrong")),
        _ => Ok((stop, len)),
    }
}
