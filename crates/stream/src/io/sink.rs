//! Writers that compress or decompress into another. One polling loop serves the blocking and the async
//! traits.

use core::task::{Poll, ready};
use core::{fmt, mem};
use std::io::{self, Write};

use super::{decoder_settings, ready};
use crate::adapter::{Buffer, Coder, Decoding, Encoding, Push};
use crate::{Configure, Decode, Encode, Flush, Heap, Result, UseDictionary};

/// Compresses what is written to it into another writer.
///
/// End it with [`finish`](Sink::finish), tokio's `shutdown` or futures' `close`, which return any error. Dropping
/// it writes nothing, so an interrupted stream is refused as cut short. `flush` passes on enough for a decoder to
/// give all that was written. After an error of the inner writer, such as `WouldBlock`, repeat the call.
pub type Writer<W, E> = Sink<W, Encoding<E>>;

/// Decompresses what is written to it into another writer.
///
/// End it as a [`Writer`]: only that passes on the last bytes, and tells a cut stream from a whole one.
pub type DecodingWriter<W, D> = Sink<W, Decoding<D>>;

/// A [`Writer`] or a [`DecodingWriter`].
#[must_use = "a stream is whole only after `finish`"]
pub struct Sink<W, C> {
    inner: W,
    state: Push<C, Heap>,
}

impl<W, E: Encode> Writer<W, E> {
    /// A writer with these settings, which may be just a level.
    pub fn new(inner: W, settings: impl Into<E::Settings>) -> Result<Self>
    where
        E: Configure,
    {
        Ok(Self::with_encoder(inner, E::configure(settings.into())?))
    }

    /// A writer that uses `dictionary` for every stream.
    pub fn with_dictionary(
        inner: W,
        settings: impl Into<E::Settings>,
        dictionary: E::Dictionary,
    ) -> Result<Self>
    where
        E: Configure + UseDictionary,
    {
        let mut encoder = E::configure(settings.into())?;
        encoder.use_dictionary(dictionary);
        Ok(Self::with_encoder(inner, encoder))
    }

    /// A writer around any encoder.
    pub fn with_encoder(inner: W, encoder: E) -> Self {
        Self { inner, state: Push::new(Encoding(encoder), Buffer::growing()) }
    }
}

impl<W, D: Decode> DecodingWriter<W, D> {
    /// A writer around any decoder.
    pub fn with_decoder(inner: W, decoder: D) -> Self {
        Self { inner, state: Push::new(Decoding::new(decoder), Buffer::growing()) }
    }

    decoder_settings!(state.coder);
}

impl<W, C: Coder> Sink<W, C> {
    /// The inner writer.
    pub fn get_ref(&self) -> &W {
        &self.inner
    }

    /// The inner writer.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    /// The inner writer, without ending the stream. It is for after an async `shutdown` or `close`.
    pub fn into_inner(self) -> W {
        self.inner
    }

    pub(super) fn poll_write_with(
        &mut self,
        input: &[u8],
        flush: Flush,
        mut write: impl FnMut(&mut W, &[u8]) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        loop {
            if let Some(len) = self.state.write(input, flush)? {
                return Poll::Ready(Ok(len));
            }
            match ready!(write(&mut self.inner, self.state.due())) {
                Ok(0) => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                Ok(len) => self.state.sent(len),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Poll::Ready(Err(error)),
            }
        }
    }
}

impl<W: Write, C: Coder> Sink<W, C> {
    /// Ends the stream, flushes the inner writer and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        self.try_finish().map(|()| self.inner)
    }

    /// Like [`finish`](Self::finish), but after an error it may be called again.
    pub fn try_finish(&mut self) -> io::Result<()> {
        self.pass(&[], Flush::Finish)?;
        self.inner.flush()
    }

    /// Like [`try_finish`](Self::try_finish), but keeps every allocation for another stream, which goes to `next`.
    pub fn reset(&mut self, next: W) -> io::Result<W> {
        self.try_finish()?;
        self.state.reset();
        Ok(mem::replace(&mut self.inner, next))
    }

    fn pass(&mut self, input: &[u8], flush: Flush) -> io::Result<usize> {
        ready(self.poll_write_with(input, flush, |inner, bytes| Poll::Ready(inner.write(bytes))))
    }
}

impl<W: Write, C: Coder> Write for Sink<W, C> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        self.pass(input, Flush::None)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass(&[], Flush::Sync)?;
        self.inner.flush()
    }
}

// The coder is never pinned.
impl<W: Unpin, C> Unpin for Sink<W, C> {}

impl<W: fmt::Debug, C> fmt::Debug for Sink<W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").field("inner", &self.inner).finish_non_exhaustive()
    }
}
