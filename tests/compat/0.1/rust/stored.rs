//! What release 0.1 stored opens whole.

use std::fs;
use std::path::Path;

use zcodecs::{ArrayBytes, Scratch};

use crate::Outcome;

/// The values as the command's raw files have them.
fn read(folder: &Path) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let json = fs::read(folder.join("zarr.json")).or_else(|_| fs::read(folder.join(".zarray")))?;
    let array = zcodecs::read_metadata(&json)?;
    let mut values = ArrayBytes::zeroed(&[24, 32], array.data_type().clone())?;
    for part in array.grid().parts(&[0..24, 0..32])? {
        let (chunk, mut view) =
            (fs::read(folder.join(array.chunk_key(part.coordinates())))?, values.view_mut());
        let mut window = view.window(part.in_region())?;
        array.chain().decode_region_into(&chunk[..], part.in_chunk(), &mut window, &mut Scratch::new())?;
    }
    if let Some(bytes) = values.as_bytes() {
        return Ok(bytes.into());
    }
    let mut bytes = (values.elements().len() as u32).to_le_bytes().to_vec();
    for element in values.elements() {
        bytes.extend((element.len() as u32).to_le_bytes());
        bytes.extend(element);
    }
    Ok(bytes)
}

#[test]
fn every_array_has_its_values() -> Outcome {
    let (arrays, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("arrays"), 0);
    for group in ["bool", "bytes", "float32", "float32-lossy", "int16", "ndarray", "string"] {
        let expected = fs::read(arrays.join(format!("{group}.bin")))?;
        for entry in fs::read_dir(arrays.join(group))? {
            let folder = entry?.path();
            assert!(read(&folder).map_err(|error| format!("{folder:?}: {error}"))? == expected, "{folder:?}");
            count += 1;
        }
    }
    assert_eq!(count, 49);
    Ok(())
}
