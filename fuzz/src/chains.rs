//! The targets for whole chains: round trips, regions and updates, and decoding anything.

use std::cell::RefCell;
use std::ops::Range;

use zcodecs::json::{Strictness, Value};
use zcodecs::{
    ArrayBytes, ArrayMetadata, BoundChain, ChunkSpec, DataType, EncodedChunk, ErrorKind, PartialRead, Result,
    Scratch,
};

use crate::documents::Author;
use crate::input::{Input, Random};
use crate::metadata::REGISTRY;

/// The bytes of input that choose the array, and then those that choose a region.
const ARRAY_LEN: usize = 64;
const REGION_LEN: usize = 8;

type Region = [Range<usize>];

thread_local! {
    /// This carries whatever earlier inputs left in it.
    static USED: RefCell<Scratch> = RefCell::new(trusting_scratch());
    /// Shown with a failure, since the input's bytes say little.
    static DOCUMENT: RefCell<String> = RefCell::default();
}

fn trusting_scratch() -> Scratch {
    let mut scratch = Scratch::new();
    scratch.options_mut().validate_checksums = false;
    scratch
}

#[track_caller]
fn check_same(what: &str, found: Result<ArrayBytes>, expected: &ArrayBytes) {
    assert!(found.as_ref().ok() == Some(expected), "{what}: {:?} in {}", found.err(), DOCUMENT.take());
}

pub fn remember(document: &[u8]) {
    DOCUMENT.set(String::from_utf8_lossy(document).into_owned());
}

fn open(document: &Value) -> Result<ArrayMetadata> {
    let text = document.to_string();
    remember(text.as_bytes());
    ArrayMetadata::from_json(text.as_bytes(), &REGISTRY, Strictness::Tolerant)
}

/// A chunk made of `bytes`, repeated as needed.
pub fn chunk_of(spec: &ChunkSpec, shape: &[usize], bytes: &[u8]) -> Result<ArrayBytes> {
    let (data_type, count) = (spec.data_type().clone(), shape.iter().product::<usize>());
    let bytes = if bytes.is_empty() { &[0] } else { bytes };
    if let Some(size) = data_type.size() {
        let mut bytes = bytes.repeat((count * size).div_ceil(bytes.len()));
        bytes.truncate(count * size);
        return ArrayBytes::from_bytes(shape, data_type, bytes);
    }
    let unit = if data_type == DataType::String { "é" } else { "abc" };
    let elements: Vec<_> =
        bytes.iter().cycle().take(count).map(|&byte| unit.repeat(usize::from(byte % 5))).collect();
    ArrayBytes::from_elements(shape, data_type, &elements)
}

pub fn any_region(shape: &[usize], choices: &mut Input) -> Vec<Range<usize>> {
    let mut choices = choices.split(REGION_LEN);
    let range = |&len: &usize| {
        let start = choices.index(len.max(1));
        start..len - choices.index((len - start).max(1))
    };
    shape.iter().map(range).collect()
}

fn shape_of(region: &Region) -> Vec<usize> {
    region.iter().map(Range::len).collect()
}

/// The indices in C order of the elements of `region`, worked out without the library's views.
fn indices(shape: &[usize], region: &Region) -> Vec<usize> {
    shape.iter().zip(region).fold(vec![0], |outer, (len, range)| {
        outer.iter().flat_map(|index| range.clone().map(move |step| index * len + step)).collect()
    })
}

fn slice(chunk: &ArrayBytes, region: &Region) -> ArrayBytes {
    let elements: Vec<_> = chunk.elements().collect();
    let picked: Vec<_> = indices(chunk.shape(), region).into_iter().map(|index| elements[index]).collect();
    ArrayBytes::from_elements(&shape_of(region), chunk.data_type().clone(), &picked).unwrap()
}

fn read_partly(
    chain: &BoundChain,
    stored: &[u8],
    region: &Region,
    scratch: &mut Scratch,
) -> Result<ArrayBytes> {
    let mut read = PartialRead::new(chain, region)?;
    while let ranges = read.needs(scratch)?
        && !ranges.is_empty()
    {
        for range in ranges.iter().rev() {
            let span = range.within(stored.len() as u64);
            read.supply(range, stored[span.start as usize..span.end as usize].into())?;
        }
    }
    let mut target = chunk_of(chain.spec(), &shape_of(region), &[0x5a])?;
    read.decode_into(&mut target.view_mut(), scratch).map(|()| target)
}

