//! Encoding. A match finder turns each block into sequences, and the entropy stage writes them.

mod encoder;
mod entropy;
mod find;
mod frame;
mod level;
mod sequences;
mod settings;
#[cfg(feature = "strong")]
mod strong;

pub use encoder::{Encoder, compress, max_compressed_len};
pub use settings::Settings;

use zcodecs_core::Error;

fn in_zstd(error: Error) -> Error {
    error.in_codec("zstd")
}
