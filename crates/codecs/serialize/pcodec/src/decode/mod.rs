//! The decoder: "Framing" in FORMAT.md, and the loop over the batches of "Page".
//!
//! Each batch goes through [`entropy`], [`predict`] and [`join`] while it is in cache. The reader gives zeros
//! past the end of the input, so the loops need no margin: it is asked after each batch whether it got there.

mod entropy;
mod join;
mod model;
mod predict;

use alloc::borrow::Cow;
use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::memory;
use zcodecs_kernels::bits::BitReader;

use self::entropy::EntropyDecoder;
use self::model::Model;
use self::predict::Predictor;
use crate::format::{BATCH_LEN, Delta, MAGIC, MAJOR_VERSION, STANDALONE_VERSION};
use crate::width::Width;
use crate::{Error, ErrorKind, NAME, NumberType, Result};

type Batch = [u64; BATCH_LEN];

/// Decompresses streams, and keeps its tables between them.
#[derive(Default)]
pub struct Decoder {
    model: Model,
    lookbacks: EntropyDecoder,
    /// For the primary values, then the secondary ones.
    variables: [(EntropyDecoder, Predictor); 2],
    /// The lookbacks, the primary values and the secondary ones.
    batches: Vec<Batch>,
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").finish_non_exhaustive()
    }
}

/// How far a stream is decoded. It can go on in a longer buffer with the same content.
struct Place<'a> {
    reader: BitReader<'a>,
    data_len: usize,
    version: u64,
    written: usize,
    /// The bytes of the page that the reader is at, or 0 at the stream's start.
    page_len: usize,
}

impl<'a> Place<'a> {
    fn new(data: &'a [u8]) -> Self {
        Self { reader: BitReader::new(data), data_len: data.len(), version: 0, written: 0, page_len: 0 }
    }
}

