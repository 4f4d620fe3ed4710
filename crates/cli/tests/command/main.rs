//! The command as a person runs it.

#[cfg(unix)]
mod faults;
mod folder;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod replacing;
#[cfg(unix)]
mod resuming;

use std::fs;

use folder::Folder;
use serde_json::json;

#[test]
fn the_sample_has_the_values_that_zarr_python_wrote() {
    let folder = Folder::new();
    // From zlib.crc32 of zarr-python's reading.
    assert_eq!(zcodecs::crc32::checksum(&folder.does("read old -o -")), 0x2c81_a40d);
}

#[test]
fn recoding_keeps_the_values_on_any_number_of_threads() {
    let folder = Folder::new();
    for codecs in ["bytes:big", "transpose:2x1x0,shard:5x5x4,blosc:zstd:1", r#"["numcodecs.pcodec"]"#] {
        let chunks = [1, 3].map(|threads| {
            assert!(
                folder
                    .says(&format!("recode old new --force --codecs {codecs} --threads {threads}"))
                    .contains("ratio")
            );
            fs::read(folder.path("new/c/1/1/0")).unwrap()
        });
        assert_eq!(chunks[0], chunks[1]);
        assert_eq!(
            folder.does("read new --region 3:40,7,:30 -o -"),
            folder.does("read old --region 3:40,7:8,0:30 -o -")
        );
        folder.does("check new --data");
    }
}

#[test]
fn wrong_calls_exit_with_2_and_leave_nothing() {
    let folder = Folder::new();
    folder.refuses("read old --region 0:49,:,: -o out", 2, "`0:49` is not a range within 0:48");
    folder.refuses("read old --region 0:1 -o out", 2, "3 axes");
    folder.refuses("recode old new --codecs zstd:23", 2, "level");
    folder.refuses("recode old new --codecs zstd,transpose:0x1x2", 2, "must come before");
    folder.refuses("recode old new --codecs shard:7x7x7 --chunks 8,8,8", 2, "does not divide");
    folder.refuses("recode old new --codecs brotli:3", 2, "unknown codec \"brotli\"");
    folder.refuses("recode old new --chunks 4,4", 2, "--chunks");
    folder.refuses("write old/zarr.json new", 2, "--metadata");
    folder.refuses("compress --codec gzip --long 20 old/zarr.json -o out", 2, "only to zstd");
    assert_eq!(folder.names(), ["old"]);
}

#[test]
fn nothing_is_replaced_without_force_and_the_source_never() {
    let folder = Folder::new();
    folder.write("notes/keep", "mine");
    fs::create_dir(folder.path("new")).unwrap();
    folder.does("recode old new");
    folder.refuses("recode old new", 2, "--force");
    folder.refuses("read old -o notes/keep", 2, "--force");
    folder.refuses("recode old notes --force", 2, "never replaced");
    folder.refuses("recode old old --force", 2, "overlaps");
    folder.refuses("recode old new/../old/inside", 2, "overlaps");
    folder.refuses("read old -o old/c/0/0/0 --force", 2, "overlaps");
    assert_eq!(fs::read(folder.path("notes/keep")).unwrap(), b"mine");
    folder.does("check old --data");
}

#[test]
fn a_bad_chunk_is_named_and_spoils_no_output() {
    let folder = Folder::new();
    folder.does("recode old new");
    let before = folder.does("read new -o -");
    folder.write("old/c/2/1/0", "short");
    folder.write("old/c/0/0/1", "");
    folder.refuses("recode old new --force --codecs gzip", 1, "chunk c/0/0/1");
    folder.refuses("read old -o out.npy", 1, "chunk c/0/0/1");
    assert_eq!((folder.names(), folder.does("read new -o -")), (vec!["new".into(), "old".into()], before));

    folder.does("check old");
    folder.does("read old --region 16:32,:,: -o -");
    let message = folder.refuses("check old --data", 1, "found 2 problems");
    assert!(message.contains("c/2/1/0") && message.contains("c/0/0/1"), "{message}");
}

