//! The command when the disk, a pipe, a path or the process itself fails.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::folder::{Folder, assert_refuses};

/// A write that takes a file past 1 KiB kills the process.
const SMALL_FILES: &str = "ulimit -c 0; ulimit -f 1";
/// Each way to make an output, and what that replaces.
const WRITERS: [(&str, &str); 5] = [
    ("recode old OUT", "array"),
    ("write old.npy OUT", "array"),
    ("read old -o OUT", "file"),
    ("compress --codec gzip old.npy -o OUT", "file"),
    ("decompress --codec zstd old.zst -o OUT", "file"),
];
/// The commands that decode chunks.
const READERS: [&str; 4] =
    ["read old -o out", "recode old new", "check old --data", "compare old --codecs lz4"];

fn with_inputs_and_outputs() -> Folder {
    let folder = Folder::new();
    folder.does("read old -o old.npy");
    folder.does("compress --codec zstd old.npy -o old.zst");
    folder.does("recode old array --codecs lz4");
    folder.write("file", "mine");
    folder
}

#[test]
fn a_full_disk_is_reported_and_changes_nothing() {
    let folder = with_inputs_and_outputs();
    let before = (folder.names(), folder.files(""));
    for (writer, existing) in WRITERS {
        for (name, force) in [("new", ""), (existing, " --force")] {
            let arguments = writer.replace("OUT", name) + force;
            let mut command = folder.command_after(&format!("trap '' XFSZ; {SMALL_FILES}"), &arguments);
            let message = assert_refuses(&mut command, 1, "File too large");
            assert!(message.starts_with(&format!("error: {name}: ")), "{message}");
            assert!((folder.names(), folder.files("")) == before, "{arguments}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_reported() {
    let folder = with_inputs_and_outputs();
    let short = ["read old --region 0,0,0 -o -", "compress --codec zstd file -o -", "info old", "check old"];
    for arguments in short.into_iter().chain(["read old -o -", "decompress --codec zstd old.zst -o -"]) {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_refuses(folder.command(arguments).stdout(full), 1, "No space left");
    }
}

#[test]
fn a_death_in_the_middle_of_a_file_leaves_only_an_unfinished_folder() {
    let folder = with_inputs_and_outputs();
    let before = folder.files("");
    for (writer, existing) in WRITERS {
        for (name, force) in [("new", ""), (existing, " --force")] {
            let arguments = writer.replace("OUT", name) + force;
            assert_eq!(folder.command_after(SMALL_FILES, &arguments).output().unwrap().status.code(), None);
            let unfinished = folder.names().remove(0);
            assert!(unfinished.starts_with(".zcodecs-unfinished-"), "{arguments}");
            assert!(!folder.path(&unfinished).join("new/zarr.json").exists());
            fs::remove_dir_all(folder.path(&unfinished)).unwrap();
            assert!(folder.files("") == before, "{arguments}");
        }
    }
}

#[test]
fn a_killed_run_leaves_the_old_array_and_can_be_repeated() {
    let endless = json!({
        "zarr_format": 2, "shape": [1u64 << 36], "chunks": [1 << 16], "dtype": "|u1", "order": "C", "fill_value": 0,
        "filters": null, "compressor": { "id": "zstd" },
    });
    for (arguments, chunk) in
        [("recode endless old", "c/1"), ("write raw old --metadata endless/.zarray", "1")]
    {
        let folder = Folder::new();
        folder.write("endless/.zarray", endless.to_string());
        // All of it is a hole, which takes no room.
        File::create(folder.path("raw")).unwrap().set_len(1 << 36).unwrap();
        let before = folder.files("old");
        let mut child = folder.command(&format!("{arguments} --force --store-empty-chunks")).spawn().unwrap();
        while !folder.path(&folder.names()[0]).join("new").join(chunk).exists() {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(folder.files("old") == before);
        folder.refuses(&format!("info {}/new", folder.names()[0]), 1, "is not a Zarr array");
        folder.does("recode endless old --force");
    }
}

#[test]
fn a_closed_pipe_ends_output_quietly_and_spoils_no_array() {
    let folder = with_inputs_and_outputs();
    let run = |arguments| {
        // Nothing can read the pipe once `true` has ended, however many other tests start processes.
        let mut reader = Command::new("true").stdin(Stdio::piped()).spawn().unwrap();
        let pipe = reader.stdin.take().unwrap();
        reader.wait().unwrap();
        let output = folder.command(arguments).stdout(pipe).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let streams = [
        "read old -o -",
        "compress --codec zstd --long 20 old.npy -o -",
        "decompress --codec zstd old.zst -o -",
    ];
    for arguments in streams.into_iter().chain(["info old", "check old --data", "compare old --codecs lz4"]) {
        assert_eq!(run(arguments), (Some(1), String::new()), "{arguments}");
    }
    assert_eq!(run("recode old new"), (Some(0), String::new()));
    assert!(folder.files("new") == folder.files("old"));
}

#[test]
fn an_unreadable_chunk_is_not_taken_for_a_missing_one() {
    let faults: [(fn(&Folder), _); 6] = [
        (|folder| folder.link("old/c/2", "nowhere"), "c/2"),
        (|folder| folder.link("old/c/2/0/0", "nowhere"), "c/2/0/0"),
        (|folder| folder.link("old/c/2/0/0", "old/c/2/0/0"), "c/2/0/0"),
        (|folder| folder.write("old/c/2", "a file"), "c/2"),
        (|folder| folder.write("old/c/2/0/0/below", "a folder"), "c/2/0/0"),
        (|folder| folder.write("old/c/2/0/0", ""), "c/2/0/0"),
    ];
    // With few chunks left, `recode` goes by the listing.
    for removed in [&["old/c/2"][..], &["old/c"]] {
        for (fault, place) in faults {
            let folder = Folder::new();
            removed.iter().for_each(|name| fs::remove_dir_all(folder.path(name)).unwrap());
            assert_eq!(folder.does("read old --region 40,0,0 -o -"), [0; 4]);
            fault(&folder);
            READERS.iter().for_each(|arguments| drop(folder.refuses(arguments, 1, place)));
            assert_eq!(folder.names(), ["old"]);
        }
    }
}

#[test]
fn a_lack_of_permission_is_not_taken_for_absence() {
    let folder = Folder::new();
    folder.write("group/.zgroup", r#"{"zarr_format": 2}"#);
    folder.write(
        "group/flat/.zarray",
        r#"{"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "|u1", "order": "C", "fill_value": 0}"#,
    );
    folder.write("group/flat/0", [7]);
    let cases = [
        ("old/c/1/0/0", 0o000, "old/c/1/0/0", "old", ""),
        ("old/c/1", 0o000, "old/c/1/0/0", "old", ""),
        ("old/c/1/0", 0o444, "old/c/1/0/0", "old", ""),
        ("group/flat", 0o444, "group/flat/0", "group", "/flat"),
    ];
    for (name, mode, chunk, source, array) in cases {
        let read = format!("read {source}{array} -o -");
        let (values, recode) = (folder.does(&read), format!("recode {source} new --force"));
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
        // Root may read anything.
        if File::open(folder.path(chunk)).is_ok() {
            folder.does(&recode);
            assert!(folder.does(&format!("read new{array} -o -")) == values);
        } else {
            for arguments in [read, recode, format!("check {source} --data")] {
                folder.refuses(&arguments, 1, "Permission denied");
            }
        }
        fs::set_permissions(folder.path(name), Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn no_link_lets_the_output_overlap_the_source() {
    let folder = Folder::new();
    folder.write("group/zarr.json", r#"{"zarr_format": 3, "node_type": "group"}"#);
    folder.does("recode old group/member");
    folder.does("read old -o group/input.npy");
    folder.link("alias", "old");
    folder.link("group/linked", "old");
    folder.link("input.npy", "group/input.npy");
    // An array whose files are all kept elsewhere.
    folder.link("view/zarr.json", "old/zarr.json");
    folder.link("view/c", "old/c");
    let before = folder.files("");
    for arguments in [
        "recode old alias",
        "recode old alias/inside",
        "recode alias old/c/inside",
        "recode group/member group",
        "recode group old",
        "recode group group/linked/inside",
        "recode view old",
        "write group/input.npy group",
        "write input.npy group",
        "read old -o alias/c/0/0/0",
        "read view -o view/c/0/0/9",
        "read view -o view/zarr.json",
        "read view -o old/c/0/0/0",
        "compress --codec zstd input.npy -o group/input.npy",
    ] {
        folder.refuses(&format!("{arguments} --force"), 2, "overlaps");
        assert!(folder.files("") == before, "{arguments}");
    }
    folder.does("recode view old/../beside");
    folder.does("recode view beside --force");
}

#[test]
fn no_path_from_metadata_leaves_the_folder() {
    let folder = Folder::new();
    folder.write("raw", [1; 4]);
    let v2 = |separator: &str| {
        json!({
            "zarr_format": 2, "shape": [2, 2], "chunks": [1, 1], "dtype": "|u1", "order": "C", "fill_value": 0,
            "filters": null, "compressor": null, "dimension_separator": separator,
        })
    };
    let v3 = |keys| {
        json!({
            "zarr_format": 3, "node_type": "array", "shape": [2, 2], "data_type": "uint8", "fill_value": 0,
            "chunk_grid": { "name": "regular", "configuration": { "chunk_shape": [1, 1] } },
            "chunk_key_encoding": keys, "codecs": ["bytes"],
        })
    };
    let mut transformed = v3(json!("default"));
    transformed["storage_transformers"] =
        json!([{ "name": "prefix", "configuration": { "path": "../old" } }]);
    let cases = [
        (v2("/../../"), "dimension_separator"),
        (v2(".."), "dimension_separator"),
        (v3(json!({ "name": "default", "configuration": { "separator": "/../../" } })), "separator"),
        (v3(json!({ "name": "default", "configuration": { "prefix": "../old/c" } })), "prefix"),
        (v3(json!("../old/c")), "chunk_key_encoding"),
        (transformed, "storage_transformers"),
    ];
    for (document, member) in cases {
        folder.write("bad/zarr.json", document.to_string());
        for arguments in READERS.iter().chain(&["info old", "write raw new --metadata old/zarr.json"]) {
            folder.refuses(&arguments.replace("old", "bad"), 1, member);
        }
    }

    let members = json!({ "kind": "inline", "metadata": { "../old": v3(json!("default")) } });
    let group = json!({ "zarr_format": 3, "node_type": "group", "consolidated_metadata": members });
    folder.write("bad/zarr.json", group.to_string());
    assert_eq!(folder.says("info bad"), "bad: Zarr v3 group\n");
    folder.does("recode bad new");
    assert_eq!((folder.names().join(" "), folder.files("new").len()), ("bad new old raw".into(), 1));
}
