//! Metadata for arbitrary arrays. Most of it is valid, and the library refuses the rest.

use zcodecs::json::{Value, json};

use crate::input::Input;

/// Names in Zarr v3 and in NumPy. Every bit pattern is a value of these.
const NUMBERS: [(&str, &str); 11] = [
    ("uint16", "<u2"),
    ("uint8", "|u1"),
    ("uint32", "<u4"),
    ("uint64", "<u8"),
    ("int8", "|i1"),
    ("int16", "<i2"),
    ("int32", "<i4"),
    ("int64", "<i8"),
    ("float16", "<f2"),
    ("float32", "<f4"),
    ("float64", "<f8"),
];

/// What else numcodecs' filters take.
const OTHER_SCALARS: [&str; 7] = ["|b1", "<c8", ">c16", "<M8[s]", "<m8[s]", "<i8", ">f4"];

const SMALL_NUMBERS: [&str; 9] = [
    "int2",
    "int4",
    "uint4",
    "bfloat16",
    "float8_e4m3",
    "float8_e5m2",
    "float8_e8m0fnu",
    "float6_e2m3fn",
    "float4_e2m1fn",
];

fn named(name: &str, configuration: Value) -> Value {
    json!({ "name": name, "configuration": configuration })
}

/// Makes a document from choices.
pub struct Author<'a> {
    choices: Input<'a>,
    /// The element type at this point of the chain, if it is one of [`NUMBERS`].
    number: Option<(&'static str, &'static str)>,
    /// The serializer that a type of variable size needs.
    vlen: Option<&'static str>,
    /// Whether every chunk must come back bit for bit.
    pub is_lossless: bool,
}

impl<'a> Author<'a> {
    pub fn new(choices: Input<'a>) -> Self {
        Self { choices, number: None, vlen: None, is_lossless: true }
    }

    /// A `zarr.json`, or now and then a `.zarray`.
    pub fn document(&mut self, is_sharded: bool) -> Value {
        let rank = self.choices.pick(&[1, 2, 2, 3, 3, 4, 0]);
        let lens = [1, 2, 3, 4, 6, 8, 12, 33, 60, 1100];
        let shape: Vec<_> =
            (0..rank).map(|_| self.choices.pick(&lens[..lens.len().min(12 - 2 * rank)])).collect();
        if !is_sharded && self.choices.below(5) == 4 {
            return self.zarray(&shape);
        }
        let (data_type, fill_value) = self.data_type();
        json!({
            "zarr_format": 3, "node_type": "array", "shape": shape, "data_type": data_type,
            "fill_value": fill_value, "chunk_grid": named("regular", json!({ "chunk_shape": shape })),
            "chunk_key_encoding": named(self.choices.pick(&["default", "v2"]), json!({ "separator": "/" })),
            "dimension_names": vec!["x"; rank], "attributes": { "units": [1.5, "m"] },
            "codecs": self.chain(shape.clone(), is_sharded, 0),
        })
    }

