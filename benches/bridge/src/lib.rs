//! Lets `python_peers.py` run our chains in the same process as the peers that only Python has.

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
