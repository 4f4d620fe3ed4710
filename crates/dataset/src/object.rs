//! JSON objects whose members keep their order and their text.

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

    pub fn set(&mut self, key: &str, value: impl ToString) {
        match self.0.iter_mut().find(|(other, _)| other == key) {
            Some((_, text)) => *text = value.to_string(),
            None => self.0.push((key.into(), value.to_string())),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.iter().position(|(other, _)| other == key).map(|index| self.0.remove(index).1)
    }

    /// Whether both have the same values, however they are spelt and ordered.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|object| {
            let mut members: Vec<_> = object.0.iter().collect();
            members.sort();
            members
        });
        let agree = |(a, b): (&(String, String), &(String, String))| {
            a.0 == b.0 && (a.1 == b.1 || value_of(&a.1) == value_of(&b.1))
        };
        ours.len() == theirs.len() && ours.into_iter().zip(theirs).all(agree)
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
