//! The Huffman code of literals: its description and its streams.

use super::bits::BitWriter;
use super::distribution::Distribution;
use super::fse::{self, State};
use crate::format::{MAX_HUFFMAN_BITS, MAX_WEIGHTS_LOG};

/// The length of each byte's code, or 0.
pub type Lengths = [u8; 256];
/// An entry for each byte, with its code in the top bits and its length in the lowest, and then their [`Lengths`].
pub type Code = [u64; 256 + size_of::<Lengths>() / 8];

const LENGTH_MASK: u64 = 15;
const END_MARKER: u64 = 1 << 63 | 1;
/// Five codes take 55 bits at most, which stay clear of the length, and fit a word with the 7 that are left over.
const GROUP: usize = 5;

#[inline(always)]
pub fn lengths_of(code: &Code) -> &Lengths {
    bytemuck::bytes_of(code).last_chunk().expect("they end the array")
}

/// Room for any description.
pub const DESCRIPTION_ROOM: usize = 1 + 127 + 8;

/// Makes the format's code for `lengths`: the longest codes come first, and equal ones by byte.
pub fn assign(code: &mut Code, lengths: &Lengths) {
    let mut next = [0u64; 16];
    let len = used_len(lengths);
    // A byte's rank among those of its length is found first, so that one pass serves for counting too.
    for (bits, &length) in code.iter_mut().zip(&lengths[..len]) {
        let next = &mut next[usize::from(length % 16)];
        *bits = *next;
        *next += 1;
    }
    let mut first = 0;
    for next in next[1..=MAX_HUFFMAN_BITS as usize].iter_mut().rev() {
        first = (first + core::mem::replace(next, first)) / 2;
    }
    for (bits, &length) in code.iter_mut().zip(&lengths[..len]) {
        *bits = (*bits + next[usize::from(length % 16)]).rotate_right(length.into()) | u64::from(length);
    }
    bytemuck::cast_slice_mut(&mut code[256..]).copy_from_slice(lengths);
}

/// Turns lengths into weights, or weights into lengths.
pub fn mirrored(values: &[u8; 256], longest: u32) -> [u8; 256] {
    values.map(|value| if value == 0 { 0 } else { longest as u8 + 1 - value })
}

fn used_len(lengths: &Lengths) -> usize {
    lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1)
}

/// Writes the description of a complete code, and returns its length. The format has none for some codes.
#[inline(never)]
pub fn describe(lengths: &Lengths, longest: u32, output: &mut [u8; DESCRIPTION_ROOM]) -> Option<usize> {
    let weights = mirrored(lengths, longest);
    // The last weight is implied.
    let weights = &weights[..used_len(lengths) - 1];
    let plain_len = if weights.len() <= 128 { weights.len().div_ceil(2) } else { usize::MAX };
    if let Some(len) = pack_weights(weights, &mut output[1..]).filter(|&len| len < plain_len.min(128)) {
        output[0] = len as u8;
        return Some(1 + len);
    }
    let plain = output[1..].get_mut(..plain_len)?;
    for (byte, pair) in plain.iter_mut().zip(weights.chunks(2)) {
        *byte = pair[0] << 4 | pair.get(1).unwrap_or(&0);
    }
    output[0] = 127 + weights.len() as u8;
    Some(1 + plain_len)
}

/// Codes the weights with FSE, in two states that take turns.
fn pack_weights(weights: &[u8], output: &mut [u8]) -> Option<usize> {
    let (earlier, &[second_last, last]) = weights.split_last_chunk()?;
    let mut counts = [[0u32; 16]; 4];
    weights.iter().enumerate().for_each(|(i, &weight)| counts[i % 4][usize::from(weight % 16)] += 1);
    let mut counts: [u32; 16] = core::array::from_fn(|weight| counts.iter().map(|part| part[weight]).sum());
    let mut total = weights.len() as u32;
    if counts[usize::from(last)] == total {
        // A table needs two symbols.
        counts[usize::from(last == 0)] = 1;
        total += 1;
    }
    let used = counts.iter().rposition(|&count| count > 0)? + 1;
    let distribution = Distribution::fitting(&counts[..used], total, MAX_WEIGHTS_LOG);
    let description_len = distribution.describe(output)?;
    let (mut states, mut rules) = ([0; 1 << MAX_WEIGHTS_LOG], [[0; 2]; 16]);
    fse::build(&mut states, &mut rules, &distribution);

    let mut writer = BitWriter::new(&mut output[description_len..]);
    let [mut due, mut other] = [last, second_last]
        .map(usize::from)
        .map(|weight| State::last(&states, rules[weight], distribution.shares()[weight]));
    for group in earlier.rchunks(8) {
        for &weight in group.iter().rev() {
            let (bits, count) = due.precede(&states, &rules[usize::from(weight % 16)]);
            writer.put(bits, count);
            (due, other) = (other, due);
        }
        writer.flush();
    }
    writer.put(due.bits(&distribution), distribution.log);
    writer.put(other.bits(&distribution), distribution.log);
    Some(description_len + writer.finish_with_marker()?)
}

/// Writes one stream, and returns its length if it fits.
pub fn write_stream(code: &Code, literals: &[u8], output: &mut [u8]) -> Option<usize> {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            let mut stream = Stream { output, position: 0, bits: 0, count: 0 };
            let entry = |&literal: &u8| code[usize::from(literal)];
            let (first, groups) = literals.as_rchunks::<{ 2 * GROUP }>();
            for group in groups.iter().rev() {
                stream.put(group[GROUP..].iter().map(entry));
                stream.put(group[..GROUP].iter().map(entry));
            }
            first
                .iter()
                .rev()
                .map(entry)
                .chain([END_MARKER])
                .for_each(|entry| stream.put([entry].into_iter()));
            let Stream { output, position, count, .. } = stream;
            (position + 8 <= output.len()).then_some(position + usize::from(count > 0))
        },
    )
}

/// A [`BitWriter`] whose bits enter at the top of the word. One entry then serves as both a code and a shift.
struct Stream<'a> {
    output: &'a mut [u8],
    position: usize,
    bits: u64,
    count: u32,
}

impl Stream<'_> {
    /// Writes one to [`GROUP`] entries, the last first. They are joined apart, so that one group need not wait for another.
    #[inline(always)]
    fn put(&mut self, entries: impl DoubleEndedIterator<Item = u64>) {
        let (bits, count) = entries.rfold((0u64, 0u32), |(bits, count), entry| {
            (bits.wrapping_shr(entry as u32) | entry, count + entry as u32)
        });
        self.bits = self.bits.wrapping_shr(count) | bits & !LENGTH_MASK;
        self.count += count;
        if let Some(target) = zcodecs_simd::window_mut(self.output, self.position) {
            *target = self.bits.wrapping_shr(self.count.wrapping_neg()).to_le_bytes();
        }
        self.position += self.count as usize / 8;
        self.count %= 8;
    }
}
