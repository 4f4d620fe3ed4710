//! The inverse of the Burrows-Wheeler transform (2.2.1.2).
//!
//! The text is one long walk through a table, and each step misses the cache. To overlap the misses, several
//! lanes walk at once, each from one marked row to the next, and their stretches are put in order afterwards.

use alloc::vec::Vec;

use zcodecs_kernels::memory;
use zcodecs_stream::Fault;

use crate::format::counts_to_starts;

/// About as many misses as a core keeps in flight, and few enough for its registers.
const LANES: usize = 8;
/// Rows that are a multiple of this are marked. Closer marks mispredict more branches, and wider ones leave more to
/// the single walk at the end.
const SPACING: usize = 256;

#[derive(Default)]
pub struct Unsorter {
    /// For each row, the row of the next rotation, above the row's first byte.
    links: Vec<u32>,
    /// For each marked row: where its stretch starts among the woven bytes, its length, and the row after it.
    stretches: Vec<[u32; 3]>,
}

impl Unsorter {
    /// Fills `text`, whose own rotation is row `origin`, from as many bytes of `column`, which are overwritten.
    /// Memory follows the whole of `column`, so that it does not depend on the content.
    pub fn unsort(&mut self, column: &mut [u8], origin: usize, text: &mut [u8]) -> Result<(), Fault> {
        let len = text.len();
        let links = &mut memory::room(&mut self.links, column.len())?[..len];
        let stretches = memory::room(&mut self.stretches, column.len().div_ceil(SPACING))?;
        let stretches = &mut stretches[..len.div_ceil(SPACING)];
        let column = &mut column[..len];
        link(column, links);
        weave(links, stretches, column);

        // A periodic text has several cycles. The walk then goes round one of them more than once.
        let (mut row, mut done) = (origin, 0);
        while done < len {
            let [start, count, next] = stretches[row / SPACING].map(|field| field as usize);
            if row % SPACING == 0 && count != 0 {
                let count = count.min(len - done);
                let woven = column[start..].chunks(LANES);
                text[done..done + count].iter_mut().zip(woven).for_each(|(to, from)| *to = from[0]);
                (row, done) = (next, done + count);
            } else {
                text[done] = links[row] as u8;
                (row, done) = (links[row] as usize >> 8, done + 1);
            }
        }
        Ok(())
    }
}

fn link(column: &[u8], links: &mut [u32]) {
    // The two halves have counters of their own, since a run of one byte would wait on a single one.
    let (front, back) = column.split_at(column.len() / 2);
    let (mut front_rows, mut back_rows) = ([0; 256], [0; 256]);
    let odd = back.get(front.len()).map(|&byte| usize::from(byte));
    for (&a, &b) in front.iter().zip(back) {
        front_rows[usize::from(a)] += 1;
        back_rows[usize::from(b)] += 1;
    }
    odd.inspect(|&byte| back_rows[byte] += 1);
    back_rows.iter_mut().zip(&front_rows).for_each(|(total, front)| *total += front);
    counts_to_starts(&mut back_rows);
    for (front, back) in front_rows.iter_mut().zip(&mut back_rows) {
        (*front, *back) = (*back, *back + *front);
    }

    let mut place = |rows: &mut [u32; 256], index: usize, byte: usize| {
        links[rows[byte] as usize] = (index << 8 | byte) as u32;
        rows[byte] += 1;
    };
    for (index, (&a, &b)) in front.iter().zip(back).enumerate() {
        place(&mut front_rows, index, usize::from(a));
        place(&mut back_rows, front.len() + index, usize::from(b));
    }
    odd.inspect(|&byte| place(&mut back_rows, column.len() - 1, byte));
}

/// Walks until the marked rows run out, with the lanes' bytes side by side in `woven`. Unfinished stretches
/// keep a length of 0. The links are a permutation, so no row is walked twice and `woven` has room.
fn weave(links: &[u32], stretches: &mut [[u32; 3]], woven: &mut [u8]) {
    stretches.fill([0; 3]);
    if stretches.len() <= LANES {
        return;
    }
    let mut owners: [usize; LANES] = core::array::from_fn(|lane| lane);
    let mut starts = owners;
    let mut rows = owners.map(|mark| mark * SPACING);
    let mut unwalked = LANES;
    for (step, bytes) in woven.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        for lane in 0..LANES {
            let link = links[rows[lane]];
            bytes[lane] = link as u8;
            rows[lane] = link as usize >> 8;
            if rows[lane] % SPACING == 0 {
                core::hint::cold_path();
                let end = (step + 1) * LANES + lane;
                let stretch = [starts[lane], (end - starts[lane]) / LANES, rows[lane]];
                stretches[owners[lane]] = stretch.map(|field| field as u32);
                if unwalked == stretches.len() {
                    return;
                }
                (owners[lane], starts[lane], rows[lane]) = (unwalked, end, unwalked * SPACING);
                unwalked += 1;
            }
        }
    }
}
