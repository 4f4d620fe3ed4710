//! The range decoder ("Range Decoder"), and the trees of bits that code numbers.
//!
//! Each bit waits for the one before it: a shift, a multiplication, a comparison and a choice. That chain, and the
//! branches that no CPU can predict, are nearly all of the time. So a tree's probabilities are loaded before the bit
//! that chooses among them is known.

use core::hint::{cold_path, select_unpredictable};

use zcodecs_simd::window;

use super::paths::AdaptPath;
use crate::model::{LiteralTable, PROBABILITY_BITS, Probability, RANGE_FLOOR, adapted};

/// A place in a tree ("The Binary Tree of bit model counters"). The root is 1, and a node's children are twice it and
/// one more.
#[derive(Clone, Copy)]
pub struct Node {
    index: usize,
    chance: u32,
    children: [u32; 2],
}

impl Node {
    #[inline(always)]
    fn new(tree: &[Probability], index: usize, chance: u32) -> Self {
        let [zero, one] = tree.as_chunks().0.get(index).unwrap_or(&[0; 2]);
        // Both are positive. The compiler would turn a choice between two loads of one kind into one late load.
        Self { index, chance, children: [u32::from(*zero), i32::from(one.cast_signed()).cast_unsigned()] }
    }

    /// The bits that have led here, with the first on top.
    #[inline(always)]
    pub fn value(self, depth: u32) -> usize {
        self.index - (1 << depth)
    }

    #[inline(always)]
    fn child(self, bit: bool) -> u32 {
        select_unpredictable(bit, self.children[1], self.children[0])
    }
}

/// Reads zeros past the end, so that callers need to ask [`RangeDecoder::overran`] only now and then.
#[derive(Clone, Copy)]
pub struct RangeDecoder<'a> {
    data: &'a [u8],
    pub position: usize,
    /// The byte at `position`. The branch that takes it in is usually mispredicted, and then nothing waits for a load.
    next: u32,
    range: u32,
    code: u32,
}

impl<'a> RangeDecoder<'a> {
    /// From a range and a code, and the bytes that follow.
    pub fn new([range, code]: [u32; 2], data: &'a [u8]) -> Self {
        Self { data, position: 0, next: data.first().copied().unwrap_or(0).into(), range, code }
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

    /// Takes in a byte if the range has become too small. One always suffices, since no bit takes 8 from the range.
    #[inline(always)]
    fn normalize(&mut self) {
        if self.range < RANGE_FLOOR {
            (self.range, self.code) = (self.range << 8, self.code << 8 | self.next);
            self.skip(1);
        }
    }

    #[inline(always)]
    fn skip(&mut self, len: usize) {
        self.position += len;
        self.next = self.data.get(self.position).copied().unwrap_or(0).into();
    }

    /// The next bytes, with zeros past the end.
    #[inline(always)]
    fn peek(&self) -> [u8; 8] {
        window(self.data, self.position).copied().unwrap_or_else(|| padded(self.data, self.position))
    }

    /// A bit that the caller branches on ("The Bit Decoding with Probability Model").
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
        let (rest, is_zero) = borrowing_difference(self.code, bound);
        self.range = select_unpredictable(is_zero, bound, self.range - bound);
        self.code = select_unpredictable(is_zero, self.code, rest);
        !is_zero
    }

    /// A bit that leaves its probability as it is.
    pub fn glance(&mut self, probability: Probability) -> bool {
        let bit = self.split(probability.into());
        self.normalize();
        bit
    }

    /// Decodes a bit, and goes to that child.
    #[inline(always)]
    fn descend<const ADAPT: bool>(&mut self, tree: &mut [Probability], node: Node) -> Node {
        let bit = self.split(node.chance);
        if ADAPT {
            tree[node.index] = adapted(node.chance, bit);
        }
        let child = Node::new(tree, 2 * node.index + usize::from(bit), node.child(bit));
        self.normalize();
        child
    }

