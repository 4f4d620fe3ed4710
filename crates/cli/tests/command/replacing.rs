//! Replacing what is there, and being told to stop.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::folder::Folder;

#[test]
fn a_signal_removes_the_unfinished_folder() {
    let folder = Folder::new();
    let endless = json!({
        "zarr_format": 2, "shape": [1u64 << 36], "chunks": [1 << 16], "dtype": "|u1", "order": "C", "fill_value": 0,
        "filters": null, "compressor": { "id": "zstd" },
    });
    folder.write("endless/.zarray", endless.to_string());
    let before = (folder.names(), folder.files(""));
    for (signal, number) in [("-INT", 2), ("-TERM", 15)] {
        // One is busy making files, and the other waits for a pipe.
        for (arguments, sign) in [
            ("recode endless old --force --store-empty-chunks", "new/c/1"),
            ("compress --codec zstd - -o out", "new"),
        ] {
            let mut child = folder.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
            let _open_pipe = child.stdin.take();
            while !folder.path(&folder.names()[0]).join(sign).exists() {
                assert_eq!(child.try_wait().unwrap(), None);
                std::thread::yield_now();
            }
            let kill = format!("kill {signal} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            assert_eq!(child.wait().unwrap().signal(), Some(number), "{arguments}");
            assert!((folder.names(), folder.files("")) == before, "{arguments}");
        }
    }
}

#[test]
fn what_is_replaced_hands_on_its_permissions() {
    let folder = Folder::new();
    folder.write("group/zarr.json", r#"{"zarr_format": 3, "node_type": "group"}"#);
    folder.does("recode old group/secret");
    folder.does("recode group new");
    File::create(folder.path("file")).unwrap();
    let modes = [
        ("new", 0o2775),
        ("new/secret", 0o700),
        ("new/secret/c", 0o750),
        ("new/secret/zarr.json", 0o600),
        ("file", 0o640),
    ];
    for (name, mode) in modes {
        fs::set_permissions(folder.path(name), Permissions::from_mode(mode)).unwrap();
    }
    folder.does("recode group new --force --chunks 4,20,25");
    folder.does("read old -o file --force");
    // These two are new, so they follow the folder above and the array's metadata.
    for (name, mode) in modes.into_iter().chain([("new/secret/c/9", 0o750), ("new/secret/c/9/0/0", 0o600)]) {
        assert_eq!(folder.path(name).metadata().unwrap().mode() & 0o7777, mode, "{name}");
    }
}

/// The current folder is treated as a mount point is, and needs no privilege to make.
#[test]
fn a_folder_that_cannot_move_is_filled_in_place() {
    let folder = Folder::new();
    folder.write("disk/lost+found/keep", "");
    let inode = || folder.path("disk").metadata().unwrap().ino();
    let (before, values) = (inode(), folder.does("read old -o -"));
    for options in ["--chunks 4,20,25", "--force"] {
        let mut command = folder.command(&format!("recode ../old . {options}"));
        assert!(command.current_dir(folder.path("disk")).output().unwrap().status.success());
        assert!(folder.does("read disk -o -") == values && inode() == before);
        assert_eq!(folder.path("disk").read_dir().unwrap().count(), 3);
    }
    assert!(folder.files("disk/c") == folder.files("old/c") && folder.path("disk/lost+found/keep").exists());
}

#[test]
fn runs_at_once_all_reach_the_consolidated_metadata() {
    let folder = Folder::new();
    let copy = json!({ "kind": "inline", "must_understand": false, "metadata": {} });
    folder.write(
        "group/zarr.json",
        json!({ "zarr_format": 3, "node_type": "group", "consolidated_metadata": copy }).to_string(),
    );
    let start =
        |number| folder.command(&format!("recode old group/{number}")).stdout(Stdio::null()).spawn().unwrap();
    for mut child in (0..6).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    folder.does("check group");
    fs::remove_dir_all(folder.path("group/5")).unwrap();
    folder.refuses("check group", 1, "lists `5`");
}
