//! Cutting the work on an array into tasks, which [`task::run`](crate::task::run) does in another process.

use alloc::string::ToString;
use alloc::vec::Vec;

use zcodecs_core::json::{Value, json};

use crate::Node;
use crate::copy::{Area, Plan};
use crate::guard::Guard;
use crate::object::Object;
use crate::writer::Manner;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Survey,
    Copy(Manner),
    Compare,
}

/// One task for each part of `plan`. `other` is the document of the second array.
pub(crate) fn for_parts(
    kind: Kind,
    node: &Node,
    other: Option<&Object>,
    guard: Option<&Guard>,
    plan: &Plan,
) -> Vec<Value> {
    let bare = |document: &Object| {
        let mut document = document.clone();
        document.remove("attributes");
        document.to_string()
    };
    let mut task = json!({ "path": node.path(), "first": bare(&node.document), "second": other.map(bare), "guard": guard.map(Guard::to_json) });
    task["kind"] = match kind {
        Kind::Survey => "survey",
        Kind::Compare => "compare",
        Kind::Copy(Manner { keeps_bytes, stores_empty }) => {
            task["manner"] = json!([keeps_bytes, stores_empty]);
            "copy"
        }
    }
    .into();
    let with_area = |area: &Area| {
        task["area"] = area.to_json();
        task.clone()
    };
    plan.parts().iter().map(with_area).collect()
}
