//! A codec's entry in metadata.

use core::any::Any;

use dyn_clone::DynClone;
#[cfg(feature = "json")]
use serde_json::{Value, json};

use super::slim::Debug;

/// What every codec has: its name and configuration in Zarr v3 metadata. Codecs are `Clone`.
pub trait NamedCodec: Any + Debug + DynClone + Send + Sync {
    /// The name, such as `zstd`.
    fn name(&self) -> &'static str;

    /// The configuration, if there is one, in the form that other implementations read.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        None
    }

    /// The configuration in its simplest spelling, so that codecs that mean the same compare equal.
    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        self.config()
    }

    /// The entry for a list of codecs in metadata.
    #[cfg(feature = "json")]
    fn to_json(&self) -> Value {
        named(self.name(), self.config())
    }

    /// The entry in its simplest spelling.
    #[cfg(feature = "json")]
    fn to_canonical_json(&self) -> Value {
        named(self.name(), self.canonical_config())
    }
}

/// The object form of a codec, data type or other extension point.
#[cfg(feature = "json")]
pub fn named(name: &str, configuration: Option<Value>) -> Value {
    match configuration {
        Some(configuration) => json!({ "name": name, "configuration": configuration }),
        None => json!({ "name": name }),
    }
}
