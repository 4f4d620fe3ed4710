//! virtual-tiff's `ChunkyCodec`: elements in Fortran order, which puts the samples of a pixel together.
//!
//! virtual-tiff hands it a chunk of bands, columns and rows (TIFF 6.0, section 8, PlanarConfiguration 1).

use alloc::boxed::Box;
use alloc::vec::Vec;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::codec::{BoundSerializer, Fidelity, Transform};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value};
use zcodecs_core::memory::{output_prefix, room};
use zcodecs_core::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, ChunkSpec, CodecChain, DataType, Endian, Limits, NamedCodec,
    Result, Scratch, Size,
};
use zcodecs_transpose::TransposeCodec;

use crate::floatpred::Planes;
use crate::rows::Rows;

const NAME: &str = "ChunkyCodec";

/// The codec `ChunkyCodec`.
#[derive(Clone, Debug)]
pub struct ChunkyCodec {
    name: &'static str,
    bytes: BytesCodec,
}

impl ChunkyCodec {
    /// The codec with this byte order.
    pub fn new(endian: Endian) -> Self {
        Self { name: NAME, bytes: BytesCodec::new(Some(endian)) }
    }
}

impl NamedCodec for ChunkyCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        self.bytes.config()
    }
}

#[cfg(feature = "json")]
impl FromConfig for ChunkyCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.ChunkyCodec", "virtual_tiff.ChunkyCodec"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let endian =
            config.member("endian").nullable().choice(&[("little", Endian::Little), ("big", Endian::Big)]);
        Some(Self { name: config.name(), ..Self::new(endian.unwrap_or(Endian::Little)) })
    }
}

impl ArrayToBytesCodec for ChunkyCodec {
    fn bind(&self, decoded: &ChunkSpec, limits: &Limits) -> Result<Box<dyn BoundSerializer>> {
        // TIFF has no samples of raw bytes, so these come from the floating-point predictor.
        if let (&DataType::RawBytes(size @ (2 | 4 | 8)), &[bands, width, _]) =
            (decoded.data_type(), decoded.shape())
        {
            return Ok(Box::new(Predicted {
                len: decoded.memory_len(),
                by_band: Planes(Rows::new(size, width, 1)),
                by_pixel: Planes(Rows::new(size, bands * width, bands)),
            }));
        }
        // Checked first, so that an error's path is not that of the chain below.
        self.bytes.bind(decoded, limits)?;
        let reversed: Vec<_> = (0..decoded.shape().len()).rev().collect();
        let chain = CodecChain::new(self.bytes.clone()).with_filter(TransposeCodec::new(&reversed)?);
        Ok(Box::new(chain.bind_with_limits(decoded, limits)?))
    }
}

/// The codec behind the floating-point predictor. A file has that applied to whole rows of pixels, but virtual-tiff's
/// metadata applies it to each band's rows, so this turns the one into the other.
#[derive(Debug)]
struct Predicted {
    len: usize,
    by_band: Planes,
    by_pixel: Planes,
}

impl Predicted {
    /// The strides of bands, columns and rows: where bands lie apart, and where they are interleaved.
    fn strides(&self, shape: &[usize]) -> [[usize; 3]; 2] {
        let (size, bands, width, height) = (self.by_band.0.sample_size, shape[0], shape[1], shape[2]);
        [[height * width, 1, width], [1, bands, width * bands]]
            .map(|strides| strides.map(|stride| stride * size))
    }
}

impl BoundSerializer for Predicted {
    fn encoded_size(&self) -> Size {
        Size::Exact(self.len)
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let (shape, size, output) =
            (chunk.shape(), self.by_band.0.sample_size, output_prefix(output, self.len)?);
        let [apart, interleaved] = self.strides(shape);
        scratch.with_buffer(|buffer, _| {
            let buffer = room(buffer, self.len)?;
            ArrayViewMut::strided(buffer, shape, &apart, size)?.copy_from(chunk)?;
            self.by_band.decode(buffer, output)?;
            let samples = ArrayView::strided(output, shape, &apart, size)?;
            ArrayViewMut::strided(buffer, shape, &interleaved, size)?.copy_from(&samples)?;
            self.by_pixel.encode(buffer, output).map(|()| self.len)
        })
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        let (shape, size) = ([0, 1, 2].map(|axis| chunk.shape()[axis]), self.by_band.0.sample_size);
        let [apart, interleaved] = self.strides(&shape);
        scratch.with_buffer(|buffer, _| {
            let (first, second) = room(buffer, 2 * self.len)?.split_at_mut(self.len);
            self.by_pixel.decode(encoded, first)?;
            let samples = ArrayView::strided(first, &shape, &interleaved, size)?;
            ArrayViewMut::strided(second, &shape, &apart, size)?.copy_from(&samples)?;
            self.by_band.encode(second, first)?;
            chunk.copy_from(&ArrayView::strided(first, &shape, &apart, size)?)
        })
    }
}
