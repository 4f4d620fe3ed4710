//! A filter that is handed bytes rather than an array of its type, which Zarr v2 allows.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::codec::{ByteSpec, Hints};
use zcodecs_core::json::Value;
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{
    ArrayToArrayCodec, ArrayViewMut, BoundChain, BytesToBytesCodec, ChunkSpec, Codec, CodecChain, Error,
    ErrorKind, FillValue, Limits, NamedCodec, NumpyType, Result, Scratch,
};

/// Takes bytes as a flat array of the filter's decoded type, and gives the bytes of its encoded type.
#[derive(Debug)]
pub(super) struct Reinterpreted {
    filter: Box<dyn ArrayToArrayCodec>,
    decoded: NumpyType,
    encoded: NumpyType,
    /// From the flat array to the decoded bytes, and to the encoded bytes, once bound.
    chains: Option<[BoundChain; 2]>,
}

/// A chain binds its own copy of a codec, so a copy starts unbound.
impl Clone for Reinterpreted {
    fn clone(&self) -> Self {
        Self::new(self.filter.clone(), self.decoded.clone(), self.encoded.clone())
    }
}

impl Reinterpreted {
    pub fn new(filter: Box<dyn ArrayToArrayCodec>, decoded: NumpyType, encoded: NumpyType) -> Self {
        Self { filter, decoded, encoded, chains: None }
    }

    fn chains(&self) -> Result<&[BoundChain; 2]> {
        self.chains.as_ref().ok_or_else(|| Error::new(ErrorKind::Usage, "works only in a bound chain"))
    }

    /// The two `chains` for `len` decoded bytes.
    fn bind_chains(&self, len: usize, limits: &Limits) -> Result<[BoundChain; 2]> {
        let data_type = self.decoded.data_type();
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
        Ok([plain.bind_with_limits(&spec, limits)?, filtered.bind_with_limits(&spec, limits)?])
    }
}

/// Decodes `input` with one chain, and encodes its elements with the other.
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
        let chains = self.bind_chains(decoded.size.exact().ok_or_else(varies)?, limits)?;
        chains[1].encoded_size().exact().ok_or_else(varies)?;
        self.chains = Some(chains);
        Ok(self.encoded.data_type().size().unwrap_or(1))
    }

    fn encoded_hints(&self, _: ByteSpec) -> Hints {
        self.encoded.data_type().size().map_or(Hints::NONE, |size| Hints::for_array(size, &[]))
    }

    fn max_encoded_len(&self, _: usize) -> usize {
        self.chains.as_ref().and_then(|[_, filtered]| filtered.encoded_size().exact()).unwrap_or(0)
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let [plain, filtered] = self.chains()?;
        convert(plain, decoded, filtered, output, scratch)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let [plain, filtered] = self.chains()?;
        convert(filtered, encoded, plain, output_prefix(output, plain.spec().memory_len())?, scratch)
    }
}
