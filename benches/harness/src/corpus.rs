//! The corpus that `make_corpus.py` writes, cut into chunks.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::Value;

/// The length of a small chunk.
const SMALL: usize = 16 << 10;

/// One array of the corpus, as chunks of one shape.
#[derive(Clone, Debug)]
pub struct Sample {
    pub name: String,
    /// The Zarr data type, such as `float32`.
    pub data_type: String,
    pub item_size: usize,
    pub chunk_shape: Vec<usize>,
    /// Little-endian, in C order.
    pub chunks: Vec<Vec<u8>>,
}

impl Sample {
    /// The same bytes as flat chunks of 16 KiB.
    pub fn small(&self) -> Self {
        let chunks = self.chunks.concat().chunks_exact(SMALL).map(<[u8]>::to_vec).collect();
        Self { chunk_shape: vec![SMALL / self.item_size], chunks, ..self.clone() }
    }

    /// Keeps evenly spaced chunks that come to about `bytes`, and at least one.
    pub fn thinned(mut self, bytes: usize) -> Self {
        let count = self.chunks.len();
        let kept = (bytes / self.chunks[0].len()).clamp(1, count);
        self.chunks = (0..kept).map(|i| self.chunks[(2 * i + 1) * count / (2 * kept)].clone()).collect();
        self
    }

    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(Vec::len).sum()
    }
}

/// Where `benches/run` keeps the corpus and the peers that are not crates.
pub fn cache() -> PathBuf {
    env::var_os("ZCODECS_CACHE")
        .map_or_else(|| env::home_dir().unwrap_or_default().join(".cache/zcodecs"), Into::into)
}

/// Every array in `folder`, in the chunks of about 1 MiB that its index gives.
pub fn load(folder: &Path) -> io::Result<Vec<Sample>> {
    let index: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("corpus.json"))?)?;
    let mut samples = Vec::new();
    for entry in index {
        let name: String = serde_json::from_value(entry["name"].clone())?;
        let shape: Vec<usize> = serde_json::from_value(entry["shape"].clone())?;
        let chunk_shape: Vec<usize> = serde_json::from_value(entry["chunk_shape"].clone())?;
        let array = fs::read(folder.join(format!("{name}.bin")))?;
        samples.push(Sample {
            name,
            data_type: serde_json::from_value(entry["data_type"].clone())?,
            item_size: array.len() / shape.iter().product::<usize>(),
            chunks: cut(&array, &shape, &chunk_shape),
            chunk_shape,
        });
    }
    Ok(samples)
}

/// The chunks of `array` in C order, with zeros past its edges, as Zarr stores them.
fn cut(array: &[u8], shape: &[usize], chunk_shape: &[usize]) -> Vec<Vec<u8>> {
    let item_size = array.len() / shape.iter().product::<usize>();
    let last = shape.len() - 1;
    let counts: Vec<usize> = shape.iter().zip(chunk_shape).map(|(len, chunk)| len.div_ceil(*chunk)).collect();
    let mut chunks =
        vec![vec![0; item_size * chunk_shape.iter().product::<usize>()]; counts.iter().product()];
    let piece_len = item_size * chunk_shape[last];
    for (mut index, row) in array.chunks(item_size * shape[last]).enumerate() {
        // The row's first chunk, and its offset in each of its chunks.
        let (mut first, mut chunk_stride, mut offset, mut stride) = (0, counts[last], 0, piece_len);
        for axis in (0..last).rev() {
            let coordinate = index % shape[axis];
            index /= shape[axis];
            first += coordinate / chunk_shape[axis] * chunk_stride;
            offset += coordinate % chunk_shape[axis] * stride;
            (chunk_stride, stride) = (chunk_stride * counts[axis], stride * chunk_shape[axis]);
        }
        for (chunk, piece) in chunks[first..].iter_mut().zip(row.chunks(piece_len)) {
            chunk[offset..][..piece.len()].copy_from_slice(piece);
        }
    }
    chunks
}
