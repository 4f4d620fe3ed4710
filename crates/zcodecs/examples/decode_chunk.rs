//! Decodes one chunk from its codecs' JSON, a shape and a data type, with no `zarr.json` around them.

use zcodecs::json::{Strictness, json};
use zcodecs::{ChunkSpec, DataType, Result};

/// `[1.5, 2.5, 3.5, 4.5]` as little-endian `float32`, from Python's `gzip.compress`.
const CHUNK: &[u8] = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x63\x60\x38\x60\xcf\xc0\xa0\xe0\
    \xc0\xc0\x90\x00\xc4\x13\x1c\x00\x12\xf7\x2d\xc8\x10\x00\x00\x00";

fn main() -> Result<()> {
    let codecs = json!([
        { "name": "bytes", "configuration": { "endian": "little" } },
        { "name": "gzip", "configuration": { "level": 5 } },
    ]);
    let spec = ChunkSpec::new(&[2, 2], DataType::FLOAT32, f32::NAN)?;
    let chain = zcodecs::registry().chain(&codecs, Strictness::Tolerant)?.bind(&spec)?;

    let values: Vec<f32> = chain.decode(CHUNK)?.to_vec()?;
    assert_eq!(values, [1.5, 2.5, 3.5, 4.5]);

    let error = chain.decode(&CHUNK[..20]).expect_err("the chunk is cut off");
    println!("{values:?}, and of a part of the chunk: {error}");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