/// The error for a broken rule. Past the end of the input every field reads as zero, so that is the cause.
#[cold]
fn fault(reader: &BitReader, kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Error {
    if reader.overran() {
        return Error::new(ErrorKind::Truncated, "the stream ends too early");
    }
    Error::new(kind, message).at_byte(reader.position().saturating_sub(1) / 8)
}

#[cold]
fn corrupt(reader: &BitReader, message: impl Into<Cow<'static, str>>) -> Error {
    fault(reader, ErrorKind::Corrupt, message)
}

/// Fails unless `count` fields of `bits` each are left, so that nothing is allocated for missing ones.
fn require(reader: &BitReader, count: usize, bits: u32) -> Result<()> {
    if reader.overran() || count as u64 * u64::from(bits) > reader.remaining() {
        return Err(Error::new(ErrorKind::Truncated, "the stream ends too early"));
    }
    Ok(())
}

/// Reads padding, and fails if the stream has ended before here.
fn finish_byte(reader: &mut BitReader) -> Result<()> {
    if reader.read_padding() != 0 || reader.overran() {
        return Err(corrupt(reader, "padding bits are not zero"));
    }
    Ok(())
}

fn known_type(reader: &BitReader, code: u64) -> Result<NumberType> {
    NumberType::from_code(code).ok_or_else(|| corrupt(reader, format!("{code} is not a number type")))
}

fn check_type(reader: &BitReader, code: u64, expected: NumberType) -> Result<()> {
    match known_type(reader, code)? {
        found if found == expected => Ok(()),
        found => Err(corrupt(reader, format!("the stream holds {found:?} numbers, not {expected:?}"))),
    }
}

/// Returns the major version of the chunks' format, and the code of their number type, or 0 if it is not stated.
fn read_header(reader: &mut BitReader) -> Result<(u64, u64)> {
    if reader.read(32) != MAGIC {
        return Err(corrupt(reader, "the stream does not start with `pco!`"));
    }
    let version = reader.read(8);
    if version > STANDALONE_VERSION {
        let message = format!("standalone version {version} is newer than {STANDALONE_VERSION}");
        return Err(fault(reader, ErrorKind::Unsupported, message));
    }
    // The oldest streams have no standalone version, so that byte was the format's.
    if version < 2 {
        return Ok((version, 0));
    }
    let type_code = if version == 3 { reader.read(8) } else { 0 };
    // The count of numbers is only a hint.
    let hint_bits = reader.read(6) as u32 + 1;
    reader.skip(hint_bits);
    finish_byte(reader)?;
    let major = reader.read(8);
    if major > MAJOR_VERSION {
        let message = format!("format version {major} is newer than {MAJOR_VERSION}");
        return Err(fault(reader, ErrorKind::Unsupported, message));
    }
    // A later minor version only adds codes, which are refused where they appear.
    reader.skip(if major == 4 { 8 } else { 0 });
    Ok((major, type_code))
}

/// The type of a stream's numbers. A stream that holds none may not state it.
pub fn number_type(data: &[u8]) -> Result<Option<NumberType>> {
    let reader = &mut BitReader::new(data);
    let mut read = || {
        let code = match read_header(reader)?.1 {
            0 => reader.read(8),
            code => code,
        };
        if code == 0 && !reader.overran() { Ok(None) } else { known_type(reader, code).map(Some) }
    };
    read().map_err(|error| error.in_codec(NAME))
}

impl Decoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Decompresses a stream of numbers of this type into `output`, and returns their length in bytes.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8], number_type: NumberType) -> Result<usize> {
        let mut place = Place::new(data);
        self.resume(&mut place, output, number_type)?.ok_or_else(|| {
            let message = format!("the stream holds more than the {} bytes of the output", output.len());
            fault(&place.reader, ErrorKind::OutputTooSmall, message).in_codec(NAME)
        })
    }

    /// Decompresses at most `limit` bytes to the start of a reused buffer, which grows, and returns their length.
    pub fn decompress_unsized(
        &mut self,
        data: &[u8],
        buffer: &mut Vec<u8>,
        number_type: NumberType,
        limit: usize,
    ) -> Result<usize> {
        let mut place = Place::new(data);
        memory::decode_resuming(buffer, data.len(), limit, |output| {
            self.resume(&mut place, output, number_type)
        })
        .map_err(|error| error.in_codec(NAME))
    }

    /// Returns the decoded length, or `None` before a page that does not fit.
    fn resume(&mut self, place: &mut Place, output: &mut [u8], of: NumberType) -> Result<Option<usize>> {
        self.read_stream(place, output, of).map_err(|error| {
            let truncated = error.kind() == ErrorKind::Truncated;
            if truncated { error.at_byte(place.data_len as u64) } else { error }.in_codec(NAME)
        })
    }

    /// Reads chunks until the stream ends or the output does. A chunk's count is only compared with the room
    /// that there is.
    fn read_stream(&mut self, place: &mut Place, output: &mut [u8], of: NumberType) -> Result<Option<usize>> {
        let Place { reader, version, written, page_len, .. } = place;
        if *page_len == 0 {
            let type_code;
            (*version, type_code) = read_header(reader)?;
            if type_code != 0 {
                check_type(reader, type_code, of)?;
            }
        }
        loop {
            if *page_len != 0 {
                let Some(page) = output[*written..].get_mut(..*page_len) else { return Ok(None) };
                *written += page.len();
                self.read_page(reader, page, of)?;
            }
            match reader.read(8) {
                0 if reader.remaining() == 0 && !reader.overran() => return Ok(Some(*written)),
                0 => return Err(corrupt(reader, "more bytes follow the end of the stream")),
                code => check_type(reader, code, of)?,
            }
            let count = reader.read(24) as usize + 1;
            self.read_model(reader, *version, of)?;
            self.start_page(reader, count)?;
            *page_len = count * of.size();
        }
    }

    fn has_lookbacks(&self) -> bool {
        matches!(self.model.deltas[0], Delta::Lookback { .. })
    }

    /// "Model": the mode, the delta encoding, and each variable's bins.
    fn read_model(&mut self, reader: &mut BitReader, version: u64, of: NumberType) -> Result<()> {
        self.model.read(reader, version, of)?;
        if self.has_lookbacks() {
            self.lookbacks.read_bins(reader, Width::INDEX, false)?;
        }
        for ((entropy, _), (width, delta)) in self.variables.iter_mut().zip(self.model.variables()) {
            entropy.read_bins(reader, width, delta != Delta::None)?;
        }
        finish_byte(reader)
    }

    /// The start of "Page": each variable's delta state and ANS states.
    fn start_page(&mut self, reader: &mut BitReader, count: usize) -> Result<()> {
        if self.has_lookbacks() {
            self.lookbacks.start(reader, count.saturating_sub(self.model.deltas[0].state_len()))?;
        }
        for ((entropy, predictor), (width, delta)) in self.variables.iter_mut().zip(self.model.variables()) {
            predictor.start(reader, width, delta, count)?;
            entropy.start(reader, count.saturating_sub(delta.state_len()))?;
        }
        finish_byte(reader)
    }

    fn read_page(&mut self, reader: &mut BitReader, page: &mut [u8], of: NumberType) -> Result<()> {
        let has_lookbacks = self.has_lookbacks();
        let (lookbacks, values) = memory::room(&mut self.batches, 3)?.split_at_mut(1);
        let lookbacks = &mut lookbacks[0];
        for (index, output) in page.chunks_mut(BATCH_LEN * of.size()).enumerate() {
            if has_lookbacks {
                self.lookbacks.read_batch(reader, lookbacks);
            }
            let variables = self.variables.iter_mut().zip(self.model.variables());
            for (((entropy, predictor), (width, delta)), batch) in variables.zip(&mut *values) {
                // Secondary values are often all the same, and then the first batch serves for the rest.
                if index > 0 && delta == Delta::None && entropy.is_constant() {
                    continue;
                }
                let len = entropy.read_batch(reader, batch);
                predictor
                    .restore(batch, &lookbacks[..len], width, delta, &self.model.kernel)
                    .map_err(|message| corrupt(reader, message))?;
            }
            // A cut stream stops here, and not after 2^24 numbers made of zeros.
            require(reader, 0, 0)?;
            join::join(&self.model, of, &values[0], &values[1], output)
                .map_err(|message| corrupt(reader, message))?;
        }
        finish_byte(reader)
    }
}
