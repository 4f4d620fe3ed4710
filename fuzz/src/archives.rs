//! The targets for the codecs of TIFF, HDF5 and N5, and for those of objects: one chain around one codec.

use zcodecs::json::{Strictness, Value, json, named};
use zcodecs::objects::Syntax;
use zcodecs::{ArrayBytes, BoundChain, ChunkSpec, CodecChain, DataType, FillValue};

use crate::arrays::{REGION_LEN, any_region, chunk_of, cycled};
use crate::chain_checks::Case;
use crate::input::{Input, Random};
use crate::metadata::REGISTRY;

/// The bytes of input that choose the chain.
const CHAIN_LEN: usize = 12;

/// One crate's codecs.
#[derive(Clone, Copy, Debug)]
pub enum Archive {
    Lzw,
    Packbits,
    Lzf,
    Aec,
    Hdf5,
    Tiff,
    N5,
    Objects,
}

fn codec(name: &str, configuration: Value) -> Value {
    named(name, Some(configuration))
}

impl Archive {
    fn codecs(self, shape: &[usize; 3], choices: &mut Input) -> Value {
        let bytes = codec("bytes", json!({ "endian": choices.pick(&["little", "big"]) }));
        let transpose = |order: [usize; 3]| codec("transpose", json!({ "order": order }));
        let compressor = match (self, choices.below(4)) {
            (Self::Lzw, _) => json!("imagecodecs_lzw"),
            (Self::Packbits, _) => json!("imagecodecs_packbits"),
            (Self::Lzf, kind) => codec("imagecodecs_lzf", json!({ "header": kind < 2 })),
            (Self::Aec, 0) => {
                let settings = json!({
                    "options_mask": choices.byte(), "pixels_per_block": 2 + 2 * choices.below(16),
                    "bits_per_pixel": choices.pick(&[8, 16, 32, 64, 5, 12, 24]), "pixels_per_scanline": choices.magnitude(9),
                    "header": choices.flag(),
                });
                codec("imagecodecs_szip", settings)
            }
            (Self::Aec, _) => {
                let (any, block) = (1 + choices.below(32), choices.pick(&[8, 16, 32, 64, 8, 2, 6, 256]));
                let settings = json!({
                    "bitspersample": choices.pick(&[8, 16, 32, any]), "flags": choices.below(128), "blocksize": block,
                    "rsi": choices.pick(&[1, 2, 5, 70, 4096]),
                });
                codec("imagecodecs_aec", settings)
            }
            (Self::Hdf5, 0) => codec("imagecodecs_lz4h5", json!({ "blocksize": choices.magnitude(12) })),
            (Self::Hdf5, kind) => {
                let (cname, items) = (["none", "lz4", "zstd"][kind as usize - 1], 8 * choices.below(20));
                codec(
                    "numcodecs.bshuf",
                    json!({ "cname": cname, "nelems": items, "itemsize": 1 + choices.below(4) }),
                )
            }
            (Self::Tiff, kind) => {
                let name = choices.pick(&["imagecodecs_delta", "imagecodecs_floatpred"]);
                let predictor = codec(
                    name,
                    json!({ "shape": shape, "axis": choices.below(3), "dist": 1 + choices.below(5) }),
                );
                return if kind < 2 {
                    json!([predictor, bytes])
                } else {
                    json!([predictor, transpose([0, 2, 1]), "ChunkyCodec"])
                };
            }
            (Self::N5, kind) => {
                let inner = [transpose([2, 1, 0]), bytes, json!("imagecodecs_packbits")];
                return json!([codec("n5_default", json!({ "codecs": inner[..2 + kind as usize % 2] }))]);
            }
            (Self::Objects, 0) => json!("numcodecs.base64"),
            (Self::Objects, kind) => return json!([Syntax::ALL[kind as usize % 2].codec_name()]),
        };
        json!([bytes, compressor])
    }

