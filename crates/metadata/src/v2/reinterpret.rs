//! A filter that is handed bytes rather than an array of its type, which Zarr v2 allows.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::codec::ByteSpec;
use zcodecs_core::json::Value;
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{
    ArrayToArrayCodec, ArrayViewMut, BoundChain, BytesToBytesCodec, ChunkSpec, Codec, CodecChain, Error,
    ErrorKind, FillValue, Limits, NamedCodec, NumpyType, Result, Scratch,
};

/// Takes bytes as a flat array of the filter's decoded type, and gives the bytes of its encoded type.
#[derive(Clone, Debug)]
pub(super) struct Reinterpreted {
    filter: Box<dyn ArrayToArrayCodec>,
    decoded: NumpyType,
    encoded: NumpyType,
    /// The decoded and the encoded length, once bound.
    lens: (usize, usize),
    limits: Limits,
}

impl Reinterpreted {
    pub fn new(filter: Box<dyn ArrayToArrayCodec>, decoded: NumpyType, encoded: NumpyType) -> Self {
        Self { filter, decoded, encoded, lens: (0, 0), limits: Limits::default() }
    }

    /// From the flat array to the decoded bytes, and to the encoded bytes. A bound chain cannot be cloned,
    /// as a codec must be, so they are bound for each chunk.
    fn chains(&self) -> Result<[BoundChain; 2]> {
        let (len, data_type) = (self.lens.0, self.decoded.data_type());
        let item_size = data_type.size().filter(|&size| len.is_multiple_of(size)).ok_or_else(|| {
            Error::new(
                ErrorKind::Config,
                format!("is handed {len} bytes, which are not whole elements of {data_type}"),
            )
        })?;
        let spec = ChunkSpec::new(&[len / item_size], data_type.clone(), FillValue::zero(data_type)?)?;
        let to_bytes = Codec::Serializer(Box::new(BytesCodec::for_numpy(&self.encoded)));
        let filtered = CodecChain::from_codecs([Codec::Filter(self.filter.clone()), to_bytes])?;
        let plain = CodecChain::new(BytesCodec::for_numpy(&self.decoded));
        Ok([plain.bind_with_limits(&spec, &self.limits)?, filtered.bind_with_limits(&spec, &self.limits)?])
    }
}

fn convert(
    from: &BoundChain,
    input: &[u8],
    to: &BoundChain,
    output: &mut [u8],
    scratch: &mut Scratch,
) -> Result<usize> {
    ArrayViewMut::with_temporary(
        from.spec().shape(),
        from.spec().data_type().size(),
        scratch,
        |array, scratch| {
            from.decode_into(input, array, scratch)?;
            to.encode_into(&array.as_view(), output, scratch)
        },
    )
}

impl NamedCodec for Reinterpreted {
    fn name(&self) -> &'static str {
        self.filter.name()
    }

    fn config(&self) -> Option<Value> {
        self.filter.config()
    }
}

impl BytesToBytesCodec for Reinterpreted {
    fn bind(&mut self, decoded: ByteSpec, limits: &Limits) -> Result<usize> {
        let varies = || Error::new(ErrorKind::Unsupported, "this filter cannot follow a compressor");
        (self.lens.0, self.limits) = (decoded.size.exact().ok_or_else(varies)?, *limits);
        self.lens.1 = self.chains()?[1].encoded_size().exact().ok_or_else(varies)?;
        Ok(self.encoded.data_type().size().unwrap_or(1))
    }

    fn max_encoded_len(&self, _: usize) -> usize {
        self.lens.1
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let [plain, filtered] = self.chains()?;
        convert(&plain, decoded, &filtered, output, scratch)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let [plain, filtered] = self.chains()?;
        convert(&filtered, encoded, &plain, output_prefix(output, self.lens.0)?, scratch)
    }
}
