//! The output of the byte-aligned LZ77 formats (LZ4, Snappy and BloscLZ), in both directions.

use zcodecs_core::{Error, ErrorKind};

use crate::copy::{SLACK, copy_match, copy_match_block, copy_match_wide};
use crate::matching::window;
use crate::vectors::{Vectors, WIDTH};

/// Why coding stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input ends inside an element.
    Truncated,
    /// A match has the distance 0.
    ZeroDistance,
    /// A match starts before the output does.
    DistanceTooLong,
    /// The output has no more room.
    Full,
}

impl Fault {
    /// The public error. This allocates nothing.
    #[cold]
    pub fn in_codec(self, name: &'static str) -> Error {
        let (kind, message) = match self {
            Self::Truncated => (ErrorKind::Truncated, "the input ends too early"),
            Self::ZeroDistance => (ErrorKind::Corrupt, "a match has an offset of 0"),
            Self::DistanceTooLong => (ErrorKind::Corrupt, "a match starts before the start of the data"),
            Self::Full => (ErrorKind::OutputTooSmall, "the result does not fit the output"),
        };
        Error::new(kind, message).in_codec(name)
    }
}

/// A buffer that fills from its start. Bytes after what is written may be overwritten too.
#[derive(Debug)]
pub struct Output<'a> {
    bytes: &'a mut [u8],
    written: usize,
}

impl<'a> Output<'a> {
    /// An empty output.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, written: 0 }
    }

    /// How many bytes are written.
    #[inline(always)]
    pub fn written(&self) -> usize {
        self.written
    }

    /// How many more bytes fit.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.bytes.len() - self.written
    }

    /// The next `N` bytes, if they fit. [`advance`](Self::advance) keeps some of them.
    #[inline(always)]
    pub fn window<const N: usize>(&mut self) -> Option<&mut [u8; N]> {
        let fits = self.written < self.bytes.len().saturating_sub(N - 1);
        if fits { self.bytes[self.written..].first_chunk_mut() } else { None }
    }

    /// Counts `len` bytes of the last window as written.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.written += len;
    }

    /// Counts the next `len` bytes as written, for the caller to fill.
    #[inline(always)]
    pub fn claim(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        let claimed = self.bytes[self.written..].get_mut(..len).ok_or(Fault::Full)?;
        self.written += len;
        Ok(claimed)
    }

    /// Appends `bytes`.
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.claim(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// Appends the `len` low bytes of `word`, lowest first.
    #[inline(always)]
    pub fn push_word(&mut self, word: u64, len: usize) -> Result<(), Fault> {
        let Some(target) = self.window() else {
            return self.push(&word.to_le_bytes()[..len]);
        };
        *target = word.to_le_bytes();
        self.written += len;
        Ok(())
    }

    /// Appends `count` as bytes that add up to it: as many of 255 as fit, then one below 255.
    #[inline(always)]
    pub fn push_count(&mut self, count: usize) -> Result<(), Fault> {
        if count >= 255 {
            self.claim(count / 255)?.fill(255);
        }
        self.push(&[(count % 255) as u8])
    }

    /// Appends the `len` bytes at `start` in `source`.
    #[inline(always)]
    pub fn push_literals(&mut self, source: &[u8], start: usize, len: usize) -> Result<(), Fault> {
        const SHORT: usize = 2 * WIDTH;
        if len <= SHORT
            && let (Some(literals), Some(target)) = (window::<SHORT>(source, start), self.window())
        {
            *target = *literals;
            self.written += len;
            return Ok(());
        }
        self.push(source.get(start..).and_then(|rest| rest.get(..len)).ok_or(Fault::Truncated)?)
    }

    /// Appends `len` bytes, each equal to the one `distance` before it.
    #[inline(always)]
    pub fn push_match(&mut self, cpu: impl Vectors, distance: usize, len: usize) -> Result<(), Fault> {
        let position = self.written;
        if distance.wrapping_sub(1) >= position {
            return Err(if distance == 0 { Fault::ZeroDistance } else { Fault::DistanceTooLong });
        }
        if len <= WIDTH && self.window::<WIDTH>().is_some() {
            copy_match_block(cpu, self.bytes, position, distance);
        } else {
            match self.room().checked_sub(len).ok_or(Fault::Full)? {
                SLACK.. => copy_match_wide(cpu, self.bytes, position, distance, len),
                _ => copy_match(self.bytes, position, distance, len),
            }
        }
        self.written += len;
        Ok(())
    }
}

/// Reads what [`Output::push_count`] writes, and moves `position` past it. The sum saturates.
#[inline(always)]
pub fn read_count(input: &[u8], position: &mut usize) -> Result<usize, Fault> {
    let mut count = 0_usize;
    loop {
        let byte = *input.get(*position).ok_or(Fault::Truncated)?;
        *position += 1;
        count = count.saturating_add(byte.into());
        if byte != 255 {
            return Ok(count);
        }
    }
}
