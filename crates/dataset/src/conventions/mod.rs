//! What attributes say about a dataset's meaning.

pub mod cf;
pub mod ome;
pub mod xarray;

use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::{FillValue, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, ZarrFormat};

use crate::node::Node;
use crate::object::Object;

/// The part of a node's new metadata that conventions decide.
#[derive(Clone, Debug)]
pub struct Description {
    pub attributes: Object,
    pub dimension_names: Option<Vec<Option<String>>>,
    /// An array has none only in Zarr v2, where it then has no mask and reads as zeros.
    pub fill_value: Option<FillValue>,
}

impl Description {
    fn as_stored(node: &Node) -> Self {
        let dimension_names = node.array().and_then(ArrayMetadata::dimension_names).map(Vec::from);
        let fill_value =
            node.array().filter(|_| node.document.has("fill_value")).map(|array| array.fill_value().clone());
        Self { attributes: node.attributes.clone(), dimension_names, fill_value }
    }
}

/// What gives each node in Zarr v3 the meaning that it has now.
pub fn in_v3(nodes: &[Node], registry: &Registry) -> Result<Vec<Description>> {
    let describe = |node: &Node| {
        let mut description = Description::as_stored(node);
        if let Some(array) = node.array().filter(|array| array.format() == ZarrFormat::V2) {
            xarray::upgrade(node, array, &mut description, registry);
        }
        description
    };
    let mut descriptions: Vec<_> = nodes.iter().map(describe).collect();
    ome::upgrade(nodes, &mut descriptions, registry)?;
    Ok(descriptions)
}

/// The same in Zarr v2, where dimension names are an attribute.
pub fn in_v2(nodes: &[Node], registry: &Registry) -> Result<Vec<Description>> {
    let mut descriptions: Vec<_> = nodes.iter().map(Description::as_stored).collect();
    ome::downgrade(nodes, &mut descriptions, registry)?;
    let has_names = descriptions.iter().any(|description| description.dimension_names.is_some());
    for (node, description) in nodes.iter().zip(&mut descriptions) {
        if let Some(array) = node.array().filter(|array| array.format() != ZarrFormat::V2) {
            // xarray names no dimensions for a scalar in v3, and insists on an empty list in v2.
            if has_names && array.grid().shape().is_empty() {
                description.dimension_names = Some(Vec::new());
            }
            xarray::downgrade(array, description, registry).map_err(|error| node.place(error))?;
        }
    }
    Ok(descriptions)
}

/// For each node, whether its values must stay exact: a group's coordinates, bounds, times, scalars and labels.
pub fn exact_nodes(nodes: &[Node], descriptions: &[Description]) -> Vec<bool> {
    let (coordinates, is_label) = (cf::Coordinates::of(descriptions), ome::label_images(nodes));
    let is_exact = |(node, description): (&Node, &Description)| {
        node.array().filter(|_| nodes.len() > 1).is_some_and(|array| {
            array.grid().shape().is_empty()
                || is_label(node.path())
                || coordinates.includes(node.name(), array.data_type(), &description.attributes)
        })
    };
    nodes.iter().zip(descriptions).map(is_exact).collect()
}
