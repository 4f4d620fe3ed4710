//! Measures how time and memory grow from a chunk to one of ten times its size, and prints a table.
//!
//! Usage: `cargo run -p zcodecs-library-tests --example growth [MIB [ROW...]]`. The smaller size is 1 MiB by default.

mod inputs;

use cpu_time::ThreadTime;
use inputs::{INPUTS, generate};
use zcodecs::json::{Value, json};
use zcodecs::{ArrayBytes, DataType, lz4, zstd};
use zcodecs_library_tests::*;

enum Subject {
    Chain(Value),
    /// Settings that no chain has: how to compress, and how to decompress.
    Plain(fn(&[u8]) -> zcodecs::Result<Vec<u8>>, fn(&[u8], usize) -> zcodecs::Result<Vec<u8>>),
}

fn subjects() -> Vec<(String, Subject)> {
    let after_bytes =
        |name: &str, configuration| Subject::Chain(json!([little(), codec(name, configuration)]));
    let mut subjects = Vec::new();
    for (name, key, levels) in [
        ("zstd", "level", &[1, 3, 5, 12, 16, 19][..]),
        ("gzip", "level", &[1, 6, 9]),
        ("numcodecs.lzma", "preset", &[1, 6]),
        ("numcodecs.bz2", "level", &[9]),
        ("numcodecs.lz4", "acceleration", &[1]),
    ] {
        let short = name.trim_start_matches("numcodecs.");
        subjects.extend(
            levels.iter().map(|level| (format!("{short} {level}"), after_bytes(name, json!({ key: level })))),
        );
    }
    let others = [
        ("lz4hc 9", Subject::Plain(|data| lz4::compress(data, lz4::Mode::High(9)), lz4::decompress)),
        ("lz4hc 12", Subject::Plain(|data| lz4::compress(data, lz4::Mode::High(12)), lz4::decompress)),
        ("snappy", Subject::Plain(zcodecs::snappy::compress, zcodecs::snappy::decompress)),
        (
            "blosclz 9",
            Subject::Plain(|data| zcodecs::blosclz::compress(data, 9), zcodecs::blosclz::decompress),
        ),
        (
            "zstd 3, long",
            Subject::Plain(
                |data| zstd::compress(data, zstd::Settings::new(3).with_ldm(true)),
                zstd::decompress,
            ),
        ),
        (
            "pcodec lookback",
            Subject::Chain(json!([codec("numcodecs.pcodec", json!({ "delta_spec": "try_lookback" }))])),
        ),
        ("blosc", after_bytes("numcodecs.blosc", json!({}))),
        ("shard of 1 KiB chunks", Subject::Chain(json!([shard(&[256], json!([little(), zstd()]))]))),
    ];
    subjects.extend(others.map(|(name, subject)| (name.into(), subject)));
    subjects
}

#[derive(Clone, Copy)]
struct Cost {
    /// The best of as many runs as fit in 50 ms.
    seconds: f64,
    /// The most that is allocated at once, with the result.
    bytes: f64,
}

fn cost<T>(work: impl Fn() -> T) -> (Cost, T) {
    let (first, mut seconds) = (ThreadTime::now(), f64::MAX);
    loop {
        let (start, mut result) = (ThreadTime::now(), None);
        let bytes = allocations(|| result = Some(work())).peak as f64;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_millis() >= 50 {
            return (Cost { seconds, bytes }, result.unwrap());
        }
    }
}

/// The costs of encoding and of decoding, each with new tables.
fn measure(subject: &Subject, data: &[u8]) -> [Cost; 2] {
    match subject {
        Subject::Plain(compress, decompress) => {
            let (encoding, encoded) = cost(|| compress(data).unwrap());
            let (decoding, decoded) = cost(|| decompress(&encoded, data.len()).unwrap());
            assert!(decoded == data);
            [encoding, decoding]
        }
        Subject::Chain(codecs) => {
            let chain = bind(codecs, &spec(&[data.len() / 4], DataType::UINT32));
            let chunk = ArrayBytes::from_bytes(chain.spec().shape(), DataType::UINT32, data.into()).unwrap();
            let scratch = || scratch_with(|options| options.concurrent_target = 1);
            let (encoding, encoded) = cost(|| {
                let mut buffer = Vec::new();
                let len = chain.encode_with(&chunk.view(), &mut buffer, &mut scratch()).unwrap().len();
                buffer.truncate(len);
                buffer
            });
            let (decoding, decoded) = cost(|| {
                let mut decoded = ArrayBytes::filled(chain.spec()).unwrap();
                chain.decode_into(&encoded, &mut decoded.view_mut(), &mut scratch()).unwrap();
                decoded
            });
            assert!(decoded == chunk);
            [encoding, decoding]
        }
    }
}

fn main() {
    let size = std::env::args().nth(1).map_or(1, |mib| mib.parse().expect("a number of MiB")) << 20;
    let rows: Vec<_> = std::env::args().skip(2).collect();
    println!(
        "| Codec | Ordinary: encode, decode | Worst input | Beside ordinary | Worst: encode, decode | Memory |"
    );
    println!("| --- | ---: | --- | ---: | ---: | ---: |");
    for (name, subject) in subjects().iter().filter(|(name, _)| rows.is_empty() || rows.contains(name)) {
        let at = |input: usize, len: usize| measure(subject, &generate(INPUTS[input].1, len));
        let usual: Vec<_> = (0..INPUTS.len()).map(|input| at(input, size)).collect();
        // The worst input is the one that would be slowest at the large size if it went on growing as it has.
        let outlook: Vec<_> = (0..INPUTS.len())
            .map(|input| usual[input][0].seconds.powi(2) / at(input, size / 8)[0].seconds)
            .collect();
        let worst = (1..INPUTS.len()).max_by(|&a, &b| outlook[a].total_cmp(&outlook[b])).unwrap();

        let mut memory = 0f64;
        let [ordinary, slow] = [0, worst].map(|input| {
            let (small, large) = (usual[input], at(input, 10 * size));
            memory = memory.max(large[0].bytes / small[0].bytes).max(large[1].bytes / small[1].bytes);
            format!("{:.1}, {:.1}", large[0].seconds / small[0].seconds, large[1].seconds / small[1].seconds)
        });
        let slowdown = usual[worst][0].seconds / usual[0][0].seconds;
        println!("| {name} | {ordinary} | {} | {slowdown:.1} | {slow} | {memory:.1} |", INPUTS[worst].0);
        let times =
            INPUTS.iter().zip(&usual).map(|((name, _), cost)| format!("{name} {:.1}", cost[0].seconds * 1e3));
        eprintln!("{name}, ms to encode the smaller size: {}", times.collect::<Vec<_>>().join(", "));
    }
}
