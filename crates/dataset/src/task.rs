//! Work on one part of an array, as JSON, so that another process can do it.

use alloc::string::ToString;

use zcodecs_array::Store;
use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{Registry, Result, Scratch};
use zcodecs_metadata::ArrayMetadata;

use crate::copy::{Area, Host};
use crate::diff::Changes;
use crate::guard::Guard;
use crate::object::Object;
use crate::survey::Survey;
use crate::writer::{self, Manner};
use crate::{Destination, NewArray, StoredArray, usage};

/// Does a task that a [`Cluster`](crate::copy::Cluster) was given, and returns its result.
///
/// `open` gives the stores of the array at a path: in the source, and in the other dataset or the copy.
pub fn run<S: Store + Destination<<S as Store>::Error>>(
    task: &Value,
    open: impl FnOnce(&str) -> [S; 2],
    host: &mut dyn Host<S::Error>,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<Value, S::Error> {
    let text = |key: &str| task[key].as_str().unwrap_or_default();
    let metadata = |key| ArrayMetadata::from_json(text(key).as_bytes(), registry, Strictness::Tolerant);
    let unknown = || usage("a task is not from this version of zcodecs");
    let ([first, second], own) = (open(text("path")), metadata("first")?);
    let (source, area) = (StoredArray::new(first, &own), Area::from_json(&task["area"]).ok_or_else(unknown)?);
    let guard = Guard::from_json(&task["guard"], own.data_type());
    Ok(match text("kind") {
        "survey" => Survey::of_area(&source, area, &guard.ok_or_else(unknown)?, host, scratch)?.to_json(),
        "compare" => {
            let (other, guard) = (metadata("second")?, guard.ok_or_else(unknown)?);
            let second = StoredArray::new(second, &other).named("the second dataset".into());
            let first = source.named("the first dataset".into());
            Changes::in_area(&first, &second, area, &guard, host, scratch)?.to_json()
        }
        "copy" => {
            let array = NewArray { metadata: metadata("second")?, document: Object::default(), guard };
            let manner =
                Manner { keeps_bytes: task["manner"][0] == true, stores_empty: task["manner"][1] == true };
            match writer::copy(&array, &source, area, manner, &second, host, scratch)? {
                Ok(totals) => totals.to_json(),
                Err(refusal) => json!({ "refusal": refusal.to_string() }),
            }
        }
        _ => return Err(unknown().into()),
    })
}
