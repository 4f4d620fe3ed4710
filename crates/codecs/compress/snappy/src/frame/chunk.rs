//! One chunk. Sections are those of Snappy's `framing_format.txt`.

use zcodecs_kernels::pieces::transfer;
use zcodecs_stream::{ErrorKind, Fault, fault};

use crate::decode::{decode_all, read_header};

/// The chunk that starts a stream (section 4.1).
pub const IDENTIFIER: [u8; 10] = *b"\xff\x06\0\0sNaPpY";
pub const COMPRESSED: u8 = 0;
pub const STORED: u8 = 1;
/// The most that a chunk decodes to.
pub const MAX_LEN: usize = 1 << 16;
/// The longest body: the checksum, the length, and each byte as a literal with a count of four bytes.
const MAX_BODY_LEN: usize = 4 + 5 + 6 * MAX_LEN;

/// Section 3.
pub fn checksum(data: &[u8]) -> u32 {
    zcodecs_crc32c::checksum(data).rotate_right(15).wrapping_add(0xa282_ead8)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Identifier,
    Compressed,
    Stored,
    Skippable,
}

#[derive(Clone, Copy, Debug)]
pub struct Chunk {
    pub kind: Kind,
    /// The length of the body, which follows the header.
    pub len: usize,
}

impl Chunk {
    pub fn read(header: [u8; 4], is_first: bool) -> Result<Self, Fault> {
        let len = (u32::from_le_bytes(header) >> 8) as usize;
        let (kind, lens) = match header[0] {
            _ if is_first && !IDENTIFIER.starts_with(&header) => return Err(NOT_FRAMED),
            0xff => (Kind::Identifier, 6..=6),
            COMPRESSED => (Kind::Compressed, 4..=MAX_BODY_LEN),
            STORED => (Kind::Stored, 4..=4 + MAX_LEN),
            0x80.. => (Kind::Skippable, 0..=len),
            kind => {
                return Err(fault!(
                    Unsupported,
                    "a chunk has a reserved type that may not be skipped",
                    ": {}",
                    kind
                ));
            }
        };
        if lens.contains(&len) {
            Ok(Self { kind, len })
        } else {
            Err(fault!(Corrupt, "a chunk's length is invalid", ": {}", len))
        }
    }

    /// Decodes `body`, and returns the length, or `None` if that does not fit `output`.
    pub fn decode(self, body: &[u8], output: &mut [u8], verify: bool) -> Result<Option<usize>, Fault> {
        let (stored, mut data) = match (self.kind, body.split_first_chunk()) {
            (Kind::Identifier, _) if !IDENTIFIER.ends_with(body) => return Err(NOT_FRAMED),
            (Kind::Compressed | Kind::Stored, Some((stored, data))) => (u32::from_le_bytes(*stored), data),
            _ => return Ok(Some(0)),
        };
        // The chunk is whole, so what its data lacks is damage.
        let as_damage = |fault: Fault| match fault.kind() {
            ErrorKind::Truncated => fault!(Corrupt, "a chunk's data ends too early"),
            _ => fault,
        };
        let len =
            if self.kind == Kind::Stored { data.len() } else { read_header(data).map_err(as_damage)?.0 };
        if len > MAX_LEN {
            return Err(fault!(Corrupt, "a chunk holds more than 64 KiB", ": {} bytes", len));
        }
        let Some(output) = output.get_mut(..len) else { return Ok(None) };
        if self.kind == Kind::Stored {
            transfer(&mut data, &mut &mut *output);
        } else {
            decode_all(data, &mut 0, output).map_err(as_damage)?;
        }
        match if verify { checksum(output) } else { stored } {
            computed if computed == stored => Ok(Some(len)),
            computed => Err(fault!(
                Checksum,
                "a chunk's CRC-32C does not match",
                ": stored {x}, computed {x}",
                stored,
                computed
            )),
        }
    }
}

const NOT_FRAMED: Fault = fault!(Corrupt, "not a framed Snappy stream");
