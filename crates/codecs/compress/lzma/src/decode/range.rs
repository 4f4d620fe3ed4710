//! The range decoder.

use core::hint::{cold_path, select_unpredictable};

use crate::model::{LiteralTable, PROBABILITY_BITS, Probability, RANGE_FLOOR, adapted};

/// An index in a tree, and the probability there.
type Node = (usize, u32);

/// Reads zeros past the end, so that callers need to ask [`RangeDecoder::overran`] only now and then.
#[derive(Clone, Copy)]
pub struct RangeDecoder<'a> {
    data: &'a [u8],
    pub position: usize,
    range: u32,
    code: u32,
}

impl<'a> RangeDecoder<'a> {
    /// From a range and a code, and the bytes that follow.
    pub fn new([range, code]: [u32; 2], data: &'a [u8]) -> Self {
        Self { data, position: 0, range, code }
    }

    /// What [`RangeDecoder::new`] takes to go on from here.
    pub fn state(&self) -> [u32; 2] {
        [self.range, self.code]
    }

    #[inline(always)]
    pub fn rest_len(&self) -> usize {
        self.data.len().saturating_sub(self.position)
    }

    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.position > self.data.len()
    }

    /// Whether an encoder that stopped here would have written these bytes.
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.code == 0
    }

    #[inline(always)]
    fn normalize(&mut self) {
        if self.range < RANGE_FLOOR {
            cold_path();
            self.range <<= 8;
            self.code = self.code << 8 | u32::from(self.data.get(self.position).copied().unwrap_or(0));
            self.position += 1;
        }
    }

    /// A bit that the caller branches on.
    #[inline(always)]
    pub fn flag(&mut self, probability: &mut Probability) -> bool {
        let chance = u32::from(*probability);
        let bound = (self.range >> PROBABILITY_BITS) * chance;
        if self.code < bound {
            self.range = bound;
            *probability = adapted(chance, false);
            self.normalize();
            false
        } else {
            self.range -= bound;
            self.code -= bound;
            *probability = adapted(chance, true);
            self.normalize();
            true
        }
    }

    /// A bit of a number, without a branch. The caller adapts and normalizes.
    #[inline(always)]
    fn split(&mut self, chance: u32) -> bool {
        let bound = (self.range >> PROBABILITY_BITS) * chance;
        let bit = self.code >= bound;
        self.range = select_unpredictable(bit, self.range - bound, bound);
        self.code = select_unpredictable(bit, self.code.wrapping_sub(bound), self.code);
        bit
    }

    /// A bit that leaves its probability as it is.
    pub fn glance(&mut self, probability: Probability) -> bool {
        let bit = self.split(probability.into());
        self.normalize();
        bit
    }

    /// Decodes a bit, and goes to that child.
    #[inline(always)]
    fn descend<const ADAPT: bool>(&mut self, tree: &mut [Probability], (index, chance): Node) -> Node {
        // Both children are loaded before the bit is known, which takes the load out of the chain. They come as
        // one word, since the compiler would turn a choice between two loads back into one late load.
        let children: u32 = tree.as_chunks::<2>().0.get(index).map_or(0, |&pair| bytemuck::cast(pair));
        let (low, high) = (children & 0xffff, children >> 16);
        let (zero, one) = if cfg!(target_endian = "little") { (low, high) } else { (high, low) };
        let bit = self.split(chance);
        if ADAPT {
            tree[index] = adapted(chance, bit);
        }
        let child = (2 * index + usize::from(bit), select_unpredictable(bit, one, zero));
        self.normalize();
        child
    }

    /// Walks `bits` levels of a tree, and returns the bits with the first on top.
    #[inline(always)]
    pub fn tree(&mut self, tree: &mut [Probability], bits: u32) -> usize {
        let mut node = (1, tree[1].into());
        for _ in 0..bits {
            node = self.descend::<true>(tree, node);
        }
        node.0 - (1 << bits)
    }

    /// Like [`RangeDecoder::tree`], but the first `TOP` nodes, 8 or 16, may be adapted in one go.
    #[inline(always)]
    pub fn wide_tree<const TOP: usize>(&mut self, tree: &mut [Probability], bits: u32) -> usize {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = zcodecs_simd::Sse2::detect() {
            let mut node = (1, tree[1].into());
            for _ in 0..TOP.ilog2() {
                node = self.descend::<false>(tree, node);
            }
            super::sse2::adapt_path::<TOP>(cpu, tree, node.0 % TOP);
            for _ in TOP.ilog2()..bits {
                node = self.descend::<true>(tree, node);
            }
            return node.0 - (1 << bits);
        }
        self.tree(tree, bits)
    }

    /// A literal whose bits are predicted by those of `expected` for as long as they agree.
    #[inline(always)]
    pub fn expected_literal(&mut self, table: &mut LiteralTable, expected: u8) -> u8 {
        let (mut index, mut expected) = (1, usize::from(expected));
        // While the bits agree the path is known, so one missed branch replaces eight late loads.
        loop {
            expected <<= 1;
            let probability = &mut table[0x100 + (expected & 0x100) + index];
            let bit = self.split((*probability).into());
            *probability = adapted((*probability).into(), bit);
            self.normalize();
            index = 2 * index + (expected >> 8 & 1);
            if usize::from(bit) != index & 1 {
                break;
            } else if index >= 0x100 {
                return index as u8;
            }
        }
        let mut node = (index ^ 1, table[index ^ 1].into());
        while node.0 < 0x100 {
            node = self.descend::<true>(table, node);
        }
        node.0 as u8
    }

    /// 1 to 26 bits with even chances.
    ///
    /// Each halves the range, rounding down, and a 1 takes that half from the code. Two divisions do them all.
    #[inline(always)]
    pub fn direct(&mut self, bits: u32) -> u32 {
        // Until the next byte comes in, the rounding matters.
        let first = bits.min(8 - self.range.leading_zeros());
        let (unit, dropped) = (self.range >> first, (self.range << (8 - first)) as u8);
        let mut high = (self.code / unit).min((1 << first) - 1);
        let mut taken = high * unit + rounded_part(high as u8, dropped);
        if taken > self.code {
            cold_path();
            high -= 1;
            taken = high * unit + rounded_part(high as u8, dropped);
        }

        // From then on the range ends in eight zeros, so it halves exactly, and is the same after each byte.
        let (rest, is_low) = (bits - first, u32::from(unit < RANGE_FLOOR));
        let bytes = is_low + rest / 8;
        let next = match self.data.get(self.position..).and_then(<[u8]>::first_chunk) {
            Some(next) => *next,
            None => padded(self.data, self.position),
        };
        let code =
            (u64::from(self.code - taken) << 32 | u64::from(u32::from_be_bytes(next))) >> (32 - 8 * bytes);
        self.range = unit << (8 * is_low) >> (rest % 8);
        self.code = (code % u64::from(self.range)) as u32;
        self.position += bytes as usize;
        // Only corrupt data needs the mask.
        high << rest | (code / u64::from(self.range)) as u32 & ((1 << rest) - 1)
    }
}

