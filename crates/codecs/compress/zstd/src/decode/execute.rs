//! Turning sequences into bytes (3.1.1.4). What the fast loop leaves is done here, with every check and exact copies.

use super::IS_MICROCONTROLLER;
use super::copy::{copy, copy_forward};
use super::fast::{self, Progress};
use super::flaw::Flaw;
use super::sequences::{Reader, Sequence};

/// Where a block goes.
pub struct Output<'a> {
    /// What came before `bytes`: a dictionary, or the older part of a ring.
    pub earlier: &'a [u8],
    /// What has been decoded, and then the room for the block.
    pub bytes: &'a mut [u8],
    pub position: usize,
}

/// A block's `len` literals, which fit its room.
#[derive(Clone, Copy)]
pub struct Literals<'a> {
    /// Where they lie, followed by arbitrary bytes. Otherwise they are the last bytes of the room: in a block that
    /// fits, the output never overtakes those that are still to come.
    pub apart: Option<&'a [u8]>,
    pub len: usize,
}

impl Output<'_> {
    /// Executes `count` sequences, at least one. Returns the block's end and its last repeat offsets.
    pub fn execute(
        mut self,
        mut reader: Reader,
        count: usize,
        literals: Literals,
    ) -> Result<(usize, [u32; 3]), Flaw> {
        let mut at = Progress { position: self.position, literals: 0, sequences_left: count - 1 };
        let mut is_over = false;
        loop {
            let unfinished = if IS_MICROCONTROLLER || is_over {
                None
            } else {
                self.run_fast(&mut reader, literals, &mut at)
            };
            let left = literals.len.checked_sub(at.literals).ok_or(Flaw::TooFewLiterals)?;
            let sequence = match unfinished {
                Some(sequence) => sequence,
                // After the last sequence come the literals that are left.
                None if is_over => Sequence { literal_len: left, match_len: 0, offset: 0 },
                None => {
                    is_over = at.sequences_left == 0;
                    at.sequences_left -= usize::from(!is_over);
                    reader.read_carefully(is_over)?
                }
            };
            let Sequence { literal_len, match_len, offset } = sequence;
            if literal_len > left {
                return Err(Flaw::TooFewLiterals);
            }
            let target = at.position + literal_len;
            if match_len > 0 && offset.wrapping_sub(1) >= target + self.earlier.len() {
                return Err(Flaw::Offset);
            }
            if at.position + left + match_len > self.bytes.len() {
                return Err(Flaw::Full);
            }
            match literals.apart {
                Some(bytes) => {
                    let own = self.bytes.get_mut(at.position..target).unwrap_or_default();
                    copy(own, bytes.get(at.literals..).unwrap_or_default());
                }
                None => copy_forward(self.bytes, self.bytes.len() - left, at.position, literal_len),
            }
            if match_len == 0 {
                return Ok((target, reader.repeats));
            }
            self.copy_match(target, offset, match_len);
            at.position = target + match_len;
            at.literals += literal_len;
        }
    }

    #[inline(always)]
    fn run_fast(&mut self, reader: &mut Reader, literals: Literals, at: &mut Progress) -> Option<Sequence> {
        let (output, bytes, skipped) = match literals.apart {
            Some(bytes) => (&mut *self.bytes, bytes, 0),
            None => {
                // It runs up to the literals that are left, and then again up to those that are left by then.
                let (output, bytes) =
                    self.bytes.split_at_mut(self.bytes.len() - (literals.len - at.literals));
                (output, &*bytes, core::mem::take(&mut at.literals))
            }
        };
        let unfinished = fast::run(reader, bytes, self.earlier, output, at);
        at.literals += skipped;
        unfinished
    }

    /// The match fits, and starts within `earlier` or after it.
    fn copy_match(&mut self, mut position: usize, offset: usize, len: usize) {
        let end = position + len;
        if let Some(back) = offset.checked_sub(position) {
            let source = self.earlier.get(self.earlier.len() - back..).unwrap_or_default();
            position += copy(self.bytes.get_mut(position..end).unwrap_or_default(), source);
        }
        if position < end {
            copy_forward(self.bytes, position - offset, position, end - position);
        }
    }
}
