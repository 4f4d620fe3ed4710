//! `zcodecs._native`, which the Python package is built on. `_native.pyi` describes it.
#![deny(unsafe_code)]

mod bands;
#[expect(unsafe_code, reason = "the buffer protocol gives only pointers")]
mod buffer;
mod chain;
mod codec;
mod elements;
mod error;
mod file;
mod headers;
mod read;
mod runtime;
mod write;
mod zstd;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::chain::{Chain, data_type};
    #[pymodule_export]
    use super::codec::Codec;
    #[pymodule_export]
    use super::headers::{decode_pcodec, decode_zfp};
    #[pymodule_export]
    use super::read::{RangeRead, read_each, read_windows};
    #[pymodule_export]
    use super::runtime::{limits, set_limits};
    #[pymodule_export]
    use super::write::{encode, encode_into, write};
    #[pymodule_export]
    use super::zstd::{ZstdReader, ZstdWriter};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