/// The sum of `dropped >> (8 - place)` over the places of the ones in `value`.
#[inline(always)]
fn rounded_part(value: u8, dropped: u8) -> u32 {
    // Each term has a byte of a word.
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let terms = u64::from(dropped) * 0x0080_4020_1008_0402;
    let places = (u64::from(value) * EACH_BYTE) & 0x8040_2010_0804_0201;
    let ones = (places + 0x7f * EACH_BYTE) >> 7 & EACH_BYTE;
    ((terms & (places - ones)).wrapping_mul(EACH_BYTE) >> 56) as u32
}

#[cold]
fn padded(data: &[u8], start: usize) -> [u8; 4] {
    core::array::from_fn(|index| data.get(start + index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::{Random, noise};

    use super::*;

    #[test]
    fn direct_bits_equal_those_read_one_by_one() {
        let mut random = Random(1);
        for round in 0..50_000 {
            let (data, bits) = (noise(round, random.below(6)), 1 + random.below(26) as u32);
            let range = (random.bits() as u32 >> random.below(8)).max(RANGE_FLOOR);
            // What an encoder leaves lies just above a sum of halves. Go near either edge often.
            let (mut slow, mut code) = (range, 0);
            for _ in 0..bits.min(8 - range.leading_zeros()) {
                slow >>= 1;
                code += slow * random.below(2) as u32;
            }
            code += [0, slow - 1, random.below(slow as usize) as u32][random.below(3)];

            let mut quick = RangeDecoder { data: &data, position: 0, range, code };
            let (mut slow, mut value) = (quick, 0);
            for _ in 0..bits {
                slow.range >>= 1;
                let bit = u32::from(slow.code >= slow.range);
                slow.code -= bit * slow.range;
                value = 2 * value + bit;
                slow.normalize();
            }
            assert_eq!(quick.direct(bits), value);
            assert_eq!((quick.range, quick.code, quick.position), (slow.range, slow.code, slow.position));
        }
    }

    #[test]
    fn wide_trees_equal_plain_ones() {
        let data = zcodecs_test_support::mixed(3, 5000);
        let mut wide = RangeDecoder::new([u32::MAX, 0x0102_0304], &data);
        let (mut plain, mut wide_tree, mut plain_tree) = (wide, [1024; 64], [1024; 64]);
        while !plain.overran() {
            assert_eq!(wide.wide_tree::<8>(&mut wide_tree, 3), plain.tree(&mut plain_tree, 3));
            assert_eq!(wide.wide_tree::<16>(&mut wide_tree, 6), plain.tree(&mut plain_tree, 6));
            assert_eq!(wide_tree, plain_tree);
        }
    }
}
