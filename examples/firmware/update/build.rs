//! Gives the linker the memory map of the Cortex-M4's board.

fn main() {
    println!("cargo::rustc-link-search={}/../memory/thumbv7em-none-eabihf", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rerun-if-changed=../memory");
}
