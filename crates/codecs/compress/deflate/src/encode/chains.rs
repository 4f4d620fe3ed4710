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
    quads: Table<'a>,
    /// Strings of 3 bytes or of [`LONG`], whichever suits the data. It is empty at levels that do without.
    others: Table<'a>,
    /// Which of the two is hashed from now on. Links of the wrong kind only lead to poor candidates.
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
    pub fn new(storage: &'a mut Storage, data: &'a [u8], with_others: bool) -> Result<Self> {
        let ring = data.len().clamp(BATCH, MAX_RING).next_power_of_two();
        let (heads, tables) = (ring.min(MAX_HEADS), 1 + usize::from(with_others));
        let (all_heads, links) =
            memory::room(&mut storage.0, tables * (heads + ring))?.split_at_mut(tables * heads);
        all_heads.fill(UNSEEN);
        let (heads, links) = (all_heads.split_at_mut(heads), links.split_at_mut(ring));
        let (quads, others) =
            (Table { heads: heads.0, links: links.0 }, Table { heads: heads.1, links: links.1 });
        Ok(Self { data, quads, others, hashes_long: false, linked: 0, next_sweep: SWEEP })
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
            dispatch(
                #[inline(always)]
                || {
                    if self.linked == self.next_sweep {
                        self.quads.sweep(self.linked as u16);
                        self.others.sweep(self.linked as u16);
                        self.next_sweep += SWEEP;
                    }
                    let mut hashes = [[0; _]; _];
                    hash::<4>(bytes, self.quads.heads.len(), &mut hashes);
                    self.quads.link(&hashes, self.linked);
                    match (self.others.heads.len(), self.hashes_long) {
                        (0, _) => return,
                        (heads, true) => hash::<LONG>(bytes, heads, &mut hashes),
                        (heads, false) => hash::<3>(bytes, heads, &mut hashes),
                    }
                    self.others.link(&hashes, self.linked);
                },
            );
            self.linked += BATCH;
        }
        self.linked
    }

    #[inline(always)]
    pub fn quads(&self) -> Links<'_> {
        assert!(!self.quads.links.is_empty());
        Links(self.quads.links)
    }

    #[inline(always)]
    pub fn others(&self) -> Links<'_> {
        assert!(!self.others.links.is_empty());
        Links(self.others.links)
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
