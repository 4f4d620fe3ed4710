//! A dataset's copy in Zarr v3, with other chunks or codecs and the same meaning.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use zcodecs_core::json::Value;
use zcodecs_core::{Error, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, Attributes, GroupMetadata, ZarrFormat};

use crate::conventions::{Description, cf, ome, xarray};
use crate::layout::{Blank, Layout, NewArray, as_usage, default_codecs};
use crate::node::{Node, join, relative};
use crate::object::Object;
use crate::{Consolidated, chain};

/// What each node of a dataset becomes. Planning reads no chunk, so it finds the problems of all metadata first.
#[derive(Debug)]
pub struct Recoding<'a> {
    steps: Vec<Step<'a>>,
}

/// One node's copy.
#[derive(Debug)]
pub struct Step<'a> {
    pub(crate) source: &'a Node,
    description: Description,
    /// For an array, the forms to try in turn. The first that keeps the values stays.
    pub(crate) choices: Vec<NewArray>,
    /// Whether the first choice may take the stored chunks as they are.
    pub(crate) keeps_bytes: bool,
    pub(crate) notes: Vec<String>,
}

impl<'a> Recoding<'a> {
    /// Plans the copy of `nodes`, of which the first is the root.
    ///
    /// In a group, an array that `layout` does not suit keeps its own chunks or codecs, as do coordinates, bounds,
    /// times and labels if the codecs are lossy. It is an error, of the kind `Usage`, if `layout` suits none.
    pub fn new(nodes: &'a [Node], layout: &Layout<'_>, registry: &Registry) -> Result<Self> {
        let descriptions = describe(nodes, registry)?;
        let (coordinates, is_label) = (cf::Coordinates::of(&descriptions), ome::label_images(nodes));
        let arrays = || nodes.iter().filter_map(Node::array);
        let has_rank = |array: &ArrayMetadata| {
            layout.chunks.as_ref().is_some_and(|chunks| chunks.len() == array.grid().shape().len())
        };
        let chunks_suit_some = arrays().any(has_rank);

        let (mut steps, mut misfits, mut codecs_suit_some) = (Vec::new(), Vec::new(), false);
        for (source, description) in nodes.iter().zip(descriptions) {
            let mut step =
                Step { source, description, choices: Vec::new(), keeps_bytes: false, notes: Vec::new() };
            if let Some(old) = source.array() {
                let (grid, data_type, attributes) =
                    (old.grid(), old.data_type(), &step.description.attributes);
                let chunks = layout.chunks.as_deref().filter(|_| has_rank(old) || !chunks_suit_some);
                let blank = Blank { grid, chunks, data_type, fill_value: old.fill_value(), registry };
                let asked = layout.codecs.as_ref().map(|chain_for| {
                    blank.with_asked_codecs(&chain_for(data_type).map_err(as_usage)?.to_json(), attributes)
                });
                let is_spared = nodes.len() > 1
                    && (grid.shape().is_empty()
                        || is_label(source.path())
                        || coordinates.includes(source.name(), data_type, attributes));
                match asked {
                    Some(Ok(array)) if is_spared && array.guard.is_some() => {
                        step.notes
                            .push("keeps its own codecs, since it is a coordinate, a time or a label".into());
                    }
                    Some(Ok(array)) => {
                        codecs_suit_some = true;
                        step.choices.push(array);
                    }
                    Some(Err(error)) if nodes.len() == 1 => return Err(error),
                    Some(Err(error)) => {
                        step.notes.push(format!("keeps its own codecs: {error}"));
                        misfits.push(((!is_spared, grid.shape().len()), placed(error, source)));
                    }
                    None => {}
                }
                if step.choices.is_empty() {
                    step.keep_codecs(old, &blank).map_err(|error| placed(error, source))?;
                }
            }
            steps.push(step);
        }
        // The data, and not a coordinate, is what the user had in mind.
        match misfits.into_iter().rev().max_by_key(|(importance, _)| *importance) {
            Some((_, error)) if !codecs_suit_some => Err(error),
            _ => Ok(Self { steps }),
        }
    }

    /// One step for each node.
    pub fn steps(&mut self) -> &mut [Step<'a>] {
        &mut self.steps
    }

    /// Every new `zarr.json` by its key, with the root's last. Call it once the arrays are copied, which settles
    /// their codecs.
    pub fn documents(&self, registry: &Registry) -> Result<Vec<(String, String)>> {
        let own: Vec<_> = self.steps.iter().map(|step| step.document(registry)).collect::<Result<_>>()?;
        let keyed = |(step, document): (&Step<'_>, &Object)| {
            (join(step.source.path(), "zarr.json"), format!("{document}\n"))
        };
        let plain: Vec<_> = self.steps.iter().zip(&own).map(keyed).collect();
        let mut documents = plain.clone();
        for ((step, group), (_, text)) in self.steps.iter().zip(own).zip(&mut documents) {
            if step.source.is_consolidated() {
                let below = plain
                    .iter()
                    .filter_map(|(key, text)| Some((relative(key, step.source.path())?, &**text)));
                let mut copy = Consolidated::empty(group, registry)?;
                copy.replace("", below, registry)?;
                *text = copy.document().1;
            }
        }
        documents.reverse();
        Ok(documents)
    }
}

