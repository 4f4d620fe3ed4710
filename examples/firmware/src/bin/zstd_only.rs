//! A program that only decodes zstd, to show how little flash that takes. It needs the files of `every_codec`.
#![no_std]
#![no_main]

use firmware::read_file;

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run(|| {
        let mut chunk = [0; 16 << 10];
        let len =
            zcodecs::zstd::Decoder::new().decompress(&read_file("smooth/zstd_19.encoded"), &mut chunk)?;
        assert!(chunk[..len] == read_file("smooth/zstd_19.decoded"));
        Ok(())
    })
}
