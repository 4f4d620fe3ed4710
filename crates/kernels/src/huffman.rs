//! Length-limited Huffman codes, for the encoders of deflate, zstd and bzip2.
//!
//! The symbols are sorted by frequency, and Huffman's tree is built from two queues in linear time. Only the
//! number of leaves at each depth is kept, as the rarest symbols are the deepest. Where the tree is too deep,
//! lengths are traded until Kraft's sum is 1 again.

/// The most symbols that an alphabet may have: deflate's literals and lengths.
pub const MAX_SYMBOLS: usize = 288;
/// The highest limit on a code's length: bzip2's.
pub const MAX_LIMIT: u32 = 20;

/// A key is a weight above a tag: a leaf's symbol, or how many nodes were merged before a node.
const TAG_BITS: u32 = 9;
const TAG: u32 = (1 << TAG_BITS) - 1;
/// Room for two keys past the last, which weigh more than any real one.
type Keys = [u32; MAX_SYMBOLS + 2];
/// For each length, how many symbols have a longer code. They are the rarest ones.
type Longer = [usize; MAX_LIMIT as usize + 1];

/// Gives each symbol a code length of at most `limit` bits, and returns the longest.
///
/// A symbol that never occurs gets 0, and a lone symbol 1. Two or more always get a complete code, which is
/// optimal where the limit does not bind and close to it elsewhere. Frequencies that add up to 2^22 or more
/// are scaled down first.
///
/// Panics unless both slices have the same length, at most [`MAX_SYMBOLS`], `limit` is at most
/// [`MAX_LIMIT`], and at most `1 << limit` symbols occur.
// Out of line, so that its 3 KiB of stack are free again when it returns.
#[inline(never)]
pub fn code_lengths(frequencies: &[u32], limit: u32, lengths: &mut [u8]) -> u32 {
    assert!(frequencies.len() == lengths.len() && lengths.len() <= MAX_SYMBOLS && limit <= MAX_LIMIT);
    lengths.fill(0);
    let total: u64 = frequencies.iter().map(|&frequency| u64::from(frequency)).sum();
    // Scaled weights add up to less than 2^22, and 1 more for each that is raised to 1. So any node's weight
    // fits the 23 bits above a tag.
    let scale = u64::BITS - (total >> 22).leading_zeros();
    let (mut first, mut second): (Keys, Keys) = ([0; _], [0; _]);
    let (mut count, mut all_bits) = (0, 0);
    for (symbol, &frequency) in frequencies.iter().enumerate() {
        let weight = (frequency >> scale).max(1);
        first[count] = weight << TAG_BITS | symbol as u32;
        count += usize::from(frequency != 0);
        all_bits |= weight;
    }
    if count < 2 {
        if count == 1 {
            lengths[(first[0] & TAG) as usize] = 1;
        }
        return count as u32;
    }
    assert!(count <= 1 << limit);

    let (leaves, spare) = sort(&mut first, &mut second, count, all_bits.ilog2() + 1);
    let mut longer = merge(leaves, spare, count, limit as usize);
    let leaves = &leaves[..count];
    if longer[limit as usize] != 0 {
        enforce_limit(leaves, &mut longer, limit as usize);
    }
    let mut length = 0;
    while longer[length] != 0 {
        length += 1;
        for &leaf in &leaves[longer[length]..longer[length - 1]] {
            lengths[(leaf & TAG) as usize] = length as u8;
        }
    }
    length as u32
}

