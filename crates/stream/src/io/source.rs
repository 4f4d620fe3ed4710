//! Readers that compress or decompress what another gives. One polling loop serves the blocking and the async
//! traits.

use core::ops::Range;
use core::task::{Poll, ready};
use core::{fmt, mem};
use std::io::{self, BufRead, Read};

use super::{decoder_settings, ready};
use crate::adapter::{Buffer, Buffered, Coder, Decoding, Encoding};
use crate::{Configure, Decode, Encode, Heap, Result, UseDictionary};

/// Decompresses what another reader gives, up to its end.
///
/// A stream that is empty or cut short gives [`io::ErrorKind::UnexpectedEof`]. After an error of the inner
/// reader, reading can go on. It needs no [`io::BufReader`] on either side.
pub type Reader<R, D> = Source<R, Decoding<D>>;

/// Compresses what another reader gives, and ends the stream at its end.
pub type EncodingReader<R, E> = Source<R, Encoding<E>>;

/// A [`Reader`] or an [`EncodingReader`].
pub struct Source<R, C> {
    inner: R,
    state: Buffered<C, Heap>,
    /// Serves `BufRead` and short reads. Long ones go straight to the caller.
    output: Buffer<Heap>,
    unread: Range<usize>,
}

/// Below this length a call on the coder costs more than a copy.
const SHORT_READ: usize = 4 << 10;

impl<R, D: Decode> Reader<R, D> {
    /// A reader that verifies checksums and accepts windows up to 128 MiB.
    pub fn new(inner: R) -> Self
    where
        D: Default,
    {
        Self::with_decoder(inner, D::default())
    }

    /// A reader that uses `dictionary` for every member.
    pub fn with_dictionary(inner: R, dictionary: D::Dictionary) -> Self
    where
        D: Default + UseDictionary,
    {
        let mut reader = Self::new(inner);
        reader.decoder().use_dictionary(dictionary);
        reader
    }

    /// A reader around any decoder.
    pub fn with_decoder(inner: R, decoder: D) -> Self {
        Self::with_coder(inner, Decoding::new(decoder))
    }

    decoder_settings!(state.pull.coder);

    /// What was read from the inner reader and is not consumed: at the stream's end, the start of what follows it.
    pub fn read_ahead(&mut self) -> &[u8] {
        self.state.unread()
    }
}

impl<R, E: Encode> EncodingReader<R, E> {
    /// A reader with these settings, which may be just a level.
    pub fn new(inner: R, settings: impl Into<E::Settings>) -> Result<Self>
    where
        E: Configure,
    {
        Ok(Self::with_encoder(inner, E::configure(settings.into())?))
    }

    /// A reader around any encoder.
    pub fn with_encoder(inner: R, encoder: E) -> Self {
        Self::with_coder(inner, Encoding(encoder))
    }
}

impl<R, C: Coder> Source<R, C> {
    fn with_coder(inner: R, coder: C) -> Self {
        Self {
            inner,
            state: Buffered::new(coder, Buffer::growing()),
            output: Buffer::growing(),
            unread: 0..0,
        }
    }

    /// Drops the current stream and returns its reader. Keeps the settings and every allocation for `next`.
    pub fn reset(&mut self, next: R) -> R {
        self.state.reset();
        self.unread = 0..0;
        mem::replace(&mut self.inner, next)
    }

    /// The inner reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    /// The inner reader.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// The inner reader. What was read ahead is lost.
    pub fn into_inner(self) -> R {
        self.inner
    }

    pub(super) fn poll_read_with(
        &mut self,
        output: &mut [u8],
        read: impl FnMut(&mut R, &mut [u8]) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if output.is_empty() || self.unread.is_empty() && output.len() >= SHORT_READ {
            return drive(&mut self.inner, &mut self.state, output, read);
        }
        let len = ready!(self.poll_fill_with(read))?.read(output)?;
        self.advance(len);
        Poll::Ready(Ok(len))
    }

    pub(super) fn poll_fill_with(
        &mut self,
        read: impl FnMut(&mut R, &mut [u8]) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<&[u8]>> {
        if self.unread.is_empty() {
            self.output.grow(mem::take(&mut self.unread).end);
            self.unread.end = ready!(drive(&mut self.inner, &mut self.state, self.output.bytes()?, read))?;
        }
        Poll::Ready(Ok(self.output.part(self.unread.clone())))
    }

    pub(super) fn advance(&mut self, len: usize) {
        self.unread.start += len.min(self.unread.len());
    }
}

fn drive<R>(
    inner: &mut R,
    state: &mut Buffered<impl Coder, Heap>,
    output: &mut [u8],
    mut read: impl FnMut(&mut R, &mut [u8]) -> Poll<io::Result<usize>>,
) -> Poll<io::Result<usize>> {
    loop {
        if let Some(len) = state.read(output)? {
            return Poll::Ready(Ok(len));
        }
        let len = ready!(read(inner, state.room()?))?;
        state.filled(len);
    }
}

impl<R: Read, C: Coder> Read for Source<R, C> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        ready(self.poll_read_with(output, |inner, room| Poll::Ready(inner.read(room))))
    }
}

impl<R: Read, C: Coder> BufRead for Source<R, C> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        ready(self.poll_fill_with(|inner, room| Poll::Ready(inner.read(room))))
    }

    fn consume(&mut self, len: usize) {
        self.advance(len);
    }
}

// The coder is never pinned.
impl<R: Unpin, C> Unpin for Source<R, C> {}

impl<R: fmt::Debug, C> fmt::Debug for Source<R, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("inner", &self.inner).finish_non_exhaustive()
    }
}
