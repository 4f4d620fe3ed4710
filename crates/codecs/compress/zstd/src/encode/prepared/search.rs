//! Finding and measuring matches in a message and the dictionary before it, which are two slices.

use zcodecs_kernels::matching::{common_prefix, read_u64};
use zcodecs_kernels::vectors::{Vectors, WIDTH};

use super::index::{Index, LONG_WORD, SHORT_WORD, hash, tag};

/// The bytes that must lie at a position for it to be looked up.
pub const WORD: usize = 8;

/// Without `CHAINS`, only the latest place of each word is known.
pub struct Search<'a, V, const CHAINS: bool> {
    cpu: V,
    content: &'a [u8],
    index: &'a Index,
    pub message: &'a [u8],
    /// The message's own short words, as in the index.
    heads: &'a mut [u32],
    links: &'a mut [u32],
    shift: u32,
    depth: u32,
    /// The first position that is not recorded yet.
    next: usize,
}

impl<'a, V: Vectors, const CHAINS: bool> Search<'a, V, CHAINS> {
    /// `heads` are zero, and their number is a power of two.
    #[inline(always)]
    pub fn new(
        cpu: V,
        content: &'a [u8],
        index: &'a Index,
        message: &'a [u8],
        heads: &'a mut [u32],
        links: &'a mut [u32],
        depth: u32,
    ) -> Self {
        let shift = 64 - heads.len().ilog2();
        Self { cpu, content, index, message, heads, links, shift, depth, next: 0 }
    }

    /// The slice that holds the byte `distance` before `position`, and that byte's index, which may be out of range.
    #[inline(always)]
    fn source(&self, position: usize, distance: u32) -> (&'a [u8], usize) {
        let index = position.wrapping_sub(distance as usize);
        let in_content = (self.content, index.wrapping_add(self.content.len()));
        core::hint::select_unpredictable(distance as usize <= position, (self.message, index), in_content)
    }

    /// How many bytes from `position` on are also `distance` earlier. Any distance above 0 is harmless.
    #[inline(always)]
    pub fn len_at(&self, position: usize, distance: u32) -> usize {
        let (source, index) = self.source(position, distance);
        let (here, there) = (&self.message[position..], source.get(index..).unwrap_or_default());
        let mut len = 0;
        for (here, there) in here.as_chunks().0.iter().zip(there.as_chunks().0) {
            let shared = self.cpu.common_prefix(here, there);
            if shared < WIDTH {
                return len + shared;
            }
            len += WIDTH;
        }
        len + common_prefix(&here[len..], &there[len..])
    }

    /// Whether the four bytes at `position` are also `distance` earlier.
    #[inline(always)]
    pub fn repeats_at(&self, position: usize, distance: u32) -> bool {
        let (source, index) = self.source(position, distance);
        zcodecs_simd::window::<4>(source, index)
            .is_some_and(|there| Some(there) == zcodecs_simd::window(self.message, position))
    }

    /// How many bytes before `position`, `limit` at most, are also `distance` earlier, where a match starts.
    #[inline(always)]
    pub fn len_before(&self, position: usize, distance: u32, limit: usize) -> usize {
        let (source, index) = self.source(position, distance);
        let here = self.message[position - limit..position].iter().rev();
        here.zip(source[..index].iter().rev()).take_while(|(here, there)| here == there).count()
    }

    /// Records the word at `position`, if there is one, and returns the entry that it displaces.
    #[inline(always)]
    pub fn record(&mut self, position: usize) -> u32 {
        let Some(word) = zcodecs_simd::window(self.message, position) else { return 0 };
        let hash = hash(u64::from_le_bytes(*word), SHORT_WORD);
        let entry = tag(hash, CHAINS).wrapping_add(position as u32);
        let displaced = core::mem::replace(&mut self.heads[(hash >> self.shift) as usize], entry);
        if CHAINS {
            self.links[position] = displaced;
        }
        displaced
    }

    /// Calls `visit` with the distance and the length of each candidate at `position`, which has a [`WORD`] and is
    /// past all that were asked for before.
    #[inline(always)]
    pub fn candidates(&mut self, position: usize, mut visit: impl FnMut(u32, usize)) {
        if CHAINS {
            for passed in core::mem::replace(&mut self.next, position + 1)..position {
                self.record(passed);
            }
        }
        let word = read_u64(self.message, position);
        let (long, short) = (hash(word, LONG_WORD), hash(word, SHORT_WORD));
        let own = self.record(position);
        self.follow(own, tag(short, CHAINS), self.links, position, position, position, &mut visit);
        let (Index { long: long_words, short: short_words }, len) = (self.index, self.content.len());
        let (end, here) = (len, len + position);
        let found = self.follow(
            long_words.head(long),
            tag(long, CHAINS),
            &long_words.links,
            end,
            here,
            position,
            &mut visit,
        );
        if !found || CHAINS {
            self.follow(
                short_words.head(short),
                tag(short, CHAINS),
                &short_words.links,
                end,
                here,
                position,
                &mut visit,
            );
        }
    }

    /// Visits the places below `end` on a chain. `here` is `position`, counted as the
    /// places are. Returns whether there were any.
    #[inline(always)]
    #[allow(clippy::too_many_arguments, reason = "it serves three tables")]
    fn follow(
        &self,
        mut entry: u32,
        tag: u32,
        links: &[u32],
        mut end: usize,
        here: usize,
        position: usize,
        visit: &mut impl FnMut(u32, usize),
    ) -> bool {
        for visited in 0..if CHAINS { self.depth } else { 1 } {
            let place = entry.wrapping_sub(tag) as usize;
            if place >= end {
                return visited > 0;
            }
            let distance = (here - place) as u32;
            let len = self.len_at(position, distance);
            visit(distance, len);
            if CHAINS {
                if position + len == self.message.len() {
                    break;
                }
                (entry, end) = (links[place], place);
            }
        }
        true
    }
}
