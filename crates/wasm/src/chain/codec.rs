//! One codec by itself.

use alloc::boxed::Box;

use serde_json::{Value, json};
use zcodecs::codec::ByteSpec;
use zcodecs::json::Strictness;
use zcodecs::{BytesToBytesCodec, Codec, Limits, Result, Size, registry};

use super::{member, misuse, reply, run_request};
use crate::exchange::Outcome;

fn compressor(request: &Value, strictness: Strictness) -> Result<Box<dyn BytesToBytesCodec>> {
    let Codec::Compressor(mut codec) = registry().codec(&request["codec"], strictness)? else {
        return Err(misuse("this codec works on arrays, not on bytes: put it in a Chain"));
    };
    let bytes = ByteSpec::new(Size::Unknown, member!(request, "itemSize")?);
    codec.bind(bytes, &Limits::default()).map_err(|error| error.in_codec(codec.name()))?;
    Ok(codec)
}

export! {
    /// Checks a codec's configuration, and says what it takes and gives.
    fn codec_describe(split: usize) -> Outcome {
        run_request(split, |request, call| {
            let description = match registry().codec(&request["codec"], Strictness::Tolerant)? {
                Codec::Filter(filter) => {
                    let shape: alloc::vec::Vec<_> = member!(request, "shape")?;
                    let data_type = registry().data_type(&request["dataType"], Strictness::Tolerant)?;
                    json!({
                        "kind": "array_to_array",
                        "shape": filter.encoded_shape(&shape)?,
                        "dataType": filter.encoded_data_type(&data_type)?.to_json(),
                    })
                }
                Codec::Compressor(codec) => {
                    let overhead = codec.has_static_size().then(|| codec.max_encoded_len(0));
                    json!({ "kind": "bytes_to_bytes", "overhead": overhead })
                }
                _ => json!({ "kind": "array_to_bytes" }),
            };
            reply(call.output, &description)
        })
    }

    fn codec_decode(split: usize) -> Outcome {
        run_request(split, |request, call| {
            call.decode(&*compressor(request, Strictness::Tolerant)?, member!(request, "limit")?)
        })
    }

    fn codec_encode(split: usize) -> Outcome {
        run_request(split, |request, call| call.encode(&*compressor(request, Strictness::Strict)?))
    }
}
