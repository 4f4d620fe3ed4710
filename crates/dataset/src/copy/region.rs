//! Boxes in an array, and cutting them along a grid.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::json::{Value, json};
use zcodecs_metadata::{ChunkGrid, Edges};

/// A half-open range along each axis.
pub type Region = Vec<Range<u64>>;

/// Work on absent chunks is accepted up to this multiple of the work on stored ones.
pub(crate) const MAX_EMPTINESS: u64 = 4;

/// All of an array of `shape`.
pub fn whole(shape: &[u64]) -> Region {
    shape.iter().map(|&len| 0..len).collect()
}

/// The length along each axis.
pub fn shape_of(region: &[Range<u64>]) -> Vec<u64> {
    region.iter().map(|range| range.end - range.start).collect()
}

/// The number of elements. It saturates.
pub fn element_count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &len| count.saturating_mul(len))
}

pub(crate) fn volume(region: &[Range<u64>]) -> u64 {
    region.iter().fold(1, |count, range| count.saturating_mul(range.end - range.start))
}

/// The elements in all of `regions`. It saturates.
pub(crate) fn total_volume(regions: &[Region]) -> u64 {
    regions.iter().map(|region| volume(region)).fold(0, u64::saturating_add)
}

/// Where `a` and `b` meet, counted from the corner of `a`, which fits in memory.
pub(crate) fn overlap(a: &[Range<u64>], b: &[Range<u64>]) -> Option<Vec<Range<usize>>> {
    let axes = || a.iter().zip(b);
    let window = |(a, b): (&Range<u64>, &Range<u64>)| {
        (a.start.max(b.start) - a.start) as usize..(a.end.min(b.end) - a.start) as usize
    };
    axes().all(|(a, b)| a.start < b.end && b.start < a.end).then(|| axes().map(window).collect())
}

/// A region, and the only parts of it that hold more than the fill value, if those are known.
#[derive(Clone, Debug)]
pub(crate) struct Area {
    pub region: Region,
    pub stored: Option<Vec<Region>>,
}

impl Area {
    pub fn to_json(&self) -> Value {
        let ends = |region: &Region| Vec::from_iter(region.iter().map(|range| [range.start, range.end]));
        json!({ "region": ends(&self.region), "stored": self.stored.as_ref().map(|parts| Vec::from_iter(parts.iter().map(ends))) })
    }

    pub fn from_json(value: &Value) -> Option<Self> {
        let region = |value: &Value| -> Option<Region> {
            value.as_array()?.iter().map(|ends| Some(ends[0].as_u64()?..ends[1].as_u64()?)).collect()
        };
        let stored = value["stored"].as_array().map(|parts| parts.iter().filter_map(region).collect());
        Some(Self { region: region(&value["region"])?, stored })
    }

    /// Cuts it along `grid` into areas of about `shape`. A dense area's come in C order.
    pub fn cut<'a>(&self, shape: &'a [u64], grid: &'a ChunkGrid) -> impl Iterator<Item = Self> + use<'a> {
        let sparse =
            self.stored.as_ref().map(|parts| cover(&self.region, parts.clone(), shape, grid.edges()));
        let dense = sparse.is_none().then(|| tiles(self.region.clone(), shape, grid.edges()));
        let dense = dense.into_iter().flatten().map(|region| Self { region, stored: None });
        sparse.into_iter().flatten().chain(dense)
    }
}

fn cell(edges: &Edges, index: u64) -> Range<u64> {
    let cell = edges.locate(index);
    cell.start..cell.start.saturating_add(cell.len)
}

fn tiles(region: Region, shape: &[u64], edges: &[Edges]) -> impl Iterator<Item = Region> {
    let is_empty = region.iter().any(Range::is_empty);
    let ends: Vec<_> = region.iter().map(|range| range.end).collect();
    let from = move |axis: usize, start: u64| match start.saturating_add(shape[axis]) {
        end if end >= ends[axis] => start..ends[axis],
        end => start..cell(&edges[axis], end).start.max(cell(&edges[axis], start).end).min(ends[axis]),
    };
    let first: Region = region.iter().enumerate().map(|(axis, range)| from(axis, range.start)).collect();
    core::iter::successors((!is_empty).then(|| first.clone()), move |tile| {
        let axis = (0..tile.len()).rfind(|&axis| tile[axis].end < region[axis].end)?;
        Some([&tile[..axis], &[from(axis, tile[axis].end)], &first[axis + 1..]].concat())
    })
}

/// Areas of whole cells within `region` that together cover `parts` and little else, found by halving.
fn cover(region: &[Range<u64>], parts: Vec<Region>, shape: &[u64], edges: &[Edges]) -> Vec<Area> {
    let widen = |part: &Region| -> Region {
        let axis = |((range, edges), limit): ((&Range<u64>, _), &Range<u64>)| {
            cell(edges, range.start).start.max(limit.start)..cell(edges, range.end - 1).end.min(limit.end)
        };
        part.iter().zip(edges).zip(region).map(axis).collect()
    };
    let (mut pending, mut areas, ones) = (alloc::vec![parts], Vec::new(), alloc::vec![1; shape.len()]);
    while let Some(parts) = pending.pop() {
        let Some(hull) = hull(&parts).as_ref().map(widen) else { continue };
        let is_sparse = || {
            parts.iter().map(|part| volume(&widen(part))).fold(0, u64::saturating_add)
                < volume(&hull) / MAX_EMPTINESS
        };
        let cut = middle(&hull, shape, edges).or_else(|| middle(&hull, &ones, edges).filter(|_| is_sparse()));
        let Some((axis, position)) = cut else {
            areas.push(Area { region: hull, stored: Some(parts) });
            continue;
        };
        for side in [position..u64::MAX, 0..position] {
            let clip = |part: &Region| {
                let range = part[axis].start.max(side.start)..part[axis].end.min(side.end);
                (!range.is_empty()).then(|| [&part[..axis], &[range], &part[axis + 1..]].concat())
            };
            pending.push(parts.iter().filter_map(clip).collect());
        }
    }
    areas
}

/// The smallest region that holds all of `parts`.
fn hull(parts: &[Region]) -> Option<Region> {
    let mut hull = parts.first()?.clone();
    for part in parts {
        for (whole, range) in hull.iter_mut().zip(part) {
            *whole = whole.start.min(range.start)..whole.end.max(range.end);
        }
    }
    Some(hull)
}

/// The axis along which `region` spans the most tiles of `shape`, and the edge of a cell that about halves it.
fn middle(region: &[Range<u64>], shape: &[u64], edges: &[Edges]) -> Option<(usize, u64)> {
    let cut = |axis: usize| {
        let (range, len) = (&region[axis], shape[axis]);
        let count = range.end.div_ceil(len) - range.start / len;
        let position = cell(&edges[axis], (range.start / len + count / 2) * len).start;
        let position = position.max(cell(&edges[axis], range.start).end);
        (count > 1 && position < range.end).then_some((count, axis, position))
    };
    (0..region.len()).filter_map(cut).max().map(|(_, axis, position)| (axis, position))
}
