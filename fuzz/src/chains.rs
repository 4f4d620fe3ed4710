//! The targets for whole chains: round trips, regions and updates, and decoding anything.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use zcodecs::json::Strictness;
use zcodecs::{ArrayBytes, ArrayMetadata};

use crate::arrays::{REGION_LEN, any_region, chunk_of, cycled, replaced, shape_of};
use crate::chain_checks::Case;
use crate::documents::Author;
use crate::input::{Input, Random};
use crate::registry::REGISTRY;

/// The bytes of input that choose the array.
const ARRAY_LEN: usize = 64;
const MOST_ARRAYS_KEPT: usize = 4096;

pub struct Array {
    pub metadata: ArrayMetadata,
    pub document: String,
    pub is_lossless: bool,
}

type Choices = (Vec<u8>, bool);

thread_local! {
    /// Most mutations leave the array as it was, and its metadata costs more to read than a chunk.
    static ARRAYS: RefCell<HashMap<Choices, Option<Rc<Array>>>> = RefCell::default();
}

/// Reads [`ARRAY_LEN`] bytes, and gives the array that they choose unless the library refuses it.
pub fn choose_array(input: &mut Input, is_sharded: bool) -> Option<Rc<Array>> {
    let choices = input.split(ARRAY_LEN).0;
    let open = || {
        let mut author = Author::new(Input(choices));
        let document = author.document(is_sharded).to_string();
        let metadata = ArrayMetadata::from_json(document.as_bytes(), &REGISTRY, Strictness::Tolerant).ok()?;
        Some(Rc::new(Array { metadata, document, is_lossless: author.is_lossless }))
    };
    ARRAYS.with_borrow_mut(|arrays| {
        if arrays.len() == MOST_ARRAYS_KEPT {
            arrays.clear();
        }
        arrays.entry((choices.into(), is_sharded)).or_insert_with(open).clone()
    })
}

pub fn run(data: &[u8]) {
    let mut input = Input(data);
    if input.flag() { decode(input.0, false) } else { round_trip(input) }
}

fn round_trip(mut input: Input) {
    let Some(array) = choose_array(&mut input, false) else { return };
    let (chain, spec) = (array.metadata.chain(), array.metadata.chain().spec());
    let region = &any_region(spec.shape(), &mut input);
    let case = Case { chain, document: &array.document, region, variant: input.byte() };
    let (partly, bytes) = (input.flag(), input.expand(13));
    let Ok(chunk) = chunk_of(spec, spec.shape(), &bytes) else { return };
    let Ok(stored) = case.check_encode(&chunk) else { return };
    let decoded = case.check_reads(&stored);

    let Ok(values) = chunk_of(spec, &shape_of(region), &bytes[bytes.len() / 2..]) else { return };
    let is_absent = case.variant >= 224;
    let updated = case.update((!is_absent).then_some(&stored), &values, partly);
    if !array.is_lossless {
        return;
    }
    case.check_same("a round trip", decoded, &chunk);
    let before = if is_absent { ArrayBytes::filled(spec).unwrap() } else { chunk };
    let changed = replaced(&before, region, &values);
    // A codec may refuse some lengths, as shuffle does, and an update may lead to another length.
    if let Ok(updated) = updated {
        case.check_same("an update", chain.decode(&updated), &changed);
    } else {
        assert!(partly || chain.encode(&changed).is_err(), "only an update fails in {}", array.document);
    }
}

pub fn decode(data: &[u8], is_sharded: bool) {
    let mut input = Input(data);
    let Some(array) = choose_array(&mut input, is_sharded) else { return };
    let (chain, spec) = (array.metadata.chain(), array.metadata.chain().spec());
    let region = &any_region(spec.shape(), &mut input);
    let case = Case { chain, document: &array.document, region, variant: input.byte() };
    // Where only one length is valid, most inputs are given that length.
    let len = chain.encoded_size().exact().filter(|_| case.variant < 224).unwrap_or(input.0.len());
    let stored = cycled(input.0, len);
    _ = case.check_reads(&stored);
    if case.variant & 24 == 0
        && let Ok(values) = chunk_of(spec, &shape_of(region), &[1])
    {
        _ = case.update(Some(&stored), &values, true);
    }
}

pub fn seed(random: &mut Random) -> Option<Vec<u8>> {
    let decodes = !random.bits().is_multiple_of(3);
    let rest = if decodes { stored_seed(random, false)? } else { random.bytes(160) };
    Some([vec![decodes.into()], rest].concat())
}

/// Choices of an array, a region and a variant, and a chunk of that array.
pub fn stored_seed(random: &mut Random, is_sharded: bool) -> Option<Vec<u8>> {
    let header = random.bytes(ARRAY_LEN + REGION_LEN + 1);
    let array = choose_array(&mut Input(&header), is_sharded)?;
    let (chain, spec) = (array.metadata.chain(), array.metadata.chain().spec());
    let chunk = chunk_of(spec, spec.shape(), &Input(&random.bytes(60)).expand(9)).ok()?;
    let stored = chain.encode(&chunk).or_else(|_| chain.encode(&chunk_of(spec, spec.shape(), &[0, 1, 0])?));
    Some([header, stored.ok()?].concat())
}
