//! Pushes a long stream through both sides, and checks its bytes and that memory stays flat.
//!
//! `cargo run --release -p zcodecs-zstd --example long_stream -- GIB [WINDOW_LOG]`
//!
//! It uses level 1 with long-distance matching. `WINDOW_LOG` is 27 unless given.

use std::error::Error;

use allocation_counter::measure;
use zcodecs_test_support::{Random, mixed};
use zcodecs_zstd::{Settings, StreamDecoder, StreamEncoder};

const MIB: u64 = 1 << 20;
const LONGEST_PIECE_LOG: usize = 18;
/// What both sides together may need besides their windows, at a `WINDOW_LOG` up to 27.
const FIXED_MEMORY: u64 = 16 * MIB;

struct Pipe {
    /// The stream is made of slices of this, so it has repeats at every distance.
    pool: Vec<u8>,
    random: Random,
    encoder: StreamEncoder,
    checker: Checker,
    pushed: u64,
}

struct Checker {
    decoder: StreamDecoder,
    /// What has gone in and not yet come out.
    expected: Vec<u8>,
    compressed: u64,
}

impl Pipe {
    fn push_until(&mut self, len: u64) {
        while self.pushed < len {
            let piece_len = self.random.magnitude(LONGEST_PIECE_LOG);
            let slice = &self.pool[self.random.below(self.pool.len() - piece_len)..][..piece_len];
            for mut piece in [&self.pushed.to_le_bytes(), slice] {
                self.pushed += piece.len() as u64;
                self.checker.expected.extend(piece);
                while !piece.is_empty() {
                    self.checker.take(self.encoder.push(&mut piece).unwrap());
                }
            }
        }
    }
}

impl Checker {
    fn take(&mut self, mut compressed: &[u8]) {
        self.compressed += compressed.len() as u64;
        while !compressed.is_empty() {
            let content = self.decoder.push(&mut compressed).unwrap();
            assert!(self.expected.starts_with(content), "the content differs");
            self.expected.drain(..content.len());
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let len = u64::from(arguments.next().ok_or("usage: long_stream GIB [WINDOW_LOG]")?.parse::<u32>()?) << 30;
    let window_log = arguments.next().map_or(Ok(27), |argument| argument.parse())?;
    let encoder = StreamEncoder::new(Settings::new(1).with_window_log(window_log)?.with_ldm(true))?;
    let expected = Vec::with_capacity(2 << LONGEST_PIECE_LOG);
    let checker = Checker { decoder: StreamDecoder::new(), expected, compressed: 0 };
    let pool = (0..64).flat_map(|seed| mixed(seed, 1 << 20)).collect();
    let mut pipe = Pipe { pool, random: Random(1), encoder, checker, pushed: 0 };

    let window = 1 << window_log;
    let filling = measure(|| pipe.push_until(len.min(window + FIXED_MEMORY)));
    let rest = measure(|| {
        pipe.push_until(len);
        pipe.checker.take(pipe.encoder.reset().unwrap());
    });
    pipe.checker.decoder.finish()?;
    assert!(pipe.checker.expected.is_empty(), "the content ends early");
    println!(
        "{} MiB came back intact from {} MiB. Both sides held {} MiB, and made {} allocations once full.",
        pipe.pushed / MIB,
        pipe.checker.compressed / MIB,
        filling.bytes_current as u64 / MIB,
        rest.count_total,
    );
    assert!(filling.bytes_max <= 2 * window + FIXED_MEMORY, "the peak was {} MiB", filling.bytes_max / MIB);
    assert_eq!(rest.count_total, 0, "memory is not flat");
    Ok(())
}
