//! gzip. miniz_oxide has no gzip wrapper, so it is spared the CRC-32 when it decodes.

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

fn decode() -> Job {
    Job::new("gzip decode", Direction::Decode, |_| libdeflate_encoder(5))
        .with(Role::Ours, "ours", |_| {
            let mut decoder = Decoder::new();
            move |data, output| decoder.decompress(data, output, Format::Gzip).unwrap()
        })
        .with(Role::Peer, "libdeflate", libdeflate_decoder)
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
    Job::new(format!("gzip encode {level}"), Direction::Encode, libdeflate_decoder)
        .with(Role::Ours, "ours", move |_| {
            let mut encoder = Encoder::new();
            move |data, output| encoder.compress(data, output, Format::Gzip, level).unwrap()
        })
        .with(Role::Peer, "libdeflate", move |_| libdeflate_encoder(level))
        .with(Role::Shown, "miniz_oxide", move |_| {
            let flags = deflate::create_comp_flags_from_zip_params(level.into(), 0, 0);
            let mut encoder = Box::new(deflate::CompressorOxide::new(flags));
            move |data, output| {
                encoder.reset();
                let (header, body) = output.split_at_mut(HEADER.len());
                header.copy_from_slice(&HEADER);
                let len = deflate::compress(&mut encoder, data, body, deflate::TDEFLFlush::Finish).2;
                let trailer = [libdeflater::crc32(data), data.len() as u32].map(u32::to_le_bytes);
                body[len..len + 8].copy_from_slice(trailer.as_flattened());
                HEADER.len() + len + 8
            }
        })
}

pub fn jobs() -> Vec<Job> {
    vec![decode(), encode(1), encode(5), encode(9)]
}
