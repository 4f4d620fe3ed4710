//! From bits to one variable's values: an ANS code for each value's bin, then its offset in that bin.
//! FORMAT.md has the bins in "Model", and the codes in "Page" and "ANS".

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::memory;
use zcodecs_kernels::bits::{BitReader, NARROW, low_bits};

use super::{Batch, corrupt, require};
use crate::Result;
use crate::format::{BATCH_LEN, Bin, LANES, spread};
use crate::width::Width;

/// The format's limit, 14. Four codes of this length fit one read.
const MAX_TABLE_LOG: u32 = NARROW / LANES as u32;

/// What an ANS state decodes to, as four 16-bit fields. One load then serves both passes over a batch.
///
/// Adding four steps adds their lengths: the sums are at most 4 × 14 and 4 × 64, so neither carries into the
/// next field.
#[derive(Clone, Copy)]
struct Step(u64);

impl Step {
    fn new(code_bits: u32, offset_bits: u32, bin: u16, next: u32) -> Self {
        Self(u64::from(code_bits | offset_bits << 16) | u64::from(bin) << 32 | u64::from(next) << 48)
    }

    #[inline(always)]
    fn code_bits(self) -> u32 {
        (self.0 as u8).into()
    }

    #[inline(always)]
    fn offset_bits(self) -> u32 {
        self.0 as u32 >> 16
    }

    #[inline(always)]
    fn bin(self) -> usize {
        ((self.0 >> 32) as u16).into()
    }

    /// The next state, less the code.
    #[inline(always)]
    fn next(self) -> u64 {
        self.0 >> 48
    }
}

/// One variable's bins, their decoding table, and its place in a page.
#[derive(Default)]
pub struct EntropyDecoder {
    bins: Vec<Bin>,
    table_log: u32,
    widest_offset: u32,
    /// For each state, its bin's index and its step.
    owners: Vec<u16>,
    steps: Vec<Step>,
    states: [usize; LANES],
    /// The values of the page that are still to come.
    left: usize,
}

impl EntropyDecoder {
    /// `centred` values are differences, whose zero is stored in the middle of their range.
    pub fn read_bins(&mut self, reader: &mut BitReader, width: Width, centred: bool) -> Result<()> {
        let (table_log, count) = (reader.read(4) as u32, reader.read(15) as usize);
        if table_log > MAX_TABLE_LOG || count > 1 << table_log || (count <= 1 && table_log > 0) {
            return Err(corrupt(
                reader,
                format!("{count} bins cannot have an ANS table of 2^{table_log} states"),
            ));
        }
        require(reader, count, table_log + width.0 + width.offset_field_bits())?;
        self.bins.clear();
        memory::reserve(&mut self.bins, count)?;
        (self.table_log, self.widest_offset) = (table_log, 0);
        let mut total = 0;
        for _ in 0..count {
            let weight = reader.read(table_log) as u32 + 1;
            let lower = reader.read_wide(width.0) ^ if centred { width.middle() } else { 0 };
            let offset_bits = reader.read(width.offset_field_bits()) as u32;
            if offset_bits > width.0 {
                return Err(corrupt(
                    reader,
                    format!("a bin of {}-bit values has {offset_bits} bits", width.0),
                ));
            }
            self.bins.push(Bin { lower, offset_bits, weight });
            self.widest_offset = self.widest_offset.max(offset_bits);
            total += weight;
        }
        if count > 0 && total != 1 << table_log {
            return Err(corrupt(reader, format!("the bins' weights add up to {total}, not 2^{table_log}")));
        }
        if count > 0 { self.build_table() } else { Ok(()) }
    }

    /// The weights must add up to the table's size.
    fn build_table(&mut self) -> Result<()> {
        let size = 1 << self.table_log;
        let owners = memory::room(&mut self.owners, size)?;
        spread(&self.bins, owners);
        self.steps.clear();
        memory::reserve(&mut self.steps, size)?;
        self.steps.extend(owners.iter().map(|&owner| {
            // From here on, a bin's weight counts up through its states.
            let bin = &mut self.bins[usize::from(owner)];
            let code_bits = self.table_log - (bin.weight | 1).ilog2();
            // The weight is below twice the size, so the shift puts it in the range from the size to twice
            // that, with zeros where the code goes. `next` plus any code is thus a state.
            let next = (bin.weight << code_bits) - size as u32;
            bin.weight += 1;
            Step::new(code_bits, bin.offset_bits, owner, next)
        }));
        Ok(())
    }

