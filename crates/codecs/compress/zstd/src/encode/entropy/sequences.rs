//! The sequences section of a block.

use super::bits::BitWriter;
use super::codes::Coded;
use super::distribution::{BIT, Distribution, FIRST_SYMBOLS, MAX_SYMBOLS};
use super::fse::{self, Rule, State};
use crate::encode::sequences::Slot;
use crate::format::ALPHABETS;

const PREDEFINED: u8 = 0;
const ONE_SYMBOL: u8 = 1;
const DESCRIBED: u8 = 2;
const REPEATED: u8 = 3;

/// The [`States`] of each field, and then the [`Rules`] of all symbols. In one array, so that one register reaches both.
pub type Tables = [u32; STATES_LEN + size_of::<Rules>() / 4];
type States = [[u16; 512]; 3];
type Rules = [Rule; 256];
const STATES_LEN: usize = size_of::<States>() / 4;

pub fn build_table(tables: &mut Tables, field: usize, distribution: &Distribution) {
    let (states, rules) = tables.split_at_mut(STATES_LEN);
    let (states, rules): (&mut [[u16; 512]], _) = (bytemuck::cast_slice_mut(states), rules.as_chunks_mut().0);
    fse::build(&mut states[field], &mut rules[FIRST_SYMBOLS[field].into()..], distribution);
}

/// Writes the number of sequences and a byte of modes, and returns where that is.
fn write_count(count: usize, modes: u8, output: &mut [u8]) -> Option<usize> {
    let (header, modes_at) = match count {
        ..0x80 => ([count as u8, modes, 0, 0], 1),
        0x80..0x7f00 => ([(count >> 8) as u8 + 0x80, count as u8, modes, 0], 2),
        _ => ([0xff, count as u8, ((count - 0x7f00) >> 8) as u8, modes], 3),
    };
    *output.first_chunk_mut()? = header;
    Some(modes_at)
}

/// Writes the section with tables that the decoder has already, and which have all the sequences' symbols.
#[cfg(feature = "alloc")]
pub fn write_with(
    tables: &Tables,
    distributions: &[Distribution; 3],
    coded: &[Slot],
    output: &mut [u8],
) -> Option<usize> {
    let len = 1 + write_count(coded.len(), REPEATED << 6 | REPEATED << 4 | REPEATED << 2, output)?;
    if coded.is_empty() {
        Some(1)
    } else {
        Some(len + write_stream(tables, distributions, coded, &mut output[len..])?)
    }
}

pub struct SequenceWriter<'a> {
    pub tables: &'a mut Tables,
    /// What `tables` were built from, where the decoder has them too.
    pub distributions: &'a mut [Distribution; 3],
}

impl SequenceWriter<'_> {
    fn set_table(&mut self, field: usize, distribution: Distribution) {
        build_table(self.tables, field, &distribution);
        self.distributions[field] = distribution;
    }

    /// Writes the section for [`Coded`] sequences, and returns its length if it fits.
    #[inline(never)]
    pub fn write(&mut self, coded: &[Slot], output: &mut [u8]) -> Option<usize> {
        let count = coded.len();
        let modes_at = write_count(count, 0, output)?;
        if count == 0 {
            return Some(1);
        }
        let mut len = modes_at + 1;
        for (field, counts) in count_symbols(coded).chunks(MAX_SYMBOLS).take(3).enumerate() {
            let (mode, written) = self.choose_table(field, counts, count as u32, &mut output[len..])?;
            output[modes_at] |= mode << (6 - 2 * field);
            len += written;
        }
        Some(len + write_stream(self.tables, self.distributions, coded, &mut output[len..])?)
    }

    /// Sets up the cheapest table for one field. Returns its mode, and the length of its description.
    #[inline(never)]
    fn choose_table(
        &mut self,
        field: usize,
        counts: &[u32],
        total: u32,
        output: &mut [u8],
    ) -> Option<(u8, usize)> {
        let alphabet = ALPHABETS[field];
        let last = counts.iter().rposition(|&count| count > 0)?;
        let counts = &counts[..=last];
        let (own, own_mode, own_len) = if counts[last] == total {
            *output.first_mut()? = last as u8;
            (Distribution::only(last), ONE_SYMBOL, 1)
        } else {
            let own = Distribution::fitting(counts, total, alphabet.max_log);
            (own, DESCRIBED, own.describe(output)?)
        };
        let predefined = Distribution::new(alphabet.predefined, alphabet.predefined_log);
        let own_cost = own.cost(counts)? + own_len as u32 * 8 * BIT;
        let predefined_cost = predefined.cost(counts).unwrap_or(u32::MAX);
        if self.distributions[field].cost(counts).is_some_and(|cost| cost <= own_cost.min(predefined_cost)) {
            Some((REPEATED, 0))
        } else if predefined_cost <= own_cost {
            self.set_table(field, predefined);
            Some((PREDEFINED, 0))
        } else {
            self.set_table(field, own);
            Some((own_mode, own_len))
        }
    }
}

