//! Logs a three-axis sensor as a Zarr array, on a Cortex-M0 with 16 KiB of RAM.
//!
//! The power may fail at any byte. A file gets its name only once it is whole, so the array is readable at every
//! moment and lacks at most the chunk in hand. The next start goes on after the last chunk that has a name.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::format;

use firmware::files::{self, Writer};
use firmware::{Usage, read_sensor};
use zcodecs::{ArrayView, BoundChain, ChunkSpec, CodecChain, DataType, EncodeOnly, Result, Scratch};
use zcodecs::{bytes::BytesCodec, crc32c::Crc32cCodec, lz4::Lz4Codec, transpose::TransposeCodec};

const SHAPE: [usize; 2] = [160, 3];
const CHUNKS: usize = 12;
/// Rows that are not logged yet read as this, which the sensor never gives.
const FILL_VALUE: i16 = i16::MIN;

/// Describes the constants above and the chain of `bind`. Dots in the chunk keys spare the need for folders.
const METADATA: &str = r#"{
  "zarr_format": 3, "node_type": "array", "shape": [1920, 3], "data_type": "int16", "fill_value": -32768,
  "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [160, 3]}},
  "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
  "codecs": [
    {"name": "transpose", "configuration": {"order": [1, 0]}},
    {"name": "bytes", "configuration": {"endian": "little"}},
    {"name": "numcodecs.lz4", "configuration": {"acceleration": 1}},
    {"name": "crc32c"}
  ]
}
"#;

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run(|| {
        let mut usage = Usage::default();
        usage.measure(log)?;
        semihosting::println!("small_logger: {} bytes of heap and {} of stack", usage.heap, usage.stack);
        Ok(())
    })
}

// Out of line, so that its stack is free again while chunks are encoded.
#[inline(never)]
fn bind() -> Result<BoundChain> {
    CodecChain::new(BytesCodec::little())
        .with_filter(TransposeCodec::new(&[1, 0])?)
        .with_compressor(EncodeOnly(Lz4Codec::new(1)))
        .with_compressor(Crc32cCodec::new())
        .bind(&ChunkSpec::new(&SHAPE, DataType::INT16, FILL_VALUE)?)
}

fn log() -> Result<()> {
    let (chain, mut scratch) = (bind()?, Scratch::new());
    let mut rows = [[[0; 2]; SHAPE[1]]; SHAPE[0]];
    // lz4 and the checksum add 27 bytes at most to such a chunk.
    let mut encoded = [0; 2 * SHAPE[0] * SHAPE[1] + 27];

    if !files::exists("zarr.json") {
        store("zarr.json", METADATA.as_bytes());
    }
    let key = |chunk| format!("c.{chunk}.0");
    for chunk in (0..CHUNKS).skip_while(|&chunk| files::exists(&key(chunk))) {
        for (row, time) in rows.iter_mut().zip(chunk * SHAPE[0]..) {
            *row = read_sensor(time).map(i16::to_le_bytes);
        }
        let view = ArrayView::new(rows.as_flattened().as_flattened(), &SHAPE, 2)?;
        let len = chain.encode_into(&view, &mut encoded, &mut scratch)?;
        store(&key(chunk), &encoded[..len]);
    }
    Ok(())
}

/// Readers ignore the file `unfinished`, and the next call overwrites what a failure has left of it.
fn store(key: &str, bytes: &[u8]) {
    Writer::create("unfinished").append(bytes);
    files::rename("unfinished", key);
}
