//! Metadata documents as text. A tree of values can take seventy times the memory of its text, so only the
//! members that are needed become one, and only within a limit.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::Range;

use serde_json::value::RawValue;
use zcodecs_core::json::{Member, Value};
use zcodecs_core::{Error, ErrorKind, Limits, Result};

/// Python's `json` writes these without quotes.
const BARE_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// A well-formed JSON object.
pub(crate) struct Document<'a> {
    text: &'a str,
    members: BTreeMap<String, Range<usize>>,
    limit: usize,
}

impl<'a> Document<'a> {
    pub fn new(json: &'a [u8], limits: &Limits) -> Result<Self> {
        let limit = limits.metadata_bytes;
        Limits::check("the size of the metadata", Some(json.len()), "metadata_bytes", limit)?;
        let text = str::from_utf8(json).map_err(not_json)?.trim_start_matches('\u{feff}');
        check_memory(tree_bytes(text, 1), limit)?;
        // Stand-ins of the same length keep every offset, so the members can be cut from the original.
        let aligned = quote_bare_numbers(text, |number| &number[2..]);
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(&aligned).map_err(|error| {
            if error.is_data() {
                Error::new(ErrorKind::Config, "is not a JSON object")
            } else {
                not_json(error)
            }
        })?;
        let place = |value: &str| {
            let start = value.as_ptr().addr() - aligned.as_ptr().addr();
            start..start + value.len()
        };
        let members = members.into_iter().map(|(key, value)| (key, place(value.get()))).collect();
        Ok(Self { text, members, limit })
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// A member as it was written.
    pub fn member(&self, key: &str) -> Option<&'a str> {
        self.members.get(key).map(|place| &self.text[place.clone()])
    }

    /// The members as they were written, in their order.
    pub fn into_members(self) -> Vec<(String, &'a str)> {
        let mut members: Vec<_> = self.members.into_iter().collect();
        members.sort_by_key(|(_, place)| place.start);
        members.into_iter().map(|(key, place)| (key, &self.text[place])).collect()
    }

    /// An object of the members whose keys are wanted. A bare number becomes a string.
    pub fn parse(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Value> {
        let (mut object, mut bytes) = (serde_json::Map::new(), 0usize);
        for (key, place) in self.members.iter().filter(|(key, _)| is_wanted(key)) {
            let text = &self.text[place.clone()];
            bytes = bytes.saturating_add(tree_bytes(text, usize::MAX));
            check_memory(bytes, self.limit)?;
            let value =
                serde_json::from_str(&quote_bare_numbers(text, |number| number)).map_err(|error| {
                    let value = format!("the value that starts on line {}", self.line_of(place.start));
                    if !error.to_string().starts_with("recursion limit") {
                        return not_json(format_args!("{error} of {value}"));
                    }
                    let message = format!(
                        "{value} is nested 128 deep, past the most that the limit `nesting` can allow"
                    );
                    Error::new(ErrorKind::Limit, message)
                })?;
            object.insert(key.clone(), value);
        }
        Ok(object.into())
    }

    /// Notes what the text has that JSON does not allow.
    pub fn note_deviations(&self, root: &Member<'_>) {
        if let Some((start, number)) = bare_numbers(self.text).next() {
            let line = self.line_of(start);
            root.tolerate(format_args!("line {line} has {number} without quotes, which is not JSON"));
        }
    }

    fn line_of(&self, position: usize) -> usize {
        self.text[..position].matches('\n').count() + 1
    }
}

fn not_json(cause: impl Display) -> Error {
    Error::new(ErrorKind::Config, format!("is not JSON: {cause}"))
}

fn check_memory(bytes: usize, limit: usize) -> Result<usize> {
    // So that a small limit still lets in an ordinary document of that size.
    let counted = bytes.saturating_sub(1 << 20);
    Limits::check("the memory that the parsed metadata would take", Some(counted), "metadata_bytes", limit)
}

/// The most that the outer `levels` of `text` take as a tree of values, without their strings' letters.
fn tree_bytes(text: &str, levels: usize) -> usize {
    let (mut total, mut depth) = (0usize, 0usize);
    for (_, byte) in outside_strings(text) {
        let (bytes, step) = match byte {
            // A map's smallest node has room for 11 members, and a vector for 4.
            b'{' => (704, 1),
            b'[' => (192, 1),
            b'}' | b']' => (0, -1),
            b',' | b':' => (128, 0),
            _ => continue,
        };
        depth = depth.saturating_add_signed(step);
        total = total.saturating_add(if depth <= levels { bytes } else { 0 });
    }
    total
}

/// Each byte that is not in a string, with its position.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut is_escaped) = (false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = in_string && byte == b'\\' && !is_escaped;
        !in_string
    })
}

fn bare_numbers(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let mut end = 0;
    outside_strings(text).filter(|(_, byte)| b"NI-".contains(byte)).filter_map(move |(start, _)| {
        let number =
            BARE_NUMBERS.into_iter().find(|number| start >= end && text[start..].starts_with(number))?;
        end = start + number.len();
        Some((start, number))
    })
}

/// `text` with a string in the place of each bare number.
fn quote_bare_numbers(text: &str, letters: fn(&str) -> &str) -> Cow<'_, str> {
    let (mut quoted, mut done) = (String::new(), 0);
    for (start, number) in bare_numbers(text) {
        quoted.extend([&text[done..start], "\"", letters(number), "\""]);
        done = start + number.len();
    }
    if done == 0 { text.into() } else { (quoted + &text[done..]).into() }
}
