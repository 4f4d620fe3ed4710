//! Records that count, as in ramps, grids of coordinates and numbered names.
//!
//! A match finder settles on the record before, and pays a literal for the fastest digit of every record. But that
//! digit has a period, and the other digits seldom change. So matches that take turns between one period back and one
//! record back need next to no literals, and their codes are all alike.

use core::ops::RangeInclusive;

use zcodecs_kernels::matching::{common_prefix, common_suffix};

use super::sequences::{Sequence, Sequences};

/// The shortest match that the sequences' memory allows at every level.
const MIN_MATCH: usize = 4;
/// RFC 8878, section 3.1.1.3.2.1.1.
const LONGEST_PLAIN_MATCH: usize = 34;
/// A record must hold two matches.
const RECORD_LENS: RangeInclusive<usize> = 2 * MIN_MATCH..=1024;
/// In records. The search for a period takes a few cycles for each, in every block that has none.
const LONGEST_PERIOD: usize = 1024;
/// How many sequences and records are looked at. The records lie an odd number apart, to meet all values of a digit.
const SAMPLES: usize = 16;
const SAMPLE_STRIDE: usize = 13;
/// A parse with a literal for more than one record in so many saves too little.
const RECORDS_PER_LITERAL: usize = 4;

/// The two distances, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    record: usize,
    period: usize,
}

impl Counter {
    /// A counter that parses `window[start..]` better than its `sequences` do.
    pub fn detect(window: &[u8], start: usize, sequences: &Sequences, max_distance: usize) -> Option<Self> {
        let record = record_len(window.len() - start, sequences)?;
        // The samples are near the block's end, so that a period fits before them.
        let first = window
            .len()
            .checked_sub((SAMPLES * SAMPLE_STRIDE + 1) * record)
            .filter(|&first| first >= record)?;
        let places =
            |column| (0..SAMPLES).map(move |sample| first + sample * SAMPLE_STRIDE * record + column);
        let changes =
            |column| places(column).filter(|&place| window[place] != window[place - record]).count();
        let column = (0..record)
            .rev()
            .max_by_key(|&column| changes(column))
            .filter(|&column| changes(column) > SAMPLES / 2)?;
        // Where the next byte has a period too, as in a grid, that one spares more literals.
        let counter = [2, 1].into_iter().find_map(|width| {
            let mut periods = (2 * record..=first.min(max_distance)).step_by(record).take(LONGEST_PERIOD);
            let repeats = |place: usize, period: usize| {
                (place..place + width).all(|at| window[at] == window[at - period])
            };
            periods.find(|&period| places(column).all(|place| repeats(place, period)))
        });
        counter.map(|period| Self { record, period }).filter(|counter| counter.parse(window, start, None))
    }

    pub fn repeats(self) -> [u32; 2] {
        [self.record as u32, self.period as u32]
    }

    /// Whether `window[start..]` has few enough literals. Appends its sequences to `found`, or some of them if not.
    pub fn parse(self, window: &[u8], start: usize, mut found: Option<&mut Sequences>) -> bool {
        let mut emit = |sequence: Sequence| {
            if let Some(found) = found.as_mut().filter(|_| sequence.match_len > 0) {
                found.push(sequence);
            }
        };
        // The first period of a frame has nothing to match.
        let mut spare_literals = ((window.len() - start) / RECORDS_PER_LITERAL
            + 2 * self.period.saturating_sub(start))
            / self.record;
        // Two matches of one length share a code, unless they are so long as to need extra bits.
        let wanted = if self.record / 2 <= LONGEST_PLAIN_MATCH { self.record / 2 } else { MIN_MATCH };
        let mut last = Sequence { literal_len: 0, match_len: 0, distance: 0 };
        let (mut anchor, mut position) = (start, start);
        while position < window.len() {
            let len_at = |distance: usize| match position.checked_sub(distance) {
                // The last match has just failed here.
                Some(source) if position > anchor || distance != last.distance as usize => {
                    common_prefix(&window[position..], &window[source..])
                }
                _ => 0,
            };
            let (near, far) = (len_at(self.record), len_at(self.period));
            let (len, distance) = if far > near { (far, self.period) } else { (near, self.record) };
            // A short match takes what it can of the end of the last one.
            let mut taken = 0;
            if len > 0 && position == anchor {
                let most = wanted.saturating_sub(len).min((last.match_len as usize).saturating_sub(wanted));
                taken = common_suffix(&window[position - most..position], &window[..position - distance]);
            }
            if len + taken >= MIN_MATCH {
                emit(Sequence { match_len: last.match_len - taken as u32, ..last });
                let (literal_len, match_len) = ((position - anchor) as u32, (len + taken) as u32);
                last = Sequence { literal_len, match_len, distance: distance as u32 };
                position += len;
                anchor = position;
            } else if spare_literals == 0 {
                return false;
            } else {
                (position, spare_literals) = (position + 1, spare_literals - 1);
            }
        }
        emit(last);
        true
    }
}

/// The length that most sequences cover, each with a literal, if they are about all that a block of `len` bytes has.
fn record_len(len: usize, sequences: &Sequences) -> Option<usize> {
    let count = Some(sequences.len()).filter(|&count| count > SAMPLES * SAMPLE_STRIDE)?;
    let spans: [usize; SAMPLES] = core::array::from_fn(|sample| {
        let Sequence { literal_len, match_len, .. } = sequences.get(count - 1 - sample * SAMPLE_STRIDE);
        if literal_len > 0 { (literal_len + match_len) as usize } else { 0 }
    });
    let is_usual = |span: &&usize| spans.iter().filter(|other| other == span).count() > SAMPLES / 2;
    let record = *spans.iter().find(is_usual).filter(|record| RECORD_LENS.contains(record))?;
    (2 * count * record > len).then_some(record)
}
