//! The attributes of a node.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Parser, Strictness, Value};
use zcodecs_core::{Limits, Registry, Result};

use crate::document::Document;

/// A node's attributes: a JSON object, kept as it was written, so that no number or key order changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attributes(pub(crate) String);

impl Default for Attributes {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl Attributes {
    /// Reads a JSON object, such as a `.zattrs` file.
    pub fn from_json(json: &[u8], registry: &Registry, strictness: Strictness) -> Result<Self> {
        let document = Document::new(json, registry.limits())?;
        Parser::run(registry, &Value::Null, strictness, |root| {
            document.note_deviations(&root);
            Some(Self(document.text().trim().into()))
        })
    }

    /// The JSON text. As in Python's JSON, it may hold a bare `NaN` or `Infinity`.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// One attribute, unless it is absent or past the default [`Limits`]. A bare `NaN` or `Infinity` in it becomes
    /// a string.
    pub fn get(&self, key: &str) -> Option<Value> {
        let document = Document::new(self.0.as_bytes(), &Limits::default()).ok()?;
        document.parse(|other| other == key).ok()?.get_mut(key).map(Value::take)
    }

    /// Each key, in the order of the text, with its value as it was written.
    pub fn members(&self) -> Vec<(String, &str)> {
        // The text was held to the caller's limits when it was read.
        let mut limits = Limits::default();
        limits.metadata_bytes = usize::MAX;
        Document::new(self.0.as_bytes(), &limits).map(Document::into_members).unwrap_or_default()
    }

    /// `document`, an object with other members, as text with these as its `attributes`.
    pub(crate) fn added_to(&self, document: &Value) -> String {
        let text = format!("{document:#}");
        format!("{},\n  \"attributes\": {}\n}}\n", text[..text.len() - 1].trim_end(), self.0)
    }
}
