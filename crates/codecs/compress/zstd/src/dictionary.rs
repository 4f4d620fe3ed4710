//! Dictionaries, which both sides use as the past of a frame.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::{Error, ErrorKind, Result, memory};

use crate::decode::fse::Distribution;
use crate::decode::huffman::Weights;
use crate::format::{
    Alphabet, DICTIONARY_MAGIC, FIRST_REPEAT_OFFSETS, LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS,
};

/// Bytes that many small messages resemble, with which each compresses better.
#[derive(Clone)]
pub struct Dictionary {
    id: u32,
    content: Vec<u8>,
    repeat_offsets: [u32; 3],
    entropy: Option<Entropy>,
}

/// The tables that a frame's first blocks may repeat.
#[derive(Clone, Debug)]
pub(crate) struct Entropy {
    pub huffman: Weights,
    pub literal_lengths: Distribution,
    pub offsets: Distribution,
    pub match_lengths: Distribution,
}

impl Dictionary {
    /// Reads a dictionary as `zstd --train` writes it. Bytes that lack its magic number are raw content.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let Some(mut rest) = bytes.strip_prefix(&DICTIONARY_MAGIC.to_le_bytes()) else {
            return Self::raw(bytes);
        };
        let (id, entropy, repeat_offsets) = read_header(&mut rest).map_err(|error| {
            error.in_codec("zstd").within("dictionary").at_byte((bytes.len() - rest.len()) as u64)
        })?;
        Ok(Self { id, repeat_offsets, entropy: Some(entropy), ..Self::raw(rest)? })
    }

    /// Takes `content` as it is, whatever it starts with.
    pub fn raw(content: &[u8]) -> Result<Self> {
        let mut copy = Vec::new();
        memory::reserve(&mut copy, content.len()).map_err(|error| error.in_codec("zstd"))?;
        copy.extend_from_slice(content);
        Ok(Self { id: 0, content: copy, repeat_offsets: FIRST_REPEAT_OFFSETS, entropy: None })
    }

    /// The number by which frames name this dictionary, or 0 if it is raw.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The bytes that matches can refer to.
    pub fn content(&self) -> &[u8] {
        &self.content
    }

    pub(crate) fn repeat_offsets(&self) -> [u32; 3] {
        self.repeat_offsets
    }

    pub(crate) fn entropy(&self) -> Option<&Entropy> {
        self.entropy.as_ref()
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dictionary").field("id", &self.id).field("len", &self.content.len()).finish()
    }
}

fn read_header(input: &mut &[u8]) -> Result<(u32, Entropy, [u32; 3])> {
    let id = read_u32(input)?;
    let huffman = Weights::read(input)?;
    let mut read = |alphabet: &Alphabet| Distribution::read(input, alphabet.bases.len(), alphabet.max_log);
    let (offsets, match_lengths) = (read(&OFFSETS)?, read(&MATCH_LENGTHS)?);
    let entropy = Entropy { huffman, offsets, match_lengths, literal_lengths: read(&LITERAL_LENGTHS)? };
    let repeat_offsets = [read_u32(input)?, read_u32(input)?, read_u32(input)?];
    if repeat_offsets.iter().any(|&offset| offset == 0 || offset as usize > input.len()) {
        return Err(Error::new(ErrorKind::Corrupt, "a repeat offset is 0, or starts before the content"));
    }
    Ok((id, entropy, repeat_offsets))
}

fn read_u32(input: &mut &[u8]) -> Result<u32> {
    let (&bytes, rest) = input
        .split_first_chunk()
        .ok_or(Error::new(ErrorKind::Truncated, "the data ends inside the header"))?;
    *input = rest;
    Ok(u32::from_le_bytes(bytes))
}
