//! The index of an xz stream (section 4), which is checked against the blocks without keeping a list of them.

use zcodecs_stream::{Fault, fault};

pub const NONZERO_PADDING: Fault = fault!(Corrupt, "padding is not zero");

/// A summary of the sizes of blocks.
#[derive(Default, PartialEq)]
pub struct Records {
    count: u64,
    crc: u32,
}

impl Records {
    pub fn push(&mut self, unpadded_size: u64, size: u64) {
        let crc = crc_after(self.crc, [unpadded_size.to_le_bytes(), size.to_le_bytes()].as_flattened());
        *self = Self { count: self.count + 1, crc };
    }
}

fn crc_after(crc: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(bytes);
    hasher.finalize()
}

/// Up to 63 bits, seven to a byte, lowest first (section 1.2).
#[derive(Default)]
pub struct Varint {
    value: u64,
    bits: u32,
}

impl Varint {
    /// The number, if `byte` is its last. The next then starts.
    pub fn push(&mut self, byte: u8) -> Result<Option<u64>, Fault> {
        if byte == 0 && self.bits > 0 || byte >= 0x80 && self.bits == 56 {
            return Err(fault!(Corrupt, "a variable-length integer is too long"));
        }
        self.value |= u64::from(byte & 0x7f) << self.bits;
        self.bits += 7;
        Ok((byte < 0x80).then(|| core::mem::take(self).value))
    }
}

#[derive(Default)]
pub struct Index {
    /// The bytes so far.
    pub len: u64,
    crc: u32,
    next: Part,
    varint: Varint,
    listed: Records,
}

#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    Count,
    UnpaddedSize,
    Size {
        unpadded_size: u64,
    },
    Padding,
    Crc {
        done: usize,
    },
}

impl Index {
    /// An index whose first byte, a zero, has been read.
    pub fn start() -> Self {
        Self { len: 1, crc: crc_after(0, &[0]), ..Self::default() }
    }

    /// Returns whether the index is over.
    pub fn resume(&mut self, input: &mut &[u8], blocks: &Records) -> Result<bool, Fault> {
        const MISMATCH: Fault = fault!(Corrupt, "the index does not match the blocks");
        loop {
            match self.next {
                Part::UnpaddedSize if self.listed == *blocks => self.next = Part::Padding,
                Part::UnpaddedSize if self.listed.count == blocks.count => return Err(MISMATCH),
                Part::Crc { done: 4 } => return Ok(true),
                _ => {}
            }
            if matches!(self.next, Part::Padding) && self.len.is_multiple_of(4) {
                self.next = Part::Crc { done: 0 };
            }
            let Some(&byte) = input.split_off_first() else { return Ok(false) };
            self.len += 1;
            if let Part::Crc { done } = self.next {
                if byte != self.crc.to_le_bytes()[done] {
                    return Err(fault!(Checksum, "the CRC of the index does not match"));
                }
                self.next = Part::Crc { done: done + 1 };
                continue;
            }
            self.crc = crc_after(self.crc, &[byte]);
            self.next = match (self.next, self.varint.push(byte)?) {
                (Part::Padding, _) if byte != 0 => return Err(NONZERO_PADDING),
                (Part::Count, Some(count)) if count != blocks.count => return Err(MISMATCH),
                (Part::Count, Some(_)) => Part::UnpaddedSize,
                (Part::UnpaddedSize, Some(unpadded_size)) => Part::Size { unpadded_size },
                (Part::Size { unpadded_size }, Some(size)) => {
                    self.listed.push(unpadded_size, size);
                    Part::UnpaddedSize
                }
                (part, _) => part,
            };
        }
    }
}
