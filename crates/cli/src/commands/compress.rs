//! `zcodecs compress` and `zcodecs decompress`.

use std::io::{self, Read};
use std::path::PathBuf;

use zcodecs::codec::{Budget, ByteSpec};
use zcodecs::json::Strictness;
use zcodecs::{BytesToBytesCodec, Codec, Limits, Registry, Size, memory, zstd};

use crate::arguments::Context;
use crate::failure::{Failure, Place, Result};
use crate::flat::open_input;
use crate::limits::read_within;
use crate::short_form;
use crate::staging::Output;

/// zstd input up to this size is compressed in one piece, so that the frame states its size as a chunk's does.
const ONE_PIECE_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
struct Files {
    /// A bytes-to-bytes codec, as JSON or in the short form of `recode`, such as zstd:19
    #[arg(long)]
    codec: String,

    /// The file to read, or - for standard input
    input: PathBuf,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

/// Encode a plain file or a pipe with one bytes-to-bytes codec
///
/// zstd streams in bounded memory. The other codecs hold the whole input.
#[derive(clap::Args)]
#[command(
    after_help = r#"Example: zcodecs compress --codec '{"name": "gzip", "configuration": {"level": 6}}' log -o log.gz"#
)]
pub struct Compress {
    #[command(flatten)]
    files: Files,

    /// zstd only: find repeats up to 2^WINDOW_LOG bytes apart. Both sides need that much memory
    #[arg(long, value_name = "WINDOW_LOG", value_parser = clap::value_parser!(u32).range(10..=30))]
    long: Option<u32>,
}

/// Decode a plain file or a pipe with one bytes-to-bytes codec
///
/// zstd streams in bounded memory. The other codecs hold the whole input and output.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs decompress --codec zstd log.zst -o log")]
pub struct Decompress {
    #[command(flatten)]
    files: Files,

    /// zstd only: accept a window of up to 2^WINDOW_LOG bytes [default: 27]
    #[arg(long, value_name = "WINDOW_LOG", value_parser = clap::value_parser!(u32).range(10..=31))]
    long: Option<u32>,
}

impl Files {
    fn codec(
        &self,
        long: Option<u32>,
        registry: &Registry,
        strictness: Strictness,
    ) -> Result<Box<dyn BytesToBytesCodec>> {
        let Codec::Compressor(mut codec) = short_form::codec(&self.codec, registry, strictness)? else {
            return Err(Failure::Usage("--codec: this codec works on arrays, not on plain bytes".into()));
        };
        if long.is_some() && as_zstd(&*codec).is_none() {
            return Err(Failure::Usage("--long applies only to zstd".into()));
        }
        codec
            .bind(ByteSpec::new(Size::Unknown, 1), registry.limits())
            .within("--codec")
            .map_err(Failure::into_usage)?;
        Ok(codec)
    }

    /// Up to `limit` bytes, and one more if there are any.
    fn read_past(&self, input: &mut dyn Read, limit: u64) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        input.take(limit.saturating_add(1)).read_to_end(&mut data).at(&self.input)?;
        Ok(data)
    }

    fn read_all(&self, input: &mut dyn Read, limits: &Limits) -> Result<Vec<u8>> {
        read_within(input, &self.input, "decoded_bytes", limits.decoded_bytes)
    }

    /// Copies, and says which side an error is from. `check` is told how many bytes have come so far.
    fn copy(
        &self,
        input: &mut dyn Read,
        output: &mut dyn io::Write,
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<()> {
        let (mut buffer, mut total) = (vec![0; 128 << 10], 0);
        while let len @ 1.. = input.read(&mut buffer).at(&self.input)? {
            total += len as u64;
            check(total).at(&self.input)?;
            output.write_all(&buffer[..len]).at(&self.output)?;
        }
        Ok(())
    }
}

fn as_zstd(codec: &dyn BytesToBytesCodec) -> Option<&zstd::ZstdCodec> {
    (codec as &dyn std::any::Any).downcast_ref()
}

impl Compress {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let files = &self.files;
        let codec = files.codec(self.long, registry, Strictness::Strict)?;
        let mut input = open_input(&files.input)?;
        let mut output = Output::open(&files.output, &files.input, files.force)?;
        let data = match as_zstd(&*codec) {
            Some(_) => files.read_past(&mut input, ONE_PIECE_BYTES)?,
            None => files.read_all(&mut input, registry.limits())?,
        };
        if let Some(codec) =
            as_zstd(&*codec).filter(|_| self.long.is_some() || data.len() as u64 > ONE_PIECE_BYTES)
        {
            let settings = self
                .long
                .map_or(Ok(codec.settings()), |log| codec.settings().with_ldm(true).with_window_log(log))?;
            let mut writer = zstd::Writer::new(output.writer(), settings)?;
            files.copy(&mut io::Cursor::new(data).chain(input), &mut writer, |_| Ok(()))?;
            writer.finish().at(&files.output)?;
        } else {
            let encode = |buffer: &mut [u8]| codec.encode_into(&data, buffer, scratch);
            let encoded = memory::encode_to_vec(codec.max_encoded_len(data.len()), encode).at(&files.input)?;
            output.writer().write_all(&encoded).at(&files.output)?;
        }
        output.commit()
    }
}

impl Decompress {
    pub fn run(&self, Context { registry, scratch, limits }: &mut Context) -> Result<()> {
        let files = &self.files;
        let codec = files.codec(self.long, registry, Strictness::Tolerant)?;
        let mut input = open_input(&files.input)?;
        let mut output = Output::open(&files.output, &files.input, files.force)?;
        if as_zstd(&*codec).is_some() {
            let mut reader = zstd::Reader::new(input);
            reader.validate_checksums(scratch.options().validate_checksums);
            if let Some(bytes) = self.long.map(|log| 1 << log).or(limits.window_bytes) {
                reader.window_limit(bytes);
            }
            files.copy(&mut reader, output.writer(), |total| limits.check_output(total))?;
        } else {
            let data = files.read_all(&mut input, registry.limits())?;
            let write = |decoded: &[u8], _: &mut _| Ok(output.writer().write_all(decoded));
            let written =
                Budget::new(Size::Unknown, registry.limits()).decode_then(&*codec, &data, scratch, write);
            written.at(&files.input)?.at(&files.output)?;
        }
        output.commit()
    }
}
