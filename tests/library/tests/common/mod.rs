//! Sample chunks. They are not in the library, because a package cannot depend on the unpublished test support.

use zcodecs::{ArrayBytes, ChunkSpec};

/// A chunk of compressible bytes, or of short strings, with stretches of zeros or of empty strings.
pub fn sample(seed: u64, spec: &ChunkSpec) -> ArrayBytes {
    let (shape, data_type) = (spec.shape(), spec.data_type().clone());
    let mut bytes = zcodecs_test_support::mixed(seed, spec.byte_len().unwrap_or(spec.element_count()));
    let len = bytes.len();
    bytes[len / 3..2 * len / 3].fill(0);
    if spec.byte_len().is_some() {
        return ArrayBytes::from_bytes(shape, data_type, bytes).unwrap();
    }
    let strings: Vec<_> =
        bytes.iter().map(|&byte| format!("é{byte}").repeat(usize::from(byte % 5))).collect();
    ArrayBytes::from_elements(shape, data_type, &strings).unwrap()
}
