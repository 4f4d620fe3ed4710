//! The kernels, written once over a few vector operations.
//!
//! Take `N` vectors as one sequence of bytes. Zipping its first half with its second rotates the bits of
//! every byte's position left by one, and unzipping rotates them right. A position within items is an item
//! number followed by a byte number, and within planes the reverse, so a few rounds turn either into the other.
//!
//! No closure here touches a vector, because one that is not inlined would lose the CPU's features.
#![allow(clippy::needless_range_loop, reason = "loops over zipped iterators are not always unrolled")]

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use zcodecs_simd::{load, store};

use crate::kernels::{Kernels, MAX_PLANES, Scalar};

/// The unit in which vectors are filled from items.
pub const PIECE: usize = MAX_PLANES;

pub trait Vectors: Copy {
    type Vector: Pod;
    const LEN: usize = size_of::<Self::Vector>();
    /// The instructions that `unzip` takes for each one of `zip`. It is 1 if `zip` crosses 16-byte lanes.
    const UNZIP_COST: u32 = 1;
    /// Whether `transpose_bits` works on each run of 8 bytes, rather than on a byte from each vector.
    const TRANSPOSES_RUNS: bool = false;

    /// The bytes of `a` and `b` by turns.
    fn zip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// Undoes `zip`.
    fn unzip(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// In sets of 8 bytes, exchanges bit `j` of byte `k` with bit `k` of byte `j`.
    fn transpose_bits(self, vectors: [Self::Vector; 8]) -> [Self::Vector; 8];

    /// Reads pieces that start `stride` bytes apart, into the order that `zip` takes for one sequence.
    #[inline(always)]
    fn gather<const N: usize>(self, bytes: &[u8], stride: usize) -> [Self::Vector; N] {
        let mut vectors = [Zeroable::zeroed(); N];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = load(&bytes[index * stride..]);
        }
        vectors
    }

    /// Undoes `gather`. Where pieces overlap, the later one stays.
    #[inline(always)]
    fn scatter<const N: usize>(self, vectors: [Self::Vector; N], bytes: &mut [u8], stride: usize) {
        for (index, &vector) in vectors.iter().enumerate() {
            store(&mut bytes[index * stride..], vector);
        }
    }
}

/// `transpose_bits` across vectors, from `swap::<SHIFT>(cpu, a, b, mask)`, which exchanges the bits of `b`
/// under `mask` with the bits of `a` that lie `SHIFT` higher.
macro_rules! transpose_by_swaps {
    ($swap:ident, $cpu:expr, $vectors:expr) => {{
        let mut v = $vectors;
        for k in [0, 2, 4, 6] {
            [v[k], v[k + 1]] = $swap::<1>($cpu, v[k], v[k + 1], 0x55);
        }
        for k in [0, 1, 4, 5] {
            [v[k], v[k + 2]] = $swap::<2>($cpu, v[k], v[k + 2], 0x33);
        }
        for k in [0, 1, 2, 3] {
            [v[k], v[k + 4]] = $swap::<4>($cpu, v[k], v[k + 4], 0x0f);
        }
        v
    }};
}
pub(super) use transpose_by_swaps;

/// Implements [`Kernels`] for a token, by compiling this module's functions with its features. Methods of
/// its own may follow the token.
macro_rules! compile_kernels {
    ($token:ident $(, $own:item)*) => {
        compile_kernels! {
            $token [$($own)*]:
            split_bytes(items: &[u8], item_size: usize, planes: &mut [&mut [u8]])
            join_bytes(planes: &[&[u8]], items: &mut [u8], item_size: usize)
            split_bits(plane: &[u8], rows: &mut [u8], pitch: usize)
            join_bits(rows: &[u8], pitch: usize, plane: &mut [u8])
        }
    };
    ($token:ident [$($own:item)*]: $($name:ident($($argument:ident: $type:ty),+))+) => {
        impl crate::kernels::Kernels for $token {$($own)* $(
            fn $name(&self, $($argument: $type),+) {
                zcodecs_simd::kernel! {
                    fn compiled(cpu: $token, $($argument: $type),+) {
                        super::vectors::$name(cpu, $($argument),+)
                    }
                }
                compiled(*self, $($argument),+)
            }
        )+}
    };
}
pub(super) use compile_kernels;

#[inline(always)]
pub fn zip_round<C: Vectors, const N: usize>(cpu: C, vectors: [C::Vector; N]) -> [C::Vector; N] {
    let mut zipped = vectors;
    for pair in 0..N / 2 {
        [zipped[2 * pair], zipped[2 * pair + 1]] = cpu.zip(vectors[pair], vectors[pair + N / 2]);
    }
    zipped
}

