//! Turning sequences into bytes.

use super::cpu::{Cpu, with_cpu};
use super::fault::Fault;
use super::sequences::{Reader, Sequence};

/// The width of a copy on the fast path, and so how far one may reach past what it needs.
pub const SLACK: usize = 32;
/// Sequences are read and executed in turns, since each loop alone fits the registers.
const BATCH: usize = 128;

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
        mut count: usize,
        literals: Literals,
    ) -> Result<(usize, [u32; 3]), Fault> {
        let mut batch = [Sequence::default(); BATCH];
        let mut rest = literals.bytes;
        while count > 0 {
            let batch = &mut batch[..count.min(BATCH)];
            count -= batch.len();
            if let ([others @ .., last], 0) = (&mut *batch, count) {
                reader.read(others)?;
                *last = reader.read_last()?;
            } else {
                reader.read(batch)?;
            }
            let mut pending = &*batch;
            loop {
                pending = self.quickly(pending, &mut rest);
                let Some(&sequence) = pending.split_off_first() else { break };
                self.carefully(sequence, &mut rest)?;
            }
        }
        let used = literals.bytes.len() - rest.len();
        self.append(literals.bytes.get(used..literals.len).ok_or(Fault::TooFewLiterals)?)?;
        Ok((self.position, reader.repeat_offsets()))
    }

    /// Executes sequences until one needs care, and returns those that are left.
    #[inline(never)]
    fn quickly<'s>(&mut self, sequences: &'s [Sequence], literals: &mut &[u8]) -> &'s [Sequence] {
        with_cpu!(|cpu| {
            let (bytes, mut position, mut rest, mut pending) =
                (&mut *self.bytes, self.position, *literals, sequences);
            while let [sequence, others @ ..] = pending
                && let Some(end) = wide(cpu, bytes, position, rest, *sequence)
            {
                (position, rest, pending) = (end, &rest[sequence.literal_len as usize..], others);
            }
            (self.position, *literals) = (position, rest);
            pending
        })
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.bytes[self.position..].get_mut(..bytes.len()).ok_or(Fault::Full)?.copy_from_slice(bytes);
        self.position += bytes.len();
        Ok(())
    }

    /// Executes any sequence, and touches no byte past its end.
    fn carefully(&mut self, sequence: Sequence, literals: &mut &[u8]) -> Result<(), Fault> {
        self.append(literals.split_off(..sequence.literal_len as usize).ok_or(Fault::TooFewLiterals)?)?;
        let (offset, end) = (sequence.offset as usize, self.position + sequence.match_len as usize);
        if offset == 0 || offset > self.position + self.earlier.len() {
            return Err(Fault::Offset);
        }
        if end > self.bytes.len() {
            return Err(Fault::Full);
        }
        if offset > self.position {
            let source = &self.earlier[self.earlier.len() - (offset - self.position)..];
            self.append(&source[..source.len().min(end - self.position)])?;
        }
        // What is copied repeats with the offset's period, so each copy can be twice as long as the last.
        let start = self.position.wrapping_sub(offset);
        while self.position < end {
            let len = (self.position - start).min(end - self.position);
            self.bytes.copy_within(start..start + len, self.position);
            self.position += len;
        }
        Ok(())
    }
}

#[inline(always)]
fn load<const N: usize>(bytes: &[u8], index: usize) -> Option<[u8; N]> {
    bytes.get(index..index.wrapping_add(N))?.try_into().ok()
}

#[inline(always)]
fn store<const N: usize>(bytes: &mut [u8], index: usize, value: [u8; N]) -> Option<()> {
    bytes.get_mut(index..index.wrapping_add(N))?.copy_from_slice(&value);
    Some(())
}

/// Executes a sequence with wide copies and returns its end, or gives up if any would be out of bounds.
#[inline(always)]
fn wide(
    cpu: impl Cpu,
    bytes: &mut [u8],
    position: usize,
    literals: &[u8],
    sequence: Sequence,
) -> Option<usize> {
    let (literal_len, match_len) = (sequence.literal_len as usize, sequence.match_len as usize);
    let offset = sequence.offset as usize;
    store(bytes, position, load::<SLACK>(literals, 0)?)?;
    if literal_len > SLACK {
        let mut done = SLACK;
        while done < literal_len {
            store(bytes, position + done, load::<SLACK>(literals, done)?)?;
            done += SLACK;
        }
    }
    let target = position + literal_len;
    let source = target.checked_sub(offset)?;
    if match_len <= offset.min(SLACK) {
        store(bytes, target, load::<SLACK>(bytes, source)?)?;
    } else if offset > 16 {
        let (mut done, step) = (0, offset.min(SLACK));
        while done < match_len {
            store(bytes, target + done, load::<SLACK>(bytes, source + done)?)?;
            done += step;
        }
    } else {
        const STEPS: [u8; 16] = [32, 32, 30, 32, 30, 30, 28, 32, 27, 30, 22, 24, 26, 28, 30, 32];
        let step = usize::from(*STEPS.get(offset.wrapping_sub(1))?);
        let pattern = cpu.repeat(load(bytes, source)?, offset);
        let mut done = 0;
        while done < match_len {
            store(bytes, target + done, pattern)?;
            done += step;
        }
    }
    Some(target + match_len)
}