    /// Reads [`CHAIN_LEN`] bytes, and gives the chain that they choose unless the library refuses it.
    fn choose(self, input: &mut Input) -> Option<(CodecChain, BoundChain)> {
        let mut choices = input.split(CHAIN_LEN);
        // LZW's table fills after some 4,000 bytes.
        let shapes = [[1, 1, 4], [2, 1, 3], [3, 2, 2], [1, 4, 33], [3, 5, 40], [2, 9, 300]];
        let shape = choices.pick(&shapes[..if matches!(self, Self::Objects) { 3 } else { 6 }]);
        let number = choices
            .pick(&[DataType::UINT8, DataType::UINT16, DataType::FLOAT32, DataType::INT64].each_ref())
            .clone();
        let codecs = REGISTRY.chain(&self.codecs(&shape, &mut choices), Strictness::Strict).ok()?;
        let syntax = Syntax::ALL.into_iter().find(|syntax| syntax.codec_name() == codecs.serializer().name());
        let data_type = syntax.map_or(number, Syntax::data_type);
        let chain = codecs
            .bind(&ChunkSpec::new(&shape, data_type.clone(), FillValue::zero(&data_type).ok()?).ok()?)
            .ok()?;
        Some((codecs, chain))
    }

    pub fn run(self, data: &[u8]) {
        let mut input = Input(data);
        let Some((codecs, chain)) = self.choose(&mut input) else { return };
        let (spec, document) = (chain.spec(), format!("{} of {:?}", codecs.to_json(), chain.spec()));
        let region = &any_region(spec.shape(), &mut input);
        let case = Case { chain: &chain, document: &document, region, variant: input.byte() };
        let (chunk, stored) = if input.flag() && spec.byte_len().is_some() {
            let Ok(chunk) = chunk_of(spec, spec.shape(), &input.expand(14)) else { return };
            // Samples may not fit AEC's bits, and a chunk may not be whole items.
            let Ok(stored) = case.check_encode(&chunk) else { return };
            (chunk, stored)
        } else {
            let stored = cycled(input.0, chain.encoded_size().exact().unwrap_or(input.0.len()));
            for compressor in codecs.compressors() {
                let limit = 4 * spec.memory_len();
                assert!(compressor.decode(&stored, limit).unwrap_or_default().len() <= limit, "{document}");
            }
            let Ok(chunk) = case.check_reads(&stored) else { return };
            match case.check_encode(&chunk) {
                Ok(stored) => (chunk, stored),
                // A chunk that szip has left alone may hold any samples.
                Err(_) if matches!(self, Self::Aec) => return,
                Err(error) => panic!("what was read cannot be written: {error} in {document}"),
            }
        };
        case.check_same("a round trip", case.check_reads(&stored), &chunk);
    }

    /// Choices of a chain, a region and a variant, and a chunk or a recipe for one.
    pub fn seed(self, random: &mut Random) -> Option<Vec<u8>> {
        let header = random.bytes(CHAIN_LEN + REGION_LEN + 2);
        let (recipe, chain) = (random.bytes(60), self.choose(&mut Input(&header))?.1);
        let spec = chain.spec();
        let objects: &[&[u8]] = match Syntax::of(spec.data_type()) {
            Some(Syntax::Json) => &[b"NaN", b"{\"a\": [1e3, -Infinity]}", b"\"\\u00e9\"", b"true"],
            Some(_) => &[b"\xcd\x01\0", b"\x81\xa1a\x92\xc0\xca\0\0\0\0", b"\xc4\x01z", b"\xd4\x05z"],
            None if header.last()? & 1 == 1 => return Some([header, recipe].concat()),
            None => {
                let encode = |bytes: &[u8]| chain.encode(&chunk_of(spec, spec.shape(), bytes)?);
                let stored = encode(&Input(&recipe).expand(14)).or_else(|_| encode(&[0; 1])).ok()?;
                return Some([header, stored].concat());
            }
        };
        let elements: Vec<_> =
            (0..spec.element_count()).map(|_| objects[random.bits() as usize % 4]).collect();
        let chunk = ArrayBytes::from_elements(spec.shape(), spec.data_type().clone(), &elements).ok()?;
        Some([header, chain.encode(&chunk).ok()?].concat())
    }
}
