//! Encoding. A match finder turns each block into sequences, and the entropy stage writes them.

mod cut;
mod encoder;
mod entropy;
mod find;
mod frame;
mod history;
mod level;
mod sequences;
mod settings;
mod stream;
#[cfg(feature = "strong")]
mod strong;
#[cfg(feature = "std")]
mod writer;

pub use encoder::{Encoder, compress, max_compressed_len};
pub use settings::Settings;
pub use stream::StreamEncoder;
#[cfg(feature = "std")]
pub use writer::Writer;

use zcodecs_core::Error;

fn in_zstd(error: Error) -> Error {
    error.in_codec("zstd")
}
