//! Long-distance matching beside libzstd: 40 MiB of noise three times, at level 1 with a window of 128 MiB.
//!
//! `cargo run --release -p jobs-zstd-encode --example long`

use std::io::Write;
use std::time::Instant;

use zcodecs_zstd::{Encoder, Settings, Writer, max_compressed_len};
use zstd::stream::raw;
use zstd::zstd_safe::CParameter;

const ROUNDS: usize = 3;
const PIECE: usize = 64 << 10;
const PEER_SETTINGS: [CParameter; 3] =
    [CParameter::EnableLongDistanceMatching(true), CParameter::WindowLog(27), CParameter::ChecksumFlag(true)];

type Contender<'a> = &'a mut dyn FnMut(&mut [u8]) -> usize;

fn race(name: &str, data: &[u8], mut contenders: [Contender; 2]) {
    let mut output = vec![1; max_compressed_len(data.len())];
    let mut results = [(0.0f64, 0.0); 2];
    for round in 0..ROUNDS {
        for (compress, (speed, mebibytes)) in contenders.iter_mut().zip(&mut results) {
            let start = Instant::now();
            let len = compress(&mut output);
            *speed = speed.max(data.len() as f64 / 1e6 / start.elapsed().as_secs_f64());
            *mebibytes = len as f64 / f64::from(1 << 20);
            assert!(round > 0 || zstd::bulk::decompress(&output[..len], data.len()).unwrap() == data);
        }
    }
    let [ours, peer] = results.map(|(speed, mebibytes)| format!("{speed:.0} ({mebibytes:.3})"));
    println!("| {name} | {:.2} | {ours} | {peer} |", results[0].0 / results[1].0);
}

fn main() {
    let data = zcodecs_test_support::noise(1, 40 << 20).repeat(3);
    let settings = Settings::new(1).with_window_log(27).unwrap().with_ldm(true);
    println!("| Job | Speed, of libzstd's | Ours, MB/s (MiB) | libzstd |\n| --- | --- | --- | --- |");

    let mut ours = Encoder::new();
    let mut peer = zstd::bulk::Compressor::new(1).unwrap();
    PEER_SETTINGS.into_iter().for_each(|parameter| peer.set_parameter(parameter).unwrap());
    let mut our_turn = |output: &mut [u8]| ours.compress(&data, output, settings).unwrap();
    let mut its_turn = |output: &mut [u8]| peer.compress_to_buffer(&data, output).unwrap();
    race("zstd long 27, one-shot", &data, [&mut our_turn, &mut its_turn]);

    // A long stream is usually a program's only one, so both start cold.
    let mut our_turn = |output: &mut [u8]| {
        let room = output.len();
        let mut writer = Writer::new(output, settings).unwrap();
        data.chunks(PIECE).for_each(|piece| writer.write_all(piece).unwrap());
        room - writer.finish().unwrap().len()
    };
    let mut its_turn = |output: &mut [u8]| {
        let room = output.len();
        let mut encoder = raw::Encoder::new(1).unwrap();
        PEER_SETTINGS.into_iter().for_each(|parameter| encoder.set_parameter(parameter).unwrap());
        let mut writer = zstd::Encoder::with_encoder(output, encoder);
        data.chunks(PIECE).for_each(|piece| writer.write_all(piece).unwrap());
        room - writer.finish().unwrap().len()
    };
    race("zstd long 27, streaming", &data, [&mut our_turn, &mut its_turn]);
}
