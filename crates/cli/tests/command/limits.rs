//! Hostile arrays through every command.

use std::fs::File;

use serde_json::{Value, json};

use crate::folder::{Folder, assert_refuses};

const HUGE: u64 = 1 << 40;
/// Linux counts every private allocation against this, touched or not.
const WITHIN_64_MIB: &str = "ulimit -d 65536";
const DECODERS: [&str; 4] = ["read bad -o out", "recode bad new", "check bad --data", "compare bad"];

fn document(shape: &[u64], chunk_shape: &[u64], codecs: Value) -> Value {
    json!({
        "zarr_format": 3, "node_type": "array", "shape": shape, "data_type": "uint8", "fill_value": 0,
        "chunk_grid": { "name": "regular", "configuration": { "chunk_shape": chunk_shape } },
        "chunk_key_encoding": "default", "codecs": codecs,
    })
}

fn shard(chunk_shape: &[u64], codecs: Value) -> Value {
    let index_codecs = json!([{ "name": "bytes", "configuration": { "endian": "little" } }]);
    let configuration = json!({ "chunk_shape": chunk_shape, "codecs": codecs, "index_codecs": index_codecs });
    json!({ "name": "sharding_indexed", "configuration": configuration })
}

fn zstd() -> Value {
    json!({ "name": "zstd", "configuration": { "level": 1 } })
}

fn squeeze(bytes: &[u8]) -> Vec<u8> {
    zcodecs::zstd::compress(bytes, 1).unwrap()
}

#[track_caller]
fn assert_limited(folder: &Folder, arguments: &str, limit: &str) {
    let mut command = folder.command_after(WITHIN_64_MIB, &format!("{arguments} --threads 1"));
    assert_refuses(&mut command, 1, &format!("the limit `{limit}`"));
}

#[test]
fn hostile_metadata_meets_a_limit_in_every_command() {
    let folder = Folder::new();
    let level = shard(&[1], json!(["INNER"])).to_string();
    let (before, after) = level.split_once("\"INNER\"").unwrap();
    let nested = format!("{}\"bytes\"{}", before.repeat(1000), after.repeat(1000));
    let refuse = |limit| {
        for arguments in
            DECODERS.into_iter().chain(["info bad", "write old/c/0/0/0 new --metadata bad/zarr.json"])
        {
            assert_limited(&folder, arguments, limit);
        }
    };
    for (limit, text) in [
        ("elements", document(&[HUGE; 2], &[HUGE; 2], json!(["bytes"])).to_string()),
        ("rank", document(&[1; 1000], &[1; 1000], json!(["bytes"])).to_string()),
        ("nesting", document(&[1], &[1], json!(["INNER"])).to_string().replace("\"INNER\"", &nested)),
        ("inner_chunks", document(&[1], &[1 << 30], json!([shard(&[1], json!(["bytes"]))])).to_string()),
    ] {
        folder.write("bad/zarr.json", text);
        refuse(limit);
    }
    File::create(folder.path("bad/zarr.json")).unwrap().set_len(1 << 34).unwrap();
    refuse("metadata_bytes");
    assert_limited(&folder, "compress --codec blosc bad/zarr.json -o out", "decoded_bytes");
    assert_limited(&folder, "decompress --codec blosc bad/zarr.json -o out", "decoded_bytes");
    assert_eq!(folder.names(), ["bad", "old"]);
}

#[test]
fn hostile_chunks_meet_a_limit_in_every_command() {
    let folder = Folder::new();
    let shared = |chunk: &[u8]| {
        [chunk, &[0, chunk.len() as u64].map(u64::to_le_bytes).concat().repeat(1 << 16)].concat()
    };
    let padded = [&squeeze(&[7])[..], b"\x50\x2a\x4d\x18\0\0\x10\0", &vec![0; 1 << 20]].concat();
    let bomb = squeeze(&squeeze(&vec![0; 1 << 20]).repeat(1 << 16));
    for (codecs, chunk) in [
        (json!(["bytes", zstd(), zstd(), zstd()]), bomb.clone()),
        (json!([shard(&[1], json!(["bytes", zstd()]))]), shared(&padded)),
        (json!([shard(&[1], json!(["bytes", zstd(), zstd()]))]), shared(&squeeze(&padded))),
    ] {
        folder.write("bad/zarr.json", document(&[1 << 16], &[1 << 16], codecs).to_string());
        folder.write("bad/c/0", chunk);
        DECODERS[..3].iter().for_each(|arguments| assert_limited(&folder, arguments, "padding_bytes"));
        // It reads inner chunks one by one, and the last shard's are each within the default.
        assert_limited(&folder, "compare bad --limit padding_bytes=512KiB", "padding_bytes");
        assert!(folder.says("info bad").contains("1 of 1 stored"));
    }
    folder.write("bomb", bomb);
    folder.does("decompress --codec zstd bomb -o inner");
    assert_limited(&folder, "decompress --codec zstd inner -o out --limit output_bytes=1MiB", "output_bytes");
    assert_limited(&folder, "decompress --codec zstd inner -o out --limit window_bytes=1KiB", "window_bytes");
    folder.write("zeros", vec![0; 1 << 20]);
    folder.does("compress --codec gzip zeros -o zeros.gz");
    assert_limited(&folder, "decompress zeros.gz -o out --limit output_bytes=512KiB", "output_bytes");
    folder.does("compress --codec lz4 zeros -o chunk");
    assert_limited(
        &folder,
        "decompress --codec lz4 chunk -o out --limit decoded_bytes=512KiB",
        "decoded_bytes",
    );
    assert!(!folder.path("out").exists() && !folder.path("new").exists());
}

