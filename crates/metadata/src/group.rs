//! The metadata of a group.

use alloc::string::String;

use zcodecs_core::json::json;

use crate::{Attributes, ZarrFormat};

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