    fn zarray(&mut self, shape: &[usize]) -> Value {
        self.is_lossless = false;
        let (mut filters, number) = (vec![], self.choices.pick(&NUMBERS));
        let (dtype, fill_value) = match self.choices.below(12) {
            0 => {
                (json!(self.choices.pick(&["|S3", "|V4", "<M8[ns]", ">m8[10s]", ">c8", "|b1"])), Value::Null)
            }
            1 => (json!([["a", ">i2"], ["b", "<f4", [2, 3]], ["c", [["d", ">U2"]]]]), Value::Null),
            2 => {
                let id = self.choices.pick(&["vlen-utf8", "vlen-bytes"]);
                let dtype = self.choices.pick(&[number.1, ">i2", ">f8", ">c8", ">U2"]);
                let array = json!({ "id": "vlen-array", "dtype": dtype });
                filters.push(if self.choices.flag() { array } else { json!({ "id": id }) });
                (json!("|O"), Value::Null)
            }
            3 => {
                let dtype = self.choices.pick(&["<U2", "|O"]);
                let astype = self.choices.pick(&[number.1, ">u2"]);
                filters.push(
                    json!({ "id": "categorize", "labels": ["a", "é"], "dtype": dtype, "astype": astype }),
                );
                (json!(dtype), json!(""))
            }
            4 => {
                filters.push(json!({ "id": "packbits" }));
                (json!("|b1"), json!(false))
            }
            5 => {
                let (dtype, astype) = (self.choices.pick(&OTHER_SCALARS), self.choices.pick(&OTHER_SCALARS));
                filters.push(as_v2(numcodecs_filter(&mut self.choices, dtype, astype)));
                (json!(dtype), Value::Null)
            }
            _ => {
                self.number = Some(number);
                (0..self.choices.below(3)).for_each(|_| filters.push(as_v2(self.numcodecs_filter())));
                (json!(number.1.replace('<', self.choices.pick(&["<", "<", ">"]))), json!(1))
            }
        };
        let compressor =
            if self.choices.below(8) == 7 { self.numeric_serializer() } else { self.numcodecs_compressor() };
        json!({
            "zarr_format": 2, "shape": shape, "chunks": shape, "dtype": dtype, "fill_value": fill_value,
            "order": self.choices.pick(&["C", "F"]), "filters": filters, "compressor": as_v2(compressor),
            "dimension_separator": ".",
        })
    }

    fn data_type(&mut self) -> (Value, Value) {
        let (kind, number) = (self.choices.below(20), self.choices.pick(&NUMBERS));
        self.is_lossless = !(14..).contains(&kind);
        self.vlen = [(10, "vlen-utf8"), (11, "vlen-bytes"), (14, "vlen-ndarray")]
            .into_iter()
            .find_map(|(other, name)| (other == kind).then_some(name));
        match kind {
            10 => (json!("string"), json!(self.choices.pick(&["", "é"]))),
            11 => (json!("bytes"), json!([1, 2])),
            12 => (json!(self.choices.pick(&["complex64", "complex128"])), json!(["NaN", 0.5])),
            13 => (json!("r24"), json!([0, 1, 2])),
            14 => (named("ndarray", json!({ "dtype": "uint8", "shape": [null, 3] })), json!("AQID")),
            15 => (json!("bool"), json!(true)),
            16 => (json!(self.choices.pick(&SMALL_NUMBERS)), json!(1)),
            17 => (named("fixed_length_utf32", json!({ "length_bytes": 8 })), json!("é")),
            18 => (named("numpy.datetime64", json!({ "unit": "ms", "scale_factor": 10 })), json!("NaT")),
            19 => {
                let fields =
                    json!([{ "name": "a", "data_type": "bool" }, { "name": "b", "data_type": number.0 }]);
                (named("struct", json!({ "fields": fields })), json!({ "a": false, "b": 1 }))
            }
            _ => {
                self.number = Some(number);
                (json!(number.0), json!(self.choices.below(2)))
            }
        }
    }

    fn divisor(&mut self, len: usize) -> usize {
        let divisors: Vec<_> = (1..=len.min(64)).filter(|divisor| len.is_multiple_of(*divisor)).collect();
        divisors[divisors.len() - 1 - self.choices.index(divisors.len())]
    }

