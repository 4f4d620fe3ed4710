//! Copying between two layouts of one shape.

use tinyvec::ArrayVec;

use super::layout::{Axis, Finish, Layout};
use super::transpose::transpose;
use crate::shape::MAX_RANK;

/// Long runs are copied in pieces of about this size when there is a [`Finish`]. A piece and its source must
/// fit a first-level cache together, and shorter ones mean more calls.
const PIECE: usize = 8 << 10;

type Axes = ArrayVec<[Axis; MAX_RANK]>;

/// Both layouts have one shape, and each lies inside its bytes, as its constructor has checked.
pub(super) fn copy(source: &[u8], from: &Layout, target: &mut [u8], to: &Layout, finish: Finish<'_>) {
    if to.shape.contains(&0) {
        return;
    }
    if cfg!(target_os = "none") {
        return copy_plainly(source, from, target, to, finish);
    }
    let size = to.slot_size;
    let mut axes = simplify(from, to);
    // Elements that are adjacent on both sides move as one.
    let run = match axes.last() {
        Some(&Axis { len, from, to }) if from == size && to == size => {
            axes.pop();
            len * size
        }
        _ => size,
    };
    // Runs are adjacent along one axis in the target and along another in the source: each plane of those two
    // is a transposition.
    let row = axes.last().copied().filter(|axis| axis.to == run && matches!(run, 1 | 2 | 4 | 8 | 16));
    if let (Some(row), Some(position)) = (row, axes.iter().position(|axis| axis.from == run)) {
        axes.pop();
        let column = axes.remove(position);
        return walk(&axes, 0, 0, &mut |from, to| {
            transpose(run, &source[from..], &mut target[to..], row, column, finish);
        });
    }
    match (run, finish) {
        (1, None) => copy_runs::<1>(&axes, source, target, run),
        (2, None) => copy_runs::<2>(&axes, source, target, run),
        (4, None) => copy_runs::<4>(&axes, source, target, run),
        (8, None) => copy_runs::<8>(&axes, source, target, run),
        (_, None) => copy_runs::<0>(&axes, source, target, run),
        (_, Some(finish)) => walk(&axes, 0, 0, &mut |from, to| {
            let piece = PIECE.next_multiple_of(size);
            for (target, source) in
                target[to..to + run].chunks_mut(piece).zip(source[from..from + run].chunks(piece))
            {
                target.copy_from_slice(source);
                finish(target);
            }
        }),
    }
}

/// A microcontroller has no cache for sorted axes and tiles to suit, and they would take 6 KiB of its flash.
fn copy_plainly(source: &[u8], from: &Layout, target: &mut [u8], to: &Layout, finish: Finish<'_>) {
    let (adjacent, run) = from.run().min(to.run());
    let outer = &to.shape[..to.shape.len() - adjacent];
    let mut coordinates = [0; MAX_RANK];
    let (mut from_start, mut to_start) = (0, 0);
    'runs: loop {
        let (source, target) = (&source[from_start..][..run], &mut target[to_start..][..run]);
        match (&mut *target, source) {
            // A call of `memcpy` costs more than the elements of most transposed arrays do.
            ([a], &[x]) => *a = x,
            ([a, b], &[x, y]) => (*a, *b) = (x, y),
            ([a, b, c, d], &[x, y, z, w]) => (*a, *b, *c, *d) = (x, y, z, w),
            _ => target.copy_from_slice(source),
        }
        finish.inspect(|finish| finish(target));
        for (axis, &len) in outer.iter().enumerate().rev() {
            let (from_stride, to_stride) = (from.strides[axis], to.strides[axis]);
            if coordinates[axis] + 1 < len {
                coordinates[axis] += 1;
                (from_start, to_start) = (from_start + from_stride, to_start + to_stride);
                continue 'runs;
            }
            coordinates[axis] = 0;
            (from_start, to_start) = (from_start - (len - 1) * from_stride, to_start - (len - 1) * to_stride);
        }
        return;
    }
}

