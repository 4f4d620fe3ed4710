//! Whether two datasets mean the same, whatever their formats, chunks and codecs.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::fmt;
use core::ops::{ControlFlow, Range};

use zcodecs_array::Store;
use zcodecs_core::json::{Value, json};
use zcodecs_core::{ArrayView, ArrayViewMut, Registry, Result, Scratch};
use zcodecs_metadata::ArrayMetadata;

use crate::bits::bits_of;
use crate::conventions::{self, Description, xarray};
use crate::copy::{Area, Grain, Host, Writer};
use crate::guard::{Change, Changed, Guard, place};
use crate::survey::Survey;
use crate::task_list::{self, Kind};
use crate::tolerance::{MAX_ERROR, tolerance_of};
use crate::{Node, Rule, Step, StoredArray};

/// One way in which two datasets differ.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The array or group.
    pub path: String,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    /// In the metadata: a word for programs, and a sentence for people.
    Metadata(&'static str, String),
    Values(Changes),
}

impl Difference {
    /// With `path`, `kind` and `message`, and for values `count`, `masks`, `first` and `largest`.
    pub fn to_json(&self) -> Value {
        let (kind, mut report) = match &self.what {
            What::Metadata(kind, _) => (*kind, json!({})),
            What::Values(changes) => ("values", changes.to_json()),
        };
        (report["path"], report["kind"], report["message"]) =
            (self.path.clone().into(), kind.into(), format!("{self}").into());
        report
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", if self.path.is_empty() { "/" } else { &self.path })?;
        let changes = match &self.what {
            What::Metadata(_, message) => return f.write_str(message),
            What::Values(changes) => changes,
        };
        write!(
            f,
            "{} {}",
            changes.count,
            if changes.count == 1 { "value differs" } else { "values differ" }
        )?;
        if changes.masks > 0 {
            write!(f, " ({} missing on one side)", changes.masks)?;
        }
        if let Some((place, old, new)) = &changes.first {
            write!(f, "; the first is at {place:?}, {old} against {new}")?;
        }
        changes
            .largest
            .as_ref()
            .map_or(Ok(()), |(error, place)| write!(f, "; the largest error is {error}, at {place:?}"))
    }
}

/// The values of an array that differ by more than they may.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    count: u64,
    /// Those that are missing on one side.
    masks: u64,
    /// The first in C order, with both values.
    first: Option<(Vec<u64>, String, String)>,
    /// The largest finite error, in stored units.
    largest: Option<(f64, Vec<u64>)>,
}

