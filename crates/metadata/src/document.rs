//! Metadata documents as text.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use serde_json::value::RawValue;
use zcodecs_core::json::{Member, Parser, Strictness, Value};
use zcodecs_core::{Error, ErrorKind, Limits, Registry, Result};

/// A node's attributes: a JSON object, kept as it was written, so that no number or key order changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attributes(String);

impl Default for Attributes {
    fn default() -> Self {
        Self("{}".into())
    }
}

impl Attributes {
    /// Reads a JSON object, such as a `.zattrs` file.
    pub fn from_json(json: &[u8], registry: &Registry, strictness: Strictness) -> Result<Self> {
        let document = Document::parse(json, registry.limits())?;
        Parser::run(registry, &document.value, strictness, |root| {
            document.note_deviations(&root);
            Some(Self(document.text.trim().into()))
        })
    }

    /// The JSON text. As in Python's JSON, it may hold a bare `NaN` or `Infinity`.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// One attribute. A bare `NaN` or `Infinity` in it becomes a string.
    pub fn get(&self, key: &str) -> Option<Value> {
        let mut limits = Limits::default();
        limits.metadata_bytes = usize::MAX;
        Document::parse(self.0.as_bytes(), &limits).ok()?.value.get_mut(key).map(Value::take)
    }

    /// `document`, an object with other members, as text with these as its `attributes`.
    pub(crate) fn added_to(&self, document: &Value) -> String {
        let text = format!("{document:#}");
        format!("{},\n  \"attributes\": {}\n}}\n", text[..text.len() - 1].trim_end(), self.0)
    }
}

/// A parsed JSON object.
pub(crate) struct Document<'a> {
    text: &'a str,
    pub value: Value,
    /// Where Python's `json` has written a `NaN` or an `Infinity` without quotes. `value` has them as strings.
    bare_numbers: Vec<Range<usize>>,
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a [u8], limits: &Limits) -> Result<Self> {
        Limits::check("the size of the metadata", Some(json.len()), "metadata_bytes", limits.metadata_bytes)?;
        let invalid =
            |cause: &dyn core::fmt::Display| Error::new(ErrorKind::Config, format!("is not JSON: {cause}"));
        let text = str::from_utf8(json).map_err(|error| invalid(&error))?.trim_start_matches('\u{feff}');
        let mut document = Self { text, value: Value::Null, bare_numbers: find_bare_numbers(text) };
        let quoted = document.replacing_bare_numbers(|number| format!("\"{number}\""));
        document.value = serde_json::from_str(&quoted).map_err(|error| {
            if !error.to_string().starts_with("recursion limit") {
                return invalid(&error);
            }
            let message = format!(
                "line {} is nested 128 deep, past the most that the limit `nesting` can allow",
                error.line()
            );
            Error::new(ErrorKind::Limit, message)
        })?;
        if !document.value.is_object() {
            return Err(Error::new(ErrorKind::Config, "is not a JSON object"));
        }
        Ok(document)
    }

    /// Notes what the text has that JSON does not allow.
    pub fn note_deviations(&self, root: &Member<'_>) {
        if let Some(first) = self.bare_numbers.first() {
            let line = self.text[..first.start].matches('\n').count() + 1;
            root.tolerate(format_args!(
                "line {line} has {} without quotes, which is not JSON",
                &self.text[first.clone()]
            ));
        }
    }

    /// The `attributes` member of a Zarr v3 document.
    pub fn attributes(&self, member: Member<'_>) -> Attributes {
        if member.encoder_only().expect("an object", Value::as_object).is_none() {
            return Attributes::default();
        }
        // Stand-ins of the same length keep every offset, so the member can be cut from the original.
        let aligned = self.replacing_bare_numbers(|number| "1".repeat(number.len()));
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(&aligned).unwrap_or_default();
        members.get("attributes").map_or_else(Attributes::default, |raw| {
            let start = raw.get().as_ptr().addr() - aligned.as_ptr().addr();
            Attributes(self.text[start..start + raw.get().len()].to_string())
        })
    }

    fn replacing_bare_numbers(&self, replacement: impl Fn(&str) -> String) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for number in &self.bare_numbers {
            text += &self.text[done..number.start];
            text += &replacement(&self.text[number.clone()]);
            done = number.end;
        }
        text + &self.text[done..]
    }
}

fn find_bare_numbers(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut found) = (text.as_bytes(), Vec::new());
    let (mut position, mut in_string) = (0, false);
    while let Some(&byte) = bytes.get(position) {
        let mut len = 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => len = 2,
            b'N' | b'I' | b'-' if !in_string => {
                let words = ["NaN", "Infinity", "-Infinity"];
                if let Some(word) = words.iter().find(|word| bytes[position..].starts_with(word.as_bytes())) {
                    len = word.len();
                    found.push(position..position + len);
                }
            }
            _ => {}
        }
        position += len;
    }
    found
}
