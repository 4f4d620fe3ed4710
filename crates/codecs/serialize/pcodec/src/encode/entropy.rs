//! From one variable's values to bits: an ANS code for each value's bin, then its offset in that bin.
//! FORMAT.md has the layout in "Model" and "Page".
//!
//! The coder is tabled ANS, run backwards from "ANS": a state gives up low bits until it is one of the
//! numbers from its bin's weight to twice that, and that number picks the next state.

use alloc::vec::Vec;

use zcodecs_core::memory;
use zcodecs_kernels::bits::{BitWriter, NARROW, low_bits};

use super::bins::Binner;
use super::{reset, weights};
use crate::Result;
use crate::format::{BATCH_LEN, Bin, LANES, spread};
use crate::width::Width;

/// How the values of one bucket are coded.
#[derive(Clone, Copy)]
struct Coding {
    lower: u64,
    /// Added to a state, this has the code's length in its upper half.
    length_bias: u32,
    /// Added to what is left of the state, this gives an index into the transitions.
    transition_bias: i16,
    offset_bits: u8,
}

#[derive(Default)]
pub struct EntropyEncoder {
    bins: Vec<Bin>,
    table_log: u32,
    widest_offset: u32,
    /// Each value's bucket, and each bucket's coding.
    buckets: Vec<u16>,
    codings: Vec<Coding>,
    /// Scratch for each state's bin, and for each bin's place among the transitions.
    owners: Vec<u16>,
    ends: Vec<u16>,
    /// The states of each bin in turn. Here they are numbered from the table's size up.
    transitions: Vec<u16>,
    /// For each round of four values, their codes above a byte that has the length of those.
    rounds: Vec<u64>,
    states: [u32; LANES],
}

impl EntropyEncoder {
    /// Chooses the bins and, as ANS works backwards, computes all codes.
    pub fn prepare(
        &mut self,
        values: &[u64],
        width: Width,
        detail: usize,
        binner: &mut Binner,
    ) -> Result<()> {
        reset(&mut self.bins, 1)?;
        (self.table_log, self.widest_offset, self.states) = (0, 0, [1; LANES]);
        let Some(&first) = values.first() else { return Ok(()) };
        // One bin with no offsets codes a constant in no bits. The inner loop has no exit, so it vectorises.
        if values.chunks(64).all(|chunk| chunk.iter().fold(0, |changes, value| changes | value ^ first) == 0)
        {
            self.bins.push(Bin { lower: first, offset_bits: 0, weight: 1 });
            return Ok(());
        }
        let tallies = binner.fit(
            values,
            width,
            detail,
            memory::room(&mut self.buckets, values.len())?,
            &mut self.bins,
        )?;
        self.table_log = weights::normalise(&mut self.bins, detail);
        self.widest_offset = self.bins.iter().map(|bin| bin.offset_bits).max().unwrap_or(0);

        reset(&mut self.codings, tallies.len())?;
        let (mut index, mut start) = (0, 0);
        for tally in tallies {
            if tally.count > 0 && self.bins.get(index + 1).is_some_and(|next| next.lower <= tally.min) {
                start += self.bins[index].weight;
                index += 1;
            }
            let Bin { lower, offset_bits, weight } = self.bins[index];
            // A state below `weight << longest` gives up one bit less, which the borrow in `length_bias`
            // takes off.
            let longest = self.table_log - weight.ilog2();
            self.codings.push(Coding {
                lower,
                length_bias: (longest << 16).wrapping_sub(weight << longest),
                transition_bias: start as i16 - weight as i16,
                offset_bits: offset_bits as u8,
            });
        }
        if self.bins.len() > 1 {
            self.build_transitions()?;
            self.compute_codes(values.len())?;
        }
        Ok(())
    }

    /// Lists each bin's states in ascending order, as the decoder numbers them.
    fn build_transitions(&mut self) -> Result<()> {
        let size = 1 << self.table_log;
        let owners = memory::room(&mut self.owners, size)?;
        spread(&self.bins, owners);
        let (ends, mut start) = (memory::room(&mut self.ends, self.bins.len())?, 0);
        for (end, bin) in ends.iter_mut().zip(&self.bins) {
            (*end, start) = (start, start + bin.weight as u16);
        }
        let transitions = memory::room(&mut self.transitions, size)?;
        for (&owner, state) in owners.iter().zip(size..) {
            let end = &mut ends[usize::from(owner)];
            transitions[usize::from(*end)] = state as u16;
            *end += 1;
        }
        Ok(())
    }

