//! Training a dictionary: content that `select` chooses, and the entropy tables that the samples need with it.

mod select;

use alloc::format;
use alloc::vec::Vec;

use self::select::Corpus;
use crate::encode::Statistics;
use crate::format::{DICTIONARY_MAGIC, FIRST_REPEAT_OFFSETS, MAX_BLOCK_LEN};
use crate::xxh64::Xxh64;
use crate::{Dictionary, Encoder, Error, ErrorKind, Result, Settings, max_compressed_len, memory};

/// Room for the header with any usual tables, and as much content again.
const MIN_LEN: usize = 512;
/// Past this much, an even share of the samples stands for all. It bounds the time, and the memory at 700 MiB.
const MAX_SAMPLES_LEN: usize = 128 << 20;
/// The entropy tables, and the choice among segment lengths, settle on about this much of the samples.
const TRIAL_LEN: usize = 1 << 20;
/// Short segments hold the most distinct words, and long ones give the longest matches. Only a trial tells.
const SEGMENT_LENS: [usize; 5] = [48, 128, 320, 800, 2000];
/// One sample in so many is kept out of the trials' content, to judge it.
const JUDGE_SHARE: usize = 4;
/// The level for which dictionaries are made. They serve any other nearly as well.
const LEVEL: i32 = 3;
/// The identifiers that are not reserved (RFC 8878, section 5).
const IDS: core::ops::Range<u32> = 1 << 15..1 << 31;

impl Dictionary {
    /// Trains a dictionary of at most `max_len` bytes, 512 or more, for messages like the `samples`.
    ///
    /// About 100 KiB is usual, from samples that add up to 10 to 100 times that. Only the first 128 KiB of each
    /// counts. The same samples give the same dictionary, which any Zstandard library reads from
    /// [`as_bytes`](Self::as_bytes). Fails with [`ErrorKind::Usage`] if the samples have nothing in common.
    ///
    /// ```
    /// use zcodecs_zstd::{Dictionary, Encoder};
    ///
    /// let message = |n| format!(r#"{{"sensor": "north gate", "unit": "kelvin", "value": {n}}}"#);
    /// let samples: Vec<String> = (0..200).map(message).collect();
    /// let dictionary = Dictionary::train(&samples, 4096)?;
    /// let mut frame = [0; 128];
    /// let len = Encoder::new().compress_with_dictionary(message(273).as_bytes(), &mut frame, 3, &dictionary)?;
    /// assert!(len < 32);
    /// # Ok::<(), zcodecs_zstd::Error>(())
    /// ```
    pub fn train(samples: &[impl AsRef<[u8]>], max_len: usize) -> Result<Self> {
        let mut heads = Vec::new();
        memory::reserve(&mut heads, samples.len())?;
        heads.extend(samples.iter().map(AsRef::as_ref).map(|all| &all[..all.len().min(MAX_BLOCK_LEN)]));
        train(&heads, max_len).map_err(|error| error.in_codec("zstd"))
    }
}

fn train(samples: &[&[u8]], max_len: usize) -> Result<Dictionary> {
    if max_len < MIN_LEN {
        let message = format!("a dictionary's length is at most {max_len}, but must be {MIN_LEN} or more");
        return Err(Error::new(ErrorKind::Config, message));
    }
    let samples = thinned(samples.iter().copied(), MAX_SAMPLES_LEN);
    let max_len = max_len.min(MIN_LEN + samples.clone().map(<[u8]>::len).sum::<usize>());
    let part = |judges: bool| {
        let numbered = samples.clone().enumerate();
        numbered
            .filter(move |(index, _)| (index % JUDGE_SHARE == JUDGE_SHARE - 1) == judges)
            .map(|(_, sample)| sample)
    };
    let (corpus, judges) = (Corpus::new(part(false))?, thinned(part(true), TRIAL_LEN));
    let mut best = (u64::MAX, 0, Vec::new());
    for segment_len in SEGMENT_LENS {
        let content = corpus.select(max_len, segment_len)?;
        // Tables from the judges, whose matches are those of new messages: none is itself in the content.
        let tables = tables_for(&content, judges.clone())?;
        let len = compressed_len(&assemble(&tables, &content, max_len)?, judges.clone())?;
        if len < best.0 {
            best = (len, segment_len, tables);
        }
    }
    drop(corpus);
    let (_, segment_len, tables) = best;
    let content = Corpus::new(samples.clone())?.select(max_len, segment_len)?;
    if content.is_empty() {
        let message =
            format!("the {} samples have nothing in common for a dictionary to hold", samples.count());
        return Err(Error::new(ErrorKind::Usage, message));
    }
    assemble(&tables, &content, max_len)
}

/// Evenly spread samples, which add up to about `len` bytes at most.
fn thinned<'a>(
    samples: impl Iterator<Item = &'a [u8]> + Clone,
    len: usize,
) -> impl Iterator<Item = &'a [u8]> + Clone {
    let total: u64 = samples.clone().map(|sample| sample.len() as u64).sum();
    samples.step_by(total.div_ceil(len as u64).max(1) as usize)
}

fn tables_for<'a>(content: &[u8], samples: impl Iterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    Statistics::gather(&Dictionary::raw(content)?, LEVEL, samples)?.describe(content.len())
}

fn compressed_len<'a>(dictionary: &Dictionary, samples: impl Iterator<Item = &'a [u8]>) -> Result<u64> {
    let (mut encoder, mut frame) = (Encoder::new(), memory::zeroed(max_compressed_len(MAX_BLOCK_LEN))?);
    let settings = Settings::new(LEVEL).with_checksum(false);
    samples
        .map(|sample| Ok(encoder.compress_with_dictionary(sample, &mut frame, settings, dictionary)? as u64))
        .sum()
}

/// A dictionary with the described `tables`, and as much of the end of `content` as fits.
fn assemble(tables: &[u8], content: &[u8], max_len: usize) -> Result<Dictionary> {
    let repeats = FIRST_REPEAT_OFFSETS.map(u32::to_le_bytes);
    let header_len = 8 + tables.len() + repeats.as_flattened().len();
    let content = &content[content.len().saturating_sub(max_len - header_len)..];
    // The repeat offsets must lie within the content.
    let padding =
        &[0; FIRST_REPEAT_OFFSETS[2] as usize][content.len().min(FIRST_REPEAT_OFFSETS[2] as usize)..];
    let id = IDS.start + (Xxh64::of(tables) ^ Xxh64::of(content)) as u32 % IDS.len() as u32;
    let parts = [
        &DICTIONARY_MAGIC.to_le_bytes(),
        &id.to_le_bytes(),
        tables,
        repeats.as_flattened(),
        padding,
        content,
    ];
    let mut bytes = Vec::new();
    memory::reserve(&mut bytes, parts.iter().map(|part| part.len()).sum())?;
    parts.iter().for_each(|part| bytes.extend_from_slice(part));
    Dictionary::new(&bytes)
}
