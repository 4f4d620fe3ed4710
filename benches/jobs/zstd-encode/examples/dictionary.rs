//! Short messages with a dictionary, and its training, beside libzstd. Any files that are named are cut into
//! messages of 300 bytes, and tried too.
//!
//! `cargo run --release -p jobs-zstd-encode --example dictionary [FILE]...`

use std::time::{Duration, Instant};

use zcodecs_test_support::Random;
use zcodecs_zstd::{Decoder, Dictionary, Encoder, Settings};
use zstd::bulk::{Compressor, Decompressor};

const MESSAGES: usize = 10_000;
/// The `zstd` command's default.
const DICTIONARY_LEN: usize = 110 << 10;
const ROUNDS: usize = 9;
const SLICE: usize = 20;

/// Words whose ranks are about as uneven as in a language.
fn word(random: &mut Random) -> String {
    let mut letters = Random(random.magnitude(12) as u64);
    (0..3 + letters.below(7)).map(|_| char::from(b"eeettaaooiinnsshrdlucmfwyp"[letters.below(26)])).collect()
}

fn event(r: &mut Random) -> String {
    let text = (0..6 + r.below(8)).map(|_| word(r)).collect::<Vec<_>>().join(" ");
    let (id, time, user, name, region) =
        (r.bits(), 1_790_000_000 + r.below(1 << 20), r.magnitude(16), word(r), r.below(4));
    let (kind, status) =
        (["click", "view", "purchase", "login"][r.below(4)], [200, 200, 200, 404, 500][r.below(5)]);
    format!(
        r#"{{"id":"{id:016x}","time":{time},"type":"{kind}","user":{{"id":{user},"name":"{name}","verified":{}}},"region":"eu-west-{region}","status":{status},"latency_ms":{},"message":"{text}","tags":["{}","{}"],"version":"2.4.1"}}"#,
        r.below(2) == 0,
        r.magnitude(10),
        word(r),
        word(r),
    )
}

/// The time of each contender: the sum of its best for each slice, which is short enough to escape disturbances. A
/// round goes through all the messages, since a CPU learns the branches of a few hundred by heart.
fn race<const N: usize>(count: usize, mut contenders: [&mut dyn FnMut(usize); N]) -> [f64; N] {
    let mut bests = [(); N].map(|()| vec![Duration::MAX; count.div_ceil(SLICE)]);
    for _ in 0..ROUNDS {
        for (run, bests) in contenders.iter_mut().zip(&mut bests) {
            for (start, best) in (0..).step_by(SLICE).zip(bests) {
                let clock = Instant::now();
                (start..count.min(start + SLICE)).for_each(&mut **run);
                *best = clock.elapsed().min(*best);
            }
        }
    }
    bests.map(|bests| bests.iter().sum::<Duration>().as_secs_f64())
}

fn compare(name: &str, all: &[Vec<u8>]) {
    let samples: Vec<_> =
        all.iter().enumerate().filter(|(index, _)| index % 3 != 0).map(|(_, sample)| sample).collect();
    let messages: Vec<_> = all.iter().step_by(3).collect();
    let bytes: usize = messages.iter().map(|message| message.len()).sum();
    let peer_len = |level, dictionary: &[u8]| {
        let mut peer = Compressor::with_dictionary(level, dictionary).unwrap();
        messages.iter().map(|message| peer.compress(message).unwrap().len()).sum::<usize>() as f64
    };
    for len in [DICTIONARY_LEN, 16 << 10] {
        let clock = Instant::now();
        let (ours, our_time) = (Dictionary::train(&samples, len).unwrap(), clock.elapsed());
        let (theirs, both_times) = (zstd::dict::from_samples(&samples, len).unwrap(), clock.elapsed());
        let speed = (both_times - our_time).as_secs_f64() / our_time.as_secs_f64();
        let size = peer_len(3, ours.as_bytes()) / peer_len(3, &theirs);
        println!("| {name} | train {} KiB, judged by libzstd | {speed:.2} | {size:.3} | |", len >> 10);
    }

    let stored = zstd::dict::from_samples(&samples, DICTIONARY_LEN).unwrap();
    let dictionary = Dictionary::new(&stored).unwrap();
    let (mut encoder, mut decoder) = (Encoder::new(), Decoder::new());
    let mut peer_decoder = Decompressor::with_dictionary(&stored).unwrap();
    let (mut output, mut peer_output) = ([0; 4096], [0; 4096]);
    for level in [-1, 1, 3, 5, 9, 15, 19] {
        let mut peer = Compressor::with_dictionary(level, &stored).unwrap();
        let settings = Settings::new(level).with_checksum(false);
        let mut encode = |message: &[u8], output: &mut [u8]| {
            encoder.compress_with_dictionary(message, output, settings, &dictionary).unwrap()
        };
        let mut len = 0;
        for &message in &messages {
            let frame_len = encode(message, &mut output);
            assert!(peer_decoder.decompress(&output[..frame_len], 4096).unwrap() == *message);
            len += frame_len;
        }
        let [ours, theirs] = race(
            messages.len(),
            [&mut |index| _ = encode(messages[index], &mut output), &mut |index| {
                peer.compress_to_buffer(messages[index], &mut peer_output[..]).unwrap();
            }],
        );
        let (size, ratio) = (len as f64 / peer_len(level, &stored), bytes as f64 / len as f64);
        println!("| {name} | encode, level {level} | {:.2} | {size:.3} | {ratio:.2} |", theirs / ours);
    }
    let mut peer = Compressor::with_dictionary(3, &stored).unwrap();
    let frames: Vec<_> = messages.iter().map(|message| peer.compress(message).unwrap()).collect();
    let [ours, theirs] = race(
        frames.len(),
        [
            &mut |index| {
                _ = decoder.decompress_with_dictionary(&frames[index], &mut output, &dictionary).unwrap()
            },
            &mut |index| _ = peer_decoder.decompress_to_buffer(&frames[index], &mut peer_output[..]).unwrap(),
        ],
    );
    println!("| {name} | decode | {:.2} | | |", theirs / ours);
}

fn main() {
    println!(
        "| Messages | Job | Speed, of libzstd's | Size, of libzstd's | Ratio |\n| --- | --- | --- | --- | --- |"
    );
    let mut random = Random(1);
    compare("JSON events", &(0..MESSAGES).map(|_| event(&mut random).into_bytes()).collect::<Vec<_>>());
    for path in std::env::args().skip(1) {
        let bytes = std::fs::read(&path).unwrap();
        compare(&path, &bytes.chunks(300).take(MESSAGES).map(Vec::from).collect::<Vec<_>>());
    }
}