    fn chain(&mut self, mut shape: Vec<usize>, is_sharded: bool, depth: usize) -> Value {
        let mut codecs: Vec<_> =
            (0..self.choices.pick(&[0, 0, 1, 1, 2])).map(|_| self.filter(&mut shape)).collect();
        let endian = json!({ "endian": self.choices.pick(&["little", "big"]) });
        codecs.push(match (self.choices.below(8), self.vlen) {
            (kind, _) if is_sharded || kind > 5 && depth < 2 => {
                let inner: Vec<_> = shape.iter().map(|&len| self.divisor(len)).collect();
                let mut index_codecs = vec![named("bytes", endian)];
                match self.choices.below(8) {
                    0..3 => {}
                    3 => index_codecs.push(json!("numcodecs.fletcher32")),
                    4 => {
                        let order: Vec<_> = (0..=shape.len()).rev().collect();
                        index_codecs.insert(0, named("transpose", json!({ "order": order })));
                    }
                    _ => index_codecs.push(json!("crc32c")),
                }
                let location = self.choices.pick(&["end", "start"]);
                named(
                    "sharding_indexed",
                    json!({
                        "chunk_shape": inner, "index_codecs": index_codecs, "index_location": location,
                        "codecs": self.chain(inner.clone(), false, depth + 1),
                    }),
                )
            }
            (_, Some(name)) => json!(name),
            (3, _) => {
                let padding = self.choices.pick(&["none", "first_byte", "last_byte"]);
                let mut settings = json!({ "padding_encoding": padding });
                if self.choices.flag() {
                    self.is_lossless = false;
                    settings["first_bit"] = self.choices.below(3).into();
                    settings["last_bit"] = self.choices.pick(&[2, 3, 7, 12, 31, 62]).into();
                }
                named("packbits", settings)
            }
            (4, _) => self.numeric_serializer(),
            _ => named("bytes", endian),
        });
        (0..self.choices.pick(&[0, 0, 1, 1, 2])).for_each(|_| codecs.push(self.compressor()));
        codecs.into()
    }

    fn filter(&mut self, shape: &mut Vec<usize>) -> Value {
        let kind = self.choices.below(if self.number.is_some() { 8 } else { 3 });
        self.is_lossless &= kind < 3;
        let (scale, offset) = (self.choices.pick(&[1, 2, 10]), self.choices.below(3));
        match kind {
            0 | 1 => {
                let mut order: Vec<_> = (0..shape.len()).collect();
                (1..order.len()).for_each(|axis| order.swap(axis, self.choices.index(axis + 1)));
                *shape = order.iter().map(|&axis| shape[axis]).collect();
                named("transpose", json!({ "order": order }))
            }
            2 => {
                let count: usize = shape.iter().product();
                let first = self.divisor(count);
                *shape = vec![first, count / first];
                named("reshape", json!({ "shape": [first, -1] }))
            }
            3 => named("bitround", json!({ "keepbits": 1 + self.choices.below(12) })),
            4 => named("scale_offset", json!({ "scale": scale, "offset": offset })),
            5 => {
                self.number = self.choices.flag().then(|| self.choices.pick(&NUMBERS));
                let target = self.number.map_or_else(|| self.choices.pick(&SMALL_NUMBERS), |number| number.0);
                let roundings =
                    ["nearest-even", "nearest-away", "towards-zero", "towards-positive", "towards-negative"];
                let mut settings = json!({ "data_type": target, "rounding": self.choices.pick(&roundings) });
                if let Some(rule) = self.choices.pick(&[Some("clamp"), Some("clamp"), Some("wrap"), None]) {
                    settings["out_of_range"] = rule.into();
                }
                if self.choices.flag() {
                    settings["scalar_map"] = json!({ "encode": [[2, 1]], "decode": [[1, 1], [0, 0]] });
                }
                named("cast_value", settings)
            }
            _ => self.numcodecs_filter(),
        }
    }

    fn numcodecs_filter(&mut self) -> Value {
        let from = self.number.unwrap_or(NUMBERS[0]);
        let to = if self.choices.flag() { self.choices.pick(&NUMBERS) } else { from };
        self.number = Some(to);
        numcodecs_filter(&mut self.choices, from.1, to.1)
    }

    fn numeric_serializer(&mut self) -> Value {
        let (kind, amount) = (self.choices.below(8), 1 + self.choices.below(12));
        self.is_lossless &= kind < 2;
        match kind {
            0 | 1 => named("numcodecs.pcodec", json!({ "level": amount, "equal_pages_up_to": 300 })),
            2 => named("numcodecs.zfpy", json!({ "mode": 2, "rate": amount })),
            3 => named("numcodecs.zfpy", json!({ "mode": 4, "tolerance": 0.5 })),
            4 => named("zfp", json!({ "mode": "reversible" })),
            5 => named("zfp", json!({ "mode": "fixed_rate", "rate": amount })),
            6 => named("zfp", json!({ "mode": "fixed_precision", "precision": amount })),
            _ => named(
                "zfp",
                json!({ "mode": "expert", "minbits": amount, "maxbits": 400, "maxprec": 30, "minexp": -20 }),
            ),
        }
    }

