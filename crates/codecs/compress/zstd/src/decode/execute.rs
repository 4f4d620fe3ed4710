//! Turning sequences into bytes. What the fast loop leaves is done here, with every check and exact copies.

use zcodecs_kernels::copy::copy_match;

use super::fast::{self, Progress};
use super::fault::Fault;
use super::sequences::Reader;

/// Where a block goes.
pub struct Output<'a> {
    /// What came before `bytes`: a dictionary, or the older part of a ring.
    pub earlier: &'a [u8],
    /// What has been decoded, and then the room for the block.
    pub bytes: &'a mut [u8],
    pub position: usize,
}

/// `len` literals, which arbitrary bytes may follow.
pub struct Literals<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
}

impl Output<'_> {
    /// Executes `count` sequences, at least one. Returns the block's end and its last repeat offsets.
    pub fn execute(
        mut self,
        mut reader: Reader,
        count: usize,
        literals: Literals,
    ) -> Result<(usize, [u32; 3]), Fault> {
        let mut progress = Progress { position: self.position, literals: 0, sequences_left: count - 1 };
        loop {
            let unfinished = fast::run(&mut reader, literals.bytes, self.earlier, self.bytes, &mut progress);
            let is_last = unfinished.is_none() && progress.sequences_left == 0;
            let sequence = match unfinished {
                Some(sequence) => sequence,
                None => {
                    progress.sequences_left -= usize::from(!is_last);
                    reader.read_carefully(is_last)?
                }
            };
            let rest = literals.bytes.get(progress.literals..literals.len);
            let (own, rest) = rest
                .and_then(|rest| rest.split_at_checked(sequence.literal_len))
                .ok_or(Fault::TooFewLiterals)?;
            self.position = progress.position;
            self.append(own)?;
            self.append_match(sequence.offset, sequence.match_len)?;
            if is_last {
                self.append(rest)?;
                return Ok((self.position, reader.repeats));
            }
            progress.position = self.position;
            progress.literals += own.len();
        }
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.bytes[self.position..].get_mut(..bytes.len()).ok_or(Fault::Full)?.copy_from_slice(bytes);
        self.position += bytes.len();
        Ok(())
    }

    fn append_match(&mut self, offset: usize, len: usize) -> Result<(), Fault> {
        let end = self.position + len;
        if offset == 0 || offset > self.position + self.earlier.len() {
            return Err(Fault::Offset);
        }
        if end > self.bytes.len() {
            return Err(Fault::Full);
        }
        if offset > self.position {
            let source = &self.earlier[self.earlier.len() - (offset - self.position)..];
            self.append(&source[..source.len().min(len)])?;
        }
        if self.position < end {
            copy_match(self.bytes, self.position, offset, end - self.position);
        }
        self.position = end;
        Ok(())
    }
}
