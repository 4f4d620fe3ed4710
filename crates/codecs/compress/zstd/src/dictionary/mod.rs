//! Dictionaries, which both sides use as the past of a frame.

mod shared;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;

use zcodecs_stream::{Fault, fault};

pub(crate) use self::shared::Once;
use self::shared::Shared;
use crate::decode::fse::Distribution;
use crate::decode::huffman::Weights;
use crate::decode::{Past, PastTables};
use crate::format::{ALPHABETS, DICTIONARY_FIELDS, DICTIONARY_MAGIC, FIRST_REPEAT_OFFSETS, NAME};
use crate::{Error, Result, memory};

/// Bytes that many small messages resemble, with which each compresses better.
///
/// It is prepared once, for any number of encoders and decoders on any threads, and clones share all of it. The first
/// short message that is compressed with it builds its index.
#[derive(Clone)]
pub struct Dictionary(Shared<Parts>);

#[derive(Clone)]
struct Parts {
    bytes: Vec<u8>,
    /// Where the content starts in `bytes`.
    start: usize,
    id: u32,
    repeat_offsets: [u32; 3],
    entropy: Option<(Entropy, PastTables)>,
    prepared: Once<Box<dyn Derived>>,
}

/// What the encoders derive from a dictionary and keep in it. Its type is their own affair.
#[cfg(target_has_atomic = "ptr")]
pub(crate) trait Derived:
    Any + Send + Sync + core::panic::UnwindSafe + core::panic::RefUnwindSafe
{
}
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) trait Derived: Any + Send {}

/// The tables that a frame's first blocks may repeat.
#[derive(Clone, Debug)]
pub(crate) struct Entropy {
    pub huffman: Weights,
    /// In the order of the [`ALPHABETS`].
    pub fields: [Distribution; 3],
}

impl Dictionary {
    /// Reads a dictionary as `zstd --train` writes it. Bytes that lack its magic number are raw content.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let Some(mut rest) = bytes.strip_prefix(&DICTIONARY_MAGIC.to_le_bytes()) else {
            return Self::raw(bytes);
        };
        let header = read_header(&mut rest);
        let start = bytes.len() - rest.len();
        let (id, entropy, repeat_offsets) = header
            .map_err(|fault| Error::from(fault.in_codec(&NAME).at_byte(start as u64)).within("dictionary"))?;
        let tables =
            PastTables::new(&entropy.huffman, &entropy.fields).map_err(|error| error.in_codec(NAME))?;
        let entropy = Some((entropy, tables));
        Ok(Self(Shared::new(Parts { start, id, repeat_offsets, entropy, ..Parts::raw(bytes)? })))
    }

    /// Takes `content` as it is, whatever it starts with.
    pub fn raw(content: &[u8]) -> Result<Self> {
        Ok(Self(Shared::new(Parts::raw(content)?)))
    }

    /// The number by which frames name this dictionary, or 0 if it is raw.
    pub fn id(&self) -> u32 {
        self.0.id
    }

    /// The bytes that matches can refer to.
    pub fn content(&self) -> &[u8] {
        &self.0.bytes[self.0.start..]
    }

    /// The dictionary as it is stored: what it was made from, or what training gave.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    pub(crate) fn repeat_offsets(&self) -> [u32; 3] {
        self.0.repeat_offsets
    }

    pub(crate) fn entropy(&self) -> Option<&Entropy> {
        self.0.entropy.as_ref().map(|(entropy, _)| entropy)
    }

    pub(crate) fn derived<T: Derived + Default>(&self) -> Result<&T> {
        let derived: &dyn Any = &**self.0.prepared.get_or_make(|| Ok(Box::new(T::default())))?;
        Ok(derived.downcast_ref().expect("only one type is derived"))
    }

    pub(crate) fn past(&self) -> Past<'_> {
        let tables = self.0.entropy.as_ref().map(|(_, tables)| tables);
        Past { id: Some(self.0.id), content: self.content(), repeat_offsets: self.0.repeat_offsets, tables }
    }
}

impl Parts {
    fn raw(content: &[u8]) -> Result<Self> {
        let mut bytes = Vec::new();
        memory::reserve(&mut bytes, content.len()).map_err(|error| error.in_codec(NAME))?;
        bytes.extend_from_slice(content);
        Ok(Self {
            bytes,
            start: 0,
            id: 0,
            repeat_offsets: FIRST_REPEAT_OFFSETS,
            entropy: None,
            prepared: Once::default(),
        })
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dictionary").field("id", &self.id()).field("len", &self.content().len()).finish()
    }
}

fn read_header(input: &mut &[u8]) -> Result<(u32, Entropy, [u32; 3]), Fault> {
    let id = read_u32(input)?;
    let huffman = Weights::read(input)?;
    let mut fields = ALPHABETS.map(Distribution::predefined);
    for field in DICTIONARY_FIELDS {
        fields[field] = Distribution::read(input, ALPHABETS[field].bases.len(), ALPHABETS[field].max_log)?;
    }
    let repeat_offsets = [read_u32(input)?, read_u32(input)?, read_u32(input)?];
    if repeat_offsets.iter().any(|&offset| offset == 0 || offset as usize > input.len()) {
        return Err(fault!(Corrupt, "a repeat offset is 0, or starts before the content"));
    }
    Ok((id, Entropy { huffman, fields }, repeat_offsets))
}

fn read_u32(input: &mut &[u8]) -> Result<u32, Fault> {
    let (&bytes, rest) =
        input.split_first_chunk().ok_or(fault!(Truncated, "the data ends inside the header"))?;
    *input = rest;
    Ok(u32::from_le_bytes(bytes))
}
