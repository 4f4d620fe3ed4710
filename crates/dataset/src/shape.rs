//! The shape of chunks or shards, as a person types it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::str::FromStr;

use zcodecs_core::{Error, Result};
use zcodecs_metadata::Edges;

use crate::usage;

/// Such as `64,64`, `time=all,lat=5`, `4MiB` or `time=all,4MiB`.
///
/// Lengths that vary along an axis are joined with `+`, and `LENGTH*COUNT` repeats one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    by_position: Option<Vec<Length>>,
    by_name: Vec<(String, Length)>,
    /// What the dimensions that have no length are to make up.
    bytes: Option<u64>,
}

/// `None` is the whole axis.
type Length = Option<Edges>;

fn length(text: &str) -> Result<Length> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("all") || text == "-1" {
        return Ok(None);
    }
    let run = |run: &str| {
        let (len, count) = run.split_once('*').unwrap_or((run, "1"));
        len.trim().parse().ok().zip(count.trim().parse().ok())
    };
    let runs: Option<Vec<_>> = text.split('+').map(run).collect();
    let runs = runs.ok_or_else(|| usage(format!("`{text}` is not a length such as 64, all or 31+28+31")))?;
    if text.contains(['+', '*']) { Edges::from_runs(runs) } else { Edges::regular(runs[0].0) }.map(Some)
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut shape, mut lengths) = (Self::default(), Vec::new());
        for item in text.split_terminator(',').map(str::trim) {
            if let Some((name, len)) = item.rsplit_once('=') {
                if shape.names().any(|other| other == name.trim()) {
                    return Err(usage(format!("`{}` is named twice", name.trim())));
                }
                shape.by_name.push((name.trim().into(), length(len)?));
            } else if item.ends_with(['b', 'B']) {
                let size = item
                    .parse::<bytesize::ByteSize>()
                    .ok()
                    .filter(|size| size.0 > 0 && shape.bytes.is_none());
                shape.bytes =
                    Some(size.ok_or_else(|| usage(format!("`{item}` is not one size such as 4MiB")))?.0);
            } else {
                lengths.extend(item.split(['x', 'X']).map(length).collect::<Result<Vec<_>>>()?);
            }
        }
        if shape == Self::default() {
            shape.by_position = Some(lengths);
        } else if !lengths.is_empty() {
            return Err(usage("give the lengths either all by position or all by name"));
        }
        Ok(shape)
    }
}

impl Shape {
    /// The dimensions that it names.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.iter().map(|(name, _)| &**name)
    }

    /// How many axes an array must have, if the lengths go by position.
    pub(crate) fn rank(&self) -> Option<usize> {
        self.by_position.as_ref().map(Vec::len)
    }

    /// Whether it says anything about an array of `rank` axes with these dimension `names`.
    pub(crate) fn concerns(&self, rank: usize, names: &[Option<String>]) -> bool {
        self.rank() == Some(rank)
            || (self.bytes.is_some() && rank > 0)
            || names.iter().flatten().any(|name| self.names().any(|own| own == name))
    }

    /// The lengths along each axis of an array of `extents`, where those that it leaves open are from `old`.
    ///
    /// A size is made up of cells of the shape `unit`.
    pub(crate) fn edges(
        &self,
        extents: &[u64],
        names: &[Option<String>],
        old: &[Edges],
        unit: &[usize],
        item_bytes: u64,
    ) -> Result<Vec<Edges>> {
        if let Some(rank) = self.rank().filter(|&rank| rank != extents.len()) {
            return Err(usage(format!("has {rank} lengths, and the array has {} axes", extents.len())));
        }
        let given = |axis: usize| {
            let named = || {
                self.by_name.iter().find(|(name, _)| names.get(axis).and_then(Option::as_ref) == Some(name))
            };
            self.by_position.as_ref().map(|lengths| &lengths[axis]).or_else(|| named().map(|(_, len)| len))
        };
        let extent = |axis: usize| usize::try_from(extents[axis].max(1)).unwrap_or(usize::MAX);
        let along = |axis: usize| match given(axis) {
            Some(Some(edges)) => Ok(edges.clone()),
            Some(None) => Edges::regular(extent(axis)),
            None => Ok(old[axis].clone()),
        };
        let mut edges: Vec<_> = (0..extents.len()).map(along).collect::<Result<_>>()?;
        let Some(bytes) = self.bytes else { return Ok(edges) };

        // The open axes are cut into ever more equal parts, the longest first, so chunks tend to cubes that fit the array.
        let open: Vec<_> = (0..extents.len()).filter(|&axis| given(axis).is_none()).collect();
        let longest = |edges: &Edges| edges.runs().map(|(len, _)| len).max().unwrap_or(1);
        let mut lens: Vec<_> = edges.iter().map(longest).collect();
        open.iter()
            .for_each(|&axis| lens[axis] = extent(axis).div_ceil(unit[axis]).saturating_mul(unit[axis]));
        while lens.iter().fold(item_bytes, |size, &len| size.saturating_mul(len as u64)) > bytes
            && let Some(&axis) =
                open.iter().rev().filter(|&&axis| lens[axis] > unit[axis]).max_by_key(|&&axis| lens[axis])
        {
            let (cells, now) = (extent(axis).div_ceil(unit[axis]), lens[axis] / unit[axis]);
            // At least a sixteenth goes each time, so that an axis of any length takes few turns.
            lens[axis] = cells.div_ceil(cells.div_ceil(now - now.div_ceil(16))) * unit[axis];
        }
        for axis in open {
            edges[axis] = Edges::regular(lens[axis])?;
        }
        Ok(edges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lens(text: &str, extents: [u64; 3], unit: [usize; 3]) -> Vec<usize> {
        let (names, old) = (
            ["time", "lat", "x"].map(|name| Some(name.into())),
            [7, 8, 9].map(|len| Edges::regular(len).unwrap()),
        );
        let edges = text.parse::<Shape>().unwrap().edges(&extents, &names, &old, &unit, 4).unwrap();
        edges.iter().map(|edges| edges.regular_len().unwrap()).collect()
    }

    #[test]
    fn lengths_go_by_position_name_or_size() {
        assert_eq!(lens("2x3,ALL", [24, 30, 40], [1; 3]), [2, 3, 40]);
        assert_eq!(lens(" x = 5, time=all,depth=2", [24, 30, 40], [1; 3]), [24, 8, 5]);
        assert_eq!(lens("4MiB", [24, 30, 40], [1; 3]), [24, 30, 40]);
        assert_eq!(lens("time=all,4kib", [256, 30, 40], [1; 3]), [256, 2, 2]);
        assert_eq!(lens("1B", [24, 30, 40], [5, 5, 7]), [5, 5, 7]);
        for extents in [[8760, 721, 1440], [1 << 40, 1, 3], [3, 1 << 20, 1 << 20]] {
            let bytes = 4 * lens("4 MiB", extents, [1; 3]).iter().product::<usize>();
            assert!((2 << 20..=4 << 20).contains(&bytes), "{extents:?}: {bytes}");
        }
    }

    #[test]
    fn nonsense_is_named() {
        for (text, cause) in [
            ("time=0", "1 or more"),
            ("a=1,a=2", "twice"),
            ("3,a=2", "by position"),
            ("4XB", "4XB"),
            ("a=b", "`b`"),
        ] {
            assert!(format!("{}", text.parse::<Shape>().unwrap_err()).contains(cause), "{text}");
        }
    }
}
