//! pcodec beside pco, at the default level.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use harness::{Direction, Job, Role, Sample};
use pco::data_types::Number;
use pco::{ChunkConfig, standalone};
use zcodecs_pcodec::{Decoder, Encoder, NumberType, Settings};

type Code = fn(&[u8], &mut [u8]) -> usize;

fn pco_compress<T: Number + Pod>(input: &[u8], output: &mut [u8]) -> usize {
    let (config, room) = (ChunkConfig::default().with_enable_8_bit(true), output.len());
    room - standalone::simple_compress_into(cast_slice::<_, T>(input), &config, output).unwrap().len()
}

fn pco_decompress<T: Number + Pod>(input: &[u8], output: &mut [u8]) -> usize {
    standalone::simple_decompress_into::<T>(input, cast_slice_mut(output)).unwrap().n_processed
        * size_of::<T>()
}

/// Our name for the array's type, and pco's encoder and decoder for it. Each type adds seconds to the build.
fn typed(sample: &Sample) -> (NumberType, Code, Code) {
    match &*sample.data_type {
        "uint8" => (NumberType::U8, pco_compress::<u8>, pco_decompress::<u8>),
        "uint16" => (NumberType::U16, pco_compress::<u16>, pco_decompress::<u16>),
        "uint32" => (NumberType::U32, pco_compress::<u32>, pco_decompress::<u32>),
        "uint64" => (NumberType::U64, pco_compress::<u64>, pco_decompress::<u64>),
        "int16" => (NumberType::I16, pco_compress::<i16>, pco_decompress::<i16>),
        "int32" => (NumberType::I32, pco_compress::<i32>, pco_decompress::<i32>),
        "int64" => (NumberType::I64, pco_compress::<i64>, pco_decompress::<i64>),
        "float32" => (NumberType::F32, pco_compress::<f32>, pco_decompress::<f32>),
        "float64" => (NumberType::F64, pco_compress::<f64>, pco_decompress::<f64>),
        other => panic!("add the data type {other} to the pcodec jobs"),
    }
}

pub fn jobs() -> Vec<Job> {
    let (peer_encoder, peer_decoder) = (|sample: &Sample| typed(sample).1, |sample: &Sample| typed(sample).2);
    let decode = Job::new("pcodec decode", Direction::Decode, peer_encoder)
        .with(Role::Ours, "ours", |sample| {
            let (mut decoder, number_type) = (Decoder::new(), typed(sample).0);
            move |input: &[u8], output: &mut [u8]| decoder.decompress(input, output, number_type).unwrap()
        })
        .with(Role::Peer, "pco", peer_decoder);
    let encode = Job::new("pcodec encode", Direction::Encode, peer_decoder)
        .with(Role::Ours, "ours", |sample| {
            let (mut encoder, number_type) = (Encoder::new(), typed(sample).0);
            move |input: &[u8], output: &mut [u8]| {
                encoder.compress(input, output, number_type, Settings::default()).unwrap()
            }
        })
        .with(Role::Peer, "pco", peer_encoder);
    vec![decode, encode]
}
