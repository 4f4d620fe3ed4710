//! Binary trees that sort the window's positions by the bytes that follow them, the newest at the root. One
//! descent finds the nearest match of each length, and makes the position the new root.

use alloc::vec::Vec;
use core::hint::select_unpredictable as select;

use zcodecs_kernels::matching::{read_u64, window as bytes_at};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_simd::prefetch;
use zcodecs_stream::{Result, memory};

use super::level::Optimal;
use super::{cleared, measure, multiplier};

/// A length and a distance.
pub type Match = [u32; 2];

/// A position keeps fewer matches than this, and there is room for so many on average. More take memory, and
/// seldom offer a cheaper path.
const LIST_LEN: usize = 24;
const USUAL_MATCHES: usize = 4;
/// Marks a position that was not searched, and has only the rest of an earlier position's match.
const INHERITED: u32 = 1 << 31;
/// Positions that share this many bytes are not sorted any further. Less would lose long matches, and more would make
/// periodic data slow.
const AS_GOOD_AS_EQUAL: usize = 4096;
/// How many positions at the end of a long match are searched. Only those can start a match that goes beyond it.
const LONG_TAIL: u32 = 32;
/// A sparse search steps one position further for every so many without a match, up to a limit. That trades the
/// first matches after noise for time in it.
const SKIP_LEN: usize = 256;
const LONGEST_STEP: usize = 48;
/// A link to nothing. Times start above it.
const NONE: u32 = 0;

/// The matches of each position of a block, in order of length.
#[derive(Debug, Default)]
pub struct Matches {
    /// Where each position's matches start, and then where the last one's end.
    starts: Vec<u32>,
    matches: Vec<Match>,
}

impl Matches {
    pub fn reset(&mut self, block_len: usize) -> Result<()> {
        memory::room(&mut self.starts, block_len + 1)?;
        memory::room(&mut self.matches, USUAL_MATCHES * block_len + LIST_LEN).map(drop)
    }

    /// How many positions from `index` on, `limit` at most, have no match.
    #[inline(always)]
    pub fn count_matchless(&self, index: usize, limit: usize) -> usize {
        let start = self.starts[index];
        self.starts[index + 1..][..limit].iter().take_while(|&&next| next == start).count()
    }

    /// The matches at `index` in the block, and whether they come from a search there.
    #[inline(always)]
    pub fn at(&self, index: usize) -> (&[Match], bool) {
        let [start, end] = [self.starts[index], self.starts[index + 1]];
        (&self.matches[(start & !INHERITED) as usize..(end & !INHERITED) as usize], start & INHERITED == 0)
    }
}

#[derive(Debug, Default)]
pub struct Trees {
    parameters: Optimal,
    max_distance: u32,
    /// The time of the window's first byte. Links are times, which sliding does not change.
    origin: u32,
    roots: Vec<u32>,
    /// The latest time of each three bytes.
    triples: Vec<u32>,
    /// A ring of the links to what sorts before and after each time. A node is written before anything links
    /// to it, so these are never cleared.
    nodes: Vec<[u32; 2]>,
}

impl Trees {
    pub fn reset(&mut self, parameters: Optimal, max_distance: usize) -> Result<()> {
        (self.parameters, self.max_distance, self.origin) = (parameters, max_distance as u32, NONE + 1);
        cleared(&mut self.roots, 1 << parameters.roots_log)?;
        cleared(&mut self.triples, 1 << parameters.triples_log)?;
        memory::room(&mut self.nodes, 1 << parameters.nodes_log).map(drop)
    }

    pub fn slide(&mut self, by: usize) {
        self.origin += by as u32;
        if self.origin >= 1 << 31 {
            // Times must not wrap. Starting afresh every 2 GiB costs next to nothing.
            self.origin = NONE + 1;
            self.roots.fill(NONE);
            self.triples.fill(NONE);
        }
    }

