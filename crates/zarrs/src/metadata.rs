//! A codec's name and configuration in either version of Zarr.

use std::borrow::Cow;
use std::sync::LazyLock;

use zarrs::metadata::Configuration;
use zarrs::plugin::ZarrVersion;
use zcodecs::json::{Strictness, Value, json, named};
use zcodecs::{NamedCodec, Registry};

pub(crate) static REGISTRY: LazyLock<Registry> = LazyLock::new(zcodecs::registry);

/// blosc's shuffles by their names in v3. The place of each is its number in v2.
const SHUFFLES: [&str; 3] = ["noshuffle", "shuffle", "bitshuffle"];

pub(crate) fn v2_id(name: &'static str) -> &'static str {
    name.strip_prefix("numcodecs.").unwrap_or(name)
}

/// One codec's entry in metadata.
pub(crate) struct Entry {
    name: &'static str,
    config: Value,
}

impl Entry {
    pub fn new(codec: &dyn NamedCodec) -> Self {
        Self { name: codec.name(), config: codec.config().unwrap_or(json!({})) }
    }

    /// The entry under its standard v3 name, if there is one: few readers know `numcodecs.zstd`.
    pub fn standardized(self, item_size: usize) -> Self {
        let (name, mut config) = (v2_id(self.name), self.config.clone());
        if self.name == "numcodecs.blosc" {
            let automatic = if item_size == 1 { "bitshuffle" } else { "shuffle" };
            let chosen = (0..).zip(SHUFFLES).find(|(number, _)| config["shuffle"] == *number);
            config["shuffle"] = chosen.map_or(automatic, |(_, shuffle)| shuffle).into();
            config["typesize"] = item_size.into();
        }
        let is_valid = REGISTRY.codec(&named(name, Some(config.clone())), Strictness::Strict).is_ok();
        if is_valid { Self { name, config } } else { self }
    }

    /// The entry for `version`, unless that has no such codec.
    pub fn in_version(mut self, version: ZarrVersion) -> Option<Self> {
        if version == ZarrVersion::V3 {
            // zarrs leaves an empty configuration out, and zarr-python needs one under these names.
            if self.name.starts_with("numcodecs.") && self.config == json!({}) {
                self.config["id"] = v2_id(self.name).into();
            }
            return Some(self);
        }
        if self.name == "blosc" {
            let number = SHUFFLES.iter().position(|shuffle| self.config["shuffle"] == *shuffle)?;
            self.config["shuffle"] = number.into();
            self.config.as_object_mut()?.remove("typesize");
        }
        self.name = v2_id(self.name);
        REGISTRY.codec_names().any(|name| name.strip_prefix("numcodecs.") == Some(self.name)).then_some(self)
    }

    pub fn name(self) -> Cow<'static, str> {
        self.name.into()
    }

    /// It is empty and not absent for a codec with no settings, which zarrs would leave out of the metadata.
    pub fn configuration(self) -> Configuration {
        self.config.as_object().cloned().unwrap_or_default().into()
    }
}