/// Decodes `stored` in every way, and checks that they agree. A region may miss damage that the whole meets.
pub fn check_reads(chain: &BoundChain, stored: &[u8], region: &Region) -> Result<ArrayBytes> {
    let decode = |filler, scratch: &mut Scratch| {
        let mut target = chunk_of(chain.spec(), chain.spec().shape(), &[filler])?;
        chain.decode_into(stored, &mut target.view_mut(), scratch).map(|()| target)
    };
    let whole = decode(0, &mut trusting_scratch());
    let (again, part) =
        USED.with_borrow_mut(|used| (decode(0xa6, used), read_partly(chain, stored, region, used)));
    let verified_part = EncodedChunk::new(chain, stored).decode_region(region);
    let Ok(whole) = whole else {
        assert!(again.is_err(), "only a fresh scratch fails in {}", DOCUMENT.take());
        return whole;
    };
    check_same("a used scratch", again, &whole);
    let expected = slice(&whole, region);
    check_same("a partial read", part, &expected);
    if !verified_part.as_ref().is_err_and(|error| error.kind() == ErrorKind::Checksum) {
        check_same("a region", verified_part, &expected);
    }
    Ok(whole)
}

/// Encodes `chunk`, and checks the stated size and that the scratch's history does not matter.
pub fn check_encode(chain: &BoundChain, chunk: &ArrayBytes) -> Result<Vec<u8>> {
    let stored = chain.encode(chunk)?;
    let size = chain.encoded_size();
    let is_as_stated = size.bound().is_none_or(|bound| stored.len() <= bound)
        && size.exact().is_none_or(|exact| stored.len() == exact);
    assert!(is_as_stated, "{} bytes for {size:?} in {}", stored.len(), DOCUMENT.take());
    let mut again =
        vec![0xa5; size.bound().map_or(stored.len(), |bound| bound.min(4 << 20)).max(stored.len())];
    let len = USED.with_borrow_mut(|used| chain.encode_into(&chunk.view(), &mut again, used));
    let is_same = len.as_ref().is_ok_and(|&len| again[..len] == stored);
    assert!(is_same, "a used scratch encodes otherwise: {len:?} in {}", DOCUMENT.take());
    Ok(stored)
}

fn update(
    chain: &BoundChain,
    stored: &[u8],
    region: &Region,
    values: &ArrayBytes,
    partly: bool,
) -> Result<Vec<u8>> {
    USED.with_borrow_mut(|used| {
        used.options_mut().experimental_partial_encoding = partly;
        let updated = chain.update(Some(stored), region, &values.view(), used)?;
        updated.map_or_else(|| chain.encode(&ArrayBytes::filled(chain.spec())?), Ok)
    })
}

pub fn round_trip(data: &[u8]) {
    let mut input = Input(data);
    let mut author = Author::new(input.split(ARRAY_LEN));
    let Ok(array) = open(&author.document(false)) else { return };
    let (chain, spec) = (array.chain(), array.chain().spec());
    let (region, partly) = (any_region(spec.shape(), &mut input), input.flag());
    let bytes = input.expand(13);
    let Ok(chunk) = chunk_of(spec, spec.shape(), &bytes) else { return };
    let Ok(stored) = check_encode(chain, &chunk) else { return };
    let decoded = check_reads(chain, &stored, &region);

    let Ok(values) = chunk_of(spec, &shape_of(&region), &bytes[bytes.len() / 2..]) else { return };
    let updated = update(chain, &stored, &region, &values, partly);
    if !author.is_lossless {
        return;
    }
    check_same("a round trip", decoded, &chunk);
    let mut elements: Vec<_> = chunk.elements().collect();
    indices(spec.shape(), &region)
        .into_iter()
        .zip(values.elements())
        .for_each(|(at, new)| elements[at] = new);
    let changed = ArrayBytes::from_elements(spec.shape(), spec.data_type().clone(), &elements).unwrap();
    // A codec may refuse some lengths, as shuffle does, and an update may lead to another length.
    if let Ok(updated) = updated {
        check_same("an update", chain.decode(&updated), &changed);
    } else {
        assert!(partly || chain.encode(&changed).is_err(), "only an update fails in {}", DOCUMENT.take());
    }
}

/// Choices of an array and a region, and a chunk of that array.
pub fn seed(random: &mut Random, is_sharded: bool) -> Option<Vec<u8>> {
    let header = random.bytes(ARRAY_LEN + REGION_LEN);
    let array = open(&Author::new(Input(&header[..ARRAY_LEN])).document(is_sharded)).ok()?;
    let (chain, spec) = (array.chain(), array.chain().spec());
    let chunk = chunk_of(spec, spec.shape(), &Input(&random.bytes(60)).expand(9)).ok()?;
    let stored = chain.encode(&chunk).or_else(|_| chain.encode(&chunk_of(spec, spec.shape(), &[0, 1, 0])?));
    Some([header, stored.ok()?].concat())
}

pub fn decode(data: &[u8], is_sharded: bool) {
    let mut input = Input(data);
    let Ok(array) = open(&Author::new(input.split(ARRAY_LEN)).document(is_sharded)) else { return };
    let (chain, spec) = (array.chain(), array.chain().spec());
    let (region, stored) = (any_region(spec.shape(), &mut input), input.0);
    _ = check_reads(chain, stored, &region);
    if let Ok(values) = chunk_of(spec, &shape_of(&region), &[1]) {
        _ = update(chain, stored, &region, &values, true);
    }
}
