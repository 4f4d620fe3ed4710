//! The judges' encoders, which make seeds with parts of each format that we never write.

use std::io::{Read, Write};

use bytemuck::Pod;
use lzma_rust2::{FilterType, Lzma2Options, Lzma2Writer, LzmaOptions, LzmaWriter, XzOptions, XzWriter};
use pco::{ChunkConfig, DeltaSpec, ModeSpec};

use crate::{Judge, Number, Outcome};

pub fn encode(judge: Judge, data: &[u8], mut choices: u32) -> Outcome {
    let mut below = |end: u32| {
        let choice = choices % end;
        choices /= end;
        choice
    };
    let lzma_options = LzmaOptions { dict_size: 4096, ..LzmaOptions::with_preset(0) };
    let mut stream = Vec::new();
    match judge {
        Judge::Deflate => stream = miniz_oxide::deflate::compress_to_vec(data, below(10) as u8),
        Judge::Zlib => stream = miniz_oxide::deflate::compress_to_vec_zlib(data, below(10) as u8),
        Judge::Lz4 => stream = lz4_flex::block::compress(data),
        Judge::Gzip => {
            let header = flate2::GzBuilder::new().filename("name").comment("comment").extra(*b"ab\0\0");
            header.buf_read(data, flate2::Compression::new(below(10))).read_to_end(&mut stream)?;
        }
        Judge::Lz4Frame => {
            use lz4_flex::frame::{BlockMode, FrameEncoder, FrameInfo};
            let info = FrameInfo::new()
                .block_mode([BlockMode::Linked, BlockMode::Independent][below(2) as usize])
                .block_checksums(below(2) == 0)
                .content_checksum(below(2) == 0)
                .content_size((below(2) == 0).then_some(data.len() as u64));
            // A skippable frame comes first.
            stream.extend(b"\x5a\x2a\x4d\x18\x02\0\0\0no".iter().take(10 * below(2) as usize));
            let mut writer = FrameEncoder::with_frame_info(info, stream);
            for piece in data.chunks(data.len() / 4 + 1) {
                writer.write_all(piece)?;
                writer.flush()?;
            }
            stream = writer.finish()?;
        }
        Judge::SnappyFrame => {
            snap::read::FrameEncoder::new(data).read_to_end(&mut stream)?;
            // Padding.
            stream.extend(b"\xfe\x02\0\0\0\0".iter().take(6 * below(2) as usize));
        }
        Judge::Snappy => stream = snap::raw::Encoder::new().compress_vec(data)?,
        Judge::Bz2 => {
            _ = bzip2::bufread::BzEncoder::new(data, bzip2::Compression::fast()).read_to_end(&mut stream)?
        }
        Judge::Xz => {
            let mut options = XzOptions { lzma_options, ..XzOptions::with_preset(0) };
            options.set_block_size(4096.try_into().ok());
            for _ in 0..below(4) {
                let filters = [(FilterType::Delta, 3), (FilterType::BcjX86, 0), (FilterType::BcjX86, 64)];
                let (filter, property) = filters[below(3) as usize];
                options.prepend_pre_filter(filter, property);
            }
            let mut writer = XzWriter::new(stream, options)?;
            writer.write_all(data)?;
            stream = writer.finish()?;
        }
        Judge::LzmaAlone => {
            let mut writer =
                LzmaWriter::new(stream, &lzma_options, true, below(2) == 0, Some(data.len() as u64))?;
            writer.write_all(data)?;
            stream = writer.finish()?;
        }
        Judge::Lzma2 => {
            let options = Lzma2Options { lzma_options, chunk_size: 4096.try_into().ok() };
            let mut writer = Lzma2Writer::new(stream, options);
            for piece in data.chunks(data.len() / 4 + 1) {
                writer.write_all(piece)?;
                writer.flush()?;
            }
            stream = writer.finish()?;
        }
        // Each type costs seconds of build time, so these stand for the rest.
        Judge::Pco(Number::U16) => return pco::<u16>(data, ModeSpec::TryIntMult(10), &mut below),
        Judge::Pco(Number::F32) => {
            let mode = if below(2) == 0 { ModeSpec::TryFloatMult(0.1) } else { ModeSpec::TryFloatQuant(5) };
            return pco::<f32>(data, mode, &mut below);
        }
        _ => return Err("no encoder".into()),
    }
    Ok(stream)
}

fn pco<T: pco::data_types::Number + Pod>(
    data: &[u8],
    mode: ModeSpec,
    below: &mut dyn FnMut(u32) -> u32,
) -> Outcome {
    let mode = [mode, ModeSpec::Classic, ModeSpec::TryDict][below(3) as usize].clone();
    let deltas =
        [DeltaSpec::TryConsecutive(0), DeltaSpec::TryLookback, DeltaSpec::TryConv1(1 + below(6) as usize)];
    let config =
        ChunkConfig::default().with_mode_spec(mode).with_delta_spec(deltas[below(3) as usize].clone());
    Ok(pco::standalone::simple_compress(&bytemuck::pod_collect_to_vec::<u8, T>(data), &config)?)
}