    fn compute_codes(&mut self, count: usize) -> Result<()> {
        let rounds = memory::room(&mut self.rounds, count.div_ceil(LANES))?;
        let (whole, partial) = self.buckets[..count].as_chunks::<LANES>();
        let (codings, transitions, size) = (&self.codings[..], &self.transitions[..], 1 << self.table_log);
        self.states = zcodecs_simd::dispatch(
            #[inline(always)]
            move || {
                let mut states = [size; LANES];
                if !partial.is_empty() {
                    rounds[whole.len()] = code_round(partial, &mut states, codings, transitions);
                }
                for (round, buckets) in rounds.iter_mut().zip(whole).rev() {
                    *round = code_round(buckets, &mut states, codings, transitions);
                }
                states
            },
        );
        Ok(())
    }

    pub fn write_bins(&self, writer: &mut BitWriter, width: Width) {
        writer.write(u64::from(self.table_log) | (self.bins.len() as u64) << 4, 4 + 15);
        for bin in &self.bins {
            writer.write((bin.weight - 1).into(), self.table_log);
            writer.write_wide(bin.lower, width.0);
            writer.write(bin.offset_bits.into(), width.offset_field_bits());
        }
    }

    pub fn write_states(&self, writer: &mut BitWriter) {
        for state in self.states {
            writer.write(low_bits(state.into(), self.table_log), self.table_log);
        }
    }

    /// Writes the batch that begins at `start`, of the `values` that were prepared.
    pub fn write_batch<'a>(&self, writer: BitWriter<'a>, values: &[u64], start: usize) -> BitWriter<'a> {
        let end = values.len().min(start + BATCH_LEN);
        zcodecs_simd::dispatch(
            #[inline(always)]
            move || {
                // A local stays in registers.
                let mut writer = writer;
                if start < end && self.bins.len() > 1 {
                    for &round in &self.rounds[start / LANES..end.div_ceil(LANES)] {
                        writer.write(round >> 8, (round as u8).into());
                    }
                }
                if start < end && self.widest_offset > 0 {
                    write_offsets(&mut writer, &values[start..end], &self.buckets[start..end], &self.codings);
                }
                writer
            },
        )
    }
}

/// Codes up to four values, one in each lane. Their codes take at most 4 × 12 bits, which leaves room for the
/// byte with their length.
#[inline(always)]
fn code_round(buckets: &[u16], states: &mut [u32; LANES], codings: &[Coding], transitions: &[u16]) -> u64 {
    let (mut codes, mut total) = (0, 0);
    for (state, &bucket) in states.iter_mut().zip(buckets) {
        let coding = &codings[usize::from(bucket)];
        let length = state.wrapping_add(coding.length_bias) >> 16;
        codes |= low_bits((*state).into(), length) << total;
        total += length;
        *state = transitions[(*state >> length).wrapping_add_signed(coding.transition_bias.into()) as usize]
            .into();
    }
    codes << 8 | u64::from(total)
}

/// Joins four offsets into one write wherever they fit in it.
#[inline(always)]
fn write_offsets(writer: &mut BitWriter, values: &[u64], buckets: &[u16], codings: &[Coding]) {
    #[inline(always)]
    fn write_one(writer: &mut BitWriter, (offset, bits): (u64, u32)) {
        if bits <= NARROW { writer.write(offset, bits) } else { writer.write_wide(offset, bits) }
    }
    let offset = |value: u64, bucket: u16| {
        let coding = &codings[usize::from(bucket)];
        (value - coding.lower, u32::from(coding.offset_bits))
    };
    let ((groups, last_values), (group_buckets, last_buckets)) =
        (values.as_chunks::<4>(), buckets.as_chunks::<4>());
    for (values, buckets) in groups.iter().zip(group_buckets) {
        let mut offsets = [(0, 0); 4];
        let (mut joined, mut total) = (0, 0);
        for lane in 0..4 {
            offsets[lane] = offset(values[lane], buckets[lane]);
            joined |= offsets[lane].0.wrapping_shl(total);
            total += offsets[lane].1;
        }
        if total <= NARROW {
            writer.write(joined, total);
        } else {
            for offset in offsets {
                write_one(writer, offset);
            }
        }
    }
    for (&value, &bucket) in last_values.iter().zip(last_buckets) {
        write_one(writer, offset(value, bucket));
    }
}