#[test]
fn groups_are_walked_and_their_text_stays_text() {
    let folder = Folder::new();
    folder.write(
        "group/zarr.json",
        "{\"zarr_format\": 3, \"node_type\": \"group\", \"attributes\": {\"a\": \"\u{9b}2J\"}}",
    );
    folder.does("recode old group/deep/er");
    let info = folder.says("info group");
    assert!(
        info.contains("48 x 37 x 49") && info.contains("12 of 12 stored") && info.contains(r"\u{9b}2J"),
        "{info}"
    );
    folder.does("recode group copy --codecs lz4");
    assert_eq!(folder.does("read copy/deep/er -o -"), folder.does("read old -o -"));
    folder.refuses("read group -o -", 2, "is a group");
    folder.write("copy/deep/er/c/2/1/0", "short");
    folder.refuses("diff group copy", 1, "the second dataset, /deep/er, chunk c/2/1/0");

    folder.write("group/bad/zarr.json", r#"{"zarr_format": 3, "node_type": "table"}"#);
    folder.refuses("check group", 1, "node_type");
}

#[test]
fn an_ambiguous_shuffle_is_read_either_way_on_request() {
    let folder = Folder::new();
    let zarray = json!({
        "zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "<u2", "order": "C", "fill_value": 0,
        "filters": [{ "id": "shuffle", "elementsize": "0" }], "compressor": null,
    });
    folder.write("nc/.zarray", zarray.to_string());
    folder.write("nc/0", [1, 2, 3, 4]);
    folder.refuses("read nc -o -", 1, "--elementsize-0");
    assert_eq!(folder.does("read nc -o - --elementsize-0 item-size"), [1, 3, 2, 4]);
    assert_eq!(folder.does("read nc -o - --elementsize-0 no-shuffle"), [1, 2, 3, 4]);
}

#[test]
fn strings_come_out_in_c_order_when_blocks_do_not() {
    let folder = Folder::new();
    let zarray = json!({
        "zarr_format": 2, "shape": [3, 100_000], "chunks": [3, 9000], "dtype": "|O", "order": "F", "fill_value": "",
        "filters": [{ "id": "vlen-utf8" }], "compressor": null,
    });
    let mut raw = 300_000u32.to_le_bytes().to_vec();
    for text in (0..300_000).map(|number| number.to_string()) {
        raw.extend([&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat());
    }
    folder.write("metadata", zarray.to_string());
    folder.write("raw", &raw);
    folder.does("write raw text --metadata metadata");
    assert!(folder.does("read text -o -") == raw);
    folder.write("raw", &raw[..raw.len() - 1]);
    folder.refuses("write raw text --metadata metadata --force", 1, "element 299999");
}

#[test]
fn compare_ranks_chains_by_ratio() {
    let table = Folder::new().says("compare old --codecs bytes --codecs bitround:4,zstd");
    let names: Vec<_> = table.lines().skip(2).map(|line| line.rsplit("  ").next().unwrap()).collect();
    assert_eq!(names, ["bitround:4,zstd (lossy)", "(as stored)", "bytes"]);
}

#[test]
fn a_cut_stream_and_a_large_window_are_refused() {
    let folder = Folder::new();
    folder.write("text", "hello world");
    let frame = folder.does("compress --codec zstd:1:true text -o -");
    assert_eq!(frame, b"\x28\xb5\x2f\xfd\x24\x0b\x59\0\0hello world\x68\x69\x1e\xb2");
    folder.write("cut", &frame[..frame.len() - 1]);
    folder.refuses("decompress --codec zstd cut -o out", 1, "cut: zstd");
    folder.write("wide", b"\x28\xb5\x2f\xfd\0\x90\x09\0\0!");
    folder.refuses("decompress --codec zstd wide -o out", 1, "--long");
    assert_eq!(folder.does("decompress --codec zstd --long 28 wide -o -"), b"!");
    assert!(!folder.path("out").exists());
}

#[test]
fn v2_chunks_under_the_other_separator_are_noticed() {
    let folder = Folder::new();
    let mut zarray = json!({
        "zarr_format": 2, "shape": [1, 2], "chunks": [1, 2], "dtype": "|u1", "order": "C", "fill_value": 0,
        "filters": null, "compressor": null,
    });
    folder.write("nested/.zarray", zarray.to_string());
    folder.write("nested/.zattrs", "not JSON");
    folder.write("nested/0/0", [1, 2]);
    folder.refuses("read nested -o -", 1, "dimension_separator: should be \"/\"");
    zarray["dimension_separator"] = "/".into();
    folder.write("nested/.zarray", zarray.to_string());
    assert_eq!(folder.does("read nested -o -"), [1, 2]);
    folder.refuses("check nested", 1, ".zattrs");
}

#[test]
fn a_npy_header_that_lies_is_refused() {
    let folder = Folder::new();
    let file = |header: &str| {
        [b"\x93NUMPY\x02\0", &(header.len() as u32).to_le_bytes()[..], header.as_bytes()].concat()
    };
    let with_shape =
        |shape: &str| file(&format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}"));
    let cases = [
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff{".to_vec(), "claims 4294967295 bytes"),
        (with_shape("(4294967296, 4294967296, 16)"), "has 0 bytes of elements"),
        (with_shape("(-1,)"), "shape[0]"),
        (file(&"[".repeat(100_000)), "not a Python literal"),
        (file("{'descr': '|O', 'fortran_order': False, 'shape': ()}"), "descr"),
    ];
    for (bytes, words) in cases {
        folder.write("bad.npy", bytes);
        folder.refuses("write bad.npy new", 1, words);
    }
}

#[test]
fn json_is_json_whatever_the_text() {
    let folder = Folder::new();
    let json = |arguments: &str| {
        let text = String::from_utf8(folder.command(arguments).output().unwrap().stdout).unwrap();
        assert!(!text.trim_end().contains(char::is_control), "{text}");
        serde_json::from_str::<serde_json::Value>(&text).unwrap()
    };
    folder.write(
        "group/zarr.json",
        "{\"zarr_format\": 3, \"node_type\": \"group\", \"attributes\": {\"a\": \"\u{9b}2J\"}}",
    );
    assert_eq!(json("recode old group/air --codecs auto --json")["arrays"][0]["readers"][1], "TensorStore");
    let nodes = &json("info group --json")["nodes"];
    assert_eq!(
        (&nodes[0]["attributes"]["a"], &nodes[1]["shape"]),
        (&json!("\u{9b}2J"), &json!([48, 37, 49]))
    );
    assert_eq!(json("compare old --codecs lz4 --json")["chains"][1]["lossless"], true);
    assert_eq!(json("diff old group/air --json"), json!({ "differences": [] }));
    folder.write("old/c/0/0/1", "");
    assert!(json("check old --data --json")["problems"][0].as_str().unwrap().contains("c/0/0/1"));
}
