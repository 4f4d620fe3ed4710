//! The xz container: all that surrounds the blocks' data. Sections are those of "The .xz File Format".

use zcodecs_kernels::pieces::Field;
use zcodecs_stream::{Fault, fault};

use super::index::{Index, NONZERO_PADDING, Records, Varint};
use crate::filter::Chain;
use crate::format::{DELTA_ID, LZMA2_ID, XZ_FOOTER_MAGIC, XZ_MAGIC, dictionary_size};
use crate::{Check, Filter};

/// Its first byte counts words of four bytes, less one (3.1.1).
const MAX_BLOCK_HEADER_LEN: usize = 1024;
const ODD_PADDING: Fault = fault!(Corrupt, "the padding after a stream is no multiple of four bytes");

#[derive(Default)]
pub struct Container {
    state: State,
    field: Field<MAX_BLOCK_HEADER_LEN>,
    follows_stream: bool,
    flags: [u8; 2],
    block: Block,
    blocks: Records,
    index: Index,
}

#[derive(Clone, Copy)]
enum State {
    /// After some zeros, counted modulo 4 (2.2), and then some bytes of the magic number (2.1.1.1).
    Magic {
        zeros: u8,
        matched: usize,
    },
    /// The stream's flags and their CRC (2.1.1.2).
    Flags,
    /// A first byte of 0 starts the index (4.1).
    BlockOrIndex,
    /// The padding (3.3) and the check (3.4), which should be the digest if there is one.
    Trailer {
        padding: usize,
        digest: Option<[u8; 32]>,
    },
    Index,
    Footer,
}

impl Default for State {
    fn default() -> Self {
        Self::Magic { zeros: 0, matched: 0 }
    }
}

/// A block's header.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub filters: Chain,
    pub dictionary: u32,
    pub size: Option<u64>,
    packed_size: Option<u64>,
    header_len: usize,
}

pub enum Next {
    Input,
    /// A block's data follows, and then [`Container::end_block`].
    Block(Block),
    StreamEnd,
}

impl Container {
    pub fn check(&self) -> Check {
        Check::from_id(self.flags[1]).unwrap_or(Check::None)
    }

    /// Whether the input may end here.
    pub fn finish(&self) -> Result<(), Fault> {
        match self.state {
            State::Magic { zeros: 0, matched: 0 } if self.follows_stream => Ok(()),
            State::Magic { zeros: 1.., .. } => Err(ODD_PADDING),
            _ => Err(Fault::TRUNCATED),
        }
    }

    pub fn resume(&mut self, input: &mut &[u8]) -> Result<Next, Fault> {
        loop {
            self.state = match self.state {
                State::Magic { matched: 6, .. } => State::Flags,
                State::Magic { zeros, matched } => {
                    let Some(&byte) = input.first() else { return Ok(Next::Input) };
                    let state = self.after_magic_byte(byte, zeros, matched)?;
                    *input = &input[1..];
                    state
                }
                State::Flags => {
                    let Some([high, low, crc @ ..]) = self.field.array::<6>(input) else {
                        return Ok(Next::Input);
                    };
                    if crc != crc32fast::hash(&[high, low]).to_le_bytes() {
                        return Err(fault!(Checksum, "the CRC of the stream header does not match"));
                    } else if high != 0 || Check::from_id(low).is_none() {
                        let id = u16::from_be_bytes([high, low]);
                        return Err(fault!(
                            Unsupported,
                            "the stream's check is unknown",
                            ": its id is {}",
                            id
                        ));
                    }
                    (self.flags, self.blocks) = ([high, low], Records::default());
                    State::BlockOrIndex
                }
                State::BlockOrIndex => {
                    let Some(&[words]) = self.field.peek(input, 1) else { return Ok(Next::Input) };
                    if words != 0 {
                        let len = 4 * usize::from(words) + 4;
                        let Some(header) = self.field.take(input, len) else { return Ok(Next::Input) };
                        self.block = read_block_header(header)?;
                        return Ok(Next::Block(self.block));
                    }
                    self.field.clear();
                    self.index = Index::start();
                    State::Index
                }
                State::Trailer { padding, digest } => {
                    let len = padding + self.check().len();
                    let Some(trailer) = self.field.take(input, len) else { return Ok(Next::Input) };
                    let (zeros, stored) = trailer.split_at(padding);
                    if zeros.iter().any(|&byte| byte != 0) {
                        return Err(NONZERO_PADDING);
                    } else if digest.is_some_and(|digest| !digest.starts_with(stored)) {
                        return Err(fault!(Checksum, "a block's check does not match its data"));
                    }
                    State::BlockOrIndex
                }
                State::Index if self.index.resume(input, &self.blocks)? => State::Footer,
                State::Index => return Ok(Next::Input),
                State::Footer => {
                    let Some(footer) = self.field.array(input) else { return Ok(Next::Input) };
                    self.check_footer(footer)?;
                    (self.state, self.follows_stream) = (State::default(), true);
                    return Ok(Next::StreamEnd);
                }
            };
        }
    }

