//! The targets for metadata: any text, and well-formed documents with values that no writer would give.

use std::sync::LazyLock;

use zcodecs::json::{Strictness, Value};
use zcodecs::{ArrayMetadata, NodeMetadata, Registry};

use crate::chains;
use crate::documents::Author;
use crate::input::{Input, Random};

/// Every codec, with limits that keep an honest chunk far below the allocator's cap.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = zcodecs::registry();
    let limits = registry.limits_mut();
    (limits.decoded_bytes, limits.padding_bytes) = (1 << 20, 1 << 16);
    (limits.item_bytes, limits.inner_chunks) = (1 << 16, 1 << 12);
    registry
});

static ODD_VALUES: LazyLock<Value> = LazyLock::new(|| {
    r#"[0, 1, -1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 65, 255, 256, 308, -324, 1024, 32768, 65536, -1075, 16777216,
        2147483647, 2147483648, -2147483648, 4294967295, 4294967296, 1099511627776, 2305843009213693952,
        9223372036854775807, 9223372036854775808, -9223372036854775808, 18446744073709551615,
        0.5, -0.0, 1e-320, 1e19, 1.7e308, -1e308, null, true, [], {}, [0], [[0, 1]], [[0], -1], [null], [-1, -1],
        [4294967296, 4294967296], [18446744073709551615, 18446744073709551615], [0, 18446744073709551615],
        "", "é", "NaN", "-Infinity", "0x", "0x7fc00001", "0xé", "AA==", "F", "r0", "r18446744073709551608", "<U0",
        "|S0", "|V0", "<U4611686018427387904", "|S65536", "<M8[0s]", "<M8[", "<é", ">f2", ">i8", "|b1", "<c8", "<M8[s]",
        "|O", "bool", "string", "int2", "complex64", "uint64", "float8_e8m0fnu", "bytes", "crc32c", "packbits"]"#
        .parse()
        .unwrap()
});

pub fn seed(random: &mut Random) -> Vec<u8> {
    if random.bits().is_multiple_of(32) {
        return br#"{"zarr_format":3,"node_type":"group","attributes":{"a":[NaN,-Infinity,"\u00e9"]}}"#
            .into();
    }
    Author::new(Input(&random.bytes(64))).document(false).to_string().into()
}

pub fn read(text: &[u8]) {
    chains::remember(text);
    let strict = NodeMetadata::from_json(text, &REGISTRY, Strictness::Strict);
    match NodeMetadata::from_json(text, &REGISTRY, Strictness::Tolerant) {
        Ok(NodeMetadata::Array(array)) => check_array(&array, text),
        Ok(NodeMetadata::Group(group)) => {
            NodeMetadata::from_json(group.to_v3_json().as_bytes(), &REGISTRY, Strictness::Tolerant).unwrap();
        }
        Ok(_) => {}
        Err(error) => {
            assert!(!error.to_string().is_empty());
            assert!(strict.is_err(), "only tolerant reading refuses: {error}");
        }
    }
}

fn check_array(array: &ArrayMetadata, text: &[u8]) {
    let last: Vec<_> = array.grid().counts().iter().map(|count| count.saturating_sub(1)).collect();
    assert_eq!(array.key_encoding().decode(&array.chunk_key(&last), last.len()), Some(last));

    let rewritten = array.to_v3_json().ok().map(|json| {
        ArrayMetadata::from_json(json.as_bytes(), &REGISTRY, Strictness::Tolerant).unwrap_or_else(|error| {
            panic!("{error} in {json}, written for {}", String::from_utf8_lossy(text))
        })
    });

    let (chain, spec) = (array.chain(), array.chain().spec());
    if spec.byte_len().unwrap_or(0).max(spec.element_count()) > 1 << 13 {
        return;
    }
    let region = chains::any_region(spec.shape(), &mut Input(text));
    _ = chains::check_reads(chain, text, &region);
    for bytes in [&[1, 0, 0, 0][..], &[0xff, 0x7f, 0x80, 0, 0xfe]] {
        let Ok(chunk) = chains::chunk_of(spec, spec.shape(), bytes) else { continue };
        let Ok(stored) = chains::check_encode(chain, &chunk) else { continue };
        if let (Ok(decoded), Some(rewritten)) = (chains::check_reads(chain, &stored, &region), &rewritten) {
            let again = rewritten.chain().decode(&stored);
            let text = String::from_utf8_lossy(text);
            assert!(
                again.as_ref().ok() == Some(&decoded),
                "rewritten, {text} means another: {:?}",
                again.err()
            );
        }
    }
}

/// Adds the JSON pointer of everything within `value`.
fn list_members(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    let items =
        value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
    for (key, member) in items.chain(members) {
        let pointer = format!("{pointer}/{key}");
        list_members(member, &pointer, pointers);
        pointers.push(pointer);
    }
}

pub fn read_with_odd_values(data: &[u8]) {
    let mut input = Input(data);
    let mut changes = input.split(16);
    let (mut document, mut pointers) = (Author::new(input).document(false), Vec::new());
    list_members(&document, "", &mut pointers);
    let odd_values = ODD_VALUES.as_array().unwrap();
    for _ in 0..changes.pick(&[1, 1, 2, 3]) {
        let (target, source) = (changes.index(pointers.len()), changes.index(pointers.len()));
        let value = match changes.below(8) {
            7 => document.pointer(&pointers[source]).cloned().unwrap_or_default(),
            _ => odd_values[changes.index(odd_values.len())].clone(),
        };
        if let Some(member) = document.pointer_mut(&pointers[target]) {
            *member = value;
        }
    }
    read(document.to_string().as_bytes());
}
