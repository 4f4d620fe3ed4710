//! Going on with a copy that was interrupted.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::folder::Folder;

const RECODE: &str = "recode big new --codecs crc32c --store-empty-chunks --threads 1 --json";

/// A source of five blocks of work.
fn with_source() -> Folder {
    let folder = Folder::new();
    let zarray = json!({
        "zarr_format": 2, "shape": [80 << 20], "chunks": [4 << 20], "dtype": "|u1", "order": "C", "fill_value": 7,
        "filters": null, "compressor": null,
    });
    folder.write("big/.zarray", zarray.to_string());
    folder.write("big/1", vec![1; 4 << 20]);
    folder
}

/// Sends `signal` once two blocks are finished, and returns the name of the folder that is left.
fn interrupt(folder: &Folder, arguments: &str, signal: &str) -> String {
    // A run can end before the signal arrives.
    for _ in 0..20 {
        let mut child = folder.command(arguments).spawn().unwrap();
        let blocks = || {
            fs::read_to_string(folder.path(&folder.names()[0]).join("0"))
                .map_or(0, |list| list.matches("region").count())
        };
        while blocks() < 2 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        child.wait().unwrap();
        if fs::remove_dir_all(folder.path("new")).is_err() {
            return folder.names().remove(0);
        }
    }
    panic!("no run was interrupted");
}

#[test]
fn a_killed_run_goes_on_and_redoes_what_is_damaged() {
    let folder = with_source();
    let left = interrupt(&folder, RECODE, "-KILL");
    // As after a loss of power.
    folder.write(&format!("{left}/new/c/1"), "");
    let report: Value = serde_json::from_str(&folder.says(RECODE)).unwrap();
    let [resumed, decoded] =
        ["resumed_bytes", "decoded_bytes"].map(|key| report["arrays"][0][key].as_u64().unwrap());
    assert!(resumed > 0 && resumed < decoded && decoded == 80 << 20, "{report}");
    assert_eq!(folder.names(), ["big", "new", "old"]);
    folder.does("diff big new");
}

#[test]
fn another_source_or_plan_is_refused() {
    let (folder, resume) = (with_source(), format!("{RECODE} --resume"));
    let left = interrupt(&folder, &resume, "-TERM");
    folder.refuses(&format!("{resume} --chunks 1MiB"), 2, "its options");
    folder.write("big/1", vec![2; 4 << 20]);
    assert!(folder.refuses(&resume, 2, "the source has changed").contains(&left));
    // Unless it is asked for, it is not in the way either.
    folder.does(RECODE);
    folder.does("diff big new");
}
