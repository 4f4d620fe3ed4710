//! The streaming decoder as a reader.

use alloc::vec::Vec;
use core::ops::Range;
use core::{fmt, mem};
use std::io::{self, BufRead, Read};

use zcodecs_core::memory;

use super::StreamDecoder;
use crate::Dictionary;

/// The input buffer starts small, and doubles for as long as reads fill it.
const BUFFER_LENS: Range<usize> = 1 << 10..512 << 10;

/// Decompresses what another reader gives, up to its end. See [`StreamDecoder`] for its memory.
///
/// A stream that is empty or cut short gives [`io::ErrorKind::UnexpectedEof`]. After an error of the inner
/// reader, reading can go on. It needs no [`io::BufReader`] on either side.
///
/// ```
/// let frame = zcodecs_zstd::compress(b"hello world", 1)?;
/// let reader = zcodecs_zstd::Reader::new(&frame[..]);
/// assert_eq!(std::io::read_to_string(reader)?, "hello world");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Reader<R> {
    inner: R,
    decoder: StreamDecoder,
    buffer: Vec<u8>,
    /// The part of `buffer` that the decoder has yet to take.
    input: Range<usize>,
    /// How much of the decoder's latest block has yet to be read.
    unread: usize,
}

impl<R: Read> Reader<R> {
    /// A reader that verifies checksums and accepts windows up to 128 MiB.
    pub fn new(inner: R) -> Self {
        Self { inner, decoder: StreamDecoder::new(), buffer: Vec::new(), input: 0..0, unread: 0 }
    }

    /// A reader that uses `dictionary` for every frame.
    pub fn with_dictionary(inner: R, dictionary: Dictionary) -> Self {
        Self { decoder: StreamDecoder::with_dictionary(dictionary), ..Self::new(inner) }
    }

    /// Sets the largest window, in bytes, of the frames to come.
    pub fn window_limit(&mut self, bytes: usize) -> &mut Self {
        self.decoder.window_limit(bytes);
        self
    }

    /// Chooses whether the checksums of the frames to come are verified.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.decoder.validate_checksums(verify);
        self
    }

    /// Drops the current stream and returns its reader. Keeps the settings and every allocation for `next`.
    pub fn reset(&mut self, next: R) -> R {
        self.decoder.reset();
        (self.input, self.unread) = (0..0, 0);
        mem::replace(&mut self.inner, next)
    }

    /// The reader that gives the compressed bytes.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    /// The reader that gives the compressed bytes.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// The reader that gives the compressed bytes. Those that were read ahead are lost.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

impl<R: Read> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread == 0 {
            if self.input.is_empty() {
                // This repeats an earlier error of the decoder, before the inner reader can block.
                self.decoder.push(&mut &[][..])?;
                let growth = if self.input.end == self.buffer.len() { 2 } else { 1 };
                let len = (growth * self.buffer.len()).clamp(BUFFER_LENS.start, BUFFER_LENS.end);
                self.input = 0..0;
                self.input.end = self.inner.read(memory::room(&mut self.buffer, len)?)?;
                if self.input.is_empty() {
                    self.decoder.finish()?;
                    break;
                }
            }
            let mut input = &self.buffer[self.input.clone()];
            self.unread = self.decoder.push(&mut input)?.len();
            self.input.start = self.input.end - input.len();
        }
        Ok(self.decoder.latest(self.unread))
    }

    fn consume(&mut self, len: usize) {
        self.unread = self.unread.saturating_sub(len);
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if output.is_empty() {
            return Ok(0);
        }
        let len = self.fill_buf()?.read(output)?;
        self.consume(len);
        Ok(len)
    }
}

impl<R: fmt::Debug> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("inner", &self.inner).finish_non_exhaustive()
    }
}