    /// Walks `bits` levels down from `node`.
    #[inline(always)]
    pub fn walk(&mut self, tree: &mut [Probability], mut node: Node, bits: u32) -> Node {
        for _ in 0..bits {
            node = self.descend::<true>(tree, node);
        }
        node
    }

    /// Walks from the root through the first `TOP` nodes: 8 or 16.
    #[inline(always)]
    pub fn walk_top<const TOP: usize, C: AdaptPath>(&mut self, cpu: C, tree: &mut [Probability]) -> Node {
        let mut node = Node::new(tree, 1, tree[1].into());
        if !C::HAS_VECTORS {
            return self.walk(tree, node, TOP.ilog2());
        }
        for _ in 0..TOP.ilog2() {
            node = self.descend::<false>(tree, node);
        }
        cpu.adapt_path::<TOP>(tree, node.index % TOP);
        node
    }

    /// A number of `bits` bits, with the first on top.
    #[inline(always)]
    pub fn tree(&mut self, tree: &mut [Probability], bits: u32) -> usize {
        self.walk(tree, Node::new(tree, 1, tree[1].into()), bits).value(bits)
    }

    /// A literal ("The Literal Decoding"), and a byte with the same high four bits. Those are all the context that the
    /// next literal can have, and they are known four bits sooner.
    #[inline(always)]
    pub fn literal(&mut self, cpu: impl AdaptPath, table: &mut LiteralTable) -> (u8, u8) {
        let top = self.walk_top::<16, _>(cpu, table);
        (self.walk(table, top, 4).index as u8, (top.index << 4) as u8)
    }

    /// [`RangeDecoder::literal`] after a match: its bits are predicted by those of `expected`, the byte that the match
    /// would go on with, for as long as they agree.
    #[inline(always)]
    pub fn matched_literal(&mut self, table: &mut LiteralTable, expected: u8) -> (u8, u8) {
        let mut place = expected_place(expected, 0);
        let mut node = Node::new(table, 1, table[place].into());
        // Unrolled, and without a branch on whether the bits still agree.
        macro_rules! descend_to {
            ($($depth:literal)+) => {$(
                let next_place = expected_place(expected, $depth);
                let next_chance = table[next_place];
                let bit = self.split(node.chance);
                table[place] = adapted(node.chance, bit);
                let index = 2 * node.index + usize::from(bit);
                let agrees = index == expected_node(expected, $depth);
                node = Node::new(table, index, select_unpredictable(agrees, next_chance.into(), node.child(bit)));
                place = select_unpredictable(agrees, next_place, index);
                self.normalize();
            )+};
        }
        descend_to!(1 2 3 4);
        let top = (node.index << 4) as u8;
        descend_to!(5 6 7);
        let bit = self.split(node.chance);
        table[place] = adapted(node.chance, bit);
        self.normalize();
        ((2 * node.index + usize::from(bit)) as u8, top)
    }

    /// 1 to 26 bits with even chances.
    ///
    /// Each halves the range, rounding down, and a 1 takes that half from the code. But for the rounding, that is a long
    /// division, so one division does them all.
    #[inline(always)]
    pub fn direct(&mut self, bits: u32) -> u32 {
        // The rounding ends when the next byte comes in, since the range then ends in eight zeros.
        let rounded_bits = bits.min(8 - self.range.leading_zeros());
        let (unit, dropped) = (self.range >> rounded_bits, (self.range << (8 - rounded_bits)) as u8);
        // With four more bytes below the code, nothing has to be shifted in between.
        let code = u64::from(self.code) << 32 | u64::from_be_bytes(self.peek()) >> 32;
        let range = u64::from(unit) << (32 - (bits - rounded_bits));
        let (value, high) = (code / range, (code / range) >> (bits - rounded_bits));
        let excess = u64::from(rounded_part(high as u8, dropped)) << 32;
        // Rarely, the rounding changes a bit.
        if code % range < excess || value >> bits != 0 {
            cold_path();
            let value;
            (*self, value) = self.direct_one_by_one(bits);
            return value;
        }
        let bytes = range.leading_zeros() / 8;
        let normal = |word: u64| (word >> (32 - 8 * bytes)) as u32;
        (self.range, self.code) = (normal(range), normal(code % range - excess));
        self.skip(bytes as usize);
        value as u32
    }

