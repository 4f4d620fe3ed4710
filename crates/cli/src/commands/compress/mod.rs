//! `zcodecs compress` and `zcodecs decompress`: plain files and pipes, with no array.

mod method;

use std::io::{self, Read};
use std::path::PathBuf;

use zcodecs::codec::Budget;
use zcodecs::json::Strictness;
use zcodecs::stream::io::{Reader, Writer};
use zcodecs::stream::{Decode, FileDecoder, Format};
use zcodecs::{BytesToBytesCodec, Limits, Scratch, Size, memory};

use crate::context::Context;
use crate::failure::{Failure, Place, Result};
use crate::flat::open_input;
use crate::limits::read_within;
use crate::staging::Output;
use crate::terminal;
use method::Method;

/// zstd input up to this size is compressed in one piece, so that the frame states its size as a chunk's does.
const ONE_PIECE_BYTES: u64 = 8 << 20;
/// The longest magic number.
const MAGIC_BYTES: u64 = 6;

#[derive(clap::Args)]
struct Files {
    /// The file to read, or - for standard input
    input: PathBuf,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

/// Compress a plain file or a pipe
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\nExample: zcodecs compress --codec gzip:6 log -o log.gz", method::HELP))]
pub struct Compress {
    /// A format, or a bytes-to-bytes codec as JSON or in the short form of `recode`, such as zstd:19
    #[arg(long)]
    codec: String,

    #[command(flatten)]
    files: Files,

    /// zstd only: find repeats up to 2^WINDOW_LOG bytes apart. Both sides need that much memory
    #[arg(long, value_name = "WINDOW_LOG", value_parser = clap::value_parser!(u32).range(10..=30))]
    long: Option<u32>,
}

/// Decompress a plain file or a pipe
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\nExample: zcodecs decompress log.zst -o log", method::HELP))]
pub struct Decompress {
    /// A format or a codec, as for `compress` [default: the format that the magic number shows]
    #[arg(long)]
    codec: Option<String>,

    #[command(flatten)]
    files: Files,

    /// Accept a window of up to 2^WINDOW_LOG bytes, as zstd and xz may need [default: 27]
    #[arg(long, value_name = "WINDOW_LOG", value_parser = clap::value_parser!(u32).range(10..=31))]
    long: Option<u32>,
}

impl Files {
    /// The first `len` bytes, or fewer at the end.
    fn read_start(&self, input: &mut dyn Read, len: u64) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        input.take(len).read_to_end(&mut data).at(&self.input)?;
        Ok(data)
    }

    fn read_all(&self, input: &mut dyn Read, limits: &Limits) -> Result<Vec<u8>> {
        read_within(input, &self.input, "decoded_bytes", limits.decoded_bytes)
    }

    /// Writes what `read` gives until that is nothing, and says which side an error is from.
    fn copy(
        &self,
        mut read: impl FnMut(&mut [u8]) -> Result<usize>,
        output: &mut dyn io::Write,
    ) -> Result<()> {
        // Few system calls, and still within a cache.
        let mut buffer = vec![0; 128 << 10];
        while let len @ 1.. = read(&mut buffer).at(&self.input)? {
            output.write_all(&buffer[..len]).at(&self.output)?;
        }
        Ok(())
    }
}

impl Compress {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let files = &self.files;
        let method = Method::parse(&self.codec, registry, Strictness::Strict)?;
        let encoder = method.encoder(self.long)?;
        let mut input = open_input(&files.input)?;
        let mut output = Output::open(&files.output, &files.input, files.force)?;
        let mut start = Vec::new();
        match &method {
            Method::Whole(codec) => {
                if codec.name() == "numcodecs.lz4" && files.output.extension().is_some_and(|end| end == "lz4")
                {
                    terminal::warn(
                        "note: this is numcodecs' framing; the lz4 command reads --codec lz4-frame",
                    );
                }
                let data = files.read_all(&mut input, registry.limits())?;
                return self.at_once(&**codec, &data, output, scratch);
            }
            Method::Zstd(codec) if self.long.is_none() => {
                start = files.read_start(&mut input, ONE_PIECE_BYTES + 1)?;
                if start.len() as u64 <= ONE_PIECE_BYTES {
                    return self.at_once(codec, &start, output, scratch);
                }
            }
            _ => {}
        }
        let mut writer = Writer::with_encoder(output.writer(), encoder.expect("the other methods stream"));
        let mut input = io::Cursor::new(start).chain(input);
        files.copy(|buffer| Ok(input.read(buffer)?), &mut writer)?;
        writer.finish().at(&files.output)?;
        output.commit()
    }

    fn at_once(
        &self,
        codec: &dyn BytesToBytesCodec,
        data: &[u8],
        mut output: Output,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let encode = |buffer: &mut [u8]| codec.encode_into(data, buffer, scratch);
        let encoded =
            memory::encode_to_vec(codec.max_encoded_len(data.len()), encode).at(&self.files.input)?;
        output.writer().write_all(&encoded).at(&self.files.output)?;
        output.commit()
    }
}

