//! The Burrows-Wheeler transform.

use alloc::vec::Vec;

use zcodecs_kernels::matching::common_prefix;
use zcodecs_kernels::memory;
use zcodecs_stream::Fault;

use super::suffixes;

#[derive(Default)]
pub struct RotationSorter {
    order: Vec<u32>,
    spare: Vec<u32>,
}

impl RotationSorter {
    /// Replaces `block`, of 1 to `capacity` bytes, with the last column of its sorted rotations, and returns
    /// the row of the block itself.
    pub fn transform(&mut self, block: &mut [u8], capacity: usize) -> Result<usize, Fault> {
        let len = block.len();
        let order = &mut memory::room(&mut self.order, capacity)?[..len];
        let spare = memory::room(&mut self.spare, suffixes::spare_len(capacity))?;
        // Once a text is its own least rotation, its suffixes sort as its rotations do.
        let shift = least_rotation(block);
        block.rotate_left(shift);
        suffixes::sort(block, 256, order, spare);

        let (first, mut origin) = ((len - shift) % len, 0);
        for (row, entry) in order.iter_mut().enumerate() {
            let start = *entry as usize;
            if start == first {
                origin = row;
            }
            *entry = block[start.checked_sub(1).unwrap_or(len - 1)].into();
        }
        block.iter_mut().zip(order).for_each(|(to, from)| *to = *from as u8);
        Ok(origin)
    }
}

/// Where the least rotation starts, in linear time: when two candidates differ after `k` equal bytes, the
/// greater is out, and so are the `k` starts after it.
fn least_rotation(text: &[u8]) -> usize {
    let len = text.len();
    let least = text.iter().copied().min().unwrap_or(0);
    let candidate = |from: usize| (from..len).find(|&start| text[start] == least).unwrap_or(len);
    let wrapped = |start: usize| &text[if start < len { start } else { start - len }..];
    let mut best = candidate(0);
    let mut rival = candidate(best + 1);
    while rival < len {
        let mut equal = 0;
        let best_is_less = loop {
            let (a, b) = (wrapped(best + equal), wrapped(rival + equal));
            let shared = common_prefix(a, b);
            equal += shared;
            if equal >= len {
                return best;
            } else if let (Some(a), Some(b)) = (a.get(shared), b.get(shared)) {
                break a < b;
            }
        };
        if best_is_less {
            rival = candidate(rival + equal + 1);
        } else {
            (best, rival) = (rival, candidate((best + equal).max(rival) + 1));
        }
    }
    best
}