impl Changes {
    pub fn in_area<A: Store, B: Store<Error = A::Error>>(
        a: &StoredArray<'_, A>,
        b: &StoredArray<'_, B>,
        area: Area,
        guard: &Guard,
        host: &mut dyn Host<A::Error>,
        scratch: &mut Scratch,
    ) -> Result<Self, A::Error> {
        let mut all = Self::default();
        let compare: Writer<'_, _> = &mut |block, values, scratch| {
            ArrayViewMut::with_temporary(values.shape(), values.item_size(), scratch, |other, scratch| {
                b.read(block, other, scratch)?;
                all.merge(Self::in_block(block, values, &other.as_view(), guard));
                Ok(())
            })
        };
        a.plan(area, Grain::of_array(b.metadata)?)?.run(
            &mut |block, values, scratch| a.read(block, values, scratch),
            compare,
            host,
            scratch,
        )?;
        Ok(all)
    }

    fn in_block<'a>(block: &[Range<u64>], a: &ArrayView<'a>, b: &ArrayView<'a>, guard: &Guard) -> Self {
        let (mut changes, mut largest) = (Self::default(), (0.0, 0));
        let ControlFlow::Continue(()) = guard.for_each_change(a, b, |Changed { index, change, old, new }| {
            changes.count += 1;
            changes.masks += u64::from(matches!(change, Change::NoLongerMissing | Change::NowMissing));
            changes.first.get_or_insert_with(|| (place(block, index), guard.show(old), guard.show(new)));
            let error =
                if change == Change::TooFar { guard.distance(bits_of(old), bits_of(new)) } else { 0.0 };
            if error > largest.0 && error.is_finite() {
                largest = (error, index);
            }
            ControlFlow::<Infallible>::Continue(())
        });
        Self { largest: (largest.0 > 0.0).then(|| (largest.0, place(block, largest.1))), ..changes }
    }

    fn merge(&mut self, other: Self) {
        (self.count, self.masks) = (self.count + other.count, self.masks + other.masks);
        self.first = self.first.take().into_iter().chain(other.first).min();
        let largest = self.largest.take().into_iter().chain(other.largest);
        self.largest = largest.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    }

    pub fn to_json(&self) -> Value {
        json!({
            "count": self.count,
            "masks": self.masks,
            "first": self.first.as_ref().map(|(place, a, b)| json!({ "at": place, "a": a, "b": b })),
            "largest": self.largest.as_ref().map(|(error, place)| json!({ "at": place, "error": error })),
        })
    }

    fn from_json(value: &Value) -> Self {
        let place = |value: &Value| {
            value["at"].as_array().map(|place| place.iter().filter_map(Value::as_u64).collect())
        };
        let text = |key: &str| value["first"][key].as_str().unwrap_or_default().into();
        Self {
            count: value["count"].as_u64().unwrap_or(0),
            masks: value["masks"].as_u64().unwrap_or(0),
            first: place(&value["first"]).map(|place| (place, text("a"), text("b"))),
            largest: value["largest"]["error"].as_f64().zip(place(&value["largest"])),
        }
    }
}

/// How far the values of the second dataset may be from the first's.
#[derive(Clone, Copy, Debug)]
pub enum Bounds<'a> {
    /// As each rule's `max_error` says. A group's coordinates, times and labels must be exact.
    Rules(&'a [Rule]),
    /// As the first dataset's copy allowed.
    Copy(&'a [Step<'a>]),
}

/// Opens the array of the node at an index.
pub type Opener<'o, 'a, S> =
    &'o mut dyn FnMut(usize, &mut Scratch) -> Result<StoredArray<'a, S>, <S as Store>::Error>;

