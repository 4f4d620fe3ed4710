//! A codec and a data type from outside zcodecs, registered and used inside a shard.

use zcodecs::json::{Config, FromConfig, Strictness, Value, json};
use zcodecs::memory::output_prefix;
use zcodecs::{
    ArrayBytes, ArrayMetadata, BytesToBytesCodec, CustomType, DataType, NamedCodec, Result, Scratch,
};

/// Replaces each byte by its difference from the one `distance` before it.
#[derive(Clone, Debug)]
struct Difference {
    distance: usize,
}

impl NamedCodec for Difference {
    fn name(&self) -> &'static str {
        "example.difference"
    }

    fn config(&self) -> Option<Value> {
        Some(json!({ "distance": self.distance }))
    }
}

impl FromConfig for Difference {
    const NAMES: &'static [&'static str] = &["example.difference"];

    fn read(config: &Config<'_>) -> Option<Self> {
        Some(Self { distance: config.member("distance").required().integer(1..=256)? })
    }
}

impl BytesToBytesCodec for Difference {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let output = output_prefix(output, decoded.len())?;
        output.copy_from_slice(decoded);
        for (byte, earlier) in output.iter_mut().skip(self.distance).zip(decoded) {
            *byte = byte.wrapping_sub(*earlier);
        }
        Ok(decoded.len())
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let output = output_prefix(output, encoded.len())?;
        output.copy_from_slice(encoded);
        for index in self.distance..output.len() {
            output[index] = output[index].wrapping_add(output[index - self.distance]);
        }
        Ok(encoded.len())
    }
}

/// A colour with a configurable number of channels, stored as that many bytes.
fn read_pixel(config: &Config<'_>) -> Option<DataType> {
    let channels = config.member("channels").required().integer(1..=4)?;
    let pixel = CustomType::new("example.pixel", DataType::RawBytes(channels));
    Some(DataType::Custom(pixel.with_configuration(json!({ "channels": channels }))))
}

const ZARR_JSON: &str = r#"{
    "zarr_format": 3,
    "node_type": "array",
    "shape": [64, 64],
    "data_type": {"name": "example.pixel", "configuration": {"channels": 3}},
    "fill_value": [255, 255, 255],
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [64, 64]}},
    "chunk_key_encoding": "default",
    "codecs": [{"name": "sharding_indexed", "configuration": {
        "chunk_shape": [32, 32],
        "codecs": [
            "bytes",
            {"name": "example.difference", "configuration": {"distance": 3}},
            {"name": "zstd", "configuration": {"level": 3}}
        ],
        "index_codecs": [{"name": "bytes", "configuration": {"endian": "little"}}, "crc32c"]
    }}]
}"#;

fn main() -> Result<()> {
    let mut registry = zcodecs::registry();
    registry.add_compressor::<Difference>().add_data_type("example.pixel", read_pixel);
    let array = ArrayMetadata::from_json(ZARR_JSON.as_bytes(), &registry, Strictness::Strict)?;

    let pixels: Vec<[u8; 3]> = (0..64).flat_map(|y| (0..64).map(move |x| [4 * x, 4 * y, x + y])).collect();
    let shard =
        array.chain().encode(&ArrayBytes::from_elements(&[64, 64], array.data_type().clone(), &pixels)?)?;
    println!("{} bytes of pixels take {} in the shard", 3 * pixels.len(), shard.len());

    let corner = zcodecs::EncodedChunk::new(array.chain(), shard).decode_region(&[63..64, 62..64])?;
    assert_eq!(corner.as_bytes(), Some(&[248, 252, 125, 252, 252, 126][..]));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
