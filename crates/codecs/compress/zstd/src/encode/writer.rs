//! The streaming encoder as [`std::io::Write`].

use core::ops::Range;
use std::io::{self, Write};

use super::{Settings, StreamEncoder};
use crate::Dictionary;

/// Compresses what is written to it into another writer. See [`StreamEncoder`] for its memory.
///
/// Call [`finish`](Self::finish) at the end. Dropping it leaves a frame that decoders refuse as cut short, so
/// an interrupted stream never passes for a whole one.
///
/// ```
/// use std::io::Write;
///
/// let mut writer = zcodecs_zstd::Writer::new(Vec::new(), 3)?;
/// writer.write_all(b"hello world")?;
/// let frame = writer.finish()?;
/// assert_eq!(zcodecs_zstd::decompress(&frame, 100)?, b"hello world");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Writer<W> {
    inner: W,
    encoder: StreamEncoder,
    /// The part of the encoder's output that `inner` has yet to take, so that an error there loses nothing.
    unsent: Range<usize>,
    /// Whether the frame's end has been made, and no input has come since.
    ended: bool,
}

impl<W: Write> Writer<W> {
    /// A writer with these settings, which may be just a level.
    pub fn new(inner: W, settings: impl Into<Settings>) -> crate::Result<Self> {
        Ok(Self { inner, encoder: StreamEncoder::new(settings)?, unsent: 0..0, ended: false })
    }

    /// A writer that uses `dictionary` for every frame.
    pub fn with_dictionary(
        inner: W,
        settings: impl Into<Settings>,
        dictionary: Dictionary,
    ) -> crate::Result<Self> {
        Ok(Self {
            inner,
            encoder: StreamEncoder::with_dictionary(settings, dictionary)?,
            unsent: 0..0,
            ended: false,
        })
    }

    /// The writer that takes the compressed bytes.
    pub fn get_ref(&self) -> &W {
        &self.inner
    }

    /// The writer that takes the compressed bytes.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    /// Ends the frame, flushes the inner writer and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        self.end_frame()?;
        Ok(self.inner)
    }

    /// Like [`finish`](Self::finish), but keeps every allocation for another frame, which goes to `next`.
    /// After an error it may be called again.
    pub fn reset(&mut self, next: W) -> io::Result<W> {
        self.end_frame()?;
        self.ended = false;
        Ok(core::mem::replace(&mut self.inner, next))
    }

    fn end_frame(&mut self) -> io::Result<()> {
        if !self.ended {
            self.send()?;
            self.unsent = 0..self.encoder.reset()?.len();
            self.ended = true;
        }
        self.send()?;
        self.inner.flush()
    }

    fn send(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            match self.inner.write(&self.encoder.output[self.unsent.clone()]) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(len) => self.unsent.start += len,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let mut rest = data;
        while rest.len() == data.len() && !data.is_empty() {
            self.send()?;
            self.unsent = 0..self.encoder.push(&mut rest)?.len();
            self.ended = false;
        }
        Ok(data.len() - rest.len())
    }

    /// Passes on enough for a decoder to give all that was written. The frame goes on.
    fn flush(&mut self) -> io::Result<()> {
        self.send()?;
        self.unsent = 0..self.encoder.flush()?.len();
        self.send()?;
        self.inner.flush()
    }
}
