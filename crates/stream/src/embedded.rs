//! Any format as a reader or a writer of `embedded-io`, and with its feature, of `embedded-io-async`.
//!
//! Each works in a buffer of the caller's, of any length from one byte, and allocates nothing.

use core::fmt;

use embedded_io::{ErrorType, Read, Write};

use crate::adapter::{Borrowed, Buffer, Buffered, Coder, Push};
pub use crate::adapter::{Decoding, Encoding};
use crate::{Decode, Encode, ErrorKind, Fault, Flush, fault};

/// An error of the inner reader or writer, or of the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<E> {
    /// The inner reader or writer failed. Nothing is lost, so the call may be repeated.
    Io(E),
    /// The encoder or the decoder failed.
    Stream(Fault),
}

impl<E> From<Fault> for Error<E> {
    fn from(fault: Fault) -> Self {
        Self::Stream(fault)
    }
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Stream(fault) => fault.fmt(f),
        }
    }
}

impl<E: core::error::Error> core::error::Error for Error<E> {}

impl<E: embedded_io::Error> embedded_io::Error for Error<E> {
    fn kind(&self) -> embedded_io::ErrorKind {
        use embedded_io::ErrorKind as Io;
        match self {
            Self::Io(error) => error.kind(),
            Self::Stream(fault) => match fault.kind() {
                ErrorKind::OutOfMemory => Io::OutOfMemory,
                ErrorKind::Unsupported => Io::Unsupported,
                ErrorKind::Config | ErrorKind::Usage => Io::InvalidInput,
                _ => Io::InvalidData,
            },
        }
    }
}

/// Decompresses what another reader gives, up to its end. A stream that is cut short is an error.
pub type Reader<'a, R, D> = Source<'a, R, Decoding<D>>;
/// Compresses what another reader gives, and ends the stream at its end.
pub type EncodingReader<'a, R, E> = Source<'a, R, Encoding<E>>;
/// Compresses what is written to it into another writer. Only `finish` ends the stream.
pub type Writer<'a, W, E> = Sink<'a, W, Encoding<E>>;
/// Decompresses what is written to it into another writer. Only `finish` tells a cut stream from a whole one.
pub type DecodingWriter<'a, W, D> = Sink<'a, W, Decoding<D>>;

/// A [`Reader`] or an [`EncodingReader`].
#[derive(Debug)]
pub struct Source<'a, R, C> {
    inner: R,
    state: Buffered<C, Borrowed<'a>>,
}

impl<'a, R, D: Decode> Reader<'a, R, D> {
    /// A reader around any decoder.
    pub fn with_decoder(inner: R, decoder: D, buffer: &'a mut [u8]) -> Self {
        Self { inner, state: Buffered::new(Decoding::new(decoder), Buffer::borrowed(buffer)) }
    }

    /// Chooses whether the stream ends with its first member, as it must on a line that never closes.
    pub fn single_member(&mut self, single: bool) -> &mut Self {
        self.state.pull.coder.single_member = single;
        self
    }

    /// What was read from the inner reader and is not consumed: at the stream's end, the start of what follows it.
    pub fn read_ahead(&mut self) -> &[u8] {
        self.state.unread()
    }
}

impl<'a, R, E: Encode> EncodingReader<'a, R, E> {
    /// A reader around any encoder.
    pub fn with_encoder(inner: R, encoder: E, buffer: &'a mut [u8]) -> Self {
        Self { inner, state: Buffered::new(Encoding(encoder), Buffer::borrowed(buffer)) }
    }
}

impl<R, C: Coder> Source<'_, R, C> {
    /// Drops the current stream and returns its reader. The next stream comes from `next`.
    pub fn reset(&mut self, next: R) -> R {
        self.state.reset();
        core::mem::replace(&mut self.inner, next)
    }

    /// The inner reader. What was read ahead is lost.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

impl<R: ErrorType, C> ErrorType for Source<'_, R, C> {
    type Error = Error<R::Error>;
}

impl<R: Read, C: Coder> Read for Source<'_, R, C> {
    fn read(&mut self, output: &mut [u8]) -> Result<usize, Self::Error> {
        loop {
            if let Some(len) = self.state.read(output)? {
                return Ok(len);
            }
            let len = self.inner.read(self.state.room()?).map_err(Error::Io)?;
            self.state.filled(len);
        }
    }
}