    /// Inserts the positions of `window[start..]`, and lists their matches.
    #[inline(always)]
    pub fn search(&mut self, cpu: impl Vectors, window: &[u8], start: usize, found: &mut Matches) {
        let Optimal {
            roots_log,
            triples_log,
            nodes_log,
            hashed_len,
            depth,
            target_len,
            periodic_tail,
            sparse,
            ..
        } = self.parameters;
        let mut forest = Forest {
            window,
            origin: self.origin,
            max_distance: self.max_distance,
            depth,
            multiplier: multiplier(hashed_len),
            root_shift: 64 - roots_log,
            triple_shift: 64 - triples_log,
            roots: &mut self.roots,
            triples: &mut self.triples,
            nodes: self.nodes[..1 << nodes_log].as_flattened_mut(),
        };
        let end = window.len();
        let starts = &mut found.starts[..=end - start];
        let (mut position, mut count) = (start, 0);
        let mut last_hit = start;
        while position + size_of::<u64>() <= end {
            starts[position - start] = count as u32;
            let list = found.matches[count..].first_chunk_mut().expect("room was left");
            let mut listed = forest.insert(cpu, position, list);
            position += 1;
            if listed == 0 {
                if sparse && position - last_hit >= SKIP_LEN {
                    // The longer nothing is found, the less is searched.
                    let next = end.min(position + ((position - last_hit) / SKIP_LEN).min(LONGEST_STEP));
                    starts[position - start..next - start].fill(count as u32);
                    position = next;
                }
                continue;
            }
            let [len, distance] = list[listed - 1];
            // Even noise has matches of three bytes, but far away.
            last_hit = select((len > 3) | (distance < 4096), position, last_hit);
            // Every later position must have room for one.
            if count + listed + (end - position) > USUAL_MATCHES * (end - start) {
                (list[0], listed) = ([len, distance], 1);
            }
            count += listed;
            if len <= periodic_tail {
                continue;
            }
            // What repeats with a short period would make a tree as deep as it is long, and the middle of a
            // long match can be found where it came from.
            let periodic = list[..listed]
                .iter()
                .map(|&[len, distance]| len.saturating_sub(distance + periodic_tail))
                .max()
                .unwrap_or(0);
            let passed =
                if len >= target_len { periodic.max(len.saturating_sub(LONG_TAIL)) } else { periodic };
            for offset in 1..=passed.min((end - position) as u32) {
                starts[position - start] = count as u32 | INHERITED;
                found.matches[count] = [len - offset, distance];
                (position, count) = (position + 1, count + 1);
            }
        }
        starts[position - start..].fill(count as u32);
    }
}

/// The trees, while a block is searched.
struct Forest<'a> {
    window: &'a [u8],
    origin: u32,
    max_distance: u32,
    depth: u32,
    multiplier: u64,
    root_shift: u32,
    triple_shift: u32,
    roots: &'a mut [u32],
    triples: &'a mut [u32],
    nodes: &'a mut [u32],
}

impl Forest<'_> {
    /// Makes `position` a root, and returns how many matches it put in `list`.
    #[inline(always)]
    fn insert(&mut self, cpu: impl Vectors, position: usize, list: &mut [Match; LIST_LEN]) -> usize {
        let (window, nodes) = (self.window, &mut *self.nodes);
        let root_of = |word: u64| (word.wrapping_mul(self.multiplier) >> self.root_shift) as usize;
        let triple_of = |word: u64| (word.wrapping_mul(multiplier(3)) >> self.triple_shift) as usize;
        let mask = nodes.len() / 2 - 1;
        let node_of = |time: u32| 2 * (time as usize & mask);
        if let Some(bytes) = bytes_at::<16>(window, position) {
            prefetch(self.roots, root_of(read_u64(bytes, 8)));
            prefetch(self.triples, triple_of(read_u64(bytes, 8)));
            let soon = self.roots[root_of(read_u64(bytes, 2))];
            prefetch(nodes, node_of(soon));
            prefetch(window, soon.wrapping_sub(self.origin) as usize);
        }
        let (word, time) = (read_u64(window, position), self.origin + position as u32);
        let reach = self.max_distance.min(position as u32);
        let (mut listed, mut longest) = (0, 2);

        let mut link = core::mem::replace(&mut self.roots[root_of(word)], time);
        let distance = time - core::mem::replace(&mut self.triples[triple_of(word)], time);
        if distance <= reach {
            let len = measure(cpu, window, position - distance as usize, position) as u32;
            list[0] = [len, distance];
            (listed, longest) = (usize::from(len > longest), longest.max(len));
        }

        // The links that wait for the next node that sorts before this position, and after it.
        let (mut before, mut after) = (node_of(time), node_of(time) + 1);
        let mut rest = [NONE; 2];
        for _ in 0..self.depth {
            let distance = time - link;
            if distance > reach {
                break;
            }
            let (source, node) = (position - distance as usize, node_of(link));
            let children = [nodes[node], nodes[node + 1]];
            for child in children {
                prefetch(nodes, node_of(child));
                prefetch(window, child.wrapping_sub(self.origin) as usize);
            }
            // Comparing from the start keeps matches right even where the end of a block left a tree unsorted.
            let len = measure(cpu, window, source, position);
            list[listed] = [len as u32, distance];
            listed += usize::from(len as u32 > longest);
            longest = longest.max(len as u32);
            if listed == LIST_LEN {
                // The longest matters more than the one before it.
                core::hint::cold_path();
                (list[LIST_LEN - 2], listed) = (list[LIST_LEN - 1], LIST_LEN - 1);
            }
            if distance as usize > mask {
                break;
            }
            if len >= AS_GOOD_AS_EQUAL || position + len >= window.len() {
                // The new node takes the place of the old one.
                rest = children;
                break;
            }
            let sorts_before = window[source + len] < window[position + len];
            nodes[select(sorts_before, before, after)] = link;
            before = select(sorts_before, node + 1, before);
            after = select(sorts_before, after, node);
            link = select(sorts_before, children[1], children[0]);
        }
        [nodes[before], nodes[after]] = rest;
        listed
    }
}