    #[inline(always)]
    fn direct_one_by_one(mut self, bits: u32) -> (Self, u32) {
        let mut value = 0;
        for _ in 0..bits {
            self.range >>= 1;
            let bit = u32::from(self.code >= self.range);
            self.code -= bit * self.range;
            value = 2 * value + bit;
            self.normalize();
        }
        (self, value)
    }
}

/// `overflowing_sub`, which on x86 the compiler would split into a comparison and two more instructions.
#[inline(always)]
fn borrowing_difference(a: u32, b: u32) -> (u32, bool) {
    #[cfg(target_arch = "x86_64")]
    {
        let mut difference = 0;
        let borrow = zcodecs_simd::arch::_subborrow_u32(0, a, b, &mut difference);
        (difference, borrow != 0)
    }
    #[cfg(not(target_arch = "x86_64"))]
    a.overflowing_sub(b)
}

/// The node at this depth, if a literal's bits so far are those of `expected`.
#[inline(always)]
fn expected_node(expected: u8, depth: usize) -> usize {
    (0x100 | usize::from(expected)) >> (8 - depth)
}

/// Where a [`LiteralTable`] has the probability of that node.
#[inline(always)]
fn expected_place(expected: u8, depth: usize) -> usize {
    0x100 + (usize::from(expected) << (depth + 1) & 0x100) + expected_node(expected, depth)
}

/// What the halves that the ones of `value` take come to, beyond their multiples of the last half: the sum of
/// `dropped >> (8 - place)` over the places of those ones.
#[inline(always)]
fn rounded_part(value: u8, dropped: u8) -> u32 {
    /// Each term has a byte of a word. For each one of the index, that byte has as many ones as its place.
    const MASKS: &[u64; 256] = &{
        let (mut masks, mut value) = ([0; 256], 1usize);
        while value < 256 {
            let place = value.ilog2();
            masks[value] = masks[value - (1 << place)] | ((1 << place) - 1) << (8 * place);
            value += 1;
        }
        masks
    };
    let terms = u64::from(dropped) * 0x0080_4020_1008_0402;
    ((terms & MASKS[usize::from(value)]).wrapping_mul(0x0101_0101_0101_0101) >> 56) as u32
}

#[cold]
fn padded(data: &[u8], start: usize) -> [u8; 8] {
    core::array::from_fn(|index| data.get(start + index).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use zcodecs_kernels::vectors::Portable;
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

            let mut quick = RangeDecoder::new([range, code], &data);
            let (slow, value) = quick.direct_one_by_one(bits);
            assert_eq!(quick.direct(bits), value);
            assert_eq!((quick.range, quick.code, quick.position), (slow.range, slow.code, slow.position));
        }
    }

    #[test]
    fn paths_adapt_as_their_nodes_do() {
        fn check<C: AdaptPath>(cpu: C) {
            let data = zcodecs_test_support::mixed(3, 5000);
            let mut wide = RangeDecoder::new([u32::MAX, 0x0102_0304], &data);
            let (mut plain, mut wide_tree, mut plain_tree) = (wide, [1024; 16], [1024; 16]);
            while !plain.overran() {
                assert_eq!(
                    wide.walk_top::<8, C>(cpu, &mut wide_tree).value(3),
                    plain.tree(&mut plain_tree, 3)
                );
                let mut portable = wide_tree;
                let path = wide.walk_top::<16, C>(cpu, &mut wide_tree).value(4);
                assert_eq!(path, plain.tree(&mut plain_tree, 4));
                Portable.adapt_path::<16>(&mut portable, path);
                assert_eq!((wide_tree, portable), (plain_tree, plain_tree));
            }
        }
        zcodecs_kernels::with_vectors!(|cpu| check(cpu));
    }
}
