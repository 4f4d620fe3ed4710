//! Jenkins's `hashlittle`: three words of state take in blocks of 12 bytes. The constants and rotations
//! define the hash.
//!
//! Each round of `mix` and `finish` treats the three words alike but in turn, so a round here also rotates
//! their places.

const BLOCK: usize = 12;

/// The little-endian lookup3 hash of `data` from the seed `initval`, as HDF5 uses it.
pub fn checksum(data: &[u8], initval: u32) -> u32 {
    checksum_with_prefix(&[], data, initval)
}

/// The hash of `prefix` followed by `data`, without joining them.
pub(crate) fn checksum_with_prefix(prefix: &[u8], data: &[u8], initval: u32) -> u32 {
    let len = (prefix.len() as u32).wrapping_add(data.len() as u32);
    let mut state = State([0xdead_beef_u32.wrapping_add(len).wrapping_add(initval); 3]);
    // The last block is treated differently, so a block is held back until a byte follows it.
    let (mut held, mut held_len) = ([0; BLOCK], 0);
    for part in [prefix, data] {
        let (head, rest) = part.split_at(part.len().min(BLOCK - held_len));
        held[held_len..][..head.len()].copy_from_slice(head);
        held_len += head.len();
        if let Some(all_but_one) = rest.len().checked_sub(1) {
            let (blocks, last) = rest.split_at(all_but_one / BLOCK * BLOCK);
            state = blocks.as_chunks().0.iter().fold(state.mix(&held), State::mix);
            (held, held_len) = ([0; BLOCK], last.len());
            held[..held_len].copy_from_slice(last);
        }
    }
    if held_len == 0 { state.0[2] } else { state.finish(&held) }
}

#[derive(Clone, Copy)]
struct State([u32; 3]);

impl State {
    #[inline(always)]
    fn plus(self, block: &[u8; BLOCK]) -> [u32; 3] {
        core::array::from_fn(|i| self.0[i].wrapping_add(u32::from_le_bytes(block.as_chunks().0[i])))
    }

    #[inline(always)]
    fn mix(self, block: &[u8; BLOCK]) -> Self {
        let round =
            |[x, y, z]: [u32; 3], turn| [y, z.wrapping_add(y), x.wrapping_sub(z) ^ z.rotate_left(turn)];
        Self([4, 6, 8, 16, 19, 4].into_iter().fold(self.plus(block), round))
    }

    fn finish(self, block: &[u8; BLOCK]) -> u32 {
        let round = |[x, y, z]: [u32; 3], turn| [y, (z ^ y).wrapping_sub(y.rotate_left(turn)), x];
        [14, 11, 25, 16, 4, 14, 24].into_iter().fold(self.plus(block), round)[1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_values() {
        assert_eq!(checksum(b"", 0), 0xdead_beef);
        assert_eq!(checksum(b"", 0xdead_beef), 0xbd5b_7dde);
        assert_eq!(checksum(b"Four score and seven years ago", 1), 0xcd62_8161);
    }

    #[test]
    fn a_prefix_may_end_anywhere() {
        let noise = zcodecs_test_support::noise(1, 62);
        for len in 0..=noise.len() {
            for split in 0..=len {
                let (prefix, data) = noise[..len].split_at(split);
                assert_eq!(checksum_with_prefix(prefix, data, 7), checksum(&noise[..len], 7));
            }
        }
    }
}
