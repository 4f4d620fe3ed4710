//! Has zarrs read arrays and write them again, for `test_zarr_python.py`. It runs natively and in Node.
//!
//! The input is a JSON list of stores, each a map from key to bytes with one 2-D array at its root.
//! The output has, for each, what was read and the stores that were written, or an error.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use serde_json::{Value, json};
use zarrs::array::{Array, ArrayBytes, ArrayMetadata, ArrayMetadataOptions};
use zarrs::config::MetadataConvertVersion;
use zarrs::storage::store::MemoryStore;
use zarrs::storage::{ListableStorageTraits, ReadableStorageTraits, StoreKey, WritableStorageTraits};

type Files = BTreeMap<String, Vec<u8>>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[cfg(not(target_arch = "wasm32"))]
mod host {
    pub fn read() -> String {
        std::io::read_to_string(std::io::stdin()).unwrap()
    }

    pub fn write(text: &str) {
        print!("{text}");
    }
}

/// `in-node.mjs` supplies these.
#[cfg(target_arch = "wasm32")]
mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Negative at the end.
        safe fn read_byte() -> i32;
        safe fn write_bytes(start: *const u8, len: usize);
    }

    pub fn read() -> String {
        String::from_utf8(std::iter::from_fn(|| read_byte().try_into().ok()).collect()).unwrap()
    }

    pub fn write(text: &str) {
        write_bytes(text.as_ptr(), text.len());
    }
}

fn files_of(store: &MemoryStore) -> Result<Files> {
    let file = |key: &StoreKey| Ok((key.to_string(), store.get(key)?.ok_or("a key vanished")?.to_vec()));
    store.list()?.iter().map(file).collect()
}

fn write(array: &Array<MemoryStore>, values: &ArrayBytes, options: &ArrayMetadataOptions) -> Result<Files> {
    let store = Arc::new(MemoryStore::new());
    let array = array.with_storage(store.clone());
    array.store_metadata_opt(options)?;
    array.store_array_subset(&array.subset_all(), values.clone())?;
    files_of(&store)
}

fn raw(values: ArrayBytes) -> Result<Vec<u8>> {
    Ok(match values {
        ArrayBytes::Fixed(bytes) => bytes.to_vec(),
        strings => strings.into_variable()?.bytes().to_vec(),
    })
}

fn copy(files: Files) -> Result<Value> {
    let store = Arc::new(MemoryStore::new());
    for (key, bytes) in files {
        store.set(&StoreKey::new(key)?, bytes.into())?;
    }
    let array = zcodecs_zarrs::with_item_size(Array::open(store.clone(), "/")?);
    let values: ArrayBytes = array.retrieve_array_subset(&array.subset_all())?;
    let (plain, codecs) = (ArrayMetadataOptions::default(), array.codecs());
    let mut copies = json!({
        "same": write(&array, &values, &plain.with_convert_aliased_extension_names(true))?,
        // Always v3, with metadata that comes from the codecs.
        "rebuilt": write(&array.builder().build(store, "/")?, &values, &plain)?,
    });
    // zarrs' conversion is right only for a compressor alone.
    if let ArrayMetadata::V2(v2) = array.metadata()
        && v2.filters.as_ref().is_none_or(Vec::is_empty)
        && !codecs.bytes_to_bytes_codecs().is_empty()
    {
        let to_v3 = plain.with_metadata_convert_version(MetadataConvertVersion::V3);
        copies["converted"] = json!(write(&array, &values, &to_v3)?);
    }
    let window = array.retrieve_array_subset(&[3..21, 5..9])?;
    Ok(json!({ "values": raw(values)?, "window": raw(window)?, "copies": copies }))
}

fn main() {
    zcodecs_zarrs::register();
    let stores: Vec<Files> = serde_json::from_str(&host::read()).unwrap();
    let outcome = |files| copy(files).unwrap_or_else(|error| json!({ "error": error.to_string() }));
    host::write(&stores.into_iter().map(outcome).collect::<Value>().to_string());
}
