//! A frame's header (FORMAT.md, "Header"), checked against itself and against the frame's length.

use alloc::format;

use super::blosc2;
use super::dictionary::Dictionary;
use super::fields::{at, corrupt, fault, unsupported, word};
use super::filter::Filter;
use crate::format::{
    COMPRESSOR_VERSION, COMPRESSORS, HEADER_LEN, VERSION, WORD, can_bitshuffle, can_split, flag,
};
use crate::{Compressor, ErrorKind, Result};

const LATEST_VERSION: u8 = 6;

/// A frame whose header makes sense. Its blocks are checked when they are wanted.
#[derive(Debug)]
pub struct Frame<'a> {
    /// Without whatever followed it.
    pub bytes: &'a [u8],
    /// The decoded length.
    pub len: usize,
    pub body: Body<'a>,
}

#[derive(Debug)]
pub enum Body<'a> {
    Stored(&'a [u8]),
    /// One item, again and again.
    Repeated(&'a [u8]),
    Blocks(Blocks),
}

#[derive(Debug)]
pub struct Blocks {
    pub compressor: Compressor,
    pub is_blosc2: bool,
    pub item_size: usize,
    pub block_len: usize,
    /// The streams in a block of full length.
    pub streams: usize,
    /// In the order in which the writer applied them.
    pub filters: [Filter; blosc2::FILTER_SLOTS],
    /// Where the table of block offsets starts.
    pub table: usize,
    /// Where the first block may start.
    pub first_stream: usize,
    #[cfg_attr(not(feature = "zstd"), expect(dead_code))]
    pub dictionary: Option<Dictionary>,
}

impl Blocks {
    /// The filters that a block of `len` bytes went through, the last first.
    pub fn filters_to_undo(&self, len: usize) -> impl Iterator<Item = Filter> + Clone {
        let bitshuffles = self.is_blosc2 || can_bitshuffle(len, self.item_size);
        let applies =
            move |&filter: &Filter| filter != Filter::None && (filter != Filter::Bitshuffle || bitshuffles);
        self.filters.into_iter().rev().filter(applies)
    }

    /// Whether every later block needs the first.
    pub fn has_delta(&self) -> bool {
        self.filters.contains(&Filter::Delta)
    }
}

fn size(header: &[u8], at: usize, name: &str) -> Result<usize> {
    let value = word(header, at).unwrap_or_default();
    value.try_into().map_err(|_| corrupt(at, format!("{name} is negative: {value}")))
}

impl<'a> Frame<'a> {
    /// The frame that `data` starts with.
    pub fn parse(data: &'a [u8]) -> Result<Self> {
        let bytes = cut_to_frame(data)?;
        let len = size(bytes, at::NBYTES, "nbytes")?;
        let extension = blosc2::Extension::parse(bytes)?;
        let body = match extension.map_or(Ok(None), |extension| extension.repeated_item(len))? {
            Some(item) => Body::Repeated(item),
            None => body(bytes, len, extension)?,
        };
        Ok(Self { bytes, len, body })
    }

    /// The number of compressed blocks.
    pub fn block_count(&self) -> usize {
        if let Body::Blocks(blocks) = &self.body { self.len.div_ceil(blocks.block_len) } else { 0 }
    }
}

fn cut_to_frame(data: &[u8]) -> Result<&[u8]> {
    let present = data.len();
    if present < HEADER_LEN {
        let message = format!("a frame's header takes {HEADER_LEN} bytes, but there are {present}");
        return Err(fault(ErrorKind::Truncated, present, message));
    }
    if data.starts_with(blosc2::CFRAME_MAGIC) {
        let message =
            "this is a Blosc2 cframe, a container of several chunks; only single chunks are supported";
        return Err(unsupported(0, message.into()));
    }
    let version = data[at::VERSION];
    if !(1..=LATEST_VERSION).contains(&version) {
        return Err(corrupt(
            at::VERSION,
            format!("not a blosc frame: version is {version}, not 1 to {LATEST_VERSION}"),
        ));
    }
    let cbytes = size(data, at::CBYTES, "cbytes")?;
    if cbytes < HEADER_LEN {
        return Err(corrupt(at::CBYTES, format!("cbytes is {cbytes}, less than the header")));
    }
    data.get(..cbytes).ok_or_else(|| {
        fault(
            ErrorKind::Truncated,
            at::CBYTES,
            format!("cbytes is {cbytes}, but the frame ends after {present} bytes"),
        )
    })
}

fn body<'a>(bytes: &'a [u8], len: usize, extension: Option<blosc2::Extension<'a>>) -> Result<Body<'a>> {
    let (flags, item_size) = (bytes[at::FLAGS], usize::from(bytes[at::TYPESIZE]));
    let is_blosc2 = bytes[at::VERSION] > VERSION;
    let table = if extension.is_some() { blosc2::HEADER_LEN } else { HEADER_LEN };
    let cbytes = bytes.len();
    if len == 0 {
        if cbytes > table {
            return Err(corrupt(at::NBYTES, format!("nbytes is 0, but cbytes is {cbytes}")));
        }
        return Ok(Body::Stored(&[]));
    }
    let blocksize = size(bytes, at::BLOCKSIZE, "blocksize")?;
    if blocksize == 0 || blocksize > len && !is_blosc2 {
        return Err(corrupt(
            at::BLOCKSIZE,
            format!("blocksize is {blocksize}, not from 1 to nbytes, which is {len}"),
        ));
    }
    if item_size == 0 {
        return Err(corrupt(at::TYPESIZE, "typesize is 0".into()));
    }
    if flags & flag::STORED != 0 {
        let stored = &bytes[table..];
        if stored.len() != len {
            let message = format!("nbytes is {len}, but cbytes leaves {} for the stored data", stored.len());
            return Err(corrupt(at::NBYTES, message));
        }
        return Ok(Body::Stored(stored));
    }

    let compressor = compressor(bytes, extension)?;
    let block_len = blocksize.min(len);
    let count = len.div_ceil(block_len);
    if count > (cbytes - table) / WORD {
        let message = format!(
            "nbytes {len} and blocksize {blocksize} make {count} blocks, too many for cbytes {cbytes}"
        );
        return Err(corrupt(at::NBYTES, message));
    }
    let is_split = flags & flag::UNSPLIT == 0 && (is_blosc2 || can_split(block_len, item_size));
    let streams = if is_split { item_size } else { 1 };
    if !block_len.is_multiple_of(streams) {
        let message =
            format!("blocks are split, but blocksize {block_len} is no multiple of typesize {item_size}");
        return Err(corrupt(at::BLOCKSIZE, message));
    }
    let table_end = table + count * WORD;
    let (filters, dictionary) = match extension {
        Some(extension) => (extension.filters()?, extension.dictionary(table_end)?),
        None => (flagged_filters(flags, item_size, is_blosc2)?, None),
    };
    let first_stream = table_end + dictionary.map_or(0, |dictionary| WORD + dictionary.len());
    let dictionary = dictionary.map(|bytes| Dictionary::new(compressor, bytes, table_end)).transpose()?;
    Ok(Body::Blocks(Blocks {
        compressor,
        is_blosc2,
        item_size,
        block_len,
        streams,
        filters,
        table,
        first_stream,
        dictionary,
    }))
}

fn compressor(bytes: &[u8], extension: Option<blosc2::Extension>) -> Result<Compressor> {
    let number = bytes[at::FLAGS] >> flag::COMPRESSOR_SHIFT;
    let Some(&compressor) = COMPRESSORS.get(usize::from(number)) else {
        return Err(match extension {
            Some(extension) if number == blosc2::PLUG_IN_COMPRESSOR => extension.plug_in_codec(),
            _ => unsupported(at::FLAGS, format!("flags name the unknown compressor {number}")),
        });
    };
    match bytes[at::VERSIONLZ] {
        COMPRESSOR_VERSION => Ok(compressor),
        version => {
            Err(unsupported(at::VERSIONLZ, format!("versionlz is {version}, not {COMPRESSOR_VERSION}")))
        }
    }
}

/// The filters of a frame with the short header.
fn flagged_filters(flags: u8, item_size: usize, is_blosc2: bool) -> Result<[Filter; blosc2::FILTER_SLOTS]> {
    let mut filters = [Filter::None; _];
    if flags & flag::DELTA != 0 {
        if !is_blosc2 {
            return Err(corrupt(at::FLAGS, "flags have bit 3 set, which this version reserves".into()));
        }
        filters[0] = Filter::Delta;
    }
    filters[1] = match (flags & flag::BYTE_SHUFFLE != 0, flags & flag::BITSHUFFLE != 0) {
        (true, true) => return Err(corrupt(at::FLAGS, "flags ask for both shuffles".into())),
        (true, false) => Filter::byte_shuffle(item_size as u8),
        (false, true) => Filter::Bitshuffle,
        (false, false) => Filter::None,
    };
    Ok(filters)
}
