//! Every adapter, around a pipe that takes a few bytes at a time and is often not ready.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use futures::executor::block_on;
use zcodecs::deflate::{self, Format, StreamDecoder, StreamEncoder};
use zcodecs_stream::embedded;
use zcodecs_stream::io::{DecodingWriter, EncodingReader, ExactReader, Reader, Writer};
use zcodecs_test_support::{Random, mixed};

struct Pipe {
    bytes: Vec<u8>,
    read: usize,
    random: Random,
}

fn pipe(bytes: &[u8]) -> Pipe {
    Pipe { bytes: bytes.into(), read: 0, random: Random(1) }
}

impl Pipe {
    fn most(&mut self, len: usize) -> io::Result<usize> {
        if self.random.below(3) == 0 {
            Err(ErrorKind::WouldBlock.into())
        } else {
            Ok(self.random.magnitude(16).min(len))
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let most = self.most(output.len())?;
        (&self.bytes[self.read..]).read(&mut output[..most]).inspect(|len| self.read += len)
    }
}

impl Write for Pipe {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        let most = self.most(input.len())?;
        self.bytes.write(&input[..most])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.most(0).map(drop)
    }
}

fn polled<T>(result: io::Result<T>, cx: &Context) -> Poll<io::Result<T>> {
    cx.waker().wake_by_ref();
    result.map_or(Poll::Pending, |value| Poll::Ready(Ok(value)))
}

impl futures::AsyncRead for Pipe {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, output: &mut [u8]) -> Poll<io::Result<usize>> {
        polled(self.read(output), cx)
    }
}

impl tokio::io::AsyncRead for Pipe {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        output: &mut tokio::io::ReadBuf,
    ) -> Poll<io::Result<()>> {
        polled(self.read(output.initialize_unfilled()).map(|len| output.advance(len)), cx)
    }
}

macro_rules! async_write {
    ($name:path, $close:ident) => {
        impl $name for Pipe {
            fn poll_write(
                mut self: Pin<&mut Self>,
                cx: &mut Context,
                input: &[u8],
            ) -> Poll<io::Result<usize>> {
                polled(self.write(input), cx)
            }

            fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
                polled(self.flush(), cx)
            }

            fn $close(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
                polled(self.flush(), cx)
            }
        }
    };
}
async_write!(futures::AsyncWrite, poll_close);
async_write!(tokio::io::AsyncWrite, poll_shutdown);

fn retried<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => return result,
        }
    }
}

/// Content that outgrows every buffer, and its gzip stream.
fn sample() -> (Vec<u8>, Vec<u8>) {
    let data = [mixed(1, 300_000), zcodecs_test_support::noise(1, 300_000)].concat();
    let stream = zcodecs_stream::compress(&mut encoder(), &data).unwrap();
    (data, stream)
}

fn encoder() -> StreamEncoder {
    StreamEncoder::new(1).unwrap()
}

fn decoder() -> StreamDecoder {
    StreamDecoder::default()
}

fn read_all(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let (mut all, mut room, mut random) = (Vec::new(), vec![0; 1 << 16], Random(2));
    loop {
        match retried(|| reader.read(&mut room[..random.magnitude(16)]))? {
            0 => return Ok(all),
            len => all.extend(&room[..len]),
        }
    }
}

fn write_all(writer: &mut impl Write, mut data: &[u8]) -> io::Result<()> {
    while !data.is_empty() {
        data = &data[retried(|| writer.write(&data[..data.len().min(5000)]))?..];
    }
    Ok(())
}

#[test]
fn blocking_calls_can_be_repeated() {
    let (data, stream) = sample();
    assert!(read_all(Reader::with_decoder(pipe(&stream.repeat(2)), decoder())).unwrap() == data.repeat(2));
    assert!(read_all(EncodingReader::with_encoder(pipe(&data), encoder())).unwrap() == stream);

    let mut writer = Writer::with_encoder(pipe(b""), encoder());
    write_all(&mut writer, &data).unwrap();
    assert!(retried(|| writer.reset(pipe(b""))).unwrap().bytes == stream);
    write_all(&mut writer, b"one\ntwo\n").unwrap();
    retried(|| writer.flush()).unwrap();
    // A reader gives all that was flushed, before it finds the stream cut.
    let mut lines = Reader::with_decoder(&writer.get_ref().bytes[..], decoder()).lines();
    assert_eq!([(); 2].map(|()| lines.next().unwrap().unwrap()), ["one", "two"]);
    assert_eq!(lines.next().unwrap().unwrap_err().kind(), ErrorKind::UnexpectedEof);

    let mut writer = DecodingWriter::with_decoder(pipe(b""), decoder());
    write_all(&mut writer, &stream.repeat(2)).unwrap();
    retried(|| writer.try_finish()).unwrap();
    assert!(writer.get_ref().bytes == data.repeat(2));
}

