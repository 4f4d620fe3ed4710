//! [`code_sequence`](super::codes) for four sequences at once.

use bytemuck::cast;
use zcodecs_simd::{arch::*, kernel};

use super::distribution::FIRST_SYMBOLS;
use crate::encode::sequences::Slot;
use crate::format::{Alphabet, LITERAL_LENGTHS, MATCH_LENGTHS};

type Lanes = uint32x4_t;

kernel! {
    /// Codes all of `groups`.
    pub fn code_groups(_cpu: Neon, groups: &mut [[Slot; 4]], repeats: &mut [u32; 3]) {
        let mut latest = repeats.map(|repeat| vdupq_n_u32(repeat));
        for group in groups {
            let [literal_len, match_len, distance] = permuted(cast(*group), const { &transposition(3) });
            let offset = offset_values(&mut latest, distance, vceqzq_u32(literal_len));
            let offset_code = log2(offset);
            let (literal_code, literal_count) = length_codes(literal_len, const { &Lengths::of(&LITERAL_LENGTHS, 64) });
            let match_len = vsubq_u32(match_len, vdupq_n_u32(3));
            let (match_code, match_count) = length_codes(match_len, const { &Lengths::of(&MATCH_LENGTHS, 128) });

            let (count, offset_bits) = (vaddq_u32(literal_count, match_count), low_bits(offset, offset_code));
            let match_bits = vshlq_u32(low_bits(match_len, match_count), cast(literal_count));
            let length_bits = vorrq_u32(low_bits(literal_len, literal_count), match_bits);
            let low = vorrq_u32(length_bits, vshlq_u32(offset_bits, cast(count)));
            // A negative count shifts right.
            let high = vshlq_u32(offset_bits, cast(vsubq_u32(count, vdupq_n_u32(32))));
            let [a, b, c] = FIRST_SYMBOLS;
            let mut symbols = vsliq_n_u32::<8>(literal_code, offset_code);
            symbols = vsliq_n_u32::<24>(vsliq_n_u32::<16>(symbols, match_code), vaddq_u32(count, offset_code));
            symbols = vaddq_u32(symbols, vdupq_n_u32(u32::from_le_bytes([a, b, c, 0])));
            *group = cast(permuted([low, high, symbols], const { &transposition(4) }));
        }
        *repeats = latest.map(|latest| vgetq_lane_u32::<0>(latest));
    }
}

/// The byte indexes that transpose twelve words, which stand in rows of `width`.
const fn transposition(width: usize) -> [u8; 48] {
    let (mut indexes, mut byte, height) = ([0; 48], 0, 12 / width);
    while byte < 48 {
        let word = byte / 4;
        indexes[byte] = (4 * (word % height * width + word / height) + byte % 4) as u8;
        byte += 1;
    }
    indexes
}

#[inline]
#[target_feature(enable = "neon")]
fn permuted(words: [Lanes; 3], indexes: &[u8; 48]) -> [Lanes; 3] {
    cast::<_, [uint8x16_t; 3]>(*indexes).map(|indexes| cast(vqtbl3q_u8(cast(words), indexes)))
}

/// From a repeat offset after each sequence to the same before each. `carried` holds it between groups.
#[inline]
#[target_feature(enable = "neon")]
fn delayed(after: Lanes, carried: &mut Lanes) -> Lanes {
    vextq_u32::<3>(core::mem::replace(carried, vdupq_laneq_u32::<3>(after)), after)
}

/// A repeat offset before each sequence, when each that does not `keep` it replaces it with `new`.
#[inline]
#[target_feature(enable = "neon")]
fn tracked(new: Lanes, keep: Lanes, carried: &mut Lanes) -> Lanes {
    // A prefix scan: a lane that keeps takes the one before it, and if that keeps too, the two before those.
    let before_group = vdupq_n_u32(u32::MAX);
    let after = vbslq_u32(keep, vextq_u32::<3>(new, new), new);
    let keep = vandq_u32(keep, vextq_u32::<3>(before_group, keep));
    let after = vbslq_u32(keep, vextq_u32::<2>(after, after), after);
    let keep = vandq_u32(keep, vextq_u32::<2>(before_group, keep));
    delayed(vbslq_u32(keep, *carried, after), carried)
}

/// [`offset_value`](super::codes::offset_value) in each lane. A true lane is -1, so adding it subtracts 1.
#[inline]
#[target_feature(enable = "neon")]
fn offset_values(repeats: &mut [Lanes; 3], distance: Lanes, no_literals: Lanes) -> Lanes {
    let [one, two, three] = [1, 2, 3].map(|value| vdupq_n_u32(value));
    let first = delayed(distance, &mut repeats[0]);
    let is_first = vbicq_u32(vceqq_u32(distance, first), no_literals);
    let second = tracked(first, is_first, &mut repeats[1]);
    let is_second = vceqq_u32(distance, second);
    let third = tracked(second, vorrq_u32(is_first, is_second), &mut repeats[2]);
    let is_below_first = vandq_u32(no_literals, vceqq_u32(vaddq_u32(distance, one), first));
    let mut value = vaddq_u32(vbicq_u32(distance, is_below_first), three);
    value = vbslq_u32(vceqq_u32(distance, third), vaddq_u32(three, no_literals), value);
    value = vbslq_u32(is_second, vaddq_u32(two, no_literals), value);
    vbslq_u32(is_first, one, value)
}

#[inline]
#[target_feature(enable = "neon")]
fn log2(values: Lanes) -> Lanes {
    vsubq_u32(vdupq_n_u32(31), vclzq_u32(values))
}

#[inline]
#[target_feature(enable = "neon")]
fn low_bits(values: Lanes, counts: Lanes) -> Lanes {
    vbicq_u32(values, vshlq_u32(vdupq_n_u32(u32::MAX), cast(counts)))
}

/// An alphabet of lengths (RFC 8878, section 3.1.1.3.2.1.1) as tables that fit a look-up instruction.
struct Lengths {
    /// From this length on, the number of extra bits is its logarithm.
    regular: u32,
    /// The number of extra bits of shorter lengths, for each eight: it changes only at multiples of 8.
    counts: [u8; 16],
    /// For each number of extra bits, the code less the length without them.
    terms: [u8; 32],
}

impl Lengths {
    const fn of(alphabet: &Alphabet, regular: u32) -> Self {
        let mut lengths = Self { regular, counts: [0; 16], terms: [0; 32] };
        let mut code = 0;
        while code < alphabet.bases.len() {
            let (base, count) = (alphabet.bases[code] - alphabet.bases[0], alphabet.extra_bits[code]);
            lengths.terms[count as usize] = (code as u32 - (base >> count)) as u8;
            let mut eights = base as usize / 8;
            while eights < 16 {
                lengths.counts[eights] = count;
                eights += 1;
            }
            code += 1;
        }
        lengths
    }
}

/// Codes, and their numbers of extra bits. Both tables start with 0, which the upper bytes of a lane look up.
#[inline]
#[target_feature(enable = "neon")]
fn length_codes(values: Lanes, lengths: &Lengths) -> (Lanes, Lanes) {
    let listed = cast(vqtbl1q_u8(cast(lengths.counts), cast(vshrq_n_u32::<3>(values))));
    let counts = vbslq_u32(vcgeq_u32(values, vdupq_n_u32(lengths.regular)), log2(values), listed);
    let terms = cast(vqtbl2q_u8(cast(lengths.terms), cast(counts)));
    (vaddq_u32(vshlq_u32(values, vnegq_s32(cast(counts))), terms), counts)
}
