//! Tables of 5 KiB, and a loop in 32-bit words that writes no byte too many: for microcontrollers, and for rings.

use zcodecs_kernels::copy::try_copy_bytewise;
use zcodecs_simd::window;

use super::bits::Bits;
use super::block::{NO_HEADER_SYMBOL, Stage, Tables};
use super::code::{Code, Codes};
use super::entry::Entry;
use super::output::Output;
use super::problem::Problem;
use crate::format::HEADER_CODE_BITS;

/// One more bit would double the table, and only spare rare symbols their search.
const MAIN_BITS: usize = 10;
const DISTANCE_BITS: usize = 8;

/// The main table, then that of the distances.
pub type Entries = [u32; (1 << MAIN_BITS) + (1 << DISTANCE_BITS)];

pub struct Compact<'a>(pub &'a mut Entries);

/// Fills a table that is indexed by the next bits, with `missing` where no codeword is short enough.
#[inline(never)]
fn fill(table: &mut [u32], code: &Code, missing: u32, entry: fn(usize, usize) -> Entry) {
    table.fill(missing);
    let mut length = 1;
    while 1 << length <= table.len() {
        for (mut index, symbol) in code.of_length(length) {
            let entry = entry(symbol, length).0;
            while let Some(place) = table.get_mut(index) {
                *place = entry;
                index += 1 << length;
            }
        }
        length += 1;
    }
}

impl Tables for Compact<'_> {
    const IS_WIDE: bool = false;
    const MAIN_BITS: usize = MAIN_BITS;

    fn build(&mut self, codes: &Codes, _: usize) {
        fill(&mut self.0[..1 << MAIN_BITS], &codes.main, Entry::LONG.0, Entry::of_main);
        fill(&mut self.0[1 << MAIN_BITS..], &codes.distance, Entry::NO_DISTANCE.0, Entry::of_distance);
    }

    fn build_for_header(&mut self, code: &Code) {
        let entry = |symbol, length| Entry((symbol << 8 | length) as u32);
        fill(&mut self.0[..1 << HEADER_CODE_BITS], code, NO_HEADER_SYMBOL, entry);
    }

    #[inline(always)]
    fn header(&self, bits: u64) -> u32 {
        self.0[bits as usize % (1 << HEADER_CODE_BITS)]
    }

    #[inline(always)]
    fn main(&self, bits: u64) -> Entry {
        Entry(self.0[bits as usize % (1 << MAIN_BITS)])
    }

    #[inline(always)]
    fn distance(&self, bits: u64) -> Entry {
        Entry(self.0[(1 << MAIN_BITS) + bits as usize % (1 << DISTANCE_BITS)])
    }

    /// A refill gives 24 bits. That is enough for two literals (20), a length (15) or a distance (21).
    #[inline(never)]
    fn fast(&self, _: &Codes, bits: &mut Bits, output: &mut Output) -> Result<Stage, Problem> {
        bits.give_back();
        let (input, bytes) = (bits.input, &mut *output.bytes);
        let (mut buffer, mut count, mut next, mut written) =
            (bits.buffer as u32, bits.count, bits.next, output.written);
        macro_rules! refill_or {
            ($stop:expr) => {
                let Some(&word) = window(input, next) else { $stop };
                buffer |= u32::from_le_bytes(word) << count;
                next += ((31 - count) / 8) as usize;
                count |= 24;
            };
        }
        macro_rules! skip {
            ($entry:expr) => {
                (buffer, count) = (buffer >> ($entry.0 % 32), count - $entry.0 % 32);
            };
        }
        let span = |entry: Entry, buffer: u32| {
            (buffer & ((1 << (entry.0 % 32)) - 1)).wrapping_shr(entry.0 >> 8) as u16
        };
        let stage = loop {
            refill_or!(break Stage::Symbol);
            let mut entry = self.main(buffer.into());
            if entry.is_literals() {
                let Some(room) = zcodecs_simd::window_mut::<2>(bytes, written) else { break Stage::Symbol };
                room[0] = entry.literals().0[0];
                written += 1;
                skip!(entry);
                entry = self.main(buffer.into());
                if entry.is_literals() {
                    room[1] = entry.literals().0[0];
                    written += 1;
                    skip!(entry);
                }
                continue;
            }
            let len = match entry.long_len_base() {
                _ if entry.is_plain() => entry.len() as u16,
                0 => break Stage::Symbol,
                base => base + span(entry, buffer),
            };
            skip!(entry);
            refill_or!(break Stage::Distance { len });
            let entry = self.distance(buffer.into());
            if entry == Entry::NO_DISTANCE {
                break Stage::Distance { len };
            }
            let distance = (entry.0 >> 16) as u16 + span(entry, buffer);
            skip!(entry);
            if try_copy_bytewise(bytes, written.wrapping_sub(distance.into()), written, len.into()).is_none()
            {
                break Stage::Match { len, distance };
            }
            written += usize::from(len);
        };
        (bits.buffer, bits.count, bits.next, output.written) = (buffer.into(), count, next, written);
        Ok(stage)
    }
}
