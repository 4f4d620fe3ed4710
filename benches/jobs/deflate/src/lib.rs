//! gzip. miniz_oxide and zlib-rs get bare streams, and so are spared the CRC-32 when they decode.

mod isal;

use harness::{Direction, Job, Role, Sample};
use libdeflater::{CompressionLvl, Compressor, Decompressor};
use miniz_oxide::deflate::core as deflate;
use miniz_oxide::inflate::core as inflate;
use zcodecs_deflate::{Decoder, Encoder, Format};

const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

fn libdeflate_encoder(level: u8) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    let mut encoder = Compressor::new(CompressionLvl::new(level.into()).unwrap());
    move |data, output| encoder.gzip_compress(data, output).unwrap()
}

fn libdeflate_decoder(_: &Sample) -> impl FnMut(&[u8], &mut [u8]) -> usize + use<> {
    let mut decoder = Decompressor::new();
    move |data, output| decoder.gzip_decompress(data, output).unwrap()
}

fn our_decoder(_: &Sample) -> impl FnMut(&[u8], &mut [u8]) -> usize + use<> {
    let mut decoder = Decoder::new();
    move |data, output| decoder.decompress(data, output, Format::Gzip).unwrap()
}

fn sirocco_encoder(level: u8) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    let mut encoder =
        sirocco::deflate::Encoder::new(sirocco::Format::Gzip, sirocco::deflate::Level::new(level));
    move |data, output| encoder.compress(data, output, sirocco::deflate::Flush::Finish).output.len()
}

/// Puts gzip's wrapper around an encoder of bare streams.
fn wrapped(mut encode: impl FnMut(&[u8], &mut [u8]) -> usize) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    move |data, output| {
        let (header, body) = output.split_at_mut(HEADER.len());
        header.copy_from_slice(&HEADER);
        let len = encode(data, body);
        let trailer = [libdeflater::crc32(data), data.len() as u32].map(u32::to_le_bytes);
        body[len..len + 8].copy_from_slice(trailer.as_flattened());
        HEADER.len() + len + 8
    }
}

fn our_decoding(name: &str) -> Job {
    Job::new(name, Direction::Decode, |_| libdeflate_encoder(5)).with(Role::Ours, "ours", our_decoder)
}

fn our_encoding(name: &str, level: u8) -> Job {
    Job::new(name, Direction::Encode, libdeflate_decoder).with(Role::Ours, "ours", move |_| {
        let mut encoder = Encoder::new();
        move |data, output| encoder.compress(data, output, Format::Gzip, level).unwrap()
    })
}

fn decode() -> Job {
    our_decoding("gzip decode")
        .with(Role::Peer, "libdeflate", libdeflate_decoder)
        .with(Role::Shown, "zlib-rs", |_| {
            let mut decoder = zlib_rs::Inflate::new(false, 15);
            move |data, output| {
                decoder.reset(false);
                decoder.decompress(&data[HEADER.len()..], output, zlib_rs::InflateFlush::Finish).unwrap();
                decoder.total_out() as usize
            }
        })
        .with(Role::Shown, "miniz_oxide", |_| {
            let mut decoder = Box::<inflate::DecompressorOxide>::default();
            move |data, output| {
                decoder.init();
                let flags = inflate::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
                inflate::decompress(&mut decoder, &data[HEADER.len()..], output, 0, flags).2
            }
        })
}

fn encode(level: u8) -> Job {
    our_encoding(&format!("gzip encode {level}"), level)
        .with(Role::Peer, "libdeflate", move |_| libdeflate_encoder(level))
        .with(Role::Shown, "sirocco", move |_| sirocco_encoder(level))
        .with(Role::Shown, "zlib-rs", move |_| {
            let mut encoder = zlib_rs::Deflate::new(level.into(), false, 15);
            wrapped(move |data, output| {
                encoder.reset();
                encoder.compress(data, output, zlib_rs::DeflateFlush::Finish).unwrap();
                encoder.total_out() as usize
            })
        })
        .with(Role::Shown, "miniz_oxide", move |_| {
            let flags = deflate::create_comp_flags_from_zip_params(level.into(), 0, 0);
            let mut encoder = Box::new(deflate::CompressorOxide::new(flags));
            wrapped(move |data, output| {
                encoder.reset();
                deflate::compress(&mut encoder, data, output, deflate::TDEFLFlush::Finish).2
            })
        })
}

/// The peers that are faster than libdeflate have rows of their own. At level 1, both also compress less.
pub fn jobs() -> Vec<Job> {
    vec![
        decode(),
        our_decoding("gzip decode beside sirocco").with(Role::Peer, "sirocco", |_| {
            let mut decoder = Box::new(sirocco::inflate::Decoder::new(sirocco::Format::Gzip));
            move |data, output| decoder.decompress(data, output, true).unwrap().output.len()
        }),
        encode(1),
        our_encoding("gzip encode 1 beside sirocco", 1).with(Role::Peer, "sirocco", |_| sirocco_encoder(1)),
        our_encoding("gzip encode 1 beside ISA-L", 1).with(Role::Peer, "ISA-L", |_| isal::encoder()),
        encode(5),
        encode(9),
    ]
}
