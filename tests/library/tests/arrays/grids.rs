//! Rectilinear chunk grids in metadata.

use zcodecs::json::{Value, json};
use zcodecs::{ArrayMetadata, Result};
use zcodecs_library_tests::{little, shard};

fn parse(shape: Value, chunk_shapes: Value, codecs: Value) -> Result<ArrayMetadata> {
    let grid =
        json!({ "name": "rectilinear", "configuration": { "kind": "inline", "chunk_shapes": chunk_shapes } });
    let document = json!({ "zarr_format": 3, "node_type": "array", "shape": shape, "data_type": "uint8", "fill_value": 0,
        "chunk_grid": grid, "chunk_key_encoding": "default", "codecs": codecs });
    zcodecs::read_metadata(document.to_string().as_bytes())
}

#[test]
fn every_spelling_of_edges_is_read_and_written() {
    let edges = json!([4, [1, 2, 3], [[4, 2]], [[1, 3], 3], [4, 4, 4], []]);
    let array = parse(json!([6, 6, 6, 6, 6, 0]), edges, json!([little()])).unwrap();
    let grid = array.grid();
    assert_eq!((grid.counts(), grid.chunk_shape()), (vec![2, 3, 2, 4, 2, 0], &[4, 3, 4, 3, 4, 1][..]));
    assert!(grid.shape_at(&[1, 1, 1, 2, 1]).eq([4, 2, 4, 1, 4]));
    assert!(grid.region_at(&[1, 1, 1, 3, 1]).eq([4..6, 1..3, 4..6, 3..6, 4..6]));
    assert_eq!(
        grid.to_json()["configuration"]["chunk_shapes"],
        json!([4, [1, 2, 3], [[4, 2]], [[1, 3], 3], [[4, 3]], []])
    );
    assert_eq!(zcodecs::read_metadata(array.to_v3_json().unwrap().as_bytes()).unwrap().grid(), grid);
}

#[test]
fn a_long_run_takes_no_memory() {
    let array = parse(json!([1u64 << 62]), json!([[3, [2, 1u64 << 61]]]), json!([little()])).unwrap();
    let part = array.grid().parts(&[(1 << 62) - 1..1 << 62]).unwrap().next().unwrap();
    assert_eq!((part.coordinates(), part.in_chunk()), (&[(1 << 61) - 1][..], &[0..1][..]));
}

#[test]
fn bad_edges_are_refused_by_their_place() {
    for (edges, message) in [
        (json!([[4, 1]]), "the chunks along axis 0 add up to 5, short of its length of 6"),
        (json!([[6, 0]]), "chunk_shapes[0][1]: "),
        (json!([[[6, 0]]]), "chunk_shapes[0][0][1]: "),
        (json!([[[2, 3, 1]]]), "a pair of a length and a count"),
        (json!([[[4, u64::MAX]]]), "more than 2^64"),
        (json!([6, 6]), "for 2 axes, and the array has 1"),
        (
            json!([[4, 3]]),
            "chunks of [3]: codecs[0].configuration.chunk_shape: sharding_indexed: [2] does not divide",
        ),
    ] {
        let error =
            parse(json!([6]), edges, json!([shard(&[2], json!([little()]))])).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