/// A [`Writer`] or a [`DecodingWriter`].
#[derive(Debug)]
#[must_use = "a stream is whole only after `finish`"]
pub struct Sink<'a, W, C> {
    inner: W,
    state: Push<C, Borrowed<'a>>,
}

impl<'a, W, E: Encode> Writer<'a, W, E> {
    /// A writer around any encoder.
    pub fn with_encoder(inner: W, encoder: E, buffer: &'a mut [u8]) -> Self {
        Self { inner, state: Push::new(Encoding(encoder), Buffer::borrowed(buffer)) }
    }
}

impl<'a, W, D: Decode> DecodingWriter<'a, W, D> {
    /// A writer around any decoder.
    pub fn with_decoder(inner: W, decoder: D, buffer: &'a mut [u8]) -> Self {
        Self { inner, state: Push::new(Decoding::new(decoder), Buffer::borrowed(buffer)) }
    }
}

impl<W, C: Coder> Sink<'_, W, C> {
    /// Drops the current stream, which should be finished, and returns its writer. The next stream goes to `next`.
    pub fn restart(&mut self, next: W) -> W {
        self.state.reset();
        core::mem::replace(&mut self.inner, next)
    }

    /// The inner writer, without ending the stream.
    pub fn into_inner(self) -> W {
        self.inner
    }

    fn sent(&mut self, len: usize) -> Result<(), Fault> {
        self.state.sent(len);
        if len == 0 { Err(fault!(Usage, "the inner writer takes no bytes")) } else { Ok(()) }
    }
}

impl<W: Write, C: Coder> Sink<'_, W, C> {
    /// Ends the stream and flushes the inner writer. After an error it may be called again.
    pub fn finish(&mut self) -> Result<(), Error<W::Error>> {
        self.pass(&[], Flush::Finish)?;
        self.inner.flush().map_err(Error::Io)
    }

    fn pass(&mut self, input: &[u8], flush: Flush) -> Result<usize, Error<W::Error>> {
        loop {
            if let Some(len) = self.state.write(input, flush)? {
                return Ok(len);
            }
            let len = self.inner.write(self.state.due()).map_err(Error::Io)?;
            self.sent(len)?;
        }
    }
}

impl<W: ErrorType, C> ErrorType for Sink<'_, W, C> {
    type Error = Error<W::Error>;
}

impl<W: Write, C: Coder> Write for Sink<'_, W, C> {
    fn write(&mut self, input: &[u8]) -> Result<usize, Self::Error> {
        self.pass(input, Flush::None)
    }

    fn flush(&mut self) -> Result<(), Self::Error> {
        self.pass(&[], Flush::Sync)?;
        self.inner.flush().map_err(Error::Io)
    }
}

#[cfg(feature = "embedded-io-async")]
mod asynchronous {
    use embedded_io_async::{Read, Write};

    use super::{Coder, Error, Flush, Sink, Source};

    impl<R: Read, C: Coder> Read for Source<'_, R, C> {
        async fn read(&mut self, output: &mut [u8]) -> Result<usize, Self::Error> {
            loop {
                if let Some(len) = self.state.read(output)? {
                    return Ok(len);
                }
                let len = self.inner.read(self.state.room()?).await.map_err(Error::Io)?;
                self.state.filled(len);
            }
        }
    }

    impl<W: Write, C: Coder> Sink<'_, W, C> {
        /// [`finish`](Self::finish) for an async writer.
        pub async fn finish_async(&mut self) -> Result<(), Error<W::Error>> {
            self.pass_async(&[], Flush::Finish).await?;
            self.inner.flush().await.map_err(Error::Io)
        }

        async fn pass_async(&mut self, input: &[u8], flush: Flush) -> Result<usize, Error<W::Error>> {
            loop {
                if let Some(len) = self.state.write(input, flush)? {
                    return Ok(len);
                }
                let len = self.inner.write(self.state.due()).await.map_err(Error::Io)?;
                self.sent(len)?;
            }
        }
    }

    impl<W: Write, C: Coder> Write for Sink<'_, W, C> {
        async fn write(&mut self, input: &[u8]) -> Result<usize, Self::Error> {
            self.pass_async(input, Flush::None).await
        }

        async fn flush(&mut self) -> Result<(), Self::Error> {
            self.pass_async(&[], Flush::Sync).await?;
            self.inner.flush().await.map_err(Error::Io)
        }
    }
}
