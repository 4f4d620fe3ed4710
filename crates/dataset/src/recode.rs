//! A dataset's copy, with other chunks or codecs and the same meaning.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::Value;
use zcodecs_core::{Registry, Result};
use zcodecs_metadata::{ArrayMetadata, ZarrFormat};

use crate::conventions::{self, Description};
use crate::node::{Node, join, relative};
use crate::object::Object;
use crate::options::some_of;
use crate::{Consolidated, Layout, MaxError, Rule, Shape, Shards, Step, usage};

/// What each node of a dataset becomes. Planning reads no chunk, so it finds the problems of all metadata first.
#[derive(Debug)]
pub struct Recoding<'a> {
    steps: Vec<Step<'a>>,
    format: ZarrFormat,
    registry: &'a Registry,
}

impl<'a> Recoding<'a> {
    /// Plans the copy of `nodes`, of which the first is the root.
    ///
    /// In a group, an array that a rule does not suit keeps its own chunks or codecs, and coordinates, bounds, times
    /// and labels stay exact. It is an error, of the kind `Usage`, if a rule suits none.
    pub fn new(nodes: &'a [Node], layout: &'a Layout, registry: &'a Registry) -> Result<Self> {
        let meanings = conventions::in_v3(nodes, registry)?;
        let descriptions = if layout.format == ZarrFormat::V2 {
            conventions::in_v2(nodes, registry)?
        } else {
            meanings.clone()
        };
        let is_exact = conventions::exact_nodes(nodes, &meanings);
        for rule in &layout.rules {
            check(rule, nodes, &meanings, &is_exact, layout.format)?;
        }

        let (mut steps, mut misfits, mut suited) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (((source, meaning), description), is_exact) in
            nodes.iter().zip(meanings).zip(descriptions).zip(is_exact)
        {
            let mut step = Step::new(source, meaning, description, layout, registry);
            if let Some(old) = source.array() {
                let mut rule = Rule::merged(&layout.rules, source);
                let (rank, names) = (old.grid().shape().len(), step.dimension_names());
                // By itself, an array is told what is wrong with a shape.
                let applies = |shape: &Shape| nodes.len() == 1 || shape.concerns(rank, names);
                rule.chunks = rule.chunks.filter(applies);
                rule.shards = rule.shards.filter(|shards| shards.0.as_ref().is_none_or(applies));
                let asked = rule.codecs.clone();
                match step.plan(old, rule, is_exact).map_err(|error| source.place(error))? {
                    Some(error) if nodes.len() == 1 => return Err(error),
                    Some(error) => misfits.push((asked, (!is_exact, rank), source.place(error))),
                    None if step.has_asked_codecs() => drop(suited.insert(asked)),
                    None => {}
                }
            }
            steps.push(step);
        }
        // The data, and not a coordinate, is what the user had in mind.
        let misfits = misfits.into_iter().rev().filter(|(codecs, ..)| !suited.contains(codecs));
        match misfits.max_by_key(|(_, importance, _)| *importance) {
            Some((.., error)) => Err(error),
            None => Ok(Self { steps, format: layout.format, registry }),
        }
    }

    /// One step for each node.
    pub fn steps(&mut self) -> &mut [Step<'a>] {
        &mut self.steps
    }

    /// Every new document by its key, with the root's last. Call it once the arrays are copied, which settles
    /// their codecs.
    pub fn documents(&self) -> Result<Vec<(String, String)>> {
        let own: Vec<_> = self.steps.iter().map(Step::documents).collect::<Result<_>>()?;
        let keyed = |step: &Step<'_>, (name, document): &(&str, Object)| {
            (join(step.source.path(), name), format!("{document}\n"))
        };
        let plain: Vec<_> = self
            .steps
            .iter()
            .zip(&own)
            .flat_map(|(step, own)| own.iter().map(|named| keyed(step, named)))
            .collect();
        let mut documents = Vec::new();
        for (step, own) in self.steps.iter().zip(&own).rev() {
            documents.extend(own.iter().map(|named| keyed(step, named)));
            if let Some((_, group)) = own.last().filter(|_| step.source.is_consolidated()) {
                let below = plain
                    .iter()
                    .filter_map(|(key, text)| Some((relative(key, step.source.path())?, &**text)));
                let mut copy = Consolidated::empty(self.format, group.clone(), self.registry)?;
                copy.replace("", below, self.registry)?;
                let (name, text) = copy.document();
                let key = join(step.source.path(), name);
                documents.pop_if(|(last, _)| *last == key);
                documents.push((key, text));
            }
        }
        Ok(documents)
    }
}

/// Fails if a part of `rule` can have no effect.
fn check(
    rule: &Rule,
    nodes: &[Node],
    meanings: &[Description],
    is_exact: &[bool],
    format: ZarrFormat,
) -> Result<()> {
    rule.check_patterns(nodes)?;
    let matched: Vec<_> = (0..nodes.len()).filter(|&index| rule.matches(&nodes[index])).collect();
    let arrays = || matched.iter().filter_map(|&index| nodes[index].array());
    let names = matched.iter().flat_map(|&index| meanings[index].dimension_names.iter().flatten().flatten());
    let names: BTreeSet<&str> = names.map(|name| &**name).collect();
    let shards = rule.shards.as_ref().and_then(|Shards(shape)| shape.as_ref());
    if shards.is_some() && format == ZarrFormat::V2 {
        return Err(usage("--shards: Zarr v2 has no shards"));
    }
    for (option, shape) in [("--chunks", rule.chunks.as_ref()), ("--shards", shards)] {
        let Some(shape) = shape else { continue };
        if let Some(name) = shape.names().find(|name| !names.contains(name)) {
            return Err(usage(format!(
                "{option}: no array has a dimension `{name}`; there are {}",
                some_of(names.into_iter())
            )));
        }
        let has_rank = |rank: usize| arrays().any(|array: &ArrayMetadata| array.grid().shape().len() == rank);
        if let Some(rank) = shape.rank().filter(|&rank| !matched.is_empty() && !has_rank(rank)) {
            return Err(usage(format!("{option}: no array has {rank} axes")));
        }
    }
    if let Some(arrays) = &rule.arrays
        && rule.max_error.is_some_and(MaxError::allows_any)
        && matched.iter().all(|&index| is_exact[index])
    {
        let why = "is a coordinate, a time or a label, which stays exact in a group; to round it, recode that array alone";
        return Err(usage(format!("--max-error: {} {why}", Value::from(&**arrays))));
    }
    Ok(())
}