#[inline(never)]
fn count_symbols(coded: &[Slot]) -> [u32; 256] {
    // Two sets of counters, so that equal neighbours wait for each other less.
    let mut counts = [[0; 256]; 2];
    let mut tally = |slots: &[Slot]| {
        for (counts, slot) in counts.iter_mut().zip(slots) {
            for symbol in Coded::unpack(slot).symbols {
                counts[usize::from(symbol)] += 1;
            }
        }
    };
    let (pairs, rest) = coded.as_chunks::<2>();
    pairs.iter().for_each(|pair| tally(pair));
    tally(rest);
    core::array::from_fn(|symbol| counts[0][symbol] + counts[1][symbol])
}

fn write_stream(
    tables: &Tables,
    distributions: &[Distribution; 3],
    coded: &[Slot],
    output: &mut [u8],
) -> Option<usize> {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || write_backwards(tables, distributions, coded, output),
    )
}

/// Writes the sequences from the last to the first, since the decoder reads the stream backwards.
#[inline(always)]
fn write_backwards(
    tables: &Tables,
    distributions: &[Distribution; 3],
    coded: &[Slot],
    output: &mut [u8],
) -> Option<usize> {
    let (tables, rules) = bytemuck::bytes_of(tables).split_at(size_of::<States>());
    let (tables, rules): (&States, &Rules) = (bytemuck::from_bytes(tables), bytemuck::from_bytes(rules));
    let mut writer = BitWriter::new(output);
    let (last, earlier) = coded.split_last()?;
    let last = Coded::unpack(last);
    let mut states = [0, 1, 2].map(|i| {
        State::last(
            &tables[i],
            rules[usize::from(last.symbols[i])],
            distributions[i].shares()[usize::from(last.symbols[i] - FIRST_SYMBOLS[i])],
        )
    });
    put_extra_bits(&mut writer, last);
    for slot in earlier.iter().rev() {
        let sequence = Coded::unpack(slot);
        for field in [1, 2, 0] {
            let (bits, count) =
                states[field].precede(&tables[field], &rules[usize::from(sequence.symbols[field])]);
            writer.put(bits, count);
        }
        put_extra_bits(&mut writer, sequence);
    }
    for field in [2, 1, 0] {
        writer.put(states[field].bits(&distributions[field]), distributions[field].log);
    }
    writer.finish_with_marker()
}

#[inline(always)]
fn put_extra_bits(writer: &mut BitWriter, sequence: Coded) {
    let Coded { extra_bits: mut bits, extra_count: mut count, .. } = sequence;
    if count > writer.room() {
        // The states took 26 bits at most, so there are more than 16 of these.
        core::hint::cold_path();
        writer.put(bits & 0xffff, 16);
        writer.flush();
        (bits, count) = (bits >> 16, count - 16);
    }
    writer.put(bits, count);
    writer.flush();
}
