//! The chains that a search can reach, and what each costs to decode.

use alloc::vec::Vec;

use zcodecs_core::DataType;
use zcodecs_core::json::{Value, json};

use super::packing::Packing;
use crate::chain::plain_serializer;

/// What ends a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coder {
    Zstd,
    Shuffle,
    Bitshuffle,
    Pcodec,
}

/// A chain: packing, deltas along some axes, an order of the axes, and a coder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub is_packed: bool,
    pub deltas: Vec<usize>,
    pub order: Vec<usize>,
    pub coder: Coder,
    /// zstd's level, which is odd, as blosc reaches no others.
    pub level: u8,
}

impl Candidate {
    /// zstd at level 3.
    pub fn plain(rank: usize) -> Self {
        Self {
            is_packed: false,
            deltas: Vec::new(),
            order: (0..rank).collect(),
            coder: Coder::Zstd,
            level: 3,
        }
    }

    /// Whether it starts by widening: numcodecs' PCodec writes no 8-bit numbers.
    pub fn widens(&self, data_type: &DataType) -> bool {
        self.coder == Coder::Pcodec && data_type.size() == Some(1)
    }

    pub fn codecs(&self, data_type: &DataType, packing: Option<&Packing>) -> Value {
        let mut list = packing.filter(|_| self.is_packed).map(Packing::codecs).unwrap_or_default();
        let mut data_type = if self.is_packed { DataType::INT32 } else { data_type.clone() };
        if self.widens(&data_type) {
            let types = json!({ "decode_dtype": data_type.to_json(), "encode_dtype": "int16" });
            list.push(json!({ "name": "numcodecs.astype", "configuration": types }));
            data_type = DataType::INT16;
        }
        let mut now: Vec<_> = (0..self.order.len()).collect();
        let transpose = |list: &mut Vec<Value>, now: &[usize], next: &[usize]| {
            let order: Vec<_> = next.iter().map(|axis| now.iter().position(|other| other == axis)).collect();
            list.extend(
                (now != next).then(|| json!({ "name": "transpose", "configuration": { "order": order } })),
            );
        };
        for &axis in &self.deltas {
            // A delta runs along the last axis.
            let next = with_last(&now, axis);
            transpose(&mut list, &now, &next);
            list.push(
                json!({ "name": "numcodecs.delta", "configuration": { "dtype": data_type.to_json() } }),
            );
            now = next;
        }
        transpose(&mut list, &now, &self.order);

        let blosc = |shuffle: &str| {
            // blosc's clevel n is zstd's level 2n - 1, but for its last, 9, which is 22.
            let clevel = self.level.div_ceil(2).min(9);
            let settings = json!({ "cname": "zstd", "clevel": clevel, "shuffle": shuffle, "typesize": data_type.size(), "blocksize": 0 });
            json!({ "name": "blosc", "configuration": settings })
        };
        list.extend((self.coder != Coder::Pcodec).then(|| plain_serializer(&data_type)));
        list.push(match self.coder {
            Coder::Zstd => {
                json!({ "name": "zstd", "configuration": { "level": self.level, "checksum": false } })
            }
            Coder::Shuffle => blosc("shuffle"),
            Coder::Bitshuffle => blosc("bitshuffle"),
            Coder::Pcodec => json!({ "name": "numcodecs.pcodec", "configuration": { "level": 8 } }),
        });
        list.into()
    }
}

pub fn with_last(order: &[usize], axis: usize) -> Vec<usize> {
    order.iter().copied().filter(|&other| other != axis).chain([axis]).collect()
}

/// About how many nanoseconds `codecs` take to decode `count` elements of `bytes` in all from `encoded` bytes.
///
/// A clock would make the choice differ between runs. These are fits to our own decoders on the benchmark's arrays.
pub fn decoding_time(codecs: &Value, count: f64, bytes: f64, encoded: f64) -> f64 {
    // zstd slows down as matches get shorter, until at about a fifth of the size literals take over.
    let zstd = 0.08 * bytes + 0.7 * bytes.min(encoded / 0.22);
    let stage = |entry: &Value| match entry["name"].as_str().unwrap_or_default() {
        "zstd" => zstd,
        // The bit planes of single bytes are neither runs nor noise.
        "blosc" if bytes == count => 1.5 * zstd,
        // Other planes are mostly one or the other, and both are quick.
        "blosc" => 0.04 * bytes + 0.65 * zstd,
        "numcodecs.pcodec" => 4.2 * count,
        // Narrow elements cost shuffles, and wide ones cache lines.
        "transpose" => (0.3 * count).max(0.1 * bytes),
        "numcodecs.delta" if bytes == count => 0.15 * count,
        "numcodecs.delta" | "numcodecs.astype" | "scale_offset" | "cast_value" => 0.3 * count,
        _ => 0.0,
    };
    codecs.as_array().into_iter().flatten().map(stage).sum()
}
