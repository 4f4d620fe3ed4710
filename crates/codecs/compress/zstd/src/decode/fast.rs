//! The fast loop over sequences. Its copies are wide, and it leaves every error and edge to its caller.
//!
//! Its margins are windows of a fixed size, each checked as it is taken. A copy that has no window gives up with the
//! bytes before its sequence intact, and the caller does that sequence again. A wide copy may write too much, which later
//! sequences overwrite. It may also take literals that the block lacks, which the caller finds from their count.

use core::hint::cold_path;

use zcodecs_kernels::copy::try_copy_match;
use zcodecs_simd::{load, store, window, window_mut};

use super::cpu::{Cpu, on_best_cpu};
use super::repeats::Repeats;
use super::sequences::{Reader, Sequence};

/// How far the fast loop may read past the literals that it needs.
pub const SLACK: usize = 64;
/// A sequence is short if it has fewer literals than this,
const SHORT_LITERALS: usize = 16;
/// and its match is no longer than this. Then its lengths have no extra bits, and each part is one copy.
const SHORT_MATCH: usize = 32;
/// What a short sequence may write.
const SHORT_REACH: usize = SHORT_LITERALS + SHORT_MATCH;

/// From this length on, the careful loop's `memcpy` wins.
const LONG_COPY: usize = 2048;

/// How far a block has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub position: usize,
    /// How many literals have been used.
    pub literals: usize,
    /// Without the last sequence, which is read differently.
    pub sequences_left: usize,
}

/// Runs until a sequence needs care. Returns that one, if it has been read.
#[inline(always)]
pub fn run(
    reader: &mut Reader,
    literals: &[u8],
    earlier: &[u8],
    output: &mut [u8],
    progress: &mut Progress,
) -> Option<Sequence> {
    if reader.is_plain() {
        run_plain(reader, literals, earlier, output, progress)
    } else {
        run_varied(reader, literals, earlier, output, progress)
    }
}

macro_rules! fast_loop {
    ($name:ident, $is_plain:literal) => {
        on_best_cpu! {
            fn $name(
                cpu,
                reader: &mut Reader,
                literals: &[u8],
                earlier: &[u8],
                output: &mut [u8],
                progress: &mut Progress,
            ) -> Option<Sequence> {
                // With this check in the caller, the compiler spills a state, and the loop takes up to a tenth longer.
                if !reader.has_narrow_offsets {
                    return None;
                }
                let (mut local, mut at, mut unfinished) = (reader.for_cpu(cpu), *progress, None);
                while at.sequences_left > 0
                    && step::<$is_plain>(cpu, &mut local, literals, earlier, output, &mut at, &mut unfinished)
                        .is_some()
                {}
                *progress = at;
                reader.catch_up(local);
                unfinished
            }
        }
    };
}
fast_loop!(run_plain, true);
fast_loop!(run_varied, false);

/// Reads and executes one sequence, or gives up. The cold paths are not always rare, but marking them leaves
/// the registers to the short sequences. `IS_PLAIN` changes only which sequences are quick.
#[inline(always)]
fn step<const IS_PLAIN: bool>(
    cpu: impl Cpu,
    reader: &mut Reader<impl Repeats>,
    literals: &[u8],
    earlier: &[u8],
    output: &mut [u8],
    at: &mut Progress,
    unfinished: &mut Option<Sequence>,
) -> Option<()> {
    reader.bits.try_refill()?;
    let states = reader.states();
    let short_match_len = if IS_PLAIN { SHORT_MATCH / 2 } else { SHORT_MATCH };
    let sequence;
    let done = if states[0].value_base() < SHORT_LITERALS as u32
        && states[2].value_base() <= short_match_len as u32
    {
        let source = window::<SHORT_LITERALS>(literals, at.literals)?;
        window_mut::<SHORT_REACH>(output, at.position)?[..SHORT_LITERALS].copy_from_slice(source);
        sequence = reader.read_short::<IS_PLAIN>(cpu, states);
        short_match::<IS_PLAIN>(cpu, sequence, output, at.position)
    } else {
        cold_path();
        sequence = reader.try_read(cpu, states)?;
        copy_long(cpu, sequence, literals, output, at)
    };
    at.sequences_left -= 1;
    if done.is_none() {
        cold_path();
        if copy_from_earlier(sequence, literals, earlier, output, at).is_none() {
            *unfinished = Some(sequence);
            return None;
        }
    }
    at.literals += sequence.literal_len;
    at.position += sequence.literal_len + sequence.match_len;
    Some(())
}

#[inline(always)]
fn short_match<const IS_PLAIN: bool>(
    cpu: impl Cpu,
    sequence: Sequence,
    output: &mut [u8],
    position: usize,
) -> Option<()> {
    let Sequence { literal_len, match_len, offset } = sequence;
    // A negative start becomes too large for the window, on 32-bit CPUs too.
    let start = (position + literal_len) as i64 - offset as i64;
    let source = window::<SHORT_MATCH>(output, usize::try_from(start as u64).ok()?)?;
    if match_len <= offset {
        // Loading bytes that are not needed would often wait for recent stores, so a match that fits the
        // first half takes that half twice.
        let (low, high): (u128, u128) = (load(source), load(&source[(match_len - 1) & 16..]));
        let target = &mut window_mut::<SHORT_REACH>(output, position)?[literal_len..];
        store(target, low);
        // The plain loop's short matches fit the first half.
        if !IS_PLAIN {
            store(&mut target[16..], high);
        }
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

/// Copies at least `len` bytes, unless they are very many or that would be out of bounds.
#[inline(always)]
fn copy_wide(source: &[u8], start: usize, len: usize, output: &mut [u8], position: usize) -> Option<()> {
    let mut done = 0;
    loop {
        *window_mut::<SLACK>(output, position + done)? = *window(source, start + done)?;
        done += SLACK;
        if done >= len {
            return Some(());
        }
        if len >= LONG_COPY {
            return None;
        }
    }
}

/// Executes a sequence whose match lies well within what came before the output.
#[inline(always)]
fn copy_from_earlier(
    sequence: Sequence,
    literals: &[u8],
    earlier: &[u8],
    output: &mut [u8],
    at: &Progress,
) -> Option<()> {
    let target = at.position + sequence.literal_len;
    let start = earlier.len().checked_sub(sequence.offset.checked_sub(target)?)?;
    copy_wide(literals, at.literals, sequence.literal_len, output, at.position)?;
    copy_wide(earlier, start, sequence.match_len, output, target)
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
    copy_wide(literals, at.literals, literal_len, output, at.position)?;
    // A new offset is below 2^31 here, and a repeated one has been found to lie within a slice.
    try_copy_match(cpu, output, at.position + literal_len, offset, match_len)
}
