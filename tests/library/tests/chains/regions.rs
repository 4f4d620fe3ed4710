//! For any chain, a partial read equals a slice of the whole, and an update equals a fresh encoding.

use std::ops::Range;

use proptest::prelude::*;
use zcodecs::json::{Value, json};
use zcodecs::{ArrayBytes, DataType, EncodedChunk};
use zcodecs_library_tests::*;
use zcodecs_test_support::{Random, seeded};

use crate::common::sample;

fn divisor(random: &mut Random, len: usize) -> usize {
    let divisors: Vec<_> = (1..=len).filter(|divisor| len.is_multiple_of(*divisor)).collect();
    divisors[random.below(divisors.len())]
}

/// A lossless chain for a chunk of `shape`.
fn any_chain(random: &mut Random, mut shape: Vec<usize>, data_type: &DataType, depth: usize) -> Value {
    let (mut codecs, is_text) = (Vec::new(), *data_type == DataType::String);
    for _ in 0..random.below(3) {
        match random.below(4) {
            0 | 1 => {
                let mut order: Vec<_> = (0..shape.len()).collect();
                (1..order.len()).for_each(|axis| order.swap(axis, random.below(axis + 1)));
                shape = order.iter().map(|&axis| shape[axis]).collect();
                codecs.push(transpose(&order));
            }
            2 => {
                let mut rest: usize = shape.iter().product();
                shape.clear();
                for _ in 0..random.below(3) {
                    shape.push(divisor(random, rest));
                    rest /= shape[shape.len() - 1];
                }
                shape.push(rest);
                codecs.push(codec("reshape", json!({ "shape": shape })));
            }
            _ if is_text => {}
            _ if random.below(2) == 0 => codecs.push(codec("numcodecs.delta", json!({ "dtype": "uint16" }))),
            _ => codecs.push(codec(
                "numcodecs.fixedscaleoffset",
                json!({ "dtype": "uint16", "scale": 1, "offset": 0 }),
            )),
        }
    }
    codecs.push(match random.below(5) {
        0 | 1 if depth < 2 => {
            let inner: Vec<_> = shape.iter().map(|&len| divisor(random, len)).collect();
            let mut shard = shard(&inner, any_chain(random, inner.clone(), data_type, depth + 1));
            shard["configuration"]["index_location"] = ["start", "end"][random.below(2)].into();
            shard
        }
        _ if is_text => json!("vlen-utf8"),
        2 => big(),
        3 => json!("packbits"),
        _ => little(),
    });
    for _ in 0..random.below(4).saturating_sub(1) {
        let conditional = codec("conditional", json!({ "codecs": ["numcodecs.shuffle", zstd(), "crc32c"] }));
        codecs.push([zstd(), blosc(), json!("crc32c"), conditional][random.below(4)].clone());
    }
    codecs.into()
}

fn shape_and_region() -> impl Strategy<Value = (Vec<usize>, Vec<Range<usize>>)> {
    let axis =
        prop::sample::select(vec![1usize, 2, 4, 6, 12]).prop_flat_map(|len| (Just(len), 0..len, 0..len));
    prop::collection::vec(axis, 0..4)
        .prop_map(|axes| axes.into_iter().map(|(len, a, b)| (len, a.min(b)..a.max(b) + 1)).unzip())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn regions_agree_with_the_whole((shape, region) in shape_and_region(), seed: u64, is_text: bool) {
        let spec = spec(&shape, if is_text { DataType::String } else { DataType::UINT16 });
        let codecs = any_chain(&mut Random(seed), shape.clone(), spec.data_type(), 0);
        let (chain, chunk) = (bind(&codecs, &spec), sample(seed, &spec));
        let stored = chain.encode(&chunk).unwrap();
        prop_assert!(chain.encoded_size().bound().is_none_or(|bound| stored.len() <= bound));
        prop_assert_eq!(&chain.decode(&stored).unwrap(), &chunk, "{}", codecs);

        let expected = slice(&chunk, &region);
        prop_assert_eq!(&read_partly(&chain, &stored, &region).unwrap().0, &expected, "{}", codecs);
        prop_assert_eq!(&EncodedChunk::new(&chain, &stored).decode_region(&region).unwrap(), &expected, "{}", codecs);

        let values = slice(&sample(!seed, &spec), &region);
        let mut elements: Vec<_> = chunk.elements().collect();
        indices(&shape, &region).into_iter().zip(values.elements()).for_each(|(index, value)| elements[index] = value);
        let changed = ArrayBytes::from_elements(&shape, spec.data_type().clone(), &elements).unwrap();
        for partial in [false, true] {
            let mut scratch = scratch_with(|options| options.experimental_partial_encoding = partial);
            let updated = chain.update(Some(&stored), &region, &values.view(), &mut scratch).unwrap();
            prop_assert_eq!(updated.is_none(), changed.view().is_all(spec.fill_value()), "{}", codecs);
            if let Some(updated) = updated {
                prop_assert_eq!(&chain.decode(&updated).unwrap(), &changed, "{}", codecs);
            }
        }
    }
}

#[test]
fn a_region_of_a_blosc_chunk_decodes_only_its_blocks() {
    let spec = spec(&[64, 2048], DataType::UINT16);
    let blosc = codec(
        "blosc",
        json!({ "cname": "zstd", "clevel": 1, "shuffle": "shuffle", "typesize": 2, "blocksize": 4096 }),
    );
    let (chain, chunk) = (bind(&json!([little(), blosc]), &spec), sample(1, &spec));
    let mut stored = chain.encode(&chunk).unwrap();
    // The first block's offset follows the header. Its length is checked in any case, and its zstd frame is spoilt.
    let first = u32::from_le_bytes(stored[16..20].try_into().unwrap()) as usize;
    stored[first + 4..first + 8].fill(0x7f);
    assert!(chain.decode(&stored).is_err());
    assert_eq!(read_partly(&chain, &stored, &[60..64, 3..9]).unwrap().0, slice(&chunk, &[60..64, 3..9]));
}
