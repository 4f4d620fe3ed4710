//! Streams with buffers of 64 KiB, beside the peers' streams, our one call, and our `std::io` adapters.
//!
//! Each chunk is a stream. Where a peer cannot reuse its memory for the next, we do not either, and so the last two
//! contenders, which always do, have the advantage there.

mod peers;
mod pieces;

use harness::{Coder, Direction, Job, ONE_CALL, Role};
use zcodecs_deflate::Format::Gzip;
use zcodecs_lz4::{Mode, frame as lz4};
use zcodecs_snappy::frame as snappy;
use zcodecs_stream::io::{Reader, Writer};
use zcodecs_stream::{Decode, Encode};
use {zcodecs_bz2 as bz2, zcodecs_deflate as deflate, zcodecs_lzma as lzma, zcodecs_zstd as zstd};

/// Whether the peer, and so our stream, starts each stream in the last one's memory.
#[derive(Clone, Copy, PartialEq)]
enum Memory {
    Reused,
    New,
}

trait Make<T>: Fn() -> T + Copy + 'static {}
impl<T, F: Fn() -> T + Copy + 'static> Make<T> for F {}

/// A format's peer, in both directions.
#[derive(Clone, Copy)]
struct Peer<E, D> {
    name: &'static str,
    encoder: E,
    decoder: D,
}

impl<E: Make<Coder>, D: Make<Coder>> Peer<E, D> {
    fn encode<S: Encode + 'static, C: FnMut(&[u8], &mut [u8]) -> usize + 'static>(
        self,
        name: &str,
        memory: Memory,
        stream: impl Make<S>,
        one_call: impl Make<C>,
    ) -> Job {
        Job::new(name, Direction::Encode, move |_| (self.decoder)())
            .with(Role::Ours, "ours", move |_| {
                let mut kept = stream();
                move |input, output| match memory {
                    Memory::Reused => pieces::encode(&mut kept, input, output),
                    Memory::New => pieces::encode(&mut stream(), input, output),
                }
            })
            .with(Role::Peer, self.name, move |_| (self.encoder)())
            .with(Role::Shown, ONE_CALL, move |_| one_call())
            .with(Role::Shown, "Writer", move |_| {
                let mut kept = stream();
                move |input, output| {
                    kept.reset();
                    output.len()
                        - pieces::write(Writer::with_encoder(output, &mut kept), input)
                            .finish()
                            .unwrap()
                            .len()
                }
            })
    }

    fn decode<S: Decode + 'static, C: FnMut(&[u8], &mut [u8]) -> usize + 'static>(
        self,
        name: &str,
        memory: Memory,
        stream: impl Make<S>,
        one_call: impl Make<C>,
    ) -> Job {
        Job::new(name, Direction::Decode, move |_| (self.encoder)())
            .with(Role::Ours, "ours", move |_| {
                let mut kept = stream();
                move |input, output| match memory {
                    Memory::Reused => pieces::decode(&mut kept, input, output),
                    Memory::New => pieces::decode(&mut stream(), input, output),
                }
            })
            .with(Role::Peer, self.name, move |_| (self.decoder)())
            .with(Role::Shown, ONE_CALL, move |_| one_call())
            .with(Role::Shown, "Reader", move |_| {
                let mut kept = stream();
                move |input, output| {
                    kept.reset();
                    pieces::read(Reader::with_decoder(input, &mut kept), output)
                }
            })
    }
}

/// Makes coders that call a method of one reused `Encoder` or `Decoder`.
macro_rules! one_call {
    ($coder:ty, $method:ident $(, $argument:expr)*) => {
        move || {
            let mut coder = <$coder>::new();
            move |input: &[u8], output: &mut [u8]| coder.$method(input, output $(, $argument)*).unwrap()
        }
    };
}

pub fn jobs() -> Vec<Job> {
    use Memory::{New, Reused};
    let flate2 = |level| Peer {
        name: "flate2",
        encoder: move || peers::gzip_encoder(level),
        decoder: peers::gzip_decoder,
    };
    let libzstd = |level| Peer {
        name: "zstd",
        encoder: move || peers::zstd_encoder(level),
        decoder: peers::zstd_decoder,
    };
    let lz4_flex = Peer { name: "lz4_flex", encoder: peers::lz4_encoder, decoder: peers::lz4_decoder };
    let snap = Peer { name: "snap", encoder: peers::snappy_encoder, decoder: peers::snappy_decoder };
    let bzip2 = Peer { name: "bzip2", encoder: || peers::bz2_encoder(9), decoder: peers::bz2_decoder };
    let liblzma = Peer { name: "liblzma", encoder: || peers::xz(Some(1)), decoder: || peers::xz(None) };

    let gzip_encode = |level: u8| {
        let stream = move || deflate::StreamEncoder::new(level).unwrap();
        let one_call = one_call!(deflate::Encoder, compress, Gzip, level);
        flate2(level.into()).encode(&format!("gzip stream encode {level}"), Reused, stream, one_call)
    };
    let zstd_encode = |level: i32| {
        let stream = move || zstd::StreamEncoder::new(level).unwrap();
        libzstd(level).encode(
            &format!("zstd stream encode {level}"),
            Reused,
            stream,
            one_call!(zstd::Encoder, compress, level),
        )
    };
    let (fast, preset) = (Mode::default(), lzma::Settings::new(1).unwrap());
    vec![
        flate2(6).decode(
            "gzip stream decode",
            New,
            || deflate::StreamDecoder::new(Gzip),
            one_call!(deflate::Decoder, decompress, Gzip),
        ),
        gzip_encode(1),
        gzip_encode(6),
        libzstd(3).decode(
            "zstd stream decode",
            Reused,
            zstd::StreamDecoder::new,
            one_call!(zstd::Decoder, decompress),
        ),
        zstd_encode(1),
        zstd_encode(3),
        lz4_flex.decode(
            "lz4 stream decode",
            New,
            lz4::StreamDecoder::new,
            one_call!(lz4::Decoder, decompress),
        ),
        lz4_flex.encode(
            "lz4 stream encode",
            New,
            move || lz4::StreamEncoder::new(fast).unwrap(),
            one_call!(lz4::Encoder, compress, fast),
        ),
        snap.decode(
            "snappy stream decode",
            New,
            snappy::StreamDecoder::new,
            one_call!(snappy::Decoder, decompress),
        ),
        snap.encode(
            "snappy stream encode",
            New,
            snappy::StreamEncoder::new,
            one_call!(snappy::Encoder, compress),
        ),
        bzip2.decode("bz2 stream decode", New, bz2::StreamDecoder::new, one_call!(bz2::Decoder, decompress)),
        bzip2.encode(
            "bz2 stream encode 9",
            New,
            || bz2::StreamEncoder::new(9).unwrap(),
            one_call!(bz2::Encoder, compress, 9),
        ),
        liblzma.decode(
            "xz stream decode",
            New,
            lzma::StreamDecoder::new,
            one_call!(lzma::Decoder, decompress),
        ),
        liblzma.encode(
            "xz stream encode 1",
            New,
            move || lzma::StreamEncoder::new(preset).unwrap(),
            one_call!(lzma::Encoder, compress, preset),
        ),
    ]
}
