//! Closed JSON objects, and the extension points that hold them: "Extension definition" in Zarr v3's core
//! specification.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::{Config, Member, Parser, Registry, Strictness, Value};
use crate::{DecodeOnly, EncodeOnly, ErrorKind, Result};

/// A codec that can be read from metadata.
pub trait FromConfig: Sized {
    /// The names that it goes by. A Zarr v2 id `x` is looked up as `numcodecs.x`.
    const NAMES: &'static [&'static str];

    /// Reads the configuration. Ask for every member before giving up, so that all problems are noted.
    fn read(config: &Config<'_>) -> Option<Self>;

    /// Reads a codec's entry in metadata, strictly. `registry` supplies any codecs nested in it.
    fn from_config(metadata: &Value, registry: &Registry) -> Result<Self> {
        Parser::run(registry, metadata, Strictness::Strict, |entry| {
            let choices: Vec<_> = Self::NAMES.iter().map(|name| (*name, *name)).collect();
            let name = entry.extension_name()?.choice(&choices)?;
            Member { codec: Some(name), ..entry }.configuration(name, Self::read)
        })
    }
}

impl<C: FromConfig> FromConfig for DecodeOnly<C> {
    const NAMES: &'static [&'static str] = C::NAMES;

    fn read(config: &Config<'_>) -> Option<Self> {
        C::read(config).map(Self)
    }
}

impl<C: FromConfig> FromConfig for EncodeOnly<C> {
    const NAMES: &'static [&'static str] = C::NAMES;

    fn read(config: &Config<'_>) -> Option<Self> {
        C::read(config).map(Self)
    }
}

impl<'a> Config<'a> {
    pub(super) fn read<T>(
        name: &'static str,
        object: Member<'a>,
        read: impl FnOnce(&Self) -> Option<T>,
    ) -> Option<T> {
        let config =
            Self { name, unknown_key: Cell::new(Some(object.kind)), object, asked: RefCell::default() };
        let outcome = read(&config);
        for key in config.object.value.and_then(Value::as_object).into_iter().flat_map(|object| object.keys())
        {
            if let Some(kind) =
                config.unknown_key.get().filter(|_| !config.asked.borrow().contains(&key.as_str()))
            {
                Member { kind, ..config.object.get(key) }.refuse("is not a known key");
            }
        }
        outcome
    }

    /// Which of its names the codec or data type has here.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The member `key`, which is hereby a known key.
    pub fn member(&self, key: &'static str) -> Member<'a> {
        self.asked.borrow_mut().push(key);
        self.object.get(key)
    }

    /// The object itself, for a problem with it as a whole.
    pub fn as_member(&self) -> &Member<'a> {
        &self.object
    }

    /// Makes unknown keys deviations. That suits a format whose bytes say all that decoding needs.
    pub fn tolerate_unknown_keys(&self) {
        self.unknown_key.set(Some(ErrorKind::Deviation));
    }

    /// The whole object, all of whose keys are hereby known. It suits a codec that checks its settings elsewhere.
    pub fn whole(&self) -> Option<&'a Value> {
        self.unknown_key.set(None);
        self.object.value
    }
}

impl<'a> Member<'a> {
    /// What `read` makes of an object. A key that it does not ask for is a problem.
    pub fn object<T>(&self, read: impl FnOnce(&Config<'a>) -> Option<T>) -> Option<T> {
        self.expect("an object", Value::as_object)?;
        Config::read("", self.clone(), read)
    }

    /// The name of an extension point, which is either that string or an object with a `name`.
    pub fn extension_name(&self) -> Option<Self> {
        if self.value?.is_string() {
            return Some(self.clone());
        }
        self.expect("a name, or an object with a name", Value::as_object)?;
        self.object(|entry| {
            entry.member("configuration");
            let must_understand = entry.member("must_understand").encoder_only();
            if must_understand.boolean() == Some(false) {
                must_understand.refuse("cannot be false here: no reader can do without this");
            }
            Some(entry.member("name").required())
        })
    }

    /// What `read` makes of the configuration of the extension point `name`.
    pub fn configuration<T>(
        &self,
        name: &'static str,
        read: impl FnOnce(&Config<'a>) -> Option<T>,
    ) -> Option<T> {
        let mut configuration = self.get("configuration");
        if configuration.value.is_some_and(Value::is_null) {
            configuration.tolerate("expected an object, found null");
            configuration = configuration.nullable();
        } else if configuration.value.is_some() {
            configuration.expect("an object", Value::as_object)?;
        }
        Config::read(name, configuration, read)
    }
}
