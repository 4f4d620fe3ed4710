//! Reading and writing the JSON of codecs, data types and fill values.
//!
//! Reading does not stop at a problem: it notes each with its path and goes on. A problem is either
//! fatal, or a [deviation](crate::ErrorKind::Deviation) that only a [strict](Strictness::Strict) parse refuses.

mod codec;
mod config;
mod data_type;
mod fill_value;
mod member;
mod parser;
mod registry;

pub use config::{Config, FromConfig};
pub use member::Member;
pub use parser::{Parser, Strictness};
pub use registry::Registry;
pub use serde_json::{Value, json};

/// The object form of a codec, data type or other extension point.
pub fn named(name: &str, configuration: Option<Value>) -> Value {
    match configuration {
        Some(configuration) => json!({ "name": name, "configuration": configuration }),
        None => json!({ "name": name }),
    }
}
