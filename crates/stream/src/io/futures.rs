//! The traits of futures-io.

use core::pin::Pin;
use core::task::{Context, Poll, ready};
use std::io::Result;

use futures_io::{AsyncBufRead, AsyncRead, AsyncWrite};

use super::{Sink, Source};
use crate::Flush;
use crate::adapter::Coder;

impl<R: AsyncRead + Unpin, C: Coder> AsyncRead for Source<R, C> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, output: &mut [u8]) -> Poll<Result<usize>> {
        self.get_mut().poll_read_with(output, |inner, room| Pin::new(inner).poll_read(cx, room))
    }
}

impl<R: AsyncRead + Unpin, C: Coder> AsyncBufRead for Source<R, C> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<&[u8]>> {
        self.get_mut().poll_fill_with(|inner, room| Pin::new(inner).poll_read(cx, room))
    }

    fn consume(self: Pin<&mut Self>, len: usize) {
        self.get_mut().advance(len);
    }
}

impl<W: AsyncWrite + Unpin, C: Coder> AsyncWrite for Sink<W, C> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, input: &[u8]) -> Poll<Result<usize>> {
        self.get_mut()
            .poll_write_with(input, Flush::None, |inner, bytes| Pin::new(inner).poll_write(cx, bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let sink = self.get_mut();
        ready!(sink.poll_write_with(&[], Flush::Sync, |inner, bytes| Pin::new(inner).poll_write(cx, bytes)))?;
        Pin::new(sink.get_mut()).poll_flush(cx)
    }

    fn poll_close(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let sink = self.get_mut();
        ready!(
            sink.poll_write_with(&[], Flush::Finish, |inner, bytes| Pin::new(inner).poll_write(cx, bytes))
        )?;
        Pin::new(sink.get_mut()).poll_close(cx)
    }
}
