//! Lets `python_peers.py` and `archives.py` run our chains in the same process as the peers that only Python has.

use zcodecs::{ArrayBytes, ArrayMetadata, ArrayViewMut, Scratch};

/// An array's chain, one stored chunk, its elements, and the buffers that are reused.
pub struct Subject {
    array: ArrayMetadata,
    stored: Vec<u8>,
    chunk: ArrayBytes,
    output: Vec<u8>,
    scratch: Scratch,
}

/// Reads the metadata and decodes the chunk. Panics if either is invalid.
///
/// # Safety
/// Each pointer must have its length of readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn open_subject(
    json: *const u8,
    json_len: usize,
    stored: *const u8,
    stored_len: usize,
) -> Box<Subject> {
    // SAFETY: as the caller promises.
    let [json, stored] = [(json, json_len), (stored, stored_len)]
        .map(|(start, len)| unsafe { std::slice::from_raw_parts(start, len) });
    let array = zcodecs::read_metadata(json).unwrap();
    let chunk = array.chain().decode(stored).unwrap();
    Box::new(Subject { array, stored: stored.into(), chunk, output: Vec::new(), scratch: Scratch::new() })
}

/// Takes the elements to encode from `bytes` instead, since a lossy chain does not give the originals back.
///
/// # Safety
/// `bytes` must have `len` readable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn set_elements(subject: &mut Subject, bytes: *const u8, len: usize) {
    // SAFETY: as the caller promises.
    let bytes = unsafe { std::slice::from_raw_parts(bytes, len) };
    subject.chunk =
        ArrayBytes::from_bytes(subject.chunk.shape(), subject.chunk.data_type().clone(), bytes.into())
            .unwrap();
}

/// Encodes the elements. With `verify`, says whether that gives the stored chunk.
#[unsafe(no_mangle)]
pub extern "C" fn encode(subject: &mut Subject, verify: bool) -> bool {
    let Subject { array, stored, chunk, output, scratch } = subject;
    let encoded = array.chain().encode_with(&chunk.view(), output, scratch).unwrap();
    verify && encoded == stored
}

/// Decodes the stored chunk. With `verify`, says whether that gives the elements.
#[unsafe(no_mangle)]
pub extern "C" fn decode(subject: &mut Subject, verify: bool) -> bool {
    let Subject { array, stored, chunk, scratch, .. } = subject;
    let work = |target: &mut ArrayViewMut<'_>, scratch: &mut Scratch| -> zcodecs::Result<bool> {
        array.chain().decode_into(stored, target, scratch)?;
        let mut expected = chunk.elements();
        Ok(verify
            && target
                .as_view()
                .try_for_each(|element| (Some(element) == expected.next()).then_some(()).ok_or(()))
                .is_ok())
    };
    ArrayViewMut::with_temporary(chunk.shape(), chunk.data_type().size(), scratch, work).unwrap()
}

/// Encodes the elements to the start of `output`, and returns the length.
///
/// # Safety
/// `output` must have `room` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn encode_to(subject: &mut Subject, output: *mut u8, room: usize) -> usize {
    // SAFETY: as the caller promises.
    let output = unsafe { std::slice::from_raw_parts_mut(output, room) };
    subject.array.chain().encode_into(&subject.chunk.view(), output, &mut subject.scratch).unwrap()
}

/// Decodes the stored chunk to `output`, which has exactly its size.
///
/// # Safety
/// `output` must have `len` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn decode_to(subject: &mut Subject, output: *mut u8, len: usize) {
    // SAFETY: as the caller promises.
    let output = unsafe { std::slice::from_raw_parts_mut(output, len) };
    let item_size = subject.chunk.data_type().size().unwrap();
    let mut target = ArrayViewMut::new(output, subject.chunk.shape(), item_size).unwrap();
    subject.array.chain().decode_into(&subject.stored, &mut target, &mut subject.scratch).unwrap();
}

type Step = Box<dyn FnMut(&[u8], &mut [u8]) -> weezl::BufferResult>;

/// Runs weezl, the Rust peer for TIFF's LZW, and returns the length that it writes.
///
/// # Safety
/// `input` must have `len` readable bytes, and `output` must have `room` writable ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn weezl(
    encodes: bool,
    input: *const u8,
    len: usize,
    output: *mut u8,
    room: usize,
) -> usize {
    // SAFETY: as the caller promises.
    let (input, output) =
        unsafe { (std::slice::from_raw_parts(input, len), std::slice::from_raw_parts_mut(output, room)) };
    let mut step: Step = if encodes {
        let mut encoder = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
        encoder.finish();
        Box::new(move |input, output| encoder.encode_bytes(input, output))
    } else {
        let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
        Box::new(move |input, output| decoder.decode_bytes(input, output))
    };
    let (mut read, mut written) = (0, 0);
    loop {
        let result = step(&input[read..], &mut output[written..]);
        (read, written) = (read + result.consumed_in, written + result.consumed_out);
        if !matches!(result.status.unwrap(), weezl::LzwStatus::Ok) {
            return written;
        }
    }
}