#[test]
fn each_limit_can_be_changed() {
    let folder = Folder::new();
    folder.does("recode old bad --codecs shard:8x10x5,zstd");
    for name in
        zcodecs::Limits::NAMES.iter().filter(|name| **name != "padding_bytes").chain(&["output_bytes"])
    {
        assert_limited(&folder, &format!("read bad -o - --limit {name}=1"), name);
    }
    // The limits are those of a chunk, however many chunks a block has.
    folder.does("read old -o old.npy --limit elements=8000 --limit decoded_bytes=32000");
    folder.does("write old.npy new --chunks 16,20,25 --limit elements=8000 --limit decoded_bytes=32000");
    folder.write("bad/zarr.json", document(&[1], &[HUGE], json!(["bytes"])).to_string());
    folder.does("info bad --limit elements=1TiB --limit decoded_bytes=1TiB");
    folder.refuses("info old --limit rank=33", 2, "at most 32");
    folder.refuses("info old --limit speed=1", 2, "window_bytes");
}

/// Any work for each position of this grid would never end.
#[test]
fn a_huge_sparse_array_costs_what_is_stored() {
    let folder = Folder::new();
    folder.write("bad/zarr.json", document(&[HUGE; 2], &[2, 3], json!(["bytes"])).to_string());
    let chunks = [[0, 0], [0, 1], [5, 4000], [HUGE / 4, 7], [HUGE / 2 - 1, HUGE / 3 - 1]];
    for ([row, column], value) in chunks.into_iter().zip(1..) {
        folder.write(&format!("bad/c/{row}/{column}"), [value; 6]);
    }
    assert!(folder.says("info bad").contains("(5 of 549755813888 x 366503875926 stored)"));
    assert!(folder.says("check bad --data").contains("5 stored chunks"));
    assert!(folder.says("compare bad --codecs lz4").contains("5 pieces"));
    assert_limited(&folder, "read bad -o out", "output_bytes");
    assert_limited(&folder, "recode bad new --store-empty-chunks", "output_bytes");

    for layout in ["--chunks 1,1", "--chunks 3,2", "--chunks 100,100 --codecs shard:10x10,zstd"] {
        assert!(!folder.says(&format!("recode bad new --force {layout}")).contains("MiB"));
        folder.does("recode new back --force --chunks 2,3 --codecs bytes");
        assert_eq!(folder.files("back/c"), folder.files("bad/c"), "{layout}");
    }
}

#[test]
fn recoding_by_the_listing_gives_what_a_full_pass_does() {
    let folder = Folder::new();
    folder.write("bad/zarr.json", document(&[41, 53, 29], &[4, 3, 5], json!(["bytes"])).to_string());
    for step in 0..60u8 {
        let [a, b, c] = [(7, 11), (5, 18), (1, 6)].map(|(stride, count)| u64::from(step) * stride % count);
        folder.write(&format!("bad/c/{a}/{b}/{c}"), (1..=60).map(|value| value + step).collect::<Vec<_>>());
    }
    for chunks in ["4,3,5", "3,4,7", "50,1,2", "9,9,9"] {
        folder.does(&format!("recode bad new --force --chunks {chunks}"));
        assert!(folder.does("read new -o -") == folder.does("read bad -o -"), "{chunks}");
    }
}

#[test]
fn compare_finds_the_one_inner_chunk_of_a_large_shard() {
    const COUNT: usize = 1 << 18;
    let folder = Folder::new();
    let shape = [4 * COUNT as u64];
    folder
        .write("bad/zarr.json", document(&shape, &shape, json!([shard(&[4], json!(["bytes"]))])).to_string());
    let mut index = vec![[u64::MAX; 2]; COUNT];
    index[COUNT - 2] = [0, 4];
    folder.write(
        "bad/c/0",
        [1; 4].into_iter().chain(index.concat().into_iter().flat_map(u64::to_le_bytes)).collect::<Vec<_>>(),
    );
    assert!(folder.says("compare bad --codecs lz4").contains("1 pieces of 4,"));
}

#[test]
fn a_long_fill_value_is_not_held_for_many_chunks_at_once() {
    let folder = Folder::new();
    let mut strings = document(&[200], &[1], json!(["vlen-utf8"]));
    (strings["data_type"], strings["fill_value"]) = ("string".into(), "x".repeat(1 << 20).into());
    folder.write("bad/zarr.json", strings.to_string());
    let output = folder.command_after(WITHIN_64_MIB, "read bad -o /dev/null --threads 1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.write("bad/c/0", b"\x01\0\0\0\0\0\0\0");
    assert_limited(&folder, "recode bad new --chunks 200 --limit decoded_bytes=8MiB", "decoded_bytes");
}