/// Compares the members, values, masks, dimension names and attributes of two datasets, in bounded memory.
///
/// All NaNs are one value, and so are 0 and -0.
pub fn diff<A: Store, B: Store<Error = A::Error>>(
    (a, open_a): (&[Node], Opener<'_, '_, A>),
    (b, open_b): (&[Node], Opener<'_, '_, B>),
    bounds: Bounds<'_>,
    host: &mut dyn Host<A::Error>,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<Vec<Difference>, A::Error> {
    if let Bounds::Rules(rules) = bounds {
        rules.iter().try_for_each(|rule| rule.check_patterns(a))?;
    }
    let (ours, theirs) = (conventions::in_v3(a, registry)?, conventions::in_v3(b, registry)?);
    let (is_exact, mut differences) = (conventions::exact_nodes(a, &ours), Vec::new());
    let mut twins: BTreeMap<_, _> = b.iter().enumerate().map(|(index, node)| (node.path(), index)).collect();
    let absent = |node: &Node, side| Difference {
        path: node.path().into(),
        what: What::Metadata("member", format!("is only in the {side} dataset")),
    };
    for (index, node) in a.iter().enumerate() {
        let Some(twin) = twins.remove(node.path()) else {
            differences.push(absent(node, "first"));
            continue;
        };
        let mut found = |what| differences.push(Difference { path: node.path().into(), what });
        let max_error = match bounds {
            Bounds::Rules(rules) => Rule::merged(rules, node).max_error.filter(|_| !is_exact[index]),
            Bounds::Copy(_) => None,
        };
        let is_bounded = max_error.is_some() || matches!(bounds, Bounds::Copy(_));
        let (mismatch, arrays) = (mismatch(node.array(), b[twin].array()), node.array().zip(b[twin].array()));
        let Some((first, second)) = arrays.filter(|_| mismatch.is_none()) else {
            mismatch.into_iter().chain(meanings(&ours[index], &theirs[twin], is_bounded)).for_each(found);
            continue;
        };
        meanings(&ours[index], &theirs[twin], is_bounded).into_iter().for_each(&mut found);

        let name = |side| format!("the {side} dataset, /{}", node.path());
        let old = open_a(index, scratch)?.named(name("first"));
        let (new, attributes) = (open_b(twin, scratch)?.named(name("second")), &ours[index].attributes);
        let mut guard = Guard::within(0.0, first.data_type(), first.fill_value(), attributes);
        guard.tolerance = match (bounds, max_error) {
            (Bounds::Copy(steps), _) => steps[index].tolerance(),
            (_, Some(bound)) => {
                tolerance_of(bound, attributes, || Survey::of_array(node, &old, &guard, host, scratch))?
            }
            _ => 0.0,
        };
        let both = old
            .sparse
            .as_deref()
            .zip(new.sparse.as_deref())
            .filter(|_| first.fill_value() == second.fill_value());
        let area = Area { stored: both.map(|(a, b)| [a, b].concat()), ..old.area() };
        let mut changes = Changes::default();
        match host.cluster() {
            Some(cluster) => {
                let plan = old.plan(area, Grain::of_array(second)?)?;
                let results = cluster.run(task_list::for_parts(
                    Kind::Compare,
                    node,
                    Some(&b[twin].document),
                    Some(&guard),
                    &plan,
                ))?;
                results.iter().for_each(|result| changes.merge(Changes::from_json(result)));
            }
            None => changes = Changes::in_area(&old, &new, area, &guard, host, scratch)?,
        }
        if changes.count > 0 {
            found(What::Values(changes));
        }
    }
    differences.extend(twins.into_values().map(|index| absent(&b[index], "second")));
    Ok(differences)
}

/// Why two nodes' values cannot be compared.
fn mismatch(a: Option<&ArrayMetadata>, b: Option<&ArrayMetadata>) -> Option<What> {
    Some(match (a, b) {
        (Some(a), Some(b)) if a.grid().shape() != b.grid().shape() => What::Metadata(
            "shape",
            format!("has the shape {:?} against {:?}", a.grid().shape(), b.grid().shape()),
        ),
        (Some(a), Some(b)) if a.data_type() != b.data_type() => What::Metadata(
            "data_type",
            format!("has the data type {} against {}", a.data_type().to_json(), b.data_type().to_json()),
        ),
        _ if a.is_some() != b.is_some() => {
            What::Metadata("member", "is an array in one dataset and a group in the other".into())
        }
        _ => return None,
    })
}

fn meanings(a: &Description, b: &Description, is_bounded: bool) -> Vec<What> {
    let [names, other_names] =
        [a, b].map(|side| side.dimension_names.clone().filter(|names| names.iter().any(Option::is_some)));
    // A mask of NaN hides nothing, and a mask has several spellings.
    let [mask, other_mask] = [a, b].map(|side| match side.attributes.get("_FillValue") {
        // A double cannot tell larger integers apart.
        mask if mask.is_number()
            && !mask.is_f64()
            && mask.as_f64().is_some_and(|number| number.abs() >= (1u64 << 53) as f64) =>
        {
            mask
        }
        mask => xarray::number(&mask).filter(|number| !number.is_infinite()).map_or(mask, Value::from),
    });
    let keys = a.attributes.differences(&b.attributes).into_iter();
    let keys: Vec<_> = keys.filter(|&key| key != "_FillValue" && !(key == MAX_ERROR && is_bounded)).collect();
    let found = [
        (names != other_names).then(|| {
            What::Metadata(
                "dimension_names",
                format!("has the dimensions {} against {}", json!(names), json!(other_names)),
            )
        }),
        (mask != other_mask)
            .then(|| What::Metadata("mask", format!("has the _FillValue {mask} against {other_mask}"))),
        (!keys.is_empty())
            .then(|| What::Metadata("attributes", format!("differs in the attributes {}", keys.join(", ")))),
    ];
    found.into_iter().flatten().collect()
}
