//! For each position, how far back the same bytes probably were.
//!
//! Positions are linked in batches ahead of the parser. That loop has no branch to mispredict, and lets
//! the parser follow the chain of any position within a match.

use core::ops::Range;

use zcodecs_simd::{dispatch, load};

use super::deflater::Ending;
use crate::format::MAX_DISTANCE;

/// The length of the long strings that are hashed: enough to span two 8-byte numbers.
pub const LONG: usize = 10;
const BATCH: usize = 512;
/// The bytes that a batch's hashes cover.
pub const BATCH_BYTES: usize = BATCH + 12;
type Batch = [u8; BATCH_BYTES];
/// Room for the window and for the positions that are linked ahead.
pub const MAX_RING: usize = 2 * MAX_DISTANCE;
const MAX_HEADS: usize = 1 << 15;
/// Heads hold 16 bits of a position. Old ones are reset this often, before they can pass for new.
const SWEEP: usize = MAX_DISTANCE - BATCH;
const TOO_FAR: u16 = MAX_DISTANCE as u16 + 1;

/// Too far from every position before the first sweep.
const UNSEEN: u16 = 0x7f7f;

/// The ring for an input of `len` bytes.
const fn ring_len(len: usize) -> usize {
    match len {
        ..BATCH => BATCH,
        MAX_RING.. => MAX_RING,
        _ => len.next_power_of_two(),
    }
}

const fn head_count(ring: usize) -> usize {
    if ring < MAX_HEADS { ring } else { MAX_HEADS }
}

pub const fn memory_len(len: usize, table_count: usize) -> usize {
    table_count * (head_count(ring_len(len)) + ring_len(len)) * size_of::<u16>()
}

/// What the chains keep between calls, besides their tables.
pub struct Linking {
    ring: usize,
    table_count: usize,
    pub window: usize,
    /// What the second table hashes from now on. Links of the wrong kind only lead to poor candidates.
    pub hashes_long: bool,
    linked: usize,
    next_sweep: usize,
}

impl Linking {
    /// Clears from 1 to 3 tables at the start of `memory`, for an input of `len` bytes.
    pub fn new(memory: &mut [u8], len: usize, window: usize, table_count: usize) -> Self {
        let (ring, hashes_long) = (ring_len(len), table_count == 3);
        let mut linking = Self { ring, table_count, window, hashes_long, linked: 0, next_sweep: SWEEP };
        for table in Chains::new(&mut linking, memory, &[], Ending::More).0.tables {
            table.heads.fill(UNSEEN);
        }
        linking
    }

    /// The input's first `len` bytes, a multiple of the ring, are dropped.
    pub fn slide(&mut self, len: usize) {
        self.linked -= len;
        self.next_sweep -= len;
    }
}

/// Hashed strings of one length.
struct Table<'a> {
    /// For each hash, its latest position.
    heads: &'a mut [u16],
    /// A ring: for each position, the distance to the one before with its hash.
    links: &'a mut [u16],
}

pub struct Chains<'a> {
    pub data: &'a [u8],
    /// Strings of 4 bytes, then of 3 or of [`LONG`], then of 3. Levels leave the later ones empty.
    tables: [Table<'a>; 3],
    pub linking: &'a mut Linking,
    pub ending: Ending,
}

/// Reads one table's links.
#[derive(Clone, Copy)]
pub struct Links<'a>(&'a [u16]);

impl Links<'_> {
    /// At the end of a chain, this is as far back as a match may reach. So it is always worth a try.
    #[inline(always)]
    pub fn at(self, position: usize) -> usize {
        self.0[position & (self.0.len() - 1)].into()
    }
}

impl<'a> Chains<'a> {
    /// The chains at the start of `memory`, and the rest of it.
    pub fn new(
        linking: &'a mut Linking,
        memory: &'a mut [u8],
        data: &'a [u8],
        ending: Ending,
    ) -> (Self, &'a mut [u8]) {
        let (ring, heads) = (linking.ring, head_count(linking.ring));
        let (own, rest) = memory.split_at_mut(memory_len(ring, linking.table_count));
        let mut rooms = bytemuck::cast_slice_mut(own).chunks_mut(heads + ring);
        let tables = core::array::from_fn(|_| {
            let (heads, links) = rooms.next().map(|room| room.split_at_mut(heads)).unwrap_or_default();
            Table { heads, links }
        });
        (Self { data, tables, linking, ending }, rest)
    }

