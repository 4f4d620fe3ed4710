//! Programs that were written against release 0.2, with what it added. They assert nothing about the bytes that a
//! compressor writes, or about the wording of a message.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use zcodecs::stream::{AnyDecoder, Decode, Format, Status, io};
use zcodecs::{ArrayBytes, ChunkGrid, Edges, Indices, Selection, deflate, zstd};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[test]
fn every_array_has_its_values() -> Outcome {
    let mut count = 0;
    for group in ["arrays/float32", "arrays/int16"].map(stored) {
        let expected = fs::read(group.with_extension("bin"))?;
        for entry in fs::read_dir(group)? {
            let folder = entry?.path();
            let values = zcodecs::open(&folder)?.read([0..24, 0..32])?;
            assert!(values.as_bytes() == Some(&expected), "{folder:?}");
            count += 1;
        }
    }
    assert_eq!(count, 26);
    Ok(())
}

#[test]
fn selections_are_read_and_written() -> Outcome {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compat-0.2");
    fs::create_dir_all(&folder)?;
    for name in ["zarr.json", "c.0.0"] {
        fs::write(folder.join(name), fs::read(stored("arrays/int16/zstd").join(name))?)?;
    }
    let array = zcodecs::open(&folder)?;
    let crossed = array.read(Selection::axes([Indices::stepped(0..24, 12), vec![4, 0].into()]))?;
    assert_eq!((crossed.shape(), crossed.to_vec::<i16>()?), (&[2, 2][..], vec![-38, -40, 46, 44]));
    array.write(Selection::points([vec![0, 1], vec![1, 0]]), &ArrayBytes::from_slice(&[2], &[7i16, 8])?)?;
    assert_eq!(array.read([0..2, 0..2])?.to_vec::<i16>()?, [-40, 7, 8, -32]);

    let grid =
        ChunkGrid::rectilinear(&[90, 720], vec![Edges::from_lens([31, 28, 31])?, Edges::regular(360)?])?;
    assert!(grid.shape_at(&[1, 0]).eq([28, 360]));
    Ok(())
}

#[test]
fn readers_and_writers() -> Outcome {
    let mut writer = deflate::Writer::new(Vec::new(), 6)?;
    writer.write_all(b"some text")?;
    assert_eq!(std::io::read_to_string(deflate::Reader::new(&writer.finish()?[..]))?, "some text");

    let expected = fs::read(stored("arrays/int16.bin"))?;
    for name in ["gzip", "zlib", "zstd", "lz4-frame", "snappy-frame", "bz2", "xz", "lzma-alone"] {
        let mut writer = io::Writer::with_encoder(Vec::new(), name.parse::<Format>()?.encoder(None)?);
        writer.write_all(&expected)?;
        for stream in [writer.finish()?, fs::read(stored("streams").join(name))?] {
            let mut content = Vec::new();
            io::Reader::with_decoder(&stream[..], AnyDecoder::new()).read_to_end(&mut content)?;
            assert!(content == expected, "{name}");
        }
    }
    Ok(())
}

#[test]
fn packets() -> Outcome {
    let (mut decoder, mut page, mut content) = (zstd::StreamDecoder::new(), [0; 100], Vec::new());
    for mut packet in fs::read(stored("streams/zstd"))?.chunks(20) {
        loop {
            let progress = decoder.decode(packet, &mut page)?;
            packet = &packet[progress.consumed..];
            content.extend_from_slice(&page[..progress.produced]);
            if matches!(progress.status, Status::NeedsInput | Status::End) {
                break;
            }
        }
    }
    decoder.finish()?;
    assert!(content == fs::read(stored("arrays/int16.bin"))?);
    Ok(())
}
