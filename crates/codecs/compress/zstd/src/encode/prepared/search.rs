//! Following chains of the places of a word, in a message and in the dictionary.

use zcodecs_kernels::vectors::Vectors;

use super::index::{CHAINED_WORD, Index, LONG_WORD, hash, tag};
use super::text::Text;

pub struct Search<'a, V> {
    pub text: Text<'a, V>,
    index: &'a Index,
    /// The message's own short words, as in the index.
    heads: &'a mut [u32],
    links: &'a mut [u32],
    depth: u32,
    /// The first position that is not recorded yet.
    next: usize,
}

impl<'a, V: Vectors> Search<'a, V> {
    /// `heads` are zero, and their number is a power of two.
    #[inline(always)]
    pub fn new(
        text: Text<'a, V>,
        index: &'a Index,
        heads: &'a mut [u32],
        links: &'a mut [u32],
        depth: u32,
    ) -> Self {
        Self { text, index, heads, links, depth, next: 0 }
    }

    /// How many bytes from `position` on are also `distance` earlier. Any distance above 0 is harmless.
    #[inline(always)]
    pub fn len_at(&self, position: usize, distance: u32) -> usize {
        self.text.extent(position, distance, 0).1
    }

    /// Calls `visit` with the distance and the length of each candidate at `position`, which has a whole word and is
    /// past all that were asked for before.
    #[inline(always)]
    pub fn candidates(&mut self, position: usize, mut visit: impl FnMut(u32, usize)) {
        let (message, mask) = (self.text.message, self.heads.len() - 1);
        for place in core::mem::replace(&mut self.next, position + 1)..position + 1 {
            let hash = hash(message.word(place), CHAINED_WORD);
            let head = &mut self.heads[(hash >> 48) as usize & mask];
            self.links[place] = core::mem::replace(head, tag(hash, true) + place as u32);
        }
        let (word, Index { long, short, .. }) = (message.word(position), self.index);
        let here = self.text.content.len() + position;
        self.follow(self.links[position], self.links, position, position, &mut visit);
        self.follow(long.head(hash(word, LONG_WORD)), &long.links, here, position, &mut visit);
        self.follow(short.head(hash(word, CHAINED_WORD)), &short.links, here, position, &mut visit);
    }

    /// Visits the places on a chain. `here` is `position`, counted as the places are.
    #[inline(always)]
    fn follow(
        &self,
        mut entry: u32,
        links: &[u32],
        here: usize,
        position: usize,
        visit: &mut impl FnMut(u32, usize),
    ) {
        for _ in 0..self.depth {
            let Some(place) = (entry as usize).checked_sub(1) else { return };
            let distance = (here - place) as u32;
            let len = self.len_at(position, distance);
            visit(distance, len);
            if position + len == self.text.message.len() {
                return;
            }
            entry = links[place];
        }
    }
}
