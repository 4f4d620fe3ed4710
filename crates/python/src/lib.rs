//! `zcodecs._native`, which the Python package is built on. `_native.pyi` describes it.
#![deny(unsafe_code)]

mod batch;
#[expect(unsafe_code, reason = "the buffer protocol gives only pointers")]
mod buffer;
mod callback;
mod chain;
mod chunk;
mod codec;
mod data_type;
mod datasets;
mod elements;
mod error;
mod folder;
mod guard;
mod headers;
mod reader;
mod runtime;
mod selection;
mod shared;
mod stream;
mod writer;
mod zstd;

// `runtime` counts on the GIL to keep its lock free at a fork.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::batch::Batch;
    #[pymodule_export]
    use super::chain::{Chain, data_type};
    #[pymodule_export]
    use super::chunk::{decode_into, decode_list, encode, encode_into, update};
    #[pymodule_export]
    use super::codec::Codec;
    #[pymodule_export]
    use super::datasets::{diff, recode, run_task};
    #[pymodule_export]
    use super::headers::{decode_pcodec, decode_zfp};
    #[pymodule_export]
    use super::reader::Reader;
    #[pymodule_export]
    use super::runtime::threads;
    #[pymodule_export]
    use super::shared::{codec_names, limits, set_limits};
    #[pymodule_export]
    use super::stream::{StreamDecoder, StreamEncoder, stream_format};
    #[pymodule_export]
    use super::writer::Writer;
    #[pymodule_export]
    use super::zstd::{ZstdReader, ZstdWriter};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