    fn after_magic_byte(&self, byte: u8, zeros: u8, matched: usize) -> Result<State, Fault> {
        if byte == 0 && matched == 0 && self.follows_stream {
            Ok(State::Magic { zeros: (zeros + 1) % 4, matched })
        } else if byte == XZ_MAGIC[matched] {
            if zeros == 0 { Ok(State::Magic { zeros, matched: matched + 1 }) } else { Err(ODD_PADDING) }
        } else if self.follows_stream {
            Err(fault!(Corrupt, "stray bytes follow the last stream"))
        } else {
            Err(fault!(Corrupt, "not an xz stream"))
        }
    }

    pub fn end_block(&mut self, packed_size: u64, size: u64, digest: Option<[u8; 32]>) -> Result<(), Fault> {
        let differs = |declared: Option<u64>, actual| declared.is_some_and(|size| size != actual);
        if differs(self.block.packed_size, packed_size) || differs(self.block.size, size) {
            return Err(fault!(Corrupt, "a block's sizes differ from those in its header"));
        }
        self.blocks.push((self.block.header_len + self.check().len()) as u64 + packed_size, size);
        self.state = State::Trailer { padding: (packed_size.wrapping_neg() % 4) as usize, digest };
        Ok(())
    }

    /// Section 2.1.2.
    fn check_footer(&self, footer: [u8; 12]) -> Result<(), Fault> {
        let [_, _, _, _, a, b, c, d, high, low, magic @ ..] = footer;
        let index_len = 4 * (u64::from(u32::from_le_bytes([a, b, c, d])) + 1);
        if footer[..4] != crc32fast::hash(&footer[4..10]).to_le_bytes() {
            Err(fault!(Checksum, "the CRC of the stream footer does not match"))
        } else if index_len != self.index.len || [high, low] != self.flags || magic != XZ_FOOTER_MAGIC {
            Err(fault!(Corrupt, "the stream footer does not match the stream"))
        } else {
            Ok(())
        }
    }
}

/// Section 3.1. The header has eight bytes or more.
fn read_block_header(header: &[u8]) -> Result<Block, Fault> {
    let (covered, crc) = header.split_at(header.len() - 4);
    if crc != crc32fast::hash(covered).to_le_bytes() {
        return Err(fault!(Checksum, "the CRC of a block header does not match"));
    }
    // The flags (3.1.2) tell which sizes follow, and how many filters (3.1.5).
    let (flags, fields) = (covered[1], &mut &covered[2..]);
    let mut block = Block { header_len: header.len(), ..Block::default() };
    block.packed_size = (flags & 0x40 != 0).then(|| read_varint(fields)).transpose()?;
    block.size = (flags & 0x80 != 0).then(|| read_varint(fields)).transpose()?;
    let last = usize::from(flags & 3);
    for index in 0..=last {
        let (id, len) = (read_varint(fields)?, read_varint(fields)?);
        let properties =
            usize::try_from(len).ok().and_then(|len| fields.split_off(..len)).ok_or(SHORT_HEADER)?;
        match (id, properties) {
            (LZMA2_ID, &[code @ 0..=40]) if index == last => block.dictionary = dictionary_size(code),
            (LZMA2_ID, [0..=40]) => return Err(MISPLACED_LZMA2),
            _ => {
                let filter = read_filter(id, properties)?;
                *block.filters[..last].get_mut(index).ok_or(MISPLACED_LZMA2)? = Some(filter);
            }
        }
    }
    if flags & 0x3c != 0 || fields.iter().any(|&byte| byte != 0) {
        return Err(fault!(Unsupported, "a block header uses reserved fields"));
    }
    Ok(block)
}

const SHORT_HEADER: Fault = fault!(Corrupt, "a block header needs more bytes than it declares");
const MISPLACED_LZMA2: Fault = fault!(Corrupt, "LZMA2 must be the last filter, and only the last");

/// Section 5.3.
fn read_filter(id: u64, properties: &[u8]) -> Result<Filter, Fault> {
    if !matches!(id, DELTA_ID | LZMA2_ID) && Filter::branch(id, 0).is_none() {
        return Err(fault!(Unsupported, "a filter is unknown", ": its id is {}", id));
    }
    let filter = match *properties {
        [distance] if id == DELTA_ID => Some(Filter::Delta { distance: u32::from(distance) + 1 }),
        [] => Filter::branch(id, 0),
        [a, b, c, d] => Filter::branch(id, u32::from_le_bytes([a, b, c, d])),
        _ => None,
    };
    filter.filter(|filter| filter.is_aligned()).ok_or(fault!(Corrupt, "a filter's properties are invalid"))
}

fn read_varint(fields: &mut &[u8]) -> Result<u64, Fault> {
    let mut varint = Varint::default();
    loop {
        if let Some(value) = varint.push(*fields.split_off_first().ok_or(SHORT_HEADER)?)? {
            return Ok(value);
        }
    }
}
