//! zfp beside the C library, on the arrays whose type that library has.

mod libzfp;

use harness::{Direction, Job, Role, Sample};
use zcodecs_zfp::{Decoder, Encoder, Mode, NumberType, Settings};

fn number_type(sample: &Sample) -> Option<NumberType> {
    match &*sample.data_type {
        "int32" => Some(NumberType::I32),
        "int64" => Some(NumberType::I64),
        "float32" => Some(NumberType::F32),
        "float64" => Some(NumberType::F64),
        _ => None,
    }
}

fn settings(sample: &Sample, mode: Mode) -> Settings {
    Settings::new(number_type(sample).unwrap(), &sample.chunk_shape, mode).unwrap()
}

fn suits_reversible(sample: &Sample) -> bool {
    number_type(sample).is_some()
}

const ACCURACY: Mode = Mode::FixedAccuracy(0.01);

/// The lossy modes cannot hold NaN, and we refuse a chunk whose huge values would break the tolerance.
fn suits_lossy(sample: &Sample) -> bool {
    let fits = |chunk: &Vec<u8>| zcodecs_zfp::compress(chunk, settings(sample, ACCURACY)).is_ok();
    suits_reversible(sample) && sample.chunks.iter().all(fits)
}

fn pair(name: &str, mode: Mode) -> [Job; 2] {
    let peer_encoder = move |sample: &Sample| {
        let mut context = libzfp::Context::new(sample, mode);
        move |input: &[u8], output: &mut [u8]| context.compress(input, output)
    };
    let peer_decoder = move |sample: &Sample| {
        let mut context = libzfp::Context::new(sample, mode);
        move |input: &[u8], output: &mut [u8]| context.decompress(input, output)
    };
    let decode = Job::new(format!("zfp decode {name}"), Direction::Decode, peer_encoder)
        .with(Role::Ours, "ours", move |sample| {
            let settings = settings(sample, mode);
            move |input: &[u8], output: &mut [u8]| Decoder::new().decompress(input, output, settings).unwrap()
        })
        .with(Role::Peer, "libzfp", peer_decoder);
    let encode = Job::new(format!("zfp encode {name}"), Direction::Encode, peer_decoder)
        .with(Role::Ours, "ours", move |sample| {
            let settings = settings(sample, mode);
            move |input: &[u8], output: &mut [u8]| Encoder::new().compress(input, output, settings).unwrap()
        })
        .with(Role::Peer, "libzfp", peer_encoder);
    [decode, encode].map(|job| {
        if mode == Mode::Reversible { job.only(suits_reversible) } else { job.only(suits_lossy).lossy() }
    })
}

pub fn jobs() -> Vec<Job> {
    let modes =
        [("reversible", Mode::Reversible), ("accuracy 0.01", ACCURACY), ("rate 8", Mode::FixedRate(8.0))];
    modes.into_iter().flat_map(|(name, mode)| pair(name, mode)).collect()
}
