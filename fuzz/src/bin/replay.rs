//! `replay FOLDER...`: tries each file on the target that `FUZZ_TARGET` names, without libFuzzer.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    zcodecs_fuzz::start("");
    let mut count = 0;
    for folder in env::args_os().skip(1) {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            // A finding ends the process, so the last of these lines names its input.
            eprintln!("Running: {}", path.display());
            zcodecs_fuzz::run(&fs::read(path)?);
            count += 1;
        }
    }
    println!("{count}");
    Ok(())
}