    /// Begins a page that has `count` values in its batches.
    pub fn start(&mut self, reader: &mut BitReader, count: usize) -> Result<()> {
        if self.bins.is_empty() && count > 0 {
            return Err(corrupt(reader, format!("there are no bins for {count} values")));
        }
        self.states.fill_with(|| reader.read(self.table_log) as usize);
        self.left = count;
        Ok(())
    }

    /// Whether all values are the same, and so take no bits.
    pub fn is_constant(&self) -> bool {
        self.bins.len() == 1 && self.widest_offset == 0
    }

    /// Returns how many values were read. Bits above their width are arbitrary.
    pub fn read_batch(&mut self, reader: &mut BitReader, batch: &mut Batch) -> usize {
        let len = self.left.min(BATCH_LEN);
        self.left -= len;
        let values = &mut batch[..len];
        match self.bins[..] {
            // `start` has made sure that there are no values either.
            [] => {}
            [only] if only.offset_bits == 0 => values.fill(only.lower),
            _ => {
                if self.bins.len() == 1 {
                    values.fill(self.steps[0].0);
                } else {
                    read_codes(reader, &self.steps, &mut self.states, values);
                }
                read_offsets(reader, &self.bins, self.widest_offset, values);
            }
        }
        len
    }
}

/// Puts each value's step in its place.
fn read_codes(reader: &mut BitReader, steps: &[Step], states: &mut [usize; LANES], values: &mut [u64]) {
    let (rounds, last_values) = values.as_chunks_mut::<LANES>();
    // Copies stay in registers.
    let (mut bits, mut lanes) = (*reader, *states);
    (*reader, *states) = zcodecs_simd::dispatch(
        #[inline(always)]
        move || {
            for round in rounds {
                // A peek has `NARROW` good bits, which four codes cannot exceed.
                let (mut word, mut total) = (bits.peek(), 0u64);
                for (value, state) in round.iter_mut().zip(&mut lanes) {
                    let step = steps[*state];
                    *value = step.0;
                    *state = (step.next() + low_bits(word, step.code_bits())) as usize;
                    word >>= step.code_bits();
                    total = total.wrapping_add(step.0);
                }
                bits.skip(Step(total).code_bits());
            }
            (bits, lanes)
        },
    );
    // Only a page's last batch has a partial round, so the states need not follow.
    for (value, &state) in last_values.iter_mut().zip(&*states) {
        *value = steps[state].0;
        reader.skip(steps[state].code_bits());
    }
}

/// Replaces each step by its value. Four offsets come from one read wherever they fit in it.
fn read_offsets(reader: &mut BitReader, bins: &[Bin], widest: u32, values: &mut [u64]) {
    #[inline(always)]
    fn one_by_one(reader: &mut BitReader, bins: &[Bin], values: &mut [u64]) {
        for value in values {
            let (step, bits) = (Step(*value), Step(*value).offset_bits());
            let offset = if bits <= NARROW { reader.read(bits) } else { reader.read_wide(bits) };
            *value = bins[step.bin()].lower.wrapping_add(offset);
        }
    }
    let mut bits = *reader;
    *reader = zcodecs_simd::dispatch(
        #[inline(always)]
        move || {
            let (groups, last_values) = values.as_chunks_mut::<4>();
            for group in groups {
                let steps = group.map(Step);
                let total = Step(group.iter().fold(0, |total, step| step.wrapping_add(total))).offset_bits();
                if widest == 0 {
                    for (value, step) in group.iter_mut().zip(steps) {
                        *value = bins[step.bin()].lower;
                    }
                } else if total <= NARROW {
                    let mut word = bits.peek();
                    for (value, step) in group.iter_mut().zip(steps) {
                        *value = bins[step.bin()].lower.wrapping_add(low_bits(word, step.offset_bits()));
                        word >>= step.offset_bits();
                    }
                    bits.skip(total);
                } else {
                    one_by_one(&mut bits, bins, group);
                }
            }
            one_by_one(&mut bits, bins, last_values);
            bits
        },
    );
}
