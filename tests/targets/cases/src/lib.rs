//! Every codec at a few settings, without `std` or JSON, to run on chunks that `make_chunks.py` wrote.
#![no_std]

extern crate alloc;

mod chains;

use alloc::format;
use alloc::vec::Vec;

pub use chains::CASES;
use zcodecs::{ArrayBytes, BoundChain, ChunkSpec, CodecChain, DataType, FillValue, Result};

/// The length of every chunk's second axis.
const COLUMNS: usize = 64;

/// A chain, and the name of its files.
pub struct Case {
    pub name: &'static str,
    pub data_type: fn() -> Result<DataType>,
    pub chain: fn() -> Result<CodecChain>,
    /// The chain without its compressor's encoder.
    pub decode_only: Option<fn() -> Result<CodecChain>>,
}

/// A chunk on its way through another implementation.
pub struct Chunk {
    pub chain: BoundChain,
    pub values: ArrayBytes,
    pub encoded: Vec<u8>,
    /// It differs from `values` if the chain is lossy.
    pub decoded: ArrayBytes,
}

impl Case {
    /// In a constant, this leaves the other chains out of the program.
    pub const fn named(name: &str) -> &'static Self {
        let mut index = 0;
        while !CASES[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        &CASES[index]
    }

    /// Reads the case's files in `folder`, and binds its chain.
    pub fn load(&self, folder: &str, read: impl Fn(&str) -> Vec<u8>) -> Result<Chunk> {
        let read = |extension| read(&format!("{folder}/{}.{extension}", self.name));
        let data_type = (self.data_type)()?;
        let values = parse_array(read("values"), data_type.clone())?;
        let decoded = parse_array(read("decoded"), data_type.clone())?;
        let spec = ChunkSpec::new(values.shape(), data_type.clone(), FillValue::zero(&data_type)?)?;
        Ok(Chunk { chain: (self.chain)()?.bind(&spec)?, values, encoded: read("encoded"), decoded })
    }
}

impl Chunk {
    /// An array to decode into.
    pub fn blank(&self) -> Result<ArrayBytes> {
        ArrayBytes::filled(self.chain.spec())
    }

    /// Whether `array` holds what the other implementation decoded, bit for bit.
    pub fn decodes_to(&self, array: &ArrayBytes) -> bool {
        array.elements().eq(self.decoded.elements())
    }
}

/// Elements are little-endian, and one of variable length follows a byte that holds its length.
fn parse_array(bytes: Vec<u8>, data_type: DataType) -> Result<ArrayBytes> {
    if let Some(size) = data_type.size() {
        return ArrayBytes::from_bytes(&[bytes.len() / size / COLUMNS, COLUMNS], data_type, bytes);
    }
    let (mut elements, mut rest) = (Vec::new(), &bytes[..]);
    while let Some((&len, tail)) = rest.split_first() {
        let element;
        (element, rest) = tail.split_at(len.into());
        elements.push(element);
    }
    ArrayBytes::from_elements(&[elements.len() / COLUMNS, COLUMNS], data_type, &elements)
}
