//! The traits of tokio.

use core::pin::Pin;
use core::task::{Context, Poll, ready};
use std::io::Result;

use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, ReadBuf};

use super::{Sink, Source};
use crate::Flush;
use crate::adapter::Coder;

fn read(inner: &mut (impl AsyncRead + Unpin), cx: &mut Context<'_>, room: &mut [u8]) -> Poll<Result<usize>> {
    let mut room = ReadBuf::new(room);
    Pin::new(inner).poll_read(cx, &mut room).map_ok(|()| room.filled().len())
}

impl<R: AsyncRead + Unpin, C: Coder> AsyncRead for Source<R, C> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, output: &mut ReadBuf<'_>) -> Poll<Result<()>> {
        // The room has to be zeroed first, and `read_to_end` offers its whole vector anew for each read.
        let room = output.initialize_unfilled_to(output.remaining().min(64 << 10));
        self.get_mut()
            .poll_read_with(room, |inner, room| read(inner, cx, room))
            .map_ok(|len| output.advance(len))
    }
}

impl<R: AsyncRead + Unpin, C: Coder> AsyncBufRead for Source<R, C> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<&[u8]>> {
        self.get_mut().poll_fill_with(|inner, room| read(inner, cx, room))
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

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<()>> {
        let sink = self.get_mut();
        ready!(
            sink.poll_write_with(&[], Flush::Finish, |inner, bytes| Pin::new(inner).poll_write(cx, bytes))
        )?;
        Pin::new(sink.get_mut()).poll_shutdown(cx)
    }
}