    /// Links the positions before `end`, and perhaps more. Returns the first that is not linked.
    #[inline(never)]
    pub fn link_up_to(&mut self, end: usize) -> usize {
        let Linking { window, hashes_long, ref mut linked, ref mut next_sweep, .. } = *self.linking;
        while *linked < end.min(self.data.len()) {
            // After a flush, linking takes up again within a batch.
            let (start, done) = (*linked / BATCH * BATCH, *linked % BATCH);
            let rest = &self.data[start..];
            let mut padded;
            let bytes: &Batch = match rest.first_chunk() {
                Some(bytes) => bytes,
                None => {
                    padded = [0; _];
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            // Before a flush, the hashes that cover padding are not final, and their positions get no head.
            let is_cut = self.ending == Ending::Flush && rest.len() < BATCH_BYTES;
            let known = if is_cut { rest.len().saturating_sub(BATCH_BYTES - BATCH).max(done) } else { BATCH };
            let is_sweep_due = start == *next_sweep;
            let mut hashes = [[0; _]; _];
            for (index, table) in
                self.tables.iter_mut().take_while(|table| !table.heads.is_empty()).enumerate()
            {
                dispatch(
                    #[inline(always)]
                    || {
                        if is_sweep_due {
                            table.sweep(start as u16);
                        }
                        match (index, hashes_long) {
                            (0, _) => hash::<4>(bytes, table.heads.len(), &mut hashes),
                            (1, true) => hash::<LONG>(bytes, table.heads.len(), &mut hashes),
                            _ => hash::<3>(bytes, table.heads.len(), &mut hashes),
                        }
                        if is_cut || done > 0 {
                            table.link_singly(&hashes, start, done..rest.len().min(BATCH), known, window);
                        } else {
                            table.link(&hashes, start, window);
                        }
                    },
                );
            }
            if is_sweep_due {
                *next_sweep += SWEEP;
            }
            *linked = start + known;
            if is_cut {
                if rest.len() > BATCH {
                    // The last few positions are in the next batch. Their links only need to be in reach.
                    for table in self.tables.iter_mut().take_while(|table| !table.heads.is_empty()) {
                        let ring = table.links.len();
                        table.links[(start + BATCH) & (ring - 1)..][..BATCH_BYTES - BATCH].fill(1);
                    }
                }
                return self.data.len();
            }
        }
        *linked
    }

    #[inline(always)]
    pub fn links(&self, table: usize) -> Links<'_> {
        Links(self.tables[table].links)
    }
}

impl Table<'_> {
    #[inline(always)]
    fn sweep(&mut self, now: u16) {
        self.heads.iter_mut().for_each(|head| *head = now.wrapping_sub(now.wrapping_sub(*head).min(TOO_FAR)));
    }

    #[inline(always)]
    fn link(&mut self, hashes: &Hashes, start: usize, window: usize) {
        let (heads, ring) = (&mut *self.heads, self.links.len());
        let links = &mut self.links[start & (ring - 1)..][..BATCH];
        // Loads that follow scattered stores are slow, and so are stores that alternate between cache
        // lines. So hashes are read a turn early, and links are written four at a time.
        let (mut position, mut next) = (start as u16, [hashes[0][0], hashes[1][0]]);
        for (index, links) in links.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let pairs = core::mem::replace(&mut next, [hashes[0][index + 1], hashes[1][index + 1]]);
            let mut four = 0;
            for offset in 0..4 {
                let hash = (pairs[offset / 2] >> (offset % 2 * 16)) as u16;
                let place = if cfg!(target_endian = "little") { offset } else { 3 - offset };
                four |=
                    u64::from(core::mem::replace(&mut heads[usize::from(hash)], position)) << (16 * place);
                position = position.wrapping_add(1);
            }
            *links = bytemuck::cast(four);
        }
        let first_reach = start.min(window) as u16;
        for (offset, link) in (0..BATCH as u16).zip(links) {
            let reach = (first_reach + offset).min(window as u16);
            *link = (start as u16 + offset).wrapping_sub(*link).min(reach);
        }
    }

    /// Links a part of the batch at `start`. Only the offsets before `known` become heads.
    #[inline(never)]
    fn link_singly(
        &mut self,
        hashes: &Hashes,
        start: usize,
        offsets: Range<usize>,
        known: usize,
        window: usize,
    ) {
        let ring = self.links.len();
        for offset in offsets {
            let (position, hash) =
                (start + offset, (hashes[offset / 2 % 2][offset / 4] >> (offset % 2 * 16)) as u16);
            let head = &mut self.heads[usize::from(hash)];
            self.links[position & (ring - 1)] =
                (position as u16).wrapping_sub(*head).min(position.min(window) as u16);
            if offset < known {
                *head = position as u16;
            }
        }
    }
}

/// For each four positions, the hashes of the first two in one row and of the last two in the other.
type Hashes = [[u32; BATCH / 4 + 1]; 2];

/// Every fourth position's words lie side by side, so this compiles to vector code.
#[inline(always)]
fn hash<const LEN: usize>(bytes: &Batch, heads: usize, hashes: &mut Hashes) {
    let shift = u32::BITS - heads.ilog2();
    let part = |at: usize, len: usize, factor: u32| {
        u32::from_le(load(&bytes[at..])).wrapping_mul(factor << (32 - 8 * len.min(4)))
    };
    let hash = |at: usize| {
        let rest =
            if LEN > 8 { part(at + 4, 4, 0x85eb_ca6b) ^ part(at + LEN - 4, 4, 0xc2b2_ae35) } else { 0 };
        part(at, LEN, 0x9e37_79b1).wrapping_add(rest) >> shift
    };
    for (row, hashes) in hashes.iter_mut().enumerate() {
        for (index, pair) in hashes[..BATCH / 4].iter_mut().enumerate() {
            *pair = hash(4 * index + 2 * row) | hash(4 * index + 2 * row + 1) << 16;
        }
    }
}