#[test]
fn no_error_is_hidden() {
    let (data, stream) = sample();
    for cut in [&stream[..0], &stream[..5], &stream[..stream.len() - 1]] {
        assert_eq!(
            read_all(Reader::with_decoder(cut, decoder())).unwrap_err().kind(),
            ErrorKind::UnexpectedEof
        );
        assert_eq!(
            read_all(ExactReader::with_decoder(cut, decoder())).unwrap_err().kind(),
            ErrorKind::UnexpectedEof
        );
        let mut writer = DecodingWriter::with_decoder(Vec::new(), decoder());
        writer.write_all(cut).unwrap();
        assert_eq!(writer.finish().unwrap_err().kind(), ErrorKind::UnexpectedEof);
    }

    let mut file = Vec::new();
    Writer::with_encoder(&mut file, encoder()).write_all(&data).unwrap();
    assert_eq!(
        deflate::decompress(&file, Format::Gzip, usize::MAX).unwrap_err().kind(),
        zcodecs::ErrorKind::Truncated
    );
    let mut disk = [0; 5];
    assert_eq!(
        Writer::with_encoder(&mut disk[..], encoder()).finish().unwrap_err().kind(),
        ErrorKind::WriteZero
    );

    let mut reader = Reader::with_decoder(&stream[..], decoder());
    for _ in 0..2 {
        let error = read_all(reader.output_limit(1000)).unwrap_err();
        assert_eq!(error.downcast::<zcodecs::Error>().unwrap().kind(), zcodecs::ErrorKind::Limit);
    }
}

#[test]
fn what_follows_a_stream_is_kept() {
    for format in [Format::Zlib, Format::Gzip] {
        let bytes = [&deflate::compress(b"content", format, 6).unwrap(), &b"rest"[..]].concat();
        let mut reader = Reader::with_decoder(&bytes[..], StreamDecoder::new(format));
        assert_eq!(read_all(reader.single_member(true)).unwrap(), b"content");
        assert_eq!(reader.read_ahead(), b"rest");

        let mut reader = ExactReader::with_decoder(
            io::BufReader::with_capacity(3, &bytes[..]),
            StreamDecoder::new(format),
        );
        assert_eq!(read_all(reader.single_member(true)).unwrap(), b"content");
        assert_eq!(read_all(reader.into_inner()).unwrap(), b"rest");

        assert!(
            DecodingWriter::with_decoder(Vec::new(), StreamDecoder::new(format)).write_all(&bytes).is_err()
        );
    }
}

macro_rules! async_test {
    ($name:ident, $reads:path, $lines:path, $writes:path, $close:ident) => {
        #[test]
        fn $name() {
            use {$lines as Lines, $reads as Reads, $writes as Writes};
            let ((data, stream), mut all) = (sample(), Vec::new());
            block_on(async {
                let mut reader = Reader::with_decoder(pipe(&stream), decoder());
                Lines::read_until(&mut reader, data[1000], &mut all).await.unwrap();
                Reads::read_to_end(&mut reader, &mut all).await.unwrap();
                Reads::read_to_end(&mut EncodingReader::with_encoder(pipe(&data), encoder()), &mut all)
                    .await
                    .unwrap();
                assert!(all == [&data[..], &stream].concat());
                let mut cut = Reader::with_decoder(pipe(&stream[..99]), decoder());
                assert_eq!(
                    Reads::read_to_end(&mut cut, &mut all).await.unwrap_err().kind(),
                    ErrorKind::UnexpectedEof
                );

                let mut writer =
                    Writer::with_encoder(DecodingWriter::with_decoder(pipe(b""), decoder()), encoder());
                Writes::write_all(&mut writer, &data).await.unwrap();
                Writes::flush(&mut writer).await.unwrap();
                assert!(writer.get_ref().get_ref().bytes == data);
                Writes::$close(&mut writer).await.unwrap();
                assert!(Writes::write(&mut writer, b"late").await.is_err());
            });
        }
    };
}
async_test!(with_futures, futures::AsyncReadExt, futures::AsyncBufReadExt, futures::AsyncWriteExt, close);
async_test!(
    with_tokio,
    tokio::io::AsyncReadExt,
    tokio::io::AsyncBufReadExt,
    tokio::io::AsyncWriteExt,
    shutdown
);

#[test]
fn with_embedded_io() {
    use embedded_io::{Read as Reads, Write as Writes};
    use embedded_io_async::{Read as AsyncReads, Write as AsyncWrites};

    let (data, stream) = sample();
    for len in [1, 2, 256] {
        let (mut buffer, mut output) = (vec![0; len], vec![0; data.len()]);
        let mut reader = embedded::Reader::with_decoder(&stream[..], decoder(), &mut buffer);
        Reads::read_exact(&mut reader, &mut output[..1000]).unwrap();
        block_on(AsyncReads::read_exact(&mut reader, &mut output[1000..])).unwrap();
        assert!(output == data && Reads::read(&mut reader, &mut [0]) == Ok(0));
        reader.reset(&stream[..5]);
        assert!(matches!(Reads::read(&mut reader, &mut [0]), Err(embedded::Error::Stream(_))));

        let mut output = vec![0; stream.len()];
        let mut writer = embedded::Writer::with_encoder(&mut output[..], encoder(), &mut buffer);
        Writes::write_all(&mut writer, &data[..1000]).unwrap();
        block_on(AsyncWrites::write_all(&mut writer, &data[1000..])).unwrap();
        if len == 1 { writer.finish() } else { block_on(writer.finish_async()) }.unwrap();
        assert!(writer.into_inner().is_empty() && output == stream);
    }
}
