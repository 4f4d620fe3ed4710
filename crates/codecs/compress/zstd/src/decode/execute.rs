//! Turning sequences into bytes, with a fast loop and a careful one.

use core::hint::cold_path;

use zcodecs_kernels::copy::copy_match;

use zcodecs_simd::{load, store, window, window_mut};

use super::cpu::{Cpu, on_best_cpu};
use super::fault::Fault;
use super::repeats::Repeats;
use super::sequences::{Reader, Sequence};

/// How far the fast loop may read past the literals that it needs.
pub const SLACK: usize = 64;
/// A sequence is short if it has fewer literals than this,
const SHORT_LITERALS: usize = 16;
/// and its match is no longer than this. Then its lengths have no extra bits, and each part is one copy.
const SHORT_MATCH: usize = 32;
const SHORT_REACH: usize = SHORT_LITERALS + SHORT_MATCH;

/// From this length on, the careful loop's `memcpy` wins.
const LONG_MATCH: usize = 2048;
/// For each period from 1, its largest multiple up to 32.
const WHOLE_PERIODS: [u8; 32] = {
    let (mut lens, mut period) = ([0; 32], 1);
    while period <= 32 {
        lens[period - 1] = (32 - 32 % period) as u8;
        period += 1;
    }
    lens
};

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
            let unfinished = run_fast(&mut reader, literals.bytes, self.bytes, &mut progress);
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

#[derive(Clone, Copy)]
struct Progress {
    position: usize,
    /// How many literals have been used.
    literals: usize,
    /// Without the last sequence, which is read differently.
    sequences_left: usize,
}

on_best_cpu! {
    /// Runs until a sequence needs care. If that one has been read, returns what is left to do of it.
    fn run_fast(cpu, reader: &mut Reader, literals: &[u8], output: &mut [u8], progress: &mut Progress) -> Option<Sequence> {
        // Checked here, these drop out of the loop.
        if !reader.has_narrow_offsets || reader.bits.bytes.len() < 8 || literals.len() < SHORT_LITERALS || output.len() < SLACK {
            return None;
        }
        let (mut local, mut at) = (reader.for_cpu(cpu), *progress);
        let mut unfinished = None;
        while at.sequences_left > 0 && step(cpu, &mut local, literals, output, &mut at, &mut unfinished).is_some() {}
        *progress = at;
        reader.catch_up(local);
        unfinished
    }
}

/// Reads and executes one sequence, or gives up.
#[inline(always)]
fn step(
    cpu: impl Cpu,
    reader: &mut Reader<impl Repeats>,
    literals: &[u8],
    output: &mut [u8],
    at: &mut Progress,
    unfinished: &mut Option<Sequence>,
) -> Option<()> {
    reader.bits.try_refill()?;
    let states = reader.states();
    let sequence;
    let done =
        if states[0].value_base() < SHORT_LITERALS as u32 && states[2].value_base() <= SHORT_MATCH as u32 {
            let source = window::<SHORT_LITERALS>(literals, at.literals)?;
            window_mut::<SHORT_REACH>(output, at.position)?[..SHORT_LITERALS].copy_from_slice(source);
            sequence = reader.read_plain(cpu, states);
            short_match(cpu, sequence, output, at.position)
        } else {
            cold_path();
            sequence = reader.try_read(cpu, states)?;
            copy_long(cpu, sequence, literals, output, at)
        };
    at.sequences_left -= 1;
    if done.is_none() {
        cold_path();
        *unfinished = Some(sequence);
        return None;
    }
    at.literals += sequence.literal_len;
    at.position += sequence.literal_len + sequence.match_len;
    Some(())
}

#[inline(always)]
fn short_match(cpu: impl Cpu, sequence: Sequence, output: &mut [u8], position: usize) -> Option<()> {
    let Sequence { literal_len, match_len, offset } = sequence;
    let start = (position + literal_len) as i64 - offset as i64;
    let source = window::<SHORT_MATCH>(output, usize::try_from(start as u64).ok()?)?;
    if match_len <= offset {
        // Loading bytes that are not needed would often wait for recent stores, so a match that fits the
        // first half takes that half twice.
        let (low, high): (u128, u128) = (load(source), load(&source[(match_len - 1) & 16..]));
        let target = &mut window_mut::<SHORT_REACH>(output, position)?[literal_len..];
        store(target, low);
        store(&mut target[16..], high);
    } else {
        cold_path();
        if offset == 0 {
            return None;
        }
        let block = cpu.repeat(source, offset);
        *window_mut(window_mut::<SHORT_REACH>(output, position)?, literal_len)? = block;
    }
    Some(())
}

/// Executes a sequence with wide copies, unless they would be out of bounds.
#[inline(always)]
fn copy_long(
    cpu: impl Cpu,
    sequence: Sequence,
    literals: &[u8],
    output: &mut [u8],
    at: &Progress,
) -> Option<()> {
    let Sequence { literal_len, match_len, offset } = sequence;
    let mut done = 0;
    loop {
        *window_mut::<SLACK>(output, at.position + done)? = *window(literals, at.literals + done)?;
        done += SLACK;
        if done >= literal_len {
            break;
        }
    }
    let target = at.position + literal_len;
    let start = target.checked_sub(offset)?;
    let source = window::<32>(output, start)?;
    if offset >= match_len.min(32) {
        *window_mut(output, target)? = *source;
        if match_len > 32 {
            if match_len >= LONG_MATCH {
                return None;
            }
            let mut done = 32;
            while done < match_len {
                for at in [done, done + 32] {
                    *window_mut::<32>(output, target + at)? = *window(output, start + at)?;
                }
                done += 64;
            }
        }
    } else {
        let step = usize::from(*WHOLE_PERIODS.get(offset.wrapping_sub(1))?);
        let block = cpu.repeat(source, offset);
        let mut done = 0;
        while done < match_len {
            for at in [done, done + step] {
                *window_mut(output, target + at)? = block;
            }
            done += 2 * step;
        }
    }
    Some(())
}
