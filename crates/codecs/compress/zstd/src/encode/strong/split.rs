//! Splitting a block where its statistics change, so that each part gets codes of its own.
//!
//! The block is cut into cells, and neighbours are joined, the most alike first, for as long as that pays.

use alloc::vec::Vec;

use zcodecs_stream::{Result, memory};

use crate::encode::entropy::codes::{literal_length_code, match_length_code, offset_value};
use crate::encode::entropy::{BlockWriter, LiteralCoding};
use crate::encode::logarithm::{BIT, entropy};
use crate::encode::sequences::{Sequence, Sequences};
use crate::format::{FIRST_REPEAT_OFFSETS, MAX_BLOCK_LEN};

#[derive(Clone, Debug)]
struct Counts {
    literals: [u32; 256],
    literal_lens: [u32; 40],
    match_lens: [u32; 56],
    offsets: [u32; 32],
}

impl Counts {
    const NONE: Self = Self { literals: [0; _], literal_lens: [0; _], match_lens: [0; _], offsets: [0; _] };

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        let add =
            |counts: &mut [u32], others: &[u32]| counts.iter_mut().zip(others).for_each(|(a, b)| *a += b);
        add(&mut self.literals, &other.literals);
        add(&mut self.literal_lens, &other.literal_lens);
        add(&mut self.match_lens, &other.match_lens);
        add(&mut self.offsets, &other.offsets);
    }

    /// About what a block would cost with its headers and tables, but for the extra bits, which are the same
    /// however it is split.
    #[inline(always)]
    fn cost(&self) -> i32 {
        let raw = 8 * BIT * self.literals.iter().sum::<u32>();
        let (coded, present) = entropy(&self.literals, BIT);
        let literals = if present <= 1 { 0 } else { raw.min(coded + (200 + present.min(128) * 3) * BIT) };
        let fields =
            [entropy(&self.literal_lens, 0), entropy(&self.match_lens, 0), entropy(&self.offsets, 0)];
        let sequences: u32 = fields.iter().map(|(cost, present)| cost + present * 6 * BIT).sum();
        (literals + sequences + 120 * BIT) as i32
    }
}

/// A stretch of the block. It ends after a match or among literals.
#[derive(Clone, Copy, Debug)]
struct Part {
    /// Which of the counts are its own.
    cell: usize,
    end: usize,
    /// How many of the block's sequences end at or before `end`, and where the last of those ends.
    sequences: usize,
    anchor: usize,
    cost: i32,
    /// What joining it to the part before would save.
    saving: i32,
}

#[derive(Debug, Default)]
pub struct Splitter {
    cell_len: usize,
    counts: Vec<Counts>,
    parts: Vec<Part>,
}

impl Splitter {
    /// Starts a frame whose blocks have at most `span` bytes. `cell_len` is at least 2 KiB.
    pub fn reset(&mut self, cell_len: usize, span: usize) -> Result<()> {
        self.cell_len = cell_len;
        let cells = span.min(MAX_BLOCK_LEN) / cell_len + 1;
        self.counts.clear();
        self.parts.clear();
        memory::reserve(&mut self.counts, cells)?;
        memory::reserve(&mut self.parts, cells)
    }

    pub fn write_blocks(
        &mut self,
        writer: &mut BlockWriter,
        data: &[u8],
        sequences: &mut Sequences,
        last: bool,
        output: &mut [u8],
    ) -> usize {
        if data.len() < 2 * self.cell_len {
            return writer.write(data, sequences, 0..sequences.len(), LiteralCoding::Exact, last, output);
        }
        self.split(data, sequences);
        let (mut start, mut first, mut anchor, mut written) = (0, 0, 0, 0);
        for part in &self.parts {
            let (bytes, range) = (&data[start..part.end], first..part.sequences);
            let is_last = last && part.end == data.len();
            writer.give_literal_counts(&self.counts[part.cell].literals);
            written += writer.write(
                bytes,
                sequences,
                range,
                LiteralCoding::Counted,
                is_last,
                &mut output[written..],
            );
            (start, first, anchor) = (part.end, part.sequences, part.anchor.max(anchor));
            if first < sequences.len() {
                // The next sequence loses the literals that have been written.
                sequences.with_literal_room(first..first + 1).0[0][0] -= (start - anchor) as u32;
                anchor = start;
            }
        }
        written
    }

    /// Out of line, so that its counts are off the stack while blocks are written.
    #[inline(never)]
    fn split(&mut self, data: &[u8], sequences: &Sequences) {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                self.cut(data, sequences);
                self.join();
            },
        );
    }

    /// Makes a part of each cell. A match is never cut, so a part may run on into later cells.
    #[inline(always)]
    fn cut(&mut self, data: &[u8], sequences: &Sequences) {
        self.counts.clear();
        self.parts.clear();
        let (mut position, mut anchor, mut index, mut repeats) = (0, 0, 0, FIRST_REPEAT_OFFSETS);
        while position < data.len() {
            // Cells end on multiples of their length, as the planes of shuffled arrays do.
            let mut end = (position / self.cell_len + 1) * self.cell_len;
            if end + self.cell_len > data.len() {
                end = data.len();
            }
            let cell = self.counts.len();
            self.counts.push(Counts::NONE);
            let counts = &mut self.counts[cell];
            while index < sequences.len() {
                let Sequence { literal_len, match_len, distance } = sequences.get(index);
                let match_start = anchor + literal_len as usize;
                if match_start >= end {
                    break;
                }
                count_literals(&mut counts.literals, data, position, match_start);
                counts.literal_lens[literal_length_code(literal_len).0 as usize] += 1;
                counts.match_lens[match_length_code(match_len).0 as usize] += 1;
                counts.offsets
                    [(offset_value(&mut repeats, distance, literal_len > 0) | 1).ilog2() as usize] += 1;
                anchor = match_start + match_len as usize;
                (position, index) = (anchor, index + 1);
            }
            end = end.max(position);
            count_literals(&mut counts.literals, data, position, end);
            position = end;
            self.parts.push(Part { cell, end, sequences: index, anchor, cost: counts.cost(), saving: 0 });
        }
    }

    #[inline(always)]
    fn join(&mut self) {
        let mut stale = 1..self.parts.len();
        loop {
            for index in stale {
                let [before, part] = [self.parts[index - 1], self.parts[index]];
                let mut joined = self.counts[before.cell].clone();
                joined.add(&self.counts[part.cell]);
                self.parts[index].saving = before.cost + part.cost - joined.cost();
            }
            let best = self.parts.iter().enumerate().skip(1).max_by_key(|(_, part)| part.saving);
            let Some((index, &part)) = best.filter(|(_, part)| part.saving >= 0) else { return };
            let before = self.parts.remove(index - 1);
            let (earlier, later) = self.counts.split_at_mut(part.cell);
            later[0].add(&earlier[before.cell]);
            self.parts[index - 1].cost = before.cost + part.cost - part.saving;
            stale = (index - 1).max(1)..self.parts.len().min(index + 1);
        }
    }
}

#[inline(always)]
fn count_literals(counts: &mut [u32; 256], data: &[u8], start: usize, end: usize) {
    // Most runs are short, and a loop over them would be mispredicted.
    match data[start..].first_chunk::<4>() {
        Some(bytes) if end - start <= 4 => {
            for (index, &byte) in bytes.iter().enumerate() {
                counts[usize::from(byte)] += u32::from(index < end - start);
            }
        }
        _ => data[start..end].iter().for_each(|&byte| counts[usize::from(byte)] += 1),
    }
}
