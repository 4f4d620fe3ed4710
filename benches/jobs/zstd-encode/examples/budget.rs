//! The ratios of a stream at level 1 within each budget, on the corpus that `benches/run` fetches.
//!
//! `cargo run --release -p jobs-zstd-encode --example budget`

use harness::corpus;
use zcodecs_zstd::{Encode, Flush, Settings, StreamEncoder, max_compressed_len};

fn ratio(chunks: &[Vec<u8>], settings: Settings) -> f64 {
    let (mut before, mut after) = (0, 0);
    for chunk in chunks {
        let mut frame = vec![0; max_compressed_len(chunk.len())];
        let mut encoder = StreamEncoder::new(settings).unwrap();
        after += encoder.encode(chunk, &mut frame, Flush::Finish).unwrap().produced;
        before += chunk.len();
    }
    before as f64 / after as f64
}

fn main() {
    let samples = corpus::load(&corpus::cache().join("corpus")).unwrap();
    let level = Settings::new(1);
    let budgets =
        [level.with_budget(24 << 10), level.with_budget(64 << 10), level.with_budget(256 << 10), level];
    let print = |name: &str, ratios: [f64; 4]| {
        println!("| {name} | {} |", ratios.map(|ratio| format!("{ratio:.2}")).join(" | "));
    };
    println!("| Array | 24 KiB | 64 KiB | 256 KiB | No budget |\n| --- | ---: | ---: | ---: | ---: |");
    let mut logs = [0.0; 4];
    for sample in &samples {
        let ratios = budgets.map(|settings| ratio(&sample.chunks, settings));
        logs.iter_mut().zip(ratios).for_each(|(sum, ratio)| *sum += ratio.ln());
        print(&sample.name, ratios);
    }
    print("Mean", logs.map(|sum| (sum / samples.len() as f64).exp()));
}
