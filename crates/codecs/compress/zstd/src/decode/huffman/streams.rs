//! The loops that turn Huffman streams into literals. The fast ones run four streams side by side and stop
//! short of their ends. [`finish`] does the rest, and all the checking.

use core::ops::Range;

use super::table::{Pairs, Singles};
use crate::decode::bits::{padded_word, word};
use crate::decode::cpu::on_best_cpu;
use crate::decode::flaw::Flaw;
use crate::format::MAX_HUFFMAN_BITS;

/// How many look-ups fit the 56 bits that one load gives.
const ROUND: usize = 5;
/// How many entries of [`Singles`] a lane gathers at a time: whole rounds, and whole vectors.
const SINGLES_BATCH: usize = 96 * ROUND;
/// A round of [`Pairs`] starts within this many bytes of its lane's buffer.
const PAIRS_BATCH: usize = 512;
/// The last lane's buffer has room even if every entry claimed 255 symbols, so that no store needs a check.
const LAST_BUFFER_LEN: usize = (PAIRS_BATCH + (ROUND - 1) * 255 + 2) / 2;

#[derive(Clone, Copy)]
pub struct Stream {
    /// The index of the next bit, less 56, so that it divides into the index of the word that holds it.
    bit: isize,
    /// What `bit` must be at the end.
    last_bit: isize,
    /// The literals that are still to come.
    position: usize,
    end: usize,
}

impl Stream {
    pub fn new(bytes: &[u8], range: Range<usize>, literals: Range<usize>) -> Option<Self> {
        let mark = bytes.get(range.clone())?.last()?.checked_ilog2()?;
        let before = |bit: usize| bit as isize - 57;
        let (bit, last_bit) = (before(8 * (range.end - 1) + mark as usize), before(8 * range.start));
        Some(Self { bit, last_bit, position: literals.start, end: literals.end })
    }

    /// The streams behind the jump table at `start`, which share `len` literals.
    pub fn four(bytes: &[u8], start: usize, len: usize) -> Option<[Self; 4]> {
        let sizes = bytes.get(start..start + 6)?.as_chunks().0;
        let quarter = Some(len.div_ceil(4)).filter(|quarter| 3 * quarter <= len)?;
        let (mut streams, mut from) = ([Self { bit: 0, last_bit: 0, position: 0, end: 0 }; 4], start + 6);
        for (index, stream) in streams.iter_mut().enumerate() {
            let to =
                sizes.get(index).map_or(bytes.len(), |&size| from + usize::from(u16::from_le_bytes(size)));
            *stream = Self::new(bytes, from..to, index * quarter..len.min((index + 1) * quarter))?;
            from = to;
        }
        Some(streams)
    }
}

/// The shift that leaves a table's index. x86 copies a word before it shifts it by a constant, but not by a
/// variable, so this hides the value and shows only that it is large enough.
#[inline(always)]
fn index_shift() -> u32 {
    let unknown = if cfg!(target_arch = "x86_64") { core::hint::black_box(0) & 2 } else { 0 };
    (64 - MAX_HUFFMAN_BITS) | unknown
}

/// A stream inside a loop.
#[derive(Clone, Copy, Default)]
struct Lane {
    /// Where `word` came from.
    index: isize,
    /// The next bits, at the top. Below them is a 1, whose place tells how far they have moved.
    word: u64,
}

impl Lane {
    #[inline(always)]
    fn new(bytes: &[u8], bit: isize) -> Self {
        Self { index: bit >> 3, word: (padded_word(bytes, bit >> 3) | 1) << (!bit & 7) }
    }

    #[inline(always)]
    fn refill(&mut self, bytes: &[u8]) {
        let used = self.word.trailing_zeros();
        self.index -= (used >> 3) as isize;
        self.word = (word(bytes, self.index).expect("the rounds stop short of the start") | 1) << (used & 7);
    }

    #[inline(always)]
    fn take(&mut self, table: &Singles, shift: u32) -> u16 {
        let entry = table[(self.word >> shift) as usize];
        self.word = self.word.wrapping_shl(entry.into());
        entry
    }

    #[inline(always)]
    fn bit(self) -> isize {
        8 * self.index + 7 - self.word.trailing_zeros() as isize
    }
}

