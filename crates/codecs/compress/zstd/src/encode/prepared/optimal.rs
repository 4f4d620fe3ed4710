//! Optimal parsing of a message: the cheapest way to each position, at the prices of the dictionary's own codes.

use zcodecs_kernels::vectors::Vectors;

use super::search::Search;
use super::text::WORD;
use crate::Dictionary;
use crate::encode::entropy::codes::{literal_length_code, match_length_code, offset_value};
use crate::encode::entropy::distribution::{BIT, Distribution, MAX_SYMBOLS};
use crate::encode::sequences::{Sequence, Sequences};
use crate::format::{ALPHABETS, MAX_HUFFMAN_BITS};

/// A match of this length is taken without weighing others, which keeps the time linear.
const ENOUGH: usize = 128;
const MIN_MATCH: usize = 3;
/// What a literal costs where the dictionary has no code: those of a short message are mostly stored as they are.
const UNCODED_LITERAL_BITS: u32 = 7;

/// In [`BIT`]s.
pub struct Prices {
    literals: [u32; 256],
    /// By code: literal lengths, offsets and match lengths, with their extra bits.
    fields: [[u32; MAX_SYMBOLS]; 3],
    match_lens: [u32; ENOUGH],
}

impl Prices {
    pub fn new(dictionary: &Dictionary) -> Self {
        let entropy = dictionary.entropy();
        let literals = core::array::from_fn(|byte| match entropy.map(|entropy| &entropy.huffman) {
            None => UNCODED_LITERAL_BITS * BIT,
            Some(code) if code.weights[byte] == 0 => MAX_HUFFMAN_BITS * BIT,
            Some(code) => (code.max_bits + 1 - u32::from(code.weights[byte])) * BIT,
        });
        let fields: [[u32; MAX_SYMBOLS]; 3] = core::array::from_fn(|field| {
            let alphabet = ALPHABETS[field];
            let distribution = match entropy.map(|entropy| &entropy.fields[field]) {
                Some(table) => Distribution::new(table.counts(), table.log),
                None => Distribution::new(alphabet.predefined, alphabet.predefined_log),
            };
            let extra_bits = |code| alphabet.extra_bits.get(code).map_or(0, |&bits| u32::from(bits));
            core::array::from_fn(|code| distribution.price(code) + extra_bits(code) * BIT)
        });
        let match_lens =
            core::array::from_fn(|len| fields[2][match_length_code(len.max(MIN_MATCH) as u32).0 as usize]);
        Self { literals, fields, match_lens }
    }

    #[inline(always)]
    fn literal_len(&self, len: u32) -> u32 {
        self.fields[0][literal_length_code(len).0 as usize]
    }
}

/// The cheapest way to a position: its cost, and how it ends. The cost includes the length of its open literals.
/// Plain words, so that they can be allocated zeroed.
pub type Step = (u32, End);
/// The literals since the last match, that match's length if there are none, and the repeat offsets.
type End = (u32, u32, [u32; 3]);

#[inline(always)]
pub fn parse(
    mut search: Search<impl Vectors>,
    prices: &Prices,
    repeats: [u32; 3],
    steps: &mut [Step],
    sequences: &mut Sequences,
) {
    let message = search.text.message;
    steps.iter_mut().for_each(|step| step.0 = u32::MAX);
    steps[0] = (prices.literal_len(0), (0, 0, repeats));
    let mut position = 0;
    while position < message.len() {
        let (cost, (literal_len, _, repeats)) = steps[position];
        let with_literal = cost
            + prices.literals[usize::from(message.word(position) as u8)]
            + prices.literal_len(literal_len + 1)
            - prices.literal_len(literal_len);
        if with_literal <= steps[position + 1].0 {
            steps[position + 1] = (with_literal, (literal_len + 1, 0, repeats));
        }
        // Candidates come roughly from the cheapest, so each is weighed only where it goes beyond the others.
        let mut longest = MIN_MATCH - 1;
        let mut offer = core::convert::identity(
            #[inline(always)]
            |distance: u32, len: usize| {
                if len <= longest {
                    return;
                }
                let mut repeats = repeats;
                let code = offset_value(&mut repeats, distance, literal_len > 0).ilog2();
                let base = cost + prices.fields[1][code as usize] + prices.literal_len(0);
                for len in if len >= ENOUGH { len } else { longest + 1 }..len + 1 {
                    let cost = base + prices.match_lens[len.min(ENOUGH - 1)];
                    if cost < steps[position + len].0 {
                        steps[position + len] = (cost, (0, len as u32, repeats));
                    }
                }
                longest = len;
            },
        );
        for distance in repeats {
            offer(distance, search.len_at(position, distance));
        }
        if position + WORD <= message.len() {
            search.candidates(position, offer);
        }
        position += if longest >= ENOUGH { longest } else { 1 };
    }
    // The way is known from its end, so the sequences come out backwards.
    let first = sequences.len();
    position -= steps[position].1.0 as usize;
    while position > 0 {
        let (_, match_len, [distance, ..]) = steps[position].1;
        position -= match_len as usize;
        let literal_len = steps[position].1.0;
        sequences.push(Sequence { literal_len, match_len, distance });
        position -= literal_len as usize;
    }
    sequences.with_literal_room(first..sequences.len()).0.reverse();
}
