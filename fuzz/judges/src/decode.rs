//! The judges' decoders.

use std::io::Read;

use bytemuck::{Pod, cast_slice};
use lzma_rust2::{Lzma2Reader, LzmaReader, XzReader};
use miniz_oxide::inflate::{decompress_to_vec_with_limit, decompress_to_vec_zlib_with_limit};
use zfp_rs::{ZfpBitStream, ZfpFieldMut, ZfpHeaderMask, ZfpScalar, ZfpScalarType};

use crate::{Judge, Number, Outcome, ZFP_MAX_PREAMBLE_BITS, ZfpLayout};

const LZMA_MEMORY_KIB: u32 = 2048;

pub fn decode(judge: Judge, stream: &[u8], room: usize) -> Outcome {
    let dictionary = (room as u32).max(4096);
    match judge {
        Judge::Zstd => {
            fill(room, |output| Ok(ruzstd::decoding::FrameDecoder::new().decode_all(stream, output)?))
        }
        Judge::Deflate => Ok(decompress_to_vec_with_limit(stream, room).map_err(|e| e.to_string())?),
        Judge::Zlib => Ok(decompress_to_vec_zlib_with_limit(stream, room).map_err(|e| e.to_string())?),
        Judge::Lz4 => fill(room, |output| {
            Ok(lz4_flex::block::decompress_into(stream, output).map_err(|e| e.to_string())?)
        }),
        Judge::Snappy => fill(room, |output| Ok(snap::raw::Decoder::new().decompress(stream, output)?)),
        Judge::Gzip => read(&mut flate2::bufread::MultiGzDecoder::new(stream), room),
        Judge::Lz4Frame => {
            // It gives nothing at the end of each frame, and for an empty block.
            let (mut reader, mut content) = (lz4_flex::frame::FrameDecoder::new(stream), Vec::new());
            loop {
                let left = reader.get_ref().len();
                content.extend(read(&mut reader, room - content.len())?);
                if [0, left].contains(&reader.get_ref().len()) {
                    return Ok(content);
                }
            }
        }
        Judge::SnappyFrame => read(&mut snap::read::FrameDecoder::new(stream), room),
        Judge::Bz2 => read(&mut bzip2::bufread::MultiBzDecoder::new(stream), room),
        Judge::Xz => read(&mut XzReader::new_mem_limit(stream, true, LZMA_MEMORY_KIB), room),
        Judge::LzmaAlone => read(&mut LzmaReader::new_mem_limit(stream, LZMA_MEMORY_KIB, None)?, room),
        Judge::Lzma1 { lc, lp, pb } => {
            read(&mut LzmaReader::new(stream, u64::MAX, lc, lp, pb, dictionary, None)?, room)
        }
        Judge::Lzma2 => read(&mut Lzma2Reader::new(stream, dictionary, None), room),
        Judge::Pco(Number::I8) => pco::<i8>(stream, room),
        Judge::Pco(Number::I16) => pco::<i16>(stream, room),
        Judge::Pco(Number::I32) => pco::<i32>(stream, room),
        Judge::Pco(Number::I64) => pco::<i64>(stream, room),
        Judge::Pco(Number::U8) => pco::<u8>(stream, room),
        Judge::Pco(Number::U16) => pco::<u16>(stream, room),
        Judge::Pco(Number::U32) => pco::<u32>(stream, room),
        Judge::Pco(Number::U64) => pco::<u64>(stream, room),
        Judge::Pco(Number::F16) => pco::<half::f16>(stream, room),
        Judge::Pco(Number::F32) => pco::<f32>(stream, room),
        Judge::Pco(Number::F64) => pco::<f64>(stream, room),
        Judge::Zfp(scalar @ ZfpScalarType::I32, layout) => zfp::<i32>(stream, scalar, layout, room),
        Judge::Zfp(scalar @ ZfpScalarType::I64, layout) => zfp::<i64>(stream, scalar, layout, room),
        Judge::Zfp(scalar @ ZfpScalarType::F32, layout) => zfp::<f32>(stream, scalar, layout, room),
        Judge::Zfp(scalar @ ZfpScalarType::F64, layout) => zfp::<f64>(stream, scalar, layout, room),
    }
}

fn fill(room: usize, write: impl FnOnce(&mut [u8]) -> Result<usize, Box<dyn std::error::Error>>) -> Outcome {
    let mut output = vec![0; room];
    let len = write(&mut output)?;
    output.truncate(len);
    Ok(output)
}

fn read(reader: &mut dyn Read, room: usize) -> Outcome {
    let mut output = Vec::new();
    reader.take(room as u64).read_to_end(&mut output)?;
    Ok(output)
}

fn pco<T: pco::data_types::Number + Pod>(stream: &[u8], room: usize) -> Outcome {
    let mut numbers = bytemuck::zeroed_vec::<T>(room.div_ceil(size_of::<T>()));
    let progress = pco::standalone::simple_decompress_into(stream, &mut numbers)?;
    Ok(cast_slice(&numbers[..progress.n_processed]).into())
}

fn zfp<T: ZfpScalar + Pod>(stream: &[u8], scalar: ZfpScalarType, layout: ZfpLayout, room: usize) -> Outcome {
    let mut words = stream.to_vec();
    words.resize(stream.len().next_multiple_of(8), 0);
    let mut bits = ZfpBitStream::from_bytes(&words)?;
    let (lengths, config) = match layout {
        ZfpLayout::Given(lengths, config) => (lengths, config),
        ZfpLayout::InHeader => {
            let header = bits.read_header(ZfpHeaderMask::FULL)?;
            header.metadata.map(|field| field.dims).zip(header.config).ok_or("a partial header")?
        }
    };
    let preamble_bits = match scalar {
        _ if config.min_exp() < -1074 => ZFP_MAX_PREAMBLE_BITS,
        ZfpScalarType::F32 => 9,
        ZfpScalarType::F64 => 12,
        _ => 0,
    };
    if config.max_bits() < preamble_bits {
        return Err("zfp-rs departs from libzfp here".into());
    }
    let count: usize = lengths.iter().map(|&len| len.max(1)).product();
    if count * size_of::<T>() > room {
        return Err("no room".into());
    }
    let mut numbers = bytemuck::zeroed_vec::<T>(count);
    bits.decompress(&config, &mut ZfpFieldMut::new(&mut numbers, lengths)?)?;
    Ok(cast_slice(&numbers).into())
}