impl Decompress {
    pub fn run(&self, context: &mut Context) -> Result<()> {
        let files = &self.files;
        let parse = |text| Method::parse(text, &context.registry, Strictness::Tolerant);
        let method = self.codec.as_deref().map(parse).transpose()?;
        if self.long.is_some() && matches!(method, Some(Method::Whole(_))) {
            return Err(Failure::Usage("--long applies only to the formats that stream".into()));
        }
        let mut input = open_input(&files.input)?;
        let mut output = Output::open(&files.output, &files.input, files.force)?;
        let start = files.read_start(&mut input, MAGIC_BYTES)?;
        let (found, input) = (Format::from_magic(&start), &mut start.as_slice().chain(input));
        let result = match &method {
            Some(Method::Whole(codec)) => self.at_once(&**codec, input, &mut output, context),
            Some(method) => self.stream(method.decoder(found)?, input, &mut output, context),
            None => {
                let decoder = FileDecoder::new(None).map_err(zcodecs::Error::from)?;
                self.stream(Box::new(decoder), input, &mut output, context)
            }
        };
        match (result, found) {
            (Err(Failure::Data(text)), Some(found))
                if method.is_some_and(|it| it.format() != Some(found)) =>
            {
                let hint = format!("starts as {found} does; without --codec it is read as that");
                Err(Failure::Data(format!("{text}{}", Failure::Data(hint).within(files.input.display()))))
            }
            (result, _) => result.and_then(|()| output.commit()),
        }
    }

    fn stream(
        &self,
        decoder: Box<dyn Decode>,
        input: &mut dyn Read,
        output: &mut Output,
        Context { scratch, limits, .. }: &Context,
    ) -> Result<()> {
        let (mut reader, mut total) = (Reader::with_decoder(input, decoder), 0);
        reader.validate_checksums(scratch.options().validate_checksums);
        if let Some(bytes) = self.long.map(|log| 1 << log).or(limits.window_bytes) {
            reader.window_limit(bytes);
        }
        let read = |buffer: &mut [u8]| {
            let len = reader.read(buffer).map_err(with_remedy)?;
            total += len as u64;
            limits.check_output(total).map(|()| len)
        };
        self.files.copy(read, output.writer())
    }

    fn at_once(
        &self,
        codec: &dyn BytesToBytesCodec,
        input: &mut dyn Read,
        output: &mut Output,
        Context { registry, scratch, .. }: &mut Context,
    ) -> Result<()> {
        let data = self.files.read_all(input, registry.limits())?;
        let write = |decoded: &[u8], _: &mut _| Ok(output.writer().write_all(decoded));
        let written = Budget::new(Size::Unknown, registry.limits()).decode_then(codec, &data, scratch, write);
        written.at(&self.files.input)?.at(&self.files.output)
    }
}

/// Names the options that admit a stream which was refused for its window.
fn with_remedy(error: io::Error) -> Failure {
    match error.get_ref().and_then(|inner| inner.downcast_ref::<zcodecs::Error>()?.needed()) {
        Some(bytes) => {
            let log = bytes.next_power_of_two().ilog2();
            let long = if log <= 31 { format!("--long {log} or ") } else { String::new() };
            let error = error.to_string().replace("`window_limit`", "the limit `window_bytes`");
            Failure::Data(format!("{error}; to read it, give {long}--limit window_bytes={bytes}"))
        }
        None => error.into(),
    }
}
