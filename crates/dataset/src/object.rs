//! JSON objects whose members keep their order and their text.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::json::{Strictness, Value};
use zcodecs_core::{Registry, Result};
use zcodecs_metadata::Attributes;

/// A tree of values would round long numbers, and has no place for the bare `NaN` that Python writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object(pub Vec<(String, String)>);

impl Object {
    pub fn parse(text: impl AsRef<[u8]>, registry: &Registry) -> Result<Self> {
        Attributes::from_json(text.as_ref(), registry, Strictness::Tolerant).map(|object| Self::from(&object))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(other, _)| other == key).map(|(_, text)| &**text)
    }

    pub fn has(&self, key: &str) -> bool {
        self.text(key).is_some_and(|text| text != "null")
    }

    /// `null` if it is absent. A bare `NaN` becomes a string.
    pub fn get(&self, key: &str) -> Value {
        self.text(key).and_then(value_of).unwrap_or_default()
    }

    pub fn to_json(&self) -> Value {
        self.0.iter().map(|(key, text)| (key, value_of(text).unwrap_or_default())).collect()
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        match self.0.iter_mut().find(|(other, _)| other == key) {
            Some((_, text)) => *text = value.to_string(),
            None => self.0.push((key.into(), value.to_string())),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.iter().position(|(other, _)| other == key).map(|index| self.0.remove(index).1)
    }

    /// The keys that only one has, or whose values differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let [ours, theirs] = [self, other]
            .map(|object| BTreeMap::from_iter(object.0.iter().map(|(key, text)| (&**key, &**text))));
        let differs = |key: &&str| match (ours.get(key), theirs.get(key)) {
            (Some(a), Some(b)) => a != b && value_of(a) != value_of(b),
            _ => true,
        };
        let only_theirs = theirs.keys().filter(|key| !ours.contains_key(*key));
        ours.keys().chain(only_theirs).copied().filter(differs).collect()
    }

    /// Whether both have the same values, however they are spelt and ordered.
    pub fn means_the_same(&self, other: &Self) -> bool {
        self.differences(other).is_empty()
    }
}

fn value_of(text: &str) -> Option<Value> {
    let object = format!("{{\"\":{text}}}");
    Attributes::from_json(object.as_bytes(), &Registry::new(), Strictness::Tolerant).ok()?.get("")
}

impl From<&Attributes> for Object {
    fn from(attributes: &Attributes) -> Self {
        Self(attributes.members().into_iter().map(|(key, text)| (key, text.into())).collect())
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        for (index, (key, text)) in self.0.iter().enumerate() {
            write!(f, "{}\n  {}: {text}", if index == 0 { "" } else { "," }, Value::from(&**key))?;
        }
        f.write_str(if self.0.is_empty() { "}" } else { "\n}" })
    }
}
