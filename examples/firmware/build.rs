//! Gives the linker the memory map of the target's board.

use std::env;

fn main() {
    let target = env::var("TARGET").expect("cargo sets it");
    println!("cargo::rustc-link-search={}/memory/{target}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rerun-if-changed=memory");
}
