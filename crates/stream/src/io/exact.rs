//! A reader for a stream that other data follows.

use std::io::{self, BufRead, Read};

use super::decoder_settings;
use crate::Decode;
use crate::adapter::{Decoding, Pull};

/// A [`Reader`](super::Reader) that works in the inner reader's own buffer, and leaves it at the stream's end.
///
/// For a format of several members, such as gzip, also ask for a [`single_member`](Self::single_member).
#[derive(Debug)]
pub struct ExactReader<R, D> {
    inner: R,
    pull: Pull<Decoding<D>>,
    /// Whether the inner reader has bytes at hand, so that asking it cannot block.
    has_input: bool,
}

impl<R, D: Decode> ExactReader<R, D> {
    /// A reader around any decoder.
    pub fn with_decoder(inner: R, decoder: D) -> Self {
        Self { inner, pull: Pull::new(Decoding::new(decoder)), has_input: false }
    }

    decoder_settings!(pull.coder);

    /// Starts another stream where the inner reader stands.
    pub fn restart(&mut self) {
        self.pull.reset();
    }

    /// The inner reader.
    pub fn get_mut(&mut self) -> &mut R {
        self.has_input = false;
        &mut self.inner
    }

    /// The inner reader.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

impl<R: BufRead, D: Decode> Read for ExactReader<R, D> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let asks = (self.has_input || self.pull.is_starved()) && !output.is_empty();
            let input = if asks { self.inner.fill_buf()? } else { &[] };
            let (consumed, len) = self.pull.step(input, output, asks && input.is_empty())?;
            self.has_input = consumed < input.len();
            self.inner.consume(consumed);
            if let Some(len) = len {
                return Ok(len);
            }
        }
    }
}
