//! JSON (RFC 8259), with Python's three words for the floats that it lacks.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::ops::Range;

use serde_core::de::IgnoredAny;
use serde_json::{Deserializer, Value};
use zcodecs_core::Result;

use crate::lists::{Grammar, corrupt};

pub struct Json;

fn after_space(bytes: &[u8], position: usize) -> usize {
    position
        + bytes[position..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count()
}

impl Grammar for Json {
    const NULL: &[u8] = b"null";
    const SEPARATOR: &[u8] = b",";
    const CLOSE: &[u8] = b"]";

    /// Spells each of Python's words as an empty object of its length. That is as valid as the word was, in a string too.
    fn parseable(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        let text =
            str::from_utf8(bytes).map_err(|error| corrupt("the text is not UTF-8", error.valid_up_to()))?;
        let mut masked = Cow::Borrowed(bytes);
        for word in ["Infinity", "-Infinity", "NaN"] {
            for (start, _) in text.match_indices(word) {
                let mask = &mut masked.to_mut()[start..start + word.len()];
                mask.fill(b' ');
                (mask[0], mask[word.len() - 1]) = (b'{', b'}');
            }
        }
        Ok(masked)
    }

    fn value(bytes: &[u8], position: usize) -> Result<Range<usize>> {
        let start = after_space(bytes, position);
        let mut values = Deserializer::from_slice(&bytes[start..]).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => Ok(start..start + values.byte_offset()),
            Some(Err(error)) => Err(corrupt(format!("a value is not JSON: {error} of it"), start)),
            None => Err(corrupt("the text ends where a value should be", start)),
        }
    }

    fn list(bytes: &[u8], position: usize, item: &mut dyn FnMut(usize) -> Result<usize>) -> Result<usize> {
        let mut position = after_space(bytes, position);
        if bytes.get(position) != Some(&b'[') {
            return Err(corrupt("expected a list", position));
        }
        let first = after_space(bytes, position + 1);
        if bytes.get(first) == Some(&b']') {
            return Ok(first + 1);
        }
        loop {
            position = after_space(bytes, item(position + 1)?);
            match bytes.get(position) {
                Some(b',') => {}
                Some(b']') => return Ok(position + 1),
                _ => return Err(corrupt("expected `,` or `]`", position)),
            }
        }
    }

    fn ends_at(bytes: &[u8], position: usize) -> bool {
        after_space(bytes, position) == bytes.len()
    }

    fn length(value: &[u8]) -> Option<usize> {
        serde_json::from_slice(value).ok()
    }

    fn write_open(output: &mut Vec<u8>, _: usize) {
        output.push(b'[');
    }

    fn write_length(output: &mut Vec<u8>, len: usize) {
        output.extend(len.to_string().bytes());
    }

    fn write_text(output: &mut Vec<u8>, text: &str) {
        output.extend(Value::from(text).to_string().bytes());
    }
}
