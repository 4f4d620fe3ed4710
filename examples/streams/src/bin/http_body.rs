//! `http_body FILE` serves the file to itself with hyper, on the loopback interface, and prints what arrives.
//! Neither side holds more than its buffers.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail};
use futures_util::TryStreamExt;
use http_body_util::{BodyExt, Empty, StreamBody};
use hyper::body::{Body, Bytes, Frame};
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HOST};
use hyper::{Request, Response, client, server};
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::io::{ReaderStream, StreamReader};
use zcodecs::stream::Format;
use zcodecs::stream::io::EncodingReader;
use zcodecs::stream::io::Reader;
use zcodecs::zstd;

/// A response whose body is compressed as hyper asks for it.
async fn respond(path: &str) -> Result<Response<impl Body<Data = Bytes, Error = io::Error> + use<>>> {
    let file = tokio::fs::File::open(path).await?;
    let compressed = EncodingReader::with_encoder(file, zstd::StreamEncoder::new(3)?);
    let body = StreamBody::new(ReaderStream::new(compressed).map_ok(Frame::data));
    Ok(Response::builder().header(CONTENT_ENCODING, "zstd").body(body)?)
}

async fn serve_once(listener: TcpListener, path: &str) -> Result<()> {
    let socket = TokioIo::new(listener.accept().await?.0);
    let service = hyper::service::service_fn(|_| respond(path));
    Ok(server::conn::http1::Builder::new().keep_alive(false).serve_connection(socket, service).await?)
}

async fn download(address: SocketAddr) -> Result<()> {
    let socket = TokioIo::new(TcpStream::connect(address).await?);
    let (mut sender, connection) = client::conn::http1::handshake(socket).await?;
    tokio::spawn(connection);
    let request =
        Request::get("/").header(HOST, address.to_string()).header(ACCEPT_ENCODING, "zstd, gzip, deflate");
    let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;

    let encoding = response.headers().get(CONTENT_ENCODING).context("the body is not compressed")?;
    let format = match &*encoding.to_str()?.to_ascii_lowercase() {
        "zstd" => Format::Zstd,
        "gzip" => Format::Gzip,
        // In HTTP, this name means zlib.
        "deflate" => Format::Zlib,
        other => bail!("the encoding {other:?} was not asked for"),
    };
    let body = StreamReader::new(response.into_body().into_data_stream().map_err(io::Error::other));
    let mut content = Reader::with_decoder(body, format.decoder()?);
    // The server is not trusted with our memory or our disk.
    content.window_limit(8 << 20).output_limit(1 << 30);
    let mut output = tokio::io::stdout();
    tokio::io::copy(&mut content, &mut output).await?;
    Ok(output.flush().await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: http_body FILE")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    tokio::try_join!(serve_once(listener, &path), download(address))?;
    Ok(())
}