fn placed(error: Error, node: &Node) -> Error {
    if node.path().is_empty() { error } else { error.within(node.path()) }
}

/// The attributes and dimension names that give each node in Zarr v3 the meaning that it has now.
fn describe(nodes: &[Node], registry: &Registry) -> Result<Vec<Description>> {
    let describe = |node: &Node| {
        let dimension_names = node.array().and_then(ArrayMetadata::dimension_names).map(Vec::from);
        let mut description = Description { attributes: node.attributes.clone(), dimension_names };
        if let Some(array) = node.array().filter(|array| array.format() == ZarrFormat::V2) {
            xarray::upgrade(node, array, &mut description, registry);
        }
        description
    };
    let mut descriptions: Vec<_> = nodes.iter().map(describe).collect();
    ome::upgrade(nodes, &mut descriptions, registry)?;
    Ok(descriptions)
}

impl<'a> Step<'a> {
    /// The node that is copied.
    pub fn source(&self) -> &'a Node {
        self.source
    }

    /// Where and why the copy departs from the codecs that were asked for, or from the source's.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Chooses the source's codecs, and lossless ones to fall back on if those can change a value.
    fn keep_codecs(&mut self, old: &ArrayMetadata, blank: &Blank<'_>) -> Result<()> {
        let (stored, is_v2) = (old.codecs().to_json(), old.format() == ZarrFormat::V2);
        let own = if is_v2 { chain::from_v2(&stored, blank.data_type, blank.registry) } else { Ok(stored) };
        let same = own.clone().and_then(|own| blank.with_codecs(&own));
        let lossless = || {
            let nearest = own
                .and_then(|own| blank.with_codecs(&chain::lossless(&own, blank.data_type, blank.registry)?));
            nearest.or_else(|error| {
                if is_v2 { blank.with_codecs(&default_codecs(blank.data_type)) } else { Err(error) }
            })
        };
        match same {
            Ok(same) => {
                let is_lossy = same.guard.is_some();
                // Only the stored bytes are sure to be as small as they were, and to give what a lossy codec gave.
                self.keeps_bytes = (is_v2 || is_lossy) && same.metadata.grid() == old.grid();
                self.choices.push(same);
                self.choices.extend(is_lossy.then(lossless).and_then(Result::ok));
            }
            Err(error) => {
                self.choices.push(lossless().map_err(|_| error.clone())?);
                self.note_fallback(&error);
            }
        }
        Ok(())
    }

    /// Says that the first choice is not the source's codecs, because of `cause`.
    pub(crate) fn note_fallback(&mut self, cause: &Error) {
        let codecs =
            self.choices.first().map(|array| names(&array.metadata.codecs().to_json())).unwrap_or_default();
        self.notes
            .push(format!("is now lossless, with {codecs}, since its own codecs cannot keep it: {cause}"));
    }

    fn document(&self, registry: &Registry) -> Result<Object> {
        let (old, Description { attributes, dimension_names }) = (self.source, &self.description);
        let mut document = match self.choices.first() {
            Some(array) => array.document.clone(),
            None => Object::parse(GroupMetadata::new(Attributes::default()).to_v3_json(), registry)?,
        };
        document.remove("attributes");
        if let Some(names) = dimension_names {
            document.set("dimension_names", Value::from(names.clone()));
        }
        if old.format() == ZarrFormat::V3 {
            // The names `r8` and so on are the specification's, so whoever wrote one can read it.
            if document.get("data_type")["name"] == "raw_bytes" && old.document.get("data_type").is_string() {
                let array = old.array().into_iter();
                array.for_each(|array| {
                    document.set("fill_value", array.fill_value().to_json(array.data_type()))
                });
                document.set("data_type", old.document.get("data_type"));
            }
            for (key, text) in &old.document.0 {
                if key != "attributes"
                    && key != "consolidated_metadata"
                    && old.document.get(key)["must_understand"] == false
                {
                    document.set(key, text);
                }
            }
        }
        let as_written = old.attributes_as_written().filter(|_| *attributes == old.attributes);
        document.set(
            "attributes",
            as_written.map_or_else(|| attributes.to_string(), |text| text.as_json().into()),
        );
        Ok(document)
    }
}

/// Such as `transpose, bytes, zstd`, with a shard's own in brackets.
fn names(codecs: &Value) -> String {
    let name =
        |entry: &Value| match (entry["name"].as_str().unwrap_or_default(), &entry["configuration"]["codecs"])
        {
            (name, Value::Null) => name.into(),
            (name, inner) => format!("{name} ({})", names(inner)),
        };
    codecs.as_array().into_iter().flatten().map(name).collect::<Vec<_>>().join(", ")
}
