//! A group's copy of the metadata of all below it, which readers trust without looking further.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use zcodecs_core::json::Strictness;
use zcodecs_core::{Error, ErrorKind, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, ZarrFormat};

use crate::node::{Node, join, relative, split};
use crate::object::Object;

const MEMBER: &str = "consolidated_metadata";
/// zarr-python gives this to each group within a copy, whose members are listed beside it.
const EMPTY: &str = r#"{"kind": "inline", "must_understand": false, "metadata": {}}"#;

/// The member `consolidated_metadata` of a Zarr v3 group, or the `.zmetadata` of a v2 group.
#[derive(Debug)]
pub struct Consolidated {
    format: ZarrFormat,
    /// In Zarr v3, the group's own document.
    group: Object,
    /// The object around the entries.
    envelope: Object,
    /// Documents by their keys in v2, and by their nodes' paths in v3.
    entries: BTreeMap<String, String>,
}

impl Consolidated {
    /// The copy that `group` has, if any.
    pub fn of(group: &Node, registry: &Registry) -> Result<Option<Self>> {
        if !group.is_consolidated() {
            return Ok(None);
        }
        let text = group.zmetadata.as_deref().or(group.document.text(MEMBER).map(str::as_bytes));
        let read = || {
            let mut envelope = Object::parse(text.unwrap_or_default(), registry)?;
            let entries = Object::parse(envelope.remove("metadata").unwrap_or_default(), registry)
                .map_err(|error| error.in_member("metadata"))?;
            let (format, entries) = (group.format(), entries.0.into_iter().collect());
            Ok(Some(Self { format, group: group.document.clone(), envelope, entries }))
        };
        read().map_err(|error: Error| error.within("the consolidated metadata"))
    }

    /// An empty copy for the group with this `zarr.json` or `.zgroup`.
    pub(crate) fn empty(format: ZarrFormat, group: Object, registry: &Registry) -> Result<Self> {
        let envelope = if format == ZarrFormat::V2 { r#"{"zarr_consolidated_format": 1}"# } else { EMPTY };
        Ok(Self { format, group, envelope: Object::parse(envelope, registry)?, entries: BTreeMap::new() })
    }

    /// Forgets all at and below `path`, and takes in the `documents` that are now there, by their keys below it.
    pub fn replace<'a>(
        &mut self,
        path: &str,
        documents: impl IntoIterator<Item = (&'a str, &'a str)>,
        registry: &Registry,
    ) -> Result<()> {
        self.entries.retain(|key, _| relative(key, path).is_none());
        let mut documents: Vec<_> =
            documents.into_iter().map(|(key, text)| (join(path, key), text)).collect();
        documents.sort_by_key(|(key, _)| key.matches('/').count());
        for (key, text) in documents {
            let (node, name) = split(&key);
            // Readers do not look into a folder that is no group, and fail on an entry whose parent has none.
            if (node.is_empty() && self.format != ZarrFormat::V2) || !self.lists(split(node).0) {
                continue;
            }
            match (self.format, name) {
                (ZarrFormat::V3, "zarr.json") => {
                    let mut document = Object::parse(text, registry)?;
                    if document.get("node_type") == "group" {
                        document.set(MEMBER, EMPTY);
                    }
                    self.entries.insert(node.into(), document.to_string());
                }
                (ZarrFormat::V2, ".zarray" | ".zgroup" | ".zattrs") => {
                    drop(self.entries.insert(key, text.into()))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn lists(&self, group: &str) -> bool {
        group.is_empty()
            || self.entries.contains_key(group)
            || self.entries.contains_key(&join(group, ".zgroup"))
    }

    /// The name and the text of the group's document that holds the copy.
    pub fn document(&self) -> (&'static str, String) {
        let mut envelope = self.envelope.clone();
        envelope.set("metadata", Object(self.entries.clone().into_iter().collect()));
        if self.format == ZarrFormat::V2 {
            return (".zmetadata", format!("{envelope}\n"));
        }
        let mut group = self.group.clone();
        group.set(MEMBER, envelope);
        ("zarr.json", format!("{group}\n"))
    }

    /// Fails with each way in which the copy is stale at and below `path`. `nodes` are all that are there, by
    /// their paths from the group; `None` stands for one that cannot be read.
    pub fn check(
        &self,
        path: &str,
        nodes: &BTreeMap<String, Option<&Node>>,
        registry: &Registry,
    ) -> Result<()> {
        let is_v2 = self.format == ZarrFormat::V2;
        let listed: BTreeSet<&str> =
            self.entries.keys().map(|key| if is_v2 { split(key).0 } else { key }).collect();
        let mut problems = Vec::new();
        for &gone in
            listed.iter().filter(|other| relative(other, path).is_some() && !nodes.contains_key(**other))
        {
            problems.push(format!("lists `{gone}`, which is not there"));
        }
        for (path, node) in nodes.iter().filter_map(|(path, node)| Some((path, (*node)?))) {
            if !listed.contains(&**path) {
                let is_member = !path.is_empty() && node.format() == self.format && self.lists(split(path).0);
                problems.extend(is_member.then(|| format!("lacks `{path}`")));
                continue;
            }
            let fetch = |name: &str| {
                let key = if is_v2 { join(path, name) } else { path.clone() };
                Ok::<_, Error>(self.entries.get(&key).map(|text| text.clone().into_bytes()))
            };
            problems.extend(match Node::read(path, fetch, registry, Strictness::Tolerant) {
                Ok(Some(copy)) => {
                    difference(&copy, node).map(|what| format!("differs from `{path}` in its {what}"))
                }
                Ok(None) => (!path.is_empty()).then(|| format!("lacks `{path}`")),
                Err(error) => Some(format!("has an entry for `{path}` that cannot be read ({error})")),
            });
        }
        let stale =
            |why| Error::new(ErrorKind::Config, format!("the consolidated metadata is stale: it {why}"));
        Error::join(problems.into_iter().map(stale))
    }
}

/// zarr-python respells each document as it copies it, so only meanings can be compared.
fn difference(copy: &Node, node: &Node) -> Option<&'static str> {
    let in_arrays = |(a, b): (&ArrayMetadata, &ArrayMetadata)| {
        let has_fill_value = |node: &Node| node.document.has("fill_value");
        let differences = [
            ("shape", a.grid().shape() != b.grid().shape()),
            ("chunks", a.grid() != b.grid()),
            ("data type", a.data_type() != b.data_type()),
            ("fill value", a.fill_value() != b.fill_value() || has_fill_value(copy) != has_fill_value(node)),
            ("chunk keys", a.key_encoding() != b.key_encoding()),
            ("codecs", a.codecs().to_canonical_json() != b.codecs().to_canonical_json()),
            ("dimension names", a.dimension_names() != b.dimension_names()),
        ];
        differences.into_iter().find_map(|(what, differs)| differs.then_some(what))
    };
    if copy.format() != node.format() || copy.array().is_some() != node.array().is_some() {
        return Some("kind");
    }
    let in_attributes = || (!copy.attributes.means_the_same(&node.attributes)).then_some("attributes");
    copy.array().zip(node.array()).and_then(in_arrays).or_else(in_attributes)
}