    fn compressor(&mut self) -> Value {
        match self.choices.below(8) {
            0 => json!("crc32c"),
            1 => named("zstd", json!({ "level": self.choices.below(5), "checksum": self.choices.flag() })),
            2 => named("gzip", json!({ "level": self.choices.below(3) })),
            3 => named(
                "blosc",
                json!({
                    "cname": self.choices.pick(&["lz4", "zstd", "blosclz", "snappy", "zlib"]), "clevel": self.choices.below(4),
                    "shuffle": self.choices.pick(&["noshuffle", "shuffle", "bitshuffle"]),
                    "typesize": 1 + self.choices.below(8), "blocksize": 256,
                }),
            ),
            4 => {
                let codecs: Vec<_> = (0..1 + self.choices.below(3)).map(|_| self.compressor()).collect();
                named("conditional", json!({ "codecs": codecs, "header_bits": self.choices.pick(&[8, 16]) }))
            }
            5 => match self.choices.below(3) {
                0 => named(
                    "imagecodecs_lz4",
                    json!({ "header": self.choices.flag(), "hc": self.choices.flag() }),
                ),
                1 => named(
                    "imagecodecs_lz4f",
                    json!({ "contentsize": self.choices.flag(), "contentchecksum": true }),
                ),
                _ => named("imagecodecs_deflate", json!({ "level": 1, "raw": true })),
            },
            _ => self.numcodecs_compressor(),
        }
    }

    fn numcodecs_compressor(&mut self) -> Value {
        let location = json!({ "location": self.choices.pick(&["start", "end"]) });
        let (name, settings) = match self.choices.below(12) {
            0 => ("lz4", json!({ "acceleration": 1 })),
            1 => ("zlib", json!({ "level": 1 })),
            2 => ("zstd", json!({ "level": 1 })),
            3 => ("blosc", json!({ "cname": "lz4", "clevel": 5, "shuffle": -1, "blocksize": 0 })),
            4 => ("shuffle", json!({ "elementsize": self.choices.pick(&[1, 2, 4]) })),
            5 => ("crc32", location),
            6 => ("crc32c", location),
            7 => ("adler32", location),
            8 => ("fletcher32", json!({})),
            9 => ("jenkins_lookup3", json!({ "initval": 7, "prefix": null })),
            10 => ("bz2", json!({ "level": 1 })),
            _ => {
                let lzma2 =
                    json!({ "id": 33, "preset": 0, "dict_size": 4096, "lc": 1, "nice_len": 8, "depth": 1 });
                (
                    "lzma",
                    json!({ "format": self.choices.pick(&[1, 3]), "filters": [{ "id": 3, "dist": 2 }, lzma2] }),
                )
            }
        };
        named(&format!("numcodecs.{name}"), settings)
    }
}

/// One of numcodecs' filters between two NumPy types.
pub fn numcodecs_filter(choices: &mut Input, dtype: &str, astype: &str) -> Value {
    let amount = choices.pick(&[1, 2, 10, -3]);
    match choices.below(4) {
        0 => named("numcodecs.delta", json!({ "dtype": dtype, "astype": astype })),
        1 => named("numcodecs.astype", json!({ "decode_dtype": dtype, "encode_dtype": astype })),
        2 => named("numcodecs.quantize", json!({ "dtype": dtype, "astype": astype, "digits": amount })),
        _ => named(
            "numcodecs.fixedscaleoffset",
            json!({ "dtype": dtype, "astype": astype, "scale": amount, "offset": 1 }),
        ),
    }
}

pub fn as_v2(mut codec: Value) -> Value {
    let mut settings = codec["configuration"].take();
    settings["id"] = codec["name"].as_str().unwrap().trim_start_matches("numcodecs.").into();
    settings
}