#[derive(Clone, Copy)]
pub enum Table<'a> {
    Singles(&'a Singles),
    Pairs(&'a Pairs),
}

/// Four lanes, and what they have decoded. The buffer's fixed layout spares the loops four registers.
struct Batch {
    lanes: [Lane; 4],
    lens: [usize; 4],
    buffers: [u16; 3 * SINGLES_BATCH + LAST_BUFFER_LEN],
}

on_best_cpu! {
    /// Decodes all but the last few literals of each stream.
    pub fn decode_fast(_cpu, table: Table, bytes: &[u8], streams: &mut [Stream; 4], output: &mut [u8]) {
        let round_len = if matches!(table, Table::Singles(_)) { ROUND } else { 2 * ROUND };
        let has_round = |stream: &Stream| stream.bit >= 0 && stream.end - stream.position >= round_len;
        let mut batch = Batch { lanes: [Lane::default(); 4], lens: [0; 4], buffers: [0; _] };
        while let Some(busy) = streams.iter().position(has_round) {
            let (mut is_own, mut limits, mut rounds) = ([false; 4], [0; 4], usize::MAX);
            for index in 0..4 {
                // Streams end at different times. The lane of one that has ended shadows one that has not.
                is_own[index] = has_round(&streams[index]);
                let stream = &streams[if is_own[index] { index } else { busy }];
                batch.lanes[index] = Lane::new(bytes, stream.bit);
                limits[index] = (stream.end - stream.position - round_len).min(PAIRS_BATCH - 1);
                // The first refill stays in place, and each other moves by 7 bytes at most.
                rounds = rounds.min(1 + stream.bit as usize / 56);
            }
            match table {
                Table::Singles(table) => {
                    let limit = limits.into_iter().fold(SINGLES_BATCH - 1, usize::min);
                    run_singles(table, bytes, rounds.min(1 + limit / ROUND), &mut batch);
                }
                Table::Pairs(table) => run_pairs(table, bytes, rounds, &limits, &mut batch),
            }
            for (index, stream) in streams.iter_mut().enumerate().filter(|&(index, _)| is_own[index]) {
                let (buffer, len) = (&batch.buffers[index * SINGLES_BATCH..], batch.lens[index]);
                let target = &mut output[stream.position..][..len];
                match table {
                    Table::Singles(_) => {
                        for (literal, entry) in target.iter_mut().zip(buffer) {
                            *literal = (entry >> 8) as u8;
                        }
                    }
                    Table::Pairs(_) => target.copy_from_slice(&bytemuck::cast_slice(buffer)[..len]),
                }
                stream.position += len;
                stream.bit = batch.lanes[index].bit();
            }
        }
    }
}

on_best_cpu! {
    /// Stores whole entries, since vectors can pick out their symbols for less.
    fn run_singles(_cpu, table: &Singles, bytes: &[u8], rounds: usize, batch: &mut Batch) {
        assert!(rounds <= SINGLES_BATCH / ROUND);
        let (mut lanes, shift) = (batch.lanes, index_shift());
        for round in 0..rounds {
            for lane in &mut lanes {
                lane.refill(bytes);
            }
            for index in 0..ROUND {
                for (lane, buffer) in lanes.iter_mut().zip(batch.buffers.as_chunks_mut::<SINGLES_BATCH>().0) {
                    buffer.as_chunks_mut::<ROUND>().0[round][index] = lane.take(table, shift);
                }
            }
        }
        (batch.lanes, batch.lens) = (lanes, [rounds * ROUND; 4]);
    }
}

on_best_cpu! {
    /// Runs at most `rounds` rounds, and starts one only while no lane is past its limit.
    fn run_pairs(_cpu, table: &Pairs, bytes: &[u8], rounds: usize, limits: &[usize; 4], batch: &mut Batch) {
        let (mut lanes, mut lens, shift) = (batch.lanes, [0; 4], index_shift());
        let buffers: &mut [u8] = bytemuck::cast_slice_mut(&mut batch.buffers);
        for _ in 0..rounds {
            if lens[0] > limits[0] || lens[1] > limits[1] || lens[2] > limits[2] || lens[3] > limits[3] {
                break;
            }
            for (lane, len) in lanes.iter_mut().zip(&mut lens) {
                lane.refill(bytes);
                // This changes nothing, but proves that the stores are in bounds.
                *len %= PAIRS_BATCH;
            }
            for _ in 0..ROUND {
                for index in 0..4 {
                    let (lane, len) = (&mut lanes[index], lens[index]);
                    let entry = bytemuck::bytes_of(&table[(lane.word >> shift) as usize]);
                    lane.word = lane.word.wrapping_shl(entry[2].into());
                    buffers[2 * index * SINGLES_BATCH + len..][..2].copy_from_slice(&entry[..2]);
                    lens[index] += usize::from(entry[3]);
                }
            }
        }
        (batch.lanes, batch.lens) = (lanes, lens);
    }
}

on_best_cpu! {
    /// Decodes the literals that are left, and checks that they use up their streams.
    pub fn finish(
        _cpu,
        table: &Singles,
        bytes: &[u8],
        streams: &[Stream],
        output: &mut [u8],
    ) -> Result<(), Flaw> {
        for stream in streams {
            let mut bit = stream.bit;
            for round in output.get_mut(stream.position..stream.end).unwrap_or_default().chunks_mut(ROUND) {
                let mut lane = Lane::new(bytes, bit);
                round.fill_with(|| (lane.take(table, 64 - MAX_HUFFMAN_BITS) >> 8) as u8);
                bit = lane.bit();
            }
            if bit != stream.last_bit {
                return Err(Flaw::HuffmanStream);
            }
        }
        Ok(())
    }
}
