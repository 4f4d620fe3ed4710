//! Sharing four Huffman streams out among the lanes of the fast loop.
//!
//! A look-up waits for the one before it, so four lanes leave a CPU half idle. Each long stream therefore gets a
//! second lane, which starts in its middle. That is seldom the start of a code, but a Huffman decoder that is out of
//! step soon falls into step by chance, and then stays there. The second lane's literals count only if the first lane
//! arrives at exactly the bit where they begin, so the result never depends on that chance.

use super::batch::{Batch, HAS_EIGHT_LANES, Table};
use super::gather::LANES;
use super::stream::{Lane, ROUND, Stream};
use super::table::{Singles, TABLE_LEN};
use crate::format::MAX_HUFFMAN_BITS;

/// The look-ups that a second lane drops while it falls into step. Codes of 7 to 9 bits are the slowest to, and take
/// about 20. A lane that needs more than this has worked in vain.
const RUN_IN: usize = 20 * ROUND;
/// With fewer literals, the run-in and the join cost more than second lanes gain.
const MIN_SPLIT_LEN: usize = 8192;

struct Decoder<'a> {
    table: Table<'a>,
    bytes: &'a [u8],
    /// Where the first four parts put their literals, and where the others do.
    targets: [&'a mut [u8]; 2],
    /// The look-ups that 256 bits are expected to take, and those that 256 literals are.
    per_bits: usize,
    per_literals: usize,
    batch: &'a mut Batch,
}

/// Decodes all but the last few literals of each stream. `pair_share` is how many of 256 look-ups in `table` are
/// expected to give two. `spare` may be overwritten, and is of use if it is as long as `output`.
pub fn decode(
    singles: &Singles,
    (table, pair_share): (Table, usize),
    bytes: &[u8],
    streams: &mut [Stream; 4],
    [output, spare]: [&mut [u8]; 2],
) {
    let bits = streams.iter().map(Stream::bits_left).sum::<isize>() as usize;
    let per_literals = 256 * 256 / (256 + pair_share) + 1;
    let per_bits = (output.len() * per_literals / (bits + 1)).min(256) + 1;
    let splits = HAS_EIGHT_LANES && (MIN_SPLIT_LEN..=spare.len()).contains(&output.len());
    let batch = &mut { Batch::EMPTY };
    let mut decoder = Decoder { table, bytes, targets: [output, spare], per_bits, per_literals, batch };
    if splits {
        decoder.decode_in_halves(singles, streams);
    }
    while decoder.step(streams, usize::MAX) {}
}

impl Decoder<'_> {
    /// Leaves a stream in its middle if its second lane was out of step.
    fn decode_in_halves(&mut self, singles: &Singles, streams: &mut [Stream; 4]) {
        // The distance is a multiple of the median code's length, or codes of one length would never fall into step.
        let median = isize::from(singles[TABLE_LEN / 2] as u8).max(1);
        let run_in_bits = (RUN_IN * 256 / self.per_bits) as isize;
        let mut parts = [*streams; 2];
        for back in &mut parts[1] {
            back.bit -= (back.bits_left() - run_in_bits).max(0) / (2 * median) * median;
        }
        self.step(parts.as_flattened_mut(), RUN_IN);
        let [fronts, backs] = &mut parts;
        for ((front, back), stream) in fronts.iter_mut().zip(backs).zip(&*streams) {
            (front.last_bit, back.position) = (back.bit, stream.position);
        }
        while self.step(parts.as_flattened_mut(), usize::MAX) {}

        let ([fronts, backs], [output, spare]) = (parts, &mut self.targets);
        for ((mut front, back), stream) in fronts.into_iter().zip(backs).zip(streams) {
            let literals = &spare[stream.position..back.position];
            while front.bits_left() > 0 && front.position < front.end {
                let [bits, symbol] =
                    Lane::new(self.bytes, front.bit).take(singles, 64 - MAX_HUFFMAN_BITS).to_le_bytes();
                output[front.position] = symbol;
                (front.bit, front.position) = (front.bit - isize::from(bits), front.position + 1);
            }
            (stream.bit, stream.position) = (front.bit, front.position);
            if front.bits_left() == 0
                && let Some(target) = output[front.position..front.end].get_mut(..literals.len())
            {
                target.copy_from_slice(literals);
                (stream.bit, stream.position) = (back.bit, front.position + literals.len());
            }
        }
    }

    /// Runs one batch of up to `most` look-ups on the parts that are not at their end. Returns whether there was one.
    fn step(&mut self, parts: &mut [Stream], most: usize) -> bool {
        let (mut owners, mut count, mut wanted) = ([0; LANES], 0, 0);
        for (owner, part) in parts.iter().enumerate() {
            // Any one look-up fits such a part, so it moves on. A jump table and a header, 9 bytes or more, come
            // before its bits, so its lane's first word lies within `bytes`.
            let room = part.end - part.position;
            if part.bits_left() >= MAX_HUFFMAN_BITS as isize && room >= 2 {
                let expected =
                    (part.bits_left() as usize * self.per_bits).min(room * self.per_literals) / 256;
                wanted = wanted.max(expected + ROUND);
                (owners[count], self.batch.lanes[count]) = (owner, Lane::new(self.bytes, part.bit));
                count += 1;
            }
        }
        if count == 0 {
            return false;
        }
        let taken = self.batch.run(self.table, self.bytes, count, wanted.min(most));
        for (lane, &owner) in owners[..count].iter().enumerate() {
            let part = &mut parts[owner];
            let (mut bit, mut len, mut kept) = (self.batch.lanes[lane].bit(), self.batch.lens[lane], taken);
            // Takes back the look-ups that passed the end of the part's bits or of its room.
            while bit < part.last_bit || len > part.end - part.position {
                kept -= 1;
                let (bits, literals) = self.batch.look_up(self.table, lane, kept);
                (bit, len) = (bit + bits, len - literals);
            }
            self.targets[owner / 4][part.position..][..len]
                .copy_from_slice(&self.batch.literals[lane][..len]);
            (part.bit, part.position) = (bit, part.position + len);
        }
        true
    }
}