/// `FIXED`, unless 0, equals `run` and makes each copy a single move.
fn copy_runs<const FIXED: usize>(axes: &[Axis], source: &[u8], target: &mut [u8], run: usize) {
    let (inner, outer) = axes.split_last().unwrap_or((&Axis { len: 1, from: 0, to: 0 }, &[]));
    walk(outer, 0, 0, &mut |from, to| {
        let run = if FIXED == 0 { run } else { FIXED };
        for i in 0..inner.len {
            target[to + i * inner.to..][..run].copy_from_slice(&source[from + i * inner.from..][..run]);
        }
    });
}

/// The axes in the target's memory order, without those of length 1, and merged where both sides allow.
fn simplify(from: &Layout, to: &Layout) -> Axes {
    let all = from.axes().zip(&to.strides).map(|((len, from), &to)| Axis { len, from, to });
    let mut sorted: Axes = all.filter(|axis| axis.len > 1).collect();
    sorted.sort_unstable_by_key(|axis| core::cmp::Reverse(axis.to));
    let mut axes = Axes::new();
    for axis in sorted {
        match axes.last_mut() {
            Some(outer) if outer.from == axis.from * axis.len && outer.to == axis.to * axis.len => {
                *outer = Axis { len: outer.len * axis.len, ..axis };
            }
            _ => axes.push(axis),
        }
    }
    axes
}

/// Visits the offsets in the source and in the target of every combination of indices along `axes`.
fn walk(axes: &[Axis], from: usize, to: usize, visit: &mut dyn FnMut(usize, usize)) {
    match axes {
        [] => visit(from, to),
        [axis, rest @ ..] => {
            (0..axis.len).for_each(|i| walk(rest, from + i * axis.from, to + i * axis.to, visit))
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn channels_are_interleaved_and_parted_as_the_plain_copy_does() {
        let invert: &dyn Fn(&mut [u8]) = &|bytes| bytes.iter_mut().for_each(|byte| *byte = !*byte);
        for (size, channels) in [1, 2, 4].into_iter().flat_map(|size| (2..=5).map(move |count| (size, count)))
        {
            for (width, finish) in [(1, None), (7, None), (64, Some(invert)), (203, None)] {
                let source: Vec<u8> =
                    (0..3 * 210 * channels * size).map(|index| (index % 251) as u8).collect();
                let pixels = Layout::contiguous(source.len(), &[3, 210, channels], size).unwrap();
                let planes = Layout::contiguous(source.len(), &[channels, 3, 210], size).unwrap();
                let [pixels, planes] = [pixels, planes.permuted(&[1, 2, 0])]
                    .map(|whole| whole.window(&[0..3, 0..width, 0..channels]).unwrap().0);
                for (from, to) in [(&pixels, &planes), (&planes, &pixels)] {
                    let (mut plain, mut actual) = (vec![0; source.len()], vec![0; source.len()]);
                    copy_plainly(&source, from, &mut plain, to, finish);
                    copy(&source, from, &mut actual, to, finish);
                    assert_eq!(actual, plain, "{from:?} to {to:?}");
                }
            }
        }
    }

    #[test]
    fn a_microcontroller_copies_as_other_cpus_do() {
        let invert: &dyn Fn(&mut [u8]) = &|bytes| bytes.iter_mut().for_each(|byte| *byte = !*byte);
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let regions = [[0..3, 0..4, 0..5], [1..3, 0..4, 0..5], [0..3, 2..3, 0..5], [1..2, 1..4, 2..5]];
        for (size, finish) in
            [1, 2, 3, 4, 8, 40, 1100].into_iter().flat_map(|size| [(size, None), (size, Some(invert))])
        {
            let source: Vec<u8> = (0..60 * size).map(|index| (index % 251) as u8).collect();
            let whole = Layout::contiguous(source.len(), &[3, 4, 5], size).unwrap();
            for (region, order) in regions.iter().flat_map(|region| orders.map(|order| (region, order))) {
                let sparse = whole.window(region).unwrap().0.permuted(&order);
                let dense = Layout::contiguous(sparse.count() * size, &sparse.shape, size).unwrap();
                for (from, to) in [(&sparse, &dense), (&dense, &sparse), (&sparse, &sparse)] {
                    let (mut plain, mut expected) = (vec![0; source.len()], vec![0; source.len()]);
                    copy_plainly(&source, from, &mut plain, to, finish);
                    copy(&source, from, &mut expected, to, finish);
                    assert_eq!(plain, expected, "{from:?} to {to:?}");
                }
            }
        }
    }
}
