//! For each position, how far back the same bytes probably were.
//!
//! Positions are linked in batches ahead of the parser. That loop has no branch to mispredict, and lets
//! the parser follow the chain of any position within a match.

use alloc::vec::Vec;

use zcodecs_core::memory;
use zcodecs_simd::{dispatch, load};

use crate::Result;
use crate::format::MAX_DISTANCE;

/// The length of the long strings that are hashed: enough to span two 8-byte numbers.
pub const LONG: usize = 10;
const BATCH: usize = 512;
/// The bytes that a batch's hashes cover.
type Batch = [u8; BATCH + 12];
/// Room for the window and for the positions that are linked ahead.
pub const MAX_RING: usize = 2 * MAX_DISTANCE;
const MAX_HEADS: usize = 1 << 15;
/// Heads hold 16 bits of a position. Old ones are reset this often, before they can pass for new.
const SWEEP: usize = MAX_DISTANCE - BATCH;
const TOO_FAR: u16 = MAX_DISTANCE as u16 + 1;

/// Too far from every position before the first sweep.
const UNSEEN: u16 = 0x7f7f;

#[derive(Default)]
pub struct Storage(Vec<u16>);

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
    /// What the second table hashes from now on. Links of the wrong kind only lead to poor candidates.
    pub hashes_long: bool,
    linked: usize,
    next_sweep: usize,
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
    /// Chains with from 1 to 3 tables.
    pub fn new(storage: &'a mut Storage, data: &'a [u8], table_count: usize) -> Result<Self> {
        let ring = data.len().clamp(BATCH, MAX_RING).next_power_of_two();
        let heads = ring.min(MAX_HEADS);
        let mut rooms = memory::room(&mut storage.0, table_count * (heads + ring))?.chunks_mut(heads + ring);
        let tables = core::array::from_fn(|_| {
            let (heads, links) = rooms.next().map(|room| room.split_at_mut(heads)).unwrap_or_default();
            heads.fill(UNSEEN);
            Table { heads, links }
        });
        Ok(Self { data, tables, hashes_long: table_count == 3, linked: 0, next_sweep: SWEEP })
    }

    /// Links the positions before `end`, and perhaps more. Returns the first that is not linked.
    #[inline(never)]
    pub fn link_up_to(&mut self, end: usize) -> usize {
        while self.linked < end.min(self.data.len()) {
            let rest = &self.data[self.linked..];
            let mut padded;
            let bytes: &Batch = match rest.first_chunk() {
                Some(bytes) => bytes,
                None => {
                    padded = [0; _];
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            let is_sweep_due = self.linked == self.next_sweep;
            let mut hashes = [[0; _]; _];
            for (index, table) in
                self.tables.iter_mut().take_while(|table| !table.heads.is_empty()).enumerate()
            {
                dispatch(
                    #[inline(always)]
                    || {
                        if is_sweep_due {
                            table.sweep(self.linked as u16);
                        }
                        match (index, self.hashes_long) {
                            (0, _) => hash::<4>(bytes, table.heads.len(), &mut hashes),
                            (1, true) => hash::<LONG>(bytes, table.heads.len(), &mut hashes),
                            _ => hash::<3>(bytes, table.heads.len(), &mut hashes),
                        }
                        table.link(&hashes, self.linked);
                    },
                );
            }
            if is_sweep_due {
                self.next_sweep += SWEEP;
            }
            self.linked += BATCH;
        }
        self.linked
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
    fn link(&mut self, hashes: &Hashes, start: usize) {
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
        let first_reach = start.min(MAX_DISTANCE) as u16;
        for (offset, link) in (0..BATCH as u16).zip(links) {
            let reach = (first_reach + offset).min(MAX_DISTANCE as u16);
            *link = (start as u16 + offset).wrapping_sub(*link).min(reach);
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
