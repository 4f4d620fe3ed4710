//! `both-ways OUTPUT FOLDER...` runs every case both ways on the chunks in each folder, and leaves what it
//! encoded in `OUTPUT`, to be compared with another CPU's. It prints the SIMD paths that this CPU takes.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use cases::{CASES, Case};

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (output, folders) = arguments.split_first().expect("usage: both-ways OUTPUT FOLDER...");
    println!("{}", simd_paths().join(" "));
    let mut status = ExitCode::SUCCESS;
    for folder in folders {
        for case in CASES {
            if let Err(error) = run(case, folder, &Path::new(output).join(folder)) {
                eprintln!("{folder}/{}: {error}", case.name);
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn run(case: &Case, folder: &str, output: &Path) -> Result<(), Box<dyn Error>> {
    let chunk = case.load(folder, |path| fs::read(path).expect(path))?;
    if !chunk.decodes_to(&chunk.chain.decode(&chunk.encoded)?) {
        return Err("the other implementation's chunk decodes to the wrong values".into());
    }
    let encoded = chunk.chain.encode(&chunk.values)?;
    if !chunk.decodes_to(&chunk.chain.decode(&encoded)?) {
        return Err("our chunk decodes to the wrong values".into());
    }
    fs::create_dir_all(output)?;
    Ok(fs::write(output.join(case.name), encoded)?)
}

fn simd_paths() -> Vec<&'static str> {
    macro_rules! detected {
        ($($architecture:literal $token:ident),+) => {
            [("scalar", true), $(
                #[cfg(target_arch = $architecture)]
                (stringify!($token), zcodecs_simd::$token::detect().is_some()),
            )+]
        };
    }
    let paths = detected!(
        "x86_64" Sse2, "x86_64" Sse42, "x86_64" Clmul, "x86_64" Avx2,
        "aarch64" Neon, "aarch64" NeonCrc, "aarch64" NeonClmul
    );
    paths.into_iter().filter_map(|(name, present)| present.then_some(name)).collect()
}
