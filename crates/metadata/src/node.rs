//! Reading the metadata of a node, which may be an array or a group of either version.

use alloc::boxed::Box;

use zcodecs_core::json::{Parser, Strictness};
use zcodecs_core::{Error, ErrorKind, Registry, Result};

use crate::document::Document;
use crate::{ArrayMetadata, Attributes, GroupMetadata, ZarrFormat, v2, v3};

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
            if root.get("zarr_format").required().integer(2..=3)? == 2 {
                return Some(if v2::is_array(&root) {
                    Self::Array(Box::new(v2::read_array(&root)?))
                } else {
                    Self::Group(GroupMetadata { format: ZarrFormat::V2, attributes: Attributes::default() })
                });
            }
            let attributes = attributes.map_or_else(Attributes::default, |text| Attributes(text.into()));
            Some(if v3::is_array(&root)? {
                Self::Array(Box::new(v3::read_array(&root)?.with_attributes(attributes)))
            } else {
                Self::Group(GroupMetadata::new(attributes))
            })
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

impl ArrayMetadata {
    /// Reads a `zarr.json` or a `.zarray`. The error lists every problem, each with its path.
    pub fn from_json(json: &[u8], registry: &Registry, strictness: Strictness) -> Result<Self> {
        match NodeMetadata::from_json(json, registry, strictness)? {
            NodeMetadata::Array(array) => Ok(*array),
            NodeMetadata::Group(_) => Err(Error::new(ErrorKind::Config, "describes a group, not an array")),
        }
    }
}
