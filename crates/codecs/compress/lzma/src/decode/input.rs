//! Reading headers, and errors that say where.

use alloc::borrow::Cow;

use zcodecs_core::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    data: &'a [u8],
    pub position: usize,
    /// Whether `data` stops at the end of a field, and not at the end of what the caller has.
    is_field: bool,
}

impl<'a> Input<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, position: 0, is_field: false }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.data[self.position..]
    }

    /// What has been read from `start` on.
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.data[start..self.position]
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let bytes = self.rest().get(..len).ok_or_else(|| self.exhausted())?;
        self.position += len;
        Ok(bytes)
    }

    /// The next `len` bytes, as an input whose errors still count from the start of this one.
    pub fn field(&mut self, len: usize) -> Result<Self> {
        let position = self.position;
        self.take(len)?;
        Ok(Self { data: &self.data[..self.position], position, is_field: true })
    }

    pub fn array<const LEN: usize>(&mut self) -> Result<[u8; LEN]> {
        self.take(LEN).map(|bytes| core::array::from_fn(|index| bytes[index]))
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Up to 63 bits, seven to a byte, lowest first.
    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for index in 0..9 {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte == 0 && index > 0 {
                break;
            } else if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.corrupt("a variable-length integer is too long"))
    }

    #[cold]
    pub fn exhausted(&self) -> Error {
        let error = match self.is_field {
            true => Error::new(ErrorKind::Corrupt, "a header or chunk needs more bytes than it declares"),
            false => Error::new(ErrorKind::Truncated, "the stream ends early"),
        };
        error.at_byte(self.data.len() as u64)
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Error {
        Error::new(kind, message).at_byte(self.position as u64)
    }

    pub fn corrupt(&self, message: &'static str) -> Error {
        self.error(ErrorKind::Corrupt, message)
    }

    pub fn output_too_small(&self) -> Error {
        self.error(ErrorKind::OutputTooSmall, "the decoded bytes do not fit the output")
    }
}