#[inline(always)]
fn unzip_round<C: Vectors, const N: usize>(cpu: C, vectors: [C::Vector; N]) -> [C::Vector; N] {
    let mut unzipped = vectors;
    for pair in 0..N / 2 {
        [unzipped[pair], unzipped[pair + N / 2]] = cpu.unzip(vectors[2 * pair], vectors[2 * pair + 1]);
    }
    unzipped
}

/// From a vector of each plane to items of `N` bytes.
#[inline(always)]
pub fn interleave<C: Vectors, const N: usize>(cpu: C, mut vectors: [C::Vector; N]) -> [C::Vector; N] {
    for _ in 0..N.ilog2() {
        vectors = zip_round(cpu, vectors);
    }
    vectors
}

/// From items of `N` bytes to a vector of each plane.
#[inline(always)]
pub fn deinterleave<C: Vectors, const N: usize>(cpu: C, mut vectors: [C::Vector; N]) -> [C::Vector; N] {
    // Rotating left by the bits of the item number does as well as rotating right by those of the byte number.
    if N.ilog2() * C::UNZIP_COST > PIECE.ilog2() {
        for _ in 0..PIECE.ilog2() {
            vectors = zip_round(cpu, vectors);
        }
    } else {
        for _ in 0..N.ilog2() {
            vectors = unzip_round(cpu, vectors);
        }
    }
    vectors
}

/// Covers `count` items, at least a vector's worth, with runs of whole vectors. The first and the last overlap
/// the middle one, so that its stores are aligned and no items are left over. Each item puts `size` bytes
/// into `target`.
#[inline(always)]
fn runs<C: Vectors>(count: usize, target: &[u8], size: usize) -> [Range<usize>; 3] {
    // An extra step does not pay in a short run.
    let start = if count >= 16 * C::LEN { target.as_ptr().addr().wrapping_neg() % C::LEN / size } else { 0 };
    let end = count - (count - start) % C::LEN;
    [
        0..if start > 0 { C::LEN } else { 0 },
        start..end,
        if end < count { count - C::LEN } else { count }..count,
    ]
}

/// Where vectors start that cover `count` items, at least a vector's worth or none. The last may overlap.
#[inline(always)]
fn starts<C: Vectors>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(C::LEN)).map(move |index| (index * C::LEN).min(count - C::LEN))
}

/// How many of the first `count` items start a whole piece within `len` bytes, or 0 if they fill no vector.
#[inline(always)]
fn items_with_piece<C: Vectors>(count: usize, len: usize, item_size: usize) -> usize {
    let count = count.min((len + item_size).saturating_sub(PIECE) / item_size);
    if count < C::LEN { 0 } else { count }
}

#[inline(always)]
pub fn split_bytes<C: Vectors>(cpu: C, items: &[u8], item_size: usize, planes: &mut [&mut [u8]]) {
    let count = planes[0].len();
    match item_size {
        2 if count >= C::LEN => split_packed::<C, 2>(cpu, items, planes),
        4 if count >= C::LEN => split_packed::<C, 4>(cpu, items, planes),
        8 if count >= C::LEN => split_packed::<C, 8>(cpu, items, planes),
        16 if count >= C::LEN => split_packed::<C, 16>(cpu, items, planes),
        _ => {
            let count = items_with_piece::<C>(count, items.len(), item_size);
            for start in starts::<C>(count) {
                let vectors = deinterleave(cpu, cpu.gather::<PIECE>(&items[start * item_size..], item_size));
                for (plane, &vector) in planes.iter_mut().zip(&vectors) {
                    store(&mut plane[start..], vector);
                }
            }
            Scalar::split_bytes_from(count, items, item_size, planes);
        }
    }
}

#[inline(always)]
pub fn join_bytes<C: Vectors>(cpu: C, planes: &[&[u8]], items: &mut [u8], item_size: usize) {
    let count = planes[0].len();
    match item_size {
        2 if count >= C::LEN => join_packed::<C, 2>(cpu, planes, items),
        4 if count >= C::LEN => join_packed::<C, 4>(cpu, planes, items),
        8 if count >= C::LEN => join_packed::<C, 8>(cpu, planes, items),
        16 if count >= C::LEN => join_packed::<C, 16>(cpu, planes, items),
        _ => {
            let count = items_with_piece::<C>(count, items.len(), item_size);
            let mut vectors = [Zeroable::zeroed(); PIECE];
            for start in starts::<C>(count) {
                for (plane, vector) in planes.iter().zip(&mut vectors) {
                    *vector = load(&plane[start..]);
                }
                cpu.scatter(interleave(cpu, vectors), &mut items[start * item_size..], item_size);
            }
            Scalar::join_bytes_from(count, planes, items, item_size);
        }
    }
}

