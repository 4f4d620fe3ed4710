//! `tarball pack FOLDER ARCHIVE` and `tarball unpack ARCHIVE FOLDER`, for `.tar.gz` and `.tar.zst`.

use std::fs::File;
use std::io::{self, Write};

use anyhow::{Result, bail};
use zcodecs::stream::io::Reader;
use zcodecs::stream::{AnyDecoder, Decode};
use zcodecs::{deflate, zstd};

fn archive<W: Write>(folder: &str, writer: W) -> io::Result<W> {
    let mut builder = tar::Builder::new(writer);
    builder.follow_symlinks(false);
    builder.append_dir_all(".", folder)?;
    builder.into_inner()
}

fn pack(folder: &str, path: &str) -> Result<()> {
    // Only `finish` ends the stream, so an archive that an error interrupts never passes for whole.
    if path.ends_with(".tar.gz") {
        archive(folder, deflate::Writer::new(File::create_new(path)?, 6)?)?.finish()?;
    } else if path.ends_with(".tar.zst") {
        archive(folder, zstd::Writer::new(File::create_new(path)?, 3)?)?.finish()?;
    } else {
        bail!("{path}: the name must end in .tar.gz or .tar.zst");
    }
    Ok(())
}

fn unpack(path: &str, folder: &str) -> Result<()> {
    // It goes by the magic number. `deflate::Reader::new(file)` would take only gzip.
    let mut decoder = AnyDecoder::new();
    decoder.output_limit(16 << 30);
    let mut archive = tar::Archive::new(Reader::with_decoder(File::open(path)?, decoder));
    archive.unpack(folder)?;
    // tar stops at its own end mark, which comes before the stream's checksum.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(())
}

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [verb, folder, path] if verb == "pack" => pack(folder, path),
        [verb, path, folder] if verb == "unpack" => unpack(path, folder),
        _ => bail!("usage: tarball pack FOLDER ARCHIVE, or tarball unpack ARCHIVE FOLDER"),
    }
}
