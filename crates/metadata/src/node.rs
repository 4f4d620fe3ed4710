//! Groups, and telling them from arrays.

use alloc::boxed::Box;
use alloc::string::String;

use zcodecs_core::json::{Parser, Strictness, json};
use zcodecs_core::{Registry, Result};

use crate::document::Document;
use crate::{ArrayMetadata, Attributes, v2, v3};

/// A version of the Zarr format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ZarrFormat {
    /// Metadata in `.zarray` or `.zgroup`, with attributes in `.zattrs`.
    V2,
    /// Metadata in `zarr.json`.
    V3,
}

/// The metadata of an array or a group.
#[derive(Debug)]
#[non_exhaustive]
pub enum NodeMetadata {
    /// An array.
    Array(Box<ArrayMetadata>),
    /// A group.
    Group(GroupMetadata),
}

impl NodeMetadata {
    /// Reads a `zarr.json`, a `.zarray` or a `.zgroup`. The error lists every problem, each with its path.
    pub fn from_json(json: &[u8], registry: &Registry, strictness: Strictness) -> Result<Self> {
        let document = Document::new(json, registry.limits())?;
        // These two can be huge, and neither needs to be understood.
        let attributes = document.member("attributes").filter(|text| text.starts_with('{'));
        let value = document.parse(|key| match key {
            "attributes" => attributes.is_none(),
            "consolidated_metadata" => document.member("node_type") != Some("\"group\""),
            _ => true,
        })?;
        Parser::run(registry, &value, strictness, |root| {
            document.note_deviations(&root);
            match root.get("zarr_format").required().integer(2..=3)? {
                2 => v2::read(&root),
                _ => v3::read(
                    &root,
                    attributes.map_or_else(Attributes::default, |text| Attributes(text.into())),
                ),
            }
        })
    }

    /// Takes in the `.zattrs` of a Zarr v2 node.
    #[must_use]
    pub fn with_v2_attributes(self, attributes: Attributes) -> Self {
        match self {
            Self::Array(array) => Self::Array(Box::new(array.with_v2_attributes(attributes))),
            Self::Group(group) => Self::Group(GroupMetadata { attributes, ..group }),
        }
    }
}

/// The metadata of a group. Consolidated metadata is not kept: it only repeats what the members have.
#[derive(Clone, Debug)]
pub struct GroupMetadata {
    pub(crate) format: ZarrFormat,
    pub(crate) attributes: Attributes,
}

impl GroupMetadata {
    /// A Zarr v3 group.
    pub fn new(attributes: Attributes) -> Self {
        Self { format: ZarrFormat::V3, attributes }
    }

    /// The version that it was read from.
    pub fn format(&self) -> ZarrFormat {
        self.format
    }

    /// The attributes.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    /// The group as a `zarr.json`.
    pub fn to_v3_json(&self) -> String {
        self.attributes.added_to(&json!({ "zarr_format": 3, "node_type": "group" }))
    }
}
