//! Logs a three-axis sensor as a sharded Zarr array in the host's current folder.
//! It holds one inner chunk and one shard's index at a time.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::format;
use alloc::string::String;

use firmware::files::Writer;
use firmware::read_sensor;
use zcodecs::sharding::{ShardWriter, ShardingCodec};
use zcodecs::{ArrayView, ChunkSpec, CodecChain, DataType, EncodeOnly, Result, Scratch};
use zcodecs::{bytes::BytesCodec, crc32c::Crc32cCodec, transpose::TransposeCodec, zstd::ZstdCodec};

const AXES: usize = 3;
const CHUNK_ROWS: usize = 512;
const SHARD_ROWS: usize = 8 * CHUNK_ROWS;
const ROWS: usize = 10_000;

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run(log)
}

fn log() -> Result<()> {
    let inner = CodecChain::new(BytesCodec::little())
        .with_filter(TransposeCodec::new(&[1, 0])?)
        .with_compressor(EncodeOnly(ZstdCodec::new(1, false)))
        .with_compressor(Crc32cCodec::new());
    let sharding = ShardingCodec::new(&[CHUNK_ROWS, AXES], inner)?;
    let spec = ChunkSpec::new(&[SHARD_ROWS, AXES], DataType::INT16, 0i16)?;
    let (mut samples, mut scratch) = ((0..ROWS).map(read_sensor), Scratch::new());

    Writer::create("zarr.json").append(metadata().as_bytes());
    for shard in 0..ROWS.div_ceil(SHARD_ROWS) {
        let mut file = Writer::create(&format!("c.{shard}.0"));
        // With the index at the end, each piece follows the last.
        let mut append = |_offset: u64, bytes: &[u8]| -> Result<()> {
            file.append(bytes);
            Ok(())
        };
        let mut writer = ShardWriter::new(&sharding, &spec)?;
        for cell in 0..SHARD_ROWS / CHUNK_ROWS {
            // Rows past the last sample keep the fill value, and a chunk of only those is not stored.
            let mut rows = [[[0; 2]; AXES]; CHUNK_ROWS];
            for (row, sample) in rows.iter_mut().zip(&mut samples) {
                *row = sample.map(i16::to_le_bytes);
            }
            let chunk = ArrayView::new(rows.as_flattened().as_flattened(), &[CHUNK_ROWS, AXES], 2)?;
            writer.write(&[cell, 0], &chunk, &mut scratch, &mut append)?;
        }
        writer.finish(&mut scratch, &mut append)?;
    }
    Ok(())
}

/// Describes the chain of `log`. Dots in the chunk keys spare the need for folders.
fn metadata() -> String {
    format!(
        r#"{{
  "zarr_format": 3, "node_type": "array", "shape": [{ROWS}, {AXES}], "data_type": "int16", "fill_value": 0,
  "chunk_grid": {{"name": "regular", "configuration": {{"chunk_shape": [{SHARD_ROWS}, {AXES}]}}}},
  "chunk_key_encoding": {{"name": "default", "configuration": {{"separator": "."}}}},
  "codecs": [{{"name": "sharding_indexed", "configuration": {{
    "chunk_shape": [{CHUNK_ROWS}, {AXES}],
    "codecs": [
      {{"name": "transpose", "configuration": {{"order": [1, 0]}}}},
      {{"name": "bytes", "configuration": {{"endian": "little"}}}},
      {{"name": "zstd", "configuration": {{"level": 1, "checksum": false}}}},
      {{"name": "crc32c"}}
    ],
    "index_codecs": [{{"name": "bytes", "configuration": {{"endian": "little"}}}}, {{"name": "crc32c"}}]
  }}}}]
}}
"#
    )
}
