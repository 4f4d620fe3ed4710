//! The arrays and groups of a dataset.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value};
use zcodecs_core::{Error, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, Attributes, NodeMetadata, ZarrFormat};

use crate::object::Object;

/// The documents that make a folder an array or a group. The first that is there counts.
pub const NODE_DOCUMENTS: [&str; 3] = ["zarr.json", ".zarray", ".zgroup"];

/// An array or a group, with all that its documents say.
#[derive(Debug)]
pub struct Node {
    pub(crate) path: String,
    pub(crate) metadata: NodeMetadata,
    /// Its `zarr.json`, `.zarray` or `.zgroup`.
    pub(crate) document: Object,
    pub(crate) attributes: Object,
    /// A Zarr v2 group's `.zmetadata`.
    pub(crate) zmetadata: Option<Vec<u8>>,
}

impl Node {
    /// Reads the node whose documents `fetch` gives by name. It is `None` if there are none.
    ///
    /// `path` leads from the dataset's root, whose own is empty, with `/` between names.
    pub fn read<E: From<Error>>(
        path: &str,
        mut fetch: impl FnMut(&str) -> Result<Option<Vec<u8>>, E>,
        registry: &Registry,
        strictness: Strictness,
    ) -> Result<Option<Self>, E> {
        let mut found = NODE_DOCUMENTS.iter().filter_map(|name| Some((name, fetch(name).transpose()?)));
        let Some((&name, json)) = found.next() else { return Ok(None) };
        let json = json?;
        let mut metadata =
            NodeMetadata::from_json(&json, registry, strictness).map_err(|error| error.within(name))?;
        if name != "zarr.json"
            && let Some(json) = fetch(".zattrs")?
        {
            let attributes = Attributes::from_json(&json, registry, strictness);
            metadata = metadata.with_v2_attributes(attributes.map_err(|error| error.within(".zattrs"))?);
        }
        let zmetadata = if name == ".zgroup" { fetch(".zmetadata")? } else { None };
        let (path, document) = (path.into(), Object::parse(json, registry)?);
        let mut node = Self { path, metadata, document, attributes: Object::default(), zmetadata };
        node.attributes = node.attributes_as_written().map(Object::from).unwrap_or_default();
        Ok(Some(node))
    }

    /// The way to it from the dataset's root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its metadata.
    pub fn metadata(&self) -> &NodeMetadata {
        &self.metadata
    }

    /// Its metadata, if it is an array.
    pub fn array(&self) -> Option<&ArrayMetadata> {
        if let NodeMetadata::Array(array) = &self.metadata { Some(array) } else { None }
    }

    /// The version that it is stored in.
    pub fn format(&self) -> ZarrFormat {
        match &self.metadata {
            NodeMetadata::Array(array) => array.format(),
            NodeMetadata::Group(group) => group.format(),
            _ => ZarrFormat::V3,
        }
    }

    /// Its attributes, where a bare `NaN` or `Infinity` has become a string.
    pub fn attributes(&self) -> Value {
        self.attributes.to_json()
    }

    pub(crate) fn attributes_as_written(&self) -> Option<&Attributes> {
        match &self.metadata {
            NodeMetadata::Array(array) => Some(array.attributes()),
            NodeMetadata::Group(group) => Some(group.attributes()),
            _ => None,
        }
    }

    pub(crate) fn name(&self) -> &str {
        split(&self.path).1
    }

    /// Names it in `error`, unless it is the root.
    pub(crate) fn place(&self, error: Error) -> Error {
        if self.path.is_empty() { error } else { error.within(&self.path) }
    }

    pub(crate) fn is_consolidated(&self) -> bool {
        self.zmetadata.is_some() || self.document.has("consolidated_metadata")
    }
}

/// The path of a member of the group at `parent`.
pub fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() || name.is_empty() { format!("{parent}{name}") } else { format!("{parent}/{name}") }
}

/// The parent's path, and the name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The way from `ancestor` to `path`, if that is `ancestor` or lies below it.
pub fn relative<'a>(path: &'a str, ancestor: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(ancestor)?;
    if ancestor.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
