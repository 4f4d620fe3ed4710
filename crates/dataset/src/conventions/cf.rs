//! The CF conventions (cfconventions.org): which variables locate or classify the data, and which values are missing.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use zcodecs_core::DataType;
use zcodecs_core::json::Value;

use super::{Description, xarray};
use crate::node::split;
use crate::object::Object;

/// Attributes that name other variables, from sections 4.3.3, 5, 5.6 and 7.1 to 7.5.
const REFERENCES: [&str; 9] = [
    "coordinates",
    "bounds",
    "climatology",
    "formula_terms",
    "grid_mapping",
    "cell_measures",
    "node_coordinates",
    "node_count",
    "part_node_count",
];
/// Attributes that only coordinates, times, indices and flags have, from sections 3.5, 4, 8.2 and 9.
const MARKS: [&str; 9] = [
    "axis",
    "bounds",
    "calendar",
    "cf_role",
    "compress",
    "flag_masks",
    "flag_values",
    "instance_dimension",
    "sample_dimension",
];
/// Names and standard names that mean a coordinate even where nothing refers to it.
const NAMES: [&str; 13] = [
    "lat",
    "latitude",
    "lon",
    "longitude",
    "time",
    "grid_latitude",
    "grid_longitude",
    "nav_lat",
    "nav_lon",
    "xlat",
    "xlong",
    "projection_x_coordinate",
    "projection_y_coordinate",
];
/// The units by which xarray knows a duration.
const DURATIONS: [&str; 7] =
    ["days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"];

/// The names that a dataset uses for dimensions, or refers to as coordinates or bounds.
///
/// A reference may lead into another group (section 2.7), so a name counts in all. Sparing too much loses nothing.
#[derive(Debug)]
pub struct Coordinates(BTreeSet<String>);

impl Coordinates {
    pub fn of(nodes: &[Description]) -> Self {
        let mut names = BTreeSet::new();
        for node in nodes {
            names.extend(node.dimension_names.iter().flatten().flatten().cloned());
            for reference in REFERENCES.map(|key| node.attributes.get(key)) {
                let words = items(&reference)
                    .iter()
                    .filter_map(Value::as_str)
                    .flat_map(|text| text.split([' ', ',', ':']));
                names.extend(words.map(|word| split(word.trim()).1.into()));
            }
        }
        names.remove("");
        Self(names)
    }

    /// Whether the array `name` is a coordinate, a bound, a time or a set of flags.
    pub fn includes(&self, name: &str, data_type: &DataType, attributes: &Object) -> bool {
        let text = |key| attributes.get(key).as_str().unwrap_or_default().trim().to_lowercase();
        let (units, lower) = (text("units"), name.to_lowercase());
        // Sections 4.1 and 4.2 allow `degrees_north`, `degree_N`, `degreesE` and so on.
        let direction = units.strip_prefix("degree").map(|rest| rest.trim_start_matches(['s', '_', ' ']));
        self.0.contains(name)
            || matches!(data_type, DataType::DateTime(_) | DataType::TimeDelta(_))
            || MARKS.iter().any(|key| attributes.has(key))
            || NAMES.iter().any(|known| *known == lower || *known == text("standard_name"))
            || lower.ends_with("_bnds")
            || lower.ends_with("_bounds")
            || matches!(direction, Some("n" | "north" | "e" | "east"))
            || units.split_whitespace().any(|word| word == "since")
            || DURATIONS.contains(&&*units)
    }
}

/// The values that stand for missing data, from section 2.5.1 and from GDAL's and rioxarray's `nodata`.
pub fn missing_values(attributes: &Object) -> Vec<Value> {
    let values = ["_FillValue", "missing_value", "nodata", "nodatavals"].map(|key| attributes.get(key));
    values.iter().flat_map(items).filter(|value| !value.is_null()).cloned().collect()
}

/// What one stored unit is in the units that a reader shows, from section 8.1.
pub fn scale_factor(attributes: &Object) -> f64 {
    let factor = items(&attributes.get("scale_factor")).first().and_then(xarray::number);
    factor.map(f64::abs).filter(|factor| factor.is_normal()).unwrap_or(1.0)
}

/// Values outside this are missing too.
pub fn valid_range(attributes: &Object) -> RangeInclusive<f64> {
    let range = attributes.get("valid_range");
    let end = |key, index: usize| xarray::number(&attributes.get(key)).or(xarray::number(&range[index]));
    end("valid_min", 0).unwrap_or(f64::NEG_INFINITY)..=end("valid_max", 1).unwrap_or(f64::INFINITY)
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(core::slice::from_ref(value), Vec::as_slice)
}