/// `split_bytes` where whole items make up a piece.
#[inline(always)]
fn split_packed<C: Vectors, const N: usize>(cpu: C, items: &[u8], planes: &mut [&mut [u8]]) {
    let count = planes[0].len();
    // Cut to a length that the compiler can see they share, so that one check serves all.
    let mut cut: [&mut [u8]; N] = core::array::from_fn(|_| Default::default());
    for (index, plane) in planes[..N].iter_mut().enumerate() {
        cut[index] = &mut plane[..count];
    }
    for run in runs::<C>(count, cut[0], 1) {
        let items = items[run.start * N..run.end * N].chunks_exact(N * C::LEN);
        for (index, items) in items.enumerate() {
            let start = run.start + index * C::LEN;
            let vectors = deinterleave(cpu, cpu.gather::<N>(items, PIECE));
            for plane in 0..N {
                store(&mut cut[plane][start..start + C::LEN], vectors[plane]);
            }
        }
    }
}

#[inline(always)]
fn join_packed<C: Vectors, const N: usize>(cpu: C, planes: &[&[u8]], items: &mut [u8]) {
    let count = planes[0].len();
    let mut cut = [&[][..]; N];
    for plane in 0..N {
        cut[plane] = &planes[plane][..count];
    }
    for run in runs::<C>(count, items, N) {
        let items = &mut items[run.start * N..run.end * N];
        let mut cut = cut;
        for plane in 0..N {
            cut[plane] = &cut[plane][run.start..][..items.len() / N];
        }
        for start in (0..items.len() / N / C::LEN).map(|index| index * C::LEN) {
            let items = &mut items[start * N..][..N * C::LEN];
            let mut vectors = [Zeroable::zeroed(); N];
            for plane in 0..N {
                vectors[plane] = load(&cut[plane][start..start + C::LEN]);
            }
            cpu.scatter(interleave(cpu, vectors), items, PIECE);
        }
    }
}

#[inline(always)]
pub fn split_bits<C: Vectors>(cpu: C, plane: &[u8], rows: &mut [u8], pitch: usize) {
    let count = plane.len() / 8;
    if count < C::LEN {
        return Scalar.split_bits(plane, rows, pitch);
    }
    let (mut rest, mut rows): (_, [&mut [u8]; 8]) = (rows, Default::default());
    for row in &mut rows[..7] {
        let whole;
        (whole, rest) = rest.split_at_mut(pitch);
        *row = &mut whole[..count];
    }
    rows[7] = &mut rest[..count];
    for start in starts::<C>(count) {
        let bytes = cpu.gather::<8>(&plane[start * 8..][..8 * C::LEN], PIECE);
        let vectors = match C::TRANSPOSES_RUNS {
            true => deinterleave(cpu, cpu.transpose_bits(bytes)),
            false => cpu.transpose_bits(deinterleave(cpu, bytes)),
        };
        for row in 0..8 {
            store(&mut rows[row][start..], vectors[row]);
        }
    }
}

#[inline(always)]
pub fn join_bits<C: Vectors>(cpu: C, rows: &[u8], pitch: usize, plane: &mut [u8]) {
    let count = plane.len() / 8;
    if count < C::LEN {
        return Scalar.join_bits(rows, pitch, plane);
    }
    let (mut rest, mut rows) = (rows, [&[][..]; 8]);
    for row in &mut rows[..7] {
        let whole;
        (whole, rest) = rest.split_at(pitch);
        *row = &whole[..count];
    }
    rows[7] = &rest[..count];
    for start in starts::<C>(count) {
        let mut vectors = [Zeroable::zeroed(); 8];
        for row in 0..8 {
            vectors[row] = load(&rows[row][start..]);
        }
        let bytes = match C::TRANSPOSES_RUNS {
            true => cpu.transpose_bits(interleave(cpu, vectors)),
            false => interleave(cpu, cpu.transpose_bits(vectors)),
        };
        cpu.scatter(bytes, &mut plane[start * 8..][..8 * C::LEN], PIECE);
    }
}