/// Sorts `count` keys, whose weights have `bits` bits. Returns the array that holds them, then the other.
fn sort<'a>(
    mut keys: &'a mut Keys,
    mut spare: &'a mut Keys,
    count: usize,
    bits: u32,
) -> (&'a mut Keys, &'a mut Keys) {
    // Quadratic, so only for few keys, where clearing and summing a radix sort's counts would cost more.
    if count <= 40 {
        // Keys are distinct, so a key's place is the number of smaller ones. This has no branch to miss.
        for &key in &keys[..count] {
            spare[keys[..count].iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize] = key;
        }
        return (spare, keys);
    }
    // A radix sort, least significant digit first. It is stable, so equal weights stay in the order of their
    // symbols.
    let passes = bits.div_ceil(8);
    let digit_bits = bits.div_ceil(passes);
    let mask = (1 << digit_bits) - 1;
    for pass in 0..passes {
        let digit = |key: u32| usize::from((key >> (TAG_BITS + pass * digit_bits) & mask) as u8);
        let mut places = [0u16; 256];
        keys[..count].iter().for_each(|&key| places[digit(key)] += 1);
        let mut next = 0;
        for place in &mut places[..=mask as usize] {
            next += core::mem::replace(place, next);
        }
        for &key in &keys[..count] {
            let place = &mut places[digit(key)];
            spare[usize::from(*place)] = key;
            *place += 1;
        }
        (keys, spare) = (spare, keys);
    }
    (keys, spare)
}

/// Builds Huffman's tree from two sorted queues, and measures its levels down to `limit`.
fn merge(leaves: &mut Keys, nodes: &mut Keys, count: usize, limit: usize) -> Longer {
    leaves[count..count + 2].fill(u32::MAX);
    nodes[..=count].fill(u32::MAX);
    let (mut leaf, mut node) = (0, 0);
    for parent in 0..count - 1 {
        let [leaf0, leaf1] = [leaves[leaf] & !TAG, leaves[leaf + 1] & !TAG];
        let [node0, node1] = [nodes[node] & !TAG, nodes[node + 1] & !TAG];
        // The two lightest of two sorted queues, without a branch. A queue that is empty shows `u32::MAX`,
        // which is never chosen while two real keys are left.
        nodes[parent] = (leaf0.min(node1) + leaf1.min(node0)) | node as u32;
        // Ties go to leaves, which keeps the tree shallow.
        let leaves_taken = usize::from(leaf0 <= node1) + usize::from(leaf1 <= node0);
        leaf += leaves_taken;
        node += 2 - leaves_taken;
    }
    // A level's nodes are consecutive. All that was merged before its first lies below the next level.
    let mut longer: Longer = [0; _];
    longer[0] = count;
    let mut first_of_level = count - 2;
    for leaves_below in &mut longer[1..=limit] {
        let nodes_below = (nodes[first_of_level] & TAG) as usize;
        // Those nodes have two children each. `nodes_below` of the children are nodes, and the rest leaves.
        *leaves_below = 2 * first_of_level - nodes_below;
        first_of_level = nodes_below;
    }
    longer
}

/// Cuts long codes to `limit`, and takes the code space that they then need from where it costs least.
fn enforce_limit(leaves: &[u32], longer: &mut Longer, limit: usize) {
    longer[limit] = 0;
    let weight = |rank: usize| u64::from(leaves[rank] >> TAG_BITS);
    // A code's share of Kraft's sum, in units of the longest code's.
    let space = |length: usize| 1i64 << (limit - length);
    let used: i64 =
        (1..=limit).map(|length| (longer[length - 1] - longer[length]) as i64 * space(length)).sum();
    let mut excess = used - space(0);
    while excess > 0 {
        // Lengthen the rarest symbol of some length: the one that adds the fewest bits for the space needed.
        let (mut best, mut best_cost, mut best_gain) = (0, 1, 0);
        for length in (1..limit).rev().filter(|&length| longer[length] < longer[length - 1]) {
            let (cost, gain) = (weight(longer[length]), space(length + 1).min(excess) as u64);
            if cost * best_gain < best_cost * gain {
                (best, best_cost, best_gain) = (length, cost, gain);
            }
        }
        longer[best] += 1;
        excess -= space(best + 1);
    }
    while excess < 0 {
        // Spend what was freed beyond need. It is a multiple of the longest code's space, so that one fits.
        let fits = |&length: &usize| longer[length] < longer[length - 1] && space(length) <= -excess;
        let best = (2..=limit).filter(fits).max_by_key(|&length| weight(longer[length - 1] - 1) << length);
        let Some(best) = best else { break };
        longer[best - 1] -= 1;
        excess += space(best);
    }
}
