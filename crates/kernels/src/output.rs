//! The output of the byte-aligned LZ77 formats (LZ4, Snappy and BloscLZ), in both directions.

use zcodecs_simd::{window, window_mut};
use zcodecs_stream::fault;

use crate::copy::{LONG, SLACK, copy_match, repeat_bytewise, try_copy_match, try_copy_short_match};
use crate::vectors::Vectors;

/// A microcontroller has no vectors and little flash, so there only the careful loops are built. They cannot panic.
pub const CAREFUL_ONLY: bool = cfg!(all(target_os = "none", target_pointer_width = "32"));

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

impl From<Fault> for zcodecs_stream::Fault {
    #[inline]
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Truncated => fault!(Truncated, "the input ends too early"),
            Fault::ZeroDistance => fault!(Corrupt, "a match has an offset of 0"),
            Fault::DistanceTooLong => fault!(Corrupt, "a match starts before the start of the data"),
            Fault::Full => fault!(OutputTooSmall, "the result does not fit the output"),
        }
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

    /// An output whose first `written` bytes are there already, for matches to reach.
    #[inline(always)]
    pub fn after(bytes: &'a mut [u8], written: usize) -> Self {
        Self { bytes, written }
    }

    /// How many more bytes fit.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.bytes.len() - self.written
    }

    /// How many bytes are written.
    #[inline(always)]
    pub fn written(&self) -> usize {
        self.written
    }

    /// A copy of this output, whose progress counts only after a [`join`](Self::join).
    #[inline(always)]
    pub fn fork(&mut self) -> Output<'_> {
        Output { bytes: self.bytes, written: self.written }
    }

    /// Takes over the progress of a [`fork`](Self::fork).
    #[inline(always)]
    pub fn join(&mut self, written: usize) {
        self.written = written;
    }

    /// Runs `write`, and keeps what it has written only if it succeeds.
    #[inline(always)]
    pub(crate) fn attempt<R>(&mut self, write: impl FnOnce(&mut Output) -> Option<R>) -> Option<R> {
        let mut fork = self.fork();
        let result = write(&mut fork)?;
        self.written = fork.written;
        Some(result)
    }

    /// The next bytes, if they fit. [`advance`](Self::advance) keeps some of them.
    #[inline(always)]
    pub fn window(&mut self) -> Option<&mut [u8; SLACK]> {
        window_mut(self.bytes, self.written)
    }

    /// Counts `len` bytes of the last window as written.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.written += len;
    }

    /// Counts the next `len` bytes as written, for the caller to fill.
    #[inline(always)]
    pub fn claim(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        let claimed =
            self.bytes.get_mut(self.written..).and_then(|rest| rest.get_mut(..len)).ok_or(Fault::Full)?;
        self.written += len;
        Ok(claimed)
    }

    /// Appends `bytes`.
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.claim(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// Appends `byte`.
    #[inline(always)]
    pub fn push_byte(&mut self, byte: u8) -> Result<(), Fault> {
        *self.bytes.get_mut(self.written).ok_or(Fault::Full)? = byte;
        self.written += 1;
        Ok(())
    }

    /// Appends the `len` low bytes of `word`, lowest first.
    #[inline(always)]
    pub fn push_word(&mut self, word: u64, len: usize) -> Result<(), Fault> {
        let Some(target) = self.window().filter(|_| !CAREFUL_ONLY) else {
            return (0..len).try_for_each(|index| self.push_byte((word >> (8 * index)) as u8));
        };
        target[..8].copy_from_slice(&word.to_le_bytes());
        self.written += len;
        Ok(())
    }

    /// Appends `count` as bytes that add up to it: as many of 255 as fit, then one below 255.
    #[inline(always)]
    pub fn push_count(&mut self, mut count: usize) -> Result<(), Fault> {
        while count >= 255 {
            let len = if CAREFUL_ONLY { 1 } else { count / 255 };
            self.claim(len)?.fill(255);
            count -= 255 * len;
        }
        self.push_byte(count as u8)
    }

    /// Appends the `len` bytes at `start` in `source`.
    #[inline(always)]
    pub fn push_literals(&mut self, source: &[u8], start: usize, len: usize) -> Result<(), Fault> {
        if self.try_literals(source, start, len).is_some() {
            return Ok(());
        }
        self.push(source.get(start..).and_then(|rest| rest.get(..len)).ok_or(Fault::Truncated)?)
    }

    /// [`push_literals`](Self::push_literals) in whole blocks, if both buffers have the slack.
    #[inline(always)]
    pub fn try_literals(&mut self, source: &[u8], start: usize, len: usize) -> Option<()> {
        if CAREFUL_ONLY {
            // Most runs are short, and two words cost far less than a call of `memcpy`.
            *window_mut::<8>(self.bytes, self.written).filter(|_| len <= 8)? = *window(source, start)?;
            self.written += len;
            return Some(());
        }
        if len >= LONG {
            return None;
        }
        let mut done = 0;
        loop {
            *window_mut::<SLACK>(self.bytes, self.written + done)? = *window(source, start + done)?;
            done += SLACK;
            if done >= len {
                self.written += len;
                return Some(());
            }
        }
    }

    /// Appends `len` bytes, each equal to the one `distance` before it.
    #[inline]
    pub fn push_match(&mut self, distance: usize, len: usize) -> Result<(), Fault> {
        let position = self.written;
        if distance.wrapping_sub(1) >= position {
            return Err(if distance == 0 { Fault::ZeroDistance } else { Fault::DistanceTooLong });
        }
        self.claim(len)?;
        if CAREFUL_ONLY {
            repeat_bytewise(
                self.bytes.get_mut(position - distance..self.written).unwrap_or_default(),
                distance,
            );
        } else {
            copy_match(self.bytes, position, distance, len);
        }
        Ok(())
    }

    /// [`push_match`](Self::push_match) in whole blocks, if the match is valid and the output has the slack.
    #[inline(always)]
    pub fn try_match(&mut self, cpu: impl Vectors, distance: usize, len: usize) -> Option<()> {
        try_copy_match(cpu, self.bytes, self.written, distance, len)?;
        self.written += len;
        Some(())
    }

    /// [`try_match`](Self::try_match) for at most [`SHORT_MATCH`](crate::copy::SHORT_MATCH) bytes.
    #[inline(always)]
    pub fn try_short_match(&mut self, cpu: impl Vectors, distance: usize, len: usize) -> Option<()> {
        self.try_short_match_after(cpu, 0, distance, len)
    }

    /// [`try_short_match`](Self::try_short_match) after `literal_len` bytes that were put in the
    /// [`window`](Self::window), whose check then serves both.
    #[inline(always)]
    pub fn try_short_match_after(
        &mut self,
        cpu: impl Vectors,
        literal_len: usize,
        distance: usize,
        len: usize,
    ) -> Option<()> {
        try_copy_short_match(cpu, self.bytes, self.written, literal_len, distance)?;
        self.written += literal_len + len;
        Some(())
    }
}

/// Reads what [`Output::push_count`] writes, and moves `position` past it. The sum saturates.
#[inline(always)]
pub fn read_count(input: &[u8], position: &mut usize) -> Result<usize, Fault> {
    let start = *position;
    while !CAREFUL_ONLY && window(input, *position) == Some(&[255; 8]) {
        *position += 8;
    }
    loop {
        let byte = *input.get(*position).ok_or(Fault::Truncated)?;
        *position += 1;
        if byte != 255 {
            return Ok((*position - 1 - start).saturating_mul(255).saturating_add(byte.into()));
        }
    }
}
