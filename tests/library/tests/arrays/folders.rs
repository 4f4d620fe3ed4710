//! The store of files.

use std::fs;

use zcodecs::array::{Array, Folder, Store};
use zcodecs::json::json;
use zcodecs::{ChunkGrid, DataType};
use zcodecs_library_tests::{little, zstd};

use crate::cases::{counting, metadata};

fn create(folder: &std::path::Path) -> std::io::Result<Array<Folder>> {
    Array::create(
        Folder::new(folder),
        metadata(ChunkGrid::new(&[6], &[2]).unwrap(), DataType::INT32, -1, json!([little(), zstd()])),
    )
}

#[test]
fn an_array_is_created_written_and_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    assert!(zcodecs::open(&path).unwrap_err().to_string().starts_with(path.to_str().unwrap()));
    create(&path).unwrap().write([1..4], &counting(&[3], 1)).unwrap();
    assert_eq!(
        zcodecs::open(&path).unwrap().read([0..6]).unwrap().to_vec::<i32>().unwrap(),
        [-1, 1, 2, 3, -1, -1]
    );
    assert_eq!(path.join("c").read_dir().unwrap().count(), 2);
    assert_eq!(create(&path).unwrap_err().to_string(), "zarr.json: exists already");
    assert!(Folder::new(&path).put("../outside", b"").is_err() && !folder.path().join("outside").exists());
}

#[test]
fn a_v2_array_opens_with_its_attributes() {
    let folder = tempfile::tempdir().unwrap();
    let zarray = json!({ "zarr_format": 2, "shape": [2], "chunks": [2], "dtype": ">u2", "order": "C", "fill_value": 0, "filters": null, "compressor": null });
    fs::write(folder.path().join(".zarray"), zarray.to_string()).unwrap();
    fs::write(folder.path().join(".zattrs"), r#"{"_ARRAY_DIMENSIONS": ["x"]}"#).unwrap();
    fs::write(folder.path().join("0"), [0, 1, 1, 0]).unwrap();
    let array = zcodecs::open(folder.path()).unwrap();
    assert_eq!(array.read([0..2]).unwrap().to_vec::<u16>().unwrap(), [1, 256]);
    assert_eq!(array.metadata().dimension_names(), Some(&[Some("x".into())][..]));
}

#[cfg(unix)]
#[test]
fn a_replaced_chunk_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (array, chunk) = (create(folder.path()).unwrap(), folder.path().join("c/0"));
    array.write([0..2], &counting(&[2], 1)).unwrap();
    fs::set_permissions(&chunk, fs::Permissions::from_mode(0o640)).unwrap();
    array.write([0..1], &counting(&[1], 5)).unwrap();
    assert_eq!(chunk.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn what_is_not_a_file_is_not_an_absent_chunk() {
    let folder = tempfile::tempdir().unwrap();
    let array = create(folder.path()).unwrap();
    fs::create_dir_all(folder.path().join("c/0")).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.path().join("c/1")).unwrap();
    assert!(array.read([0..1]).unwrap_err().to_string().ends_with("c/0: is not a regular file"));
    assert!(
        array.read([2..3]).unwrap_err().to_string().ends_with("c/1: is behind a link that leads nowhere")
    );
}
