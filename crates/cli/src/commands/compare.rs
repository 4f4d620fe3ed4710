//! `zcodecs compare`: the ratio and speed of several chains on a sample of an array.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;
use zcodecs::json::Strictness;
use zcodecs::{ArrayBytes, BoundChain, CodecChain, Scratch};
use zcodecs_dataset::Sample;
use zcodecs_dataset::chain::{short_form, without_shards};

use crate::context::Context;
use crate::failure::{Failure, Place, Result};
use crate::folders::{FolderArray, open_values};
use crate::host::Workplace;
use crate::terminal::{megabytes_per_second, progress, say, say_json, shape, size};

/// Lossless chains from fastest to strongest. One that cannot take the data type is left out.
const CANDIDATES: [&str; 13] = [
    "lz4",
    "zstd:-3",
    "zstd:1",
    "zstd:3",
    "zstd:9",
    "gzip:5",
    "blosc:lz4:5:shuffle",
    "blosc:lz4:5:bitshuffle",
    "blosc:zstd:3:shuffle",
    "blosc:zstd:3:bitshuffle",
    "blosc:zstd:7:shuffle",
    "shuffle,lzma:6",
    "pcodec",
];
/// The sample is about this large, and no piece of fixed-size elements is larger.
const SAMPLE_BYTES: u64 = 4 << 20;
/// A chain is run again until this much time has passed, and its best run counts.
const TIMING: Duration = Duration::from_millis(30);

/// Try several chains on a sample of an array's chunks, and print the ratio and speed of each
///
/// Speeds are in decoded MB/s on one thread. Any row's name can be given to `recode --codecs`.
#[derive(clap::Args)]
#[command(after_long_help = short_form::HELP)]
pub struct Compare {
    /// The array's folder
    array: PathBuf,

    /// Try this chain instead of the usual set. May be repeated
    #[arg(long)]
    codecs: Vec<String>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

struct Score {
    encoded_bytes: u64,
    encoding: Duration,
    decoding: Duration,
    is_lossless: bool,
}

impl Compare {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let node = open_values(&self.array, registry)?;
        let array = FolderArray::new(&self.array, &node, registry)?;
        let (array, mut host) =
            (array.listed(&array.listing()?, scratch)?, Workplace::new(std::env::temp_dir()));
        let inner = array.metadata.chain().inner_chunk_shape();
        let unit = inner.as_deref().unwrap_or(array.metadata.grid().chunk_shape());
        let sample = Sample::of(&array.values, unit, SAMPLE_BYTES, SAMPLE_BYTES, &mut host, scratch);
        let Sample { spec, pieces, bytes, .. } = sample.map_err(|error| array.locate(error))?;
        drop(host);
        if pieces.is_empty() {
            return Err(Failure::Data("holds only the fill value, so there is nothing to compare".into()))
                .at(&self.array);
        }
        let bind = |codecs: &CodecChain| Ok::<_, Failure>(codecs.bind_with_limits(&spec, registry.limits())?);
        let named =
            |text: &str| Ok((text.to_string(), bind(&short_form::chain(text, spec.data_type(), registry)?)?));
        let mut chains: Vec<(String, BoundChain)> = if self.codecs.is_empty() {
            // Those of our own candidates that do not suit the data type drop out. A user's must all bind.
            CANDIDATES.into_iter().flat_map(named).collect()
        } else {
            self.codecs.iter().map(|text| named(text).map_err(Failure::into_usage)).collect::<Result<_>>()?
        };
        let stored =
            registry.chain(&without_shards(&array.metadata.codecs().to_json()), Strictness::Tolerant);
        chains.extend(stored.ok().and_then(|codecs| Some(("(as stored)".into(), bind(&codecs).ok()?))));

        // Speeds are those of one thread, whether or not a codec could use more.
        scratch.options_mut().concurrent_target = 1;
        let (bar, mut scores) = (progress(chains.len() as u64), Vec::new());
        for (name, chain) in &chains {
            scores.push((name, measure(chain, &pieces, scratch).within(name)?));
            bar.inc(1);
        }
        drop(bar);
        scores.sort_by_key(|(_, score)| score.encoded_bytes);

        let figures = |score: &Score| {
            let speed = |time| megabytes_per_second(bytes, time);
            (bytes as f64 / score.encoded_bytes as f64, speed(score.encoding), speed(score.decoding))
        };
        if self.json {
            let row = |(name, score): &(&String, Score)| {
                let (ratio, encode, decode) = figures(score);
                json!({ "codecs": name, "ratio": ratio, "encode_mb_s": encode, "decode_mb_s": decode, "lossless": score.is_lossless })
            };
            let sample = json!({ "pieces": pieces.len(), "shape": spec.shape(), "bytes": bytes });
            return say_json(&json!({ "sample": sample, "chains": Vec::from_iter(scores.iter().map(row)) }));
        }
        say(format_args!(
            "Sample: {} pieces of {}, {} in all",
            pieces.len(),
            shape(spec.shape()),
            size(bytes)
        ))?;
        say(format_args!("{:>8} {:>12} {:>12}  codecs", "ratio", "encode MB/s", "decode MB/s"))?;
        scores.iter().try_for_each(|(name, score)| {
            let (ratio, encode, decode) = figures(score);
            say(format_args!(
                "{ratio:>8.2} {encode:>12.0} {decode:>12.0}  {name}{}",
                if score.is_lossless { "" } else { " (lossy)" }
            ))
        })
    }
}

fn best_time(mut run: impl FnMut() -> zcodecs::Result<()>) -> Result<Duration> {
    let (first, mut best) = (Instant::now(), Duration::MAX);
    while best == Duration::MAX || first.elapsed() < TIMING {
        let start = Instant::now();
        run()?;
        best = best.min(start.elapsed());
    }
    Ok(best)
}

fn measure(chain: &BoundChain, pieces: &[ArrayBytes], scratch: &mut Scratch) -> Result<Score> {
    let mut buffers = vec![(Vec::new(), 0); pieces.len()];
    let encoding = best_time(|| {
        for (piece, (buffer, len)) in pieces.iter().zip(&mut buffers) {
            *len = chain.encode_with(&piece.view(), buffer, scratch)?.len();
        }
        Ok(())
    })?;
    let mut decoded = vec![ArrayBytes::filled(chain.spec())?; pieces.len()];
    let decoding = best_time(|| {
        let mut pairs = buffers.iter().zip(&mut decoded);
        pairs.try_for_each(|((buffer, len), piece)| {
            chain.decode_into(&buffer[..*len], &mut piece.view_mut(), scratch)
        })
    })?;
    let encoded_bytes = buffers.iter().map(|(_, len)| *len as u64).sum();
    Ok(Score { encoded_bytes, encoding, decoding, is_lossless: decoded == pieces })
}
