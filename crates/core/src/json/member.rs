//! A place in a JSON document, and readers for the plain kinds of value.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::RangeInclusive;

use super::{Member, Parser, Value};
use crate::{Error, ErrorKind, Limits, MAX_RANK};

impl<'a> Member<'a> {
    pub(super) fn root(parser: &'a Parser<'a>, document: &'a Value) -> Self {
        Self {
            parser,
            value: Some(document),
            path: String::new(),
            codec: None,
            depth: 0,
            kind: ErrorKind::Config,
        }
    }

    /// The member `key` of this object.
    pub fn get(&self, key: &str) -> Self {
        let is_plain =
            !key.is_empty() && key.len() < 64 && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let path = match (is_plain, self.path.as_str()) {
            (true, "") => key.into(),
            (true, path) => format!("{path}.{key}"),
            (false, path) => format!("{path}[{}]", quote(&key.into())),
        };
        Self { value: self.value.and_then(|value| value.get(key)), path, ..*self }
    }

    /// The JSON, if the member is there.
    pub fn value(&self) -> Option<&'a Value> {
        self.value
    }

    /// The limits that the document is read under.
    pub fn limits(&self) -> &'a Limits {
        &self.parser.registry.limits
    }

    /// Marks a setting that decoding does not use, so that its problems never block a read.
    #[must_use]
    pub fn encoder_only(self) -> Self {
        Self { kind: ErrorKind::Deviation, ..self }
    }

    /// Notes a problem if the member is absent.
    #[must_use]
    pub fn required(self) -> Self {
        if self.value.is_none() {
            self.refuse("is required");
        }
        self
    }

    /// Takes `null` for absent.
    #[must_use]
    pub fn nullable(self) -> Self {
        Self { value: self.value.filter(|value| !value.is_null()), ..self }
    }

    /// Notes an error, whose own path continues this member's.
    pub fn report(&self, error: Error) {
        let error = error.in_member(&self.path);
        self.parser.note(if let Some(codec) = self.codec { error.in_codec(codec) } else { error });
    }

    /// Notes a problem here.
    pub fn refuse(&self, message: impl Display) {
        self.report(Error::new(self.kind, message.to_string()));
    }

    /// Notes a deviation here, which does not block a read.
    pub fn tolerate(&self, message: impl Display) {
        self.report(Error::new(ErrorKind::Deviation, message.to_string()));
    }

    /// What `read` makes of the value. If that is nothing, notes that `expected` was wanted.
    pub fn expect<T>(&self, expected: impl Display, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
        let value = self.value?;
        read(value).or_else(|| {
            self.refuse(format_args!("expected {expected}, found {}", quote(value)));
            None
        })
    }

    /// An integer in `range`. One that is spelt `"4"` or `4.0` is a deviation.
    pub fn integer<T: TryFrom<i128> + PartialOrd + Display>(&self, range: RangeInclusive<T>) -> Option<T> {
        self.expect(format_args!("an integer from {} to {}", range.start(), range.end()), |value| {
            let exact = value.as_number().and_then(|number| number.as_i128());
            let integer =
                T::try_from(exact.or_else(|| loose_integer(value))?).ok().filter(|n| range.contains(n))?;
            if exact.is_none() {
                self.tolerate(format_args!("expected the integer {integer}, found {}", quote(value)));
            }
            Some(integer)
        })
    }

    /// A finite number. One in a string is a deviation.
    pub fn float(&self) -> Option<f64> {
        self.expect("a number", |value| {
            value.as_f64().or_else(|| {
                let number = value.as_str()?.parse().ok().filter(|number: &f64| number.is_finite())?;
                self.tolerate(format_args!("expected a number, found {}", quote(value)));
                Some(number)
            })
        })
    }

    /// `true` or `false`.
    pub fn boolean(&self) -> Option<bool> {
        self.expect("true or false", Value::as_bool)
    }

    /// A string.
    pub fn string(&self) -> Option<&'a str> {
        self.expect("a string", Value::as_str)
    }

    /// What one of these strings stands for. Another letter case, or spaces around it, is a deviation.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        self.position_among(&names).map(|position| choices[position].1)
    }

    fn position_among(&self, names: &[&str]) -> Option<usize> {
        self.expect(format_args!("one of {names:?}"), |value| {
            let text = value.as_str()?.trim();
            // Names may differ in case alone, as `m` and `M` do among the units of time.
            let exact = names.iter().position(|name| *name == text);
            let position = exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(text)))?;
            if value != names[position] {
                self.tolerate_spelling(names[position]);
            }
            Some(position)
        })
    }

    pub(super) fn tolerate_spelling(&self, name: &str) {
        self.tolerate(format_args!("expected {name:?}, found {}", quote(self.value.unwrap_or_default())));
    }

    /// The items of a list.
    pub fn list(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        let items = self.expect("a list", Value::as_array)?.iter().enumerate();
        Some(items.map(|(index, item)| Self {
            value: Some(item),
            path: format!("{}[{index}]", self.path),
            ..*self
        }))
    }

    /// What `read` makes of each item of a list. It sees them all, even after one has failed.
    pub fn list_of<T>(&self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        self.list()?.map(read).collect::<Vec<_>>().into_iter().collect()
    }

    /// What `read` makes of each item of a list that has one for each axis. A lone number is a deviation.
    pub fn axes<T>(&self, mut read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        if self.value?.is_u64() {
            self.tolerate("expected a list, found a lone number");
            return read(self.clone()).map(|item| [item].into());
        }
        let rank = self.value?.as_array().map_or(0, Vec::len);
        self.within_limit("the number of axes", rank, "rank", self.limits().rank.min(MAX_RANK))?;
        self.list_of(read)
    }

    pub(super) fn within_limit(&self, what: &str, value: usize, name: &str, limit: usize) -> Option<usize> {
        self.accept(Limits::check(what, Some(value), name, limit))
    }

    /// The value, or `None` once the error is noted here.
    pub fn accept<T>(&self, result: crate::Result<T>) -> Option<T> {
        result.map_err(|error| self.report(error)).ok()
    }

    /// This member, one level further down, unless that is past the limit.
    pub fn nested(&self) -> Option<Self> {
        let depth =
            self.within_limit("the depth of nesting", self.depth + 1, "nesting", self.limits().nesting)?;
        Some(Self { depth, ..self.clone() })
    }
}

/// An integer that is spelt as a string, or with a fraction of zero.
pub(super) fn loose_integer(value: &Value) -> Option<i128> {
    match value {
        Value::String(text) => text.parse().ok(),
        _ => value.as_f64().filter(|number| (*number as i128) as f64 == *number).map(|number| number as i128),
    }
}

/// A value for a message: short, and with no character that a terminal would act on.
pub(super) fn quote(value: &Value) -> String {
    const MAX_CHARS: usize = 80;
    let text = value.to_string();
    let mut quoted = String::new();
    for (index, character) in text.chars().take(MAX_CHARS + 1).enumerate() {
        match character {
            _ if index == MAX_CHARS => quoted.push_str("..."),
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted
}
