//! Encoding. A match finder turns each block into sequences, and the entropy stage writes them.

mod cut;
#[cfg(feature = "alloc")]
mod encoder;
mod entropy;
mod find;
mod frame;
mod header;
mod history;
mod level;
#[cfg(feature = "alloc")]
mod prepared;
mod sequences;
mod settings;
mod sizes;
#[cfg(feature = "alloc")]
mod statistics;
mod stream;
#[cfg(feature = "strong")]
mod strong;
mod whole;

#[cfg(feature = "alloc")]
pub use encoder::{Encoder, compress};
pub use settings::Settings;
pub use stream::{StreamEncoder, stream_encoder_workspace_len};
pub use whole::{compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "alloc")]
pub(crate) use {prepared::Prepared, statistics::Statistics};

/// Nothing else can go wrong in the parts that need the heap.
#[cfg(feature = "alloc")]
fn out_of_memory(_: crate::Error) -> crate::Fault {
    crate::Fault::OUT_OF_MEMORY
}
