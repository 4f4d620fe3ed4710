//! OME-Zarr (ngff.openmicroscopy.org). Versions up to 0.4 are Zarr v2, and 0.5 is the same in Zarr v3, with its
//! attributes under `ome`, one version for all of them, and each image's axes as its dimension names.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Value, json};
use zcodecs_core::{Registry, Result};
use zcodecs_metadata::ZarrFormat;

use super::Description;
use crate::node::{Node, join, relative, split};
use crate::object::Object;
use crate::usage;

/// Turns the v2 groups of OME-Zarr among `nodes` into 0.5. `new` has one description for each node.
pub fn upgrade(nodes: &[Node], new: &mut [Description], registry: &Registry) -> Result<()> {
    let places: BTreeMap<&str, usize> =
        nodes.iter().enumerate().map(|(index, node)| (node.path(), index)).collect();
    for (index, group) in nodes.iter().enumerate() {
        if group.array().is_some() || group.format() != ZarrFormat::V2 || group.attributes.has("ome") {
            continue;
        }
        let member = |path: &str| places.get(&*join(group.path(), path.trim_matches('/'))).copied();
        let mut ome = Object::default();
        ome.set("version", json!("0.5"));
        let mut multiscales = group.attributes.get("multiscales");
        let is_image = upgrade_multiscales(&mut multiscales, nodes, &member, new).is_some();
        if is_image {
            ome.set("multiscales", &multiscales);
            new[index].attributes.remove("multiscales");
        }
        // Some keys are common words, so each must be in its setting.
        let value = |key| group.attributes.get(key);
        let is_member =
            |name: &Value| name.as_str().and_then(member).is_some_and(|found| is_labels(&nodes[found]));
        let parent = places.get(split(group.path()).0).map(|&parent| &nodes[parent].attributes);
        let has_labels = |names: &Vec<Value>| group.name() == "labels" || names.iter().any(is_member);
        let keys = [
            ("omero", is_image),
            ("image-label", is_image),
            ("labels", value("labels").as_array().is_some_and(has_labels)),
            ("plate", value("plate")["wells"].is_array()),
            ("well", value("well")["images"].is_array()),
            ("bioformats2raw.layout", true),
            ("series", group.name() == "OME" && parent.is_some_and(|root| root.has("bioformats2raw.layout"))),
        ];
        for (key, _) in keys.into_iter().filter(|(_, applies)| *applies) {
            let Some(text) = new[index].attributes.remove(key) else { continue };
            if text.starts_with('{') {
                let mut object = Object::parse(text, registry)?;
                object.remove("version");
                ome.set(key, object);
            } else {
                ome.set(key, text);
            }
        }
        if ome.0.len() > 1 {
            new[index].attributes.set("ome", ome);
        }
    }
    Ok(())
}

/// Turns the v3 groups of OME-Zarr 0.5 among `nodes` into 0.4.
pub fn downgrade(nodes: &[Node], new: &mut [Description], registry: &Registry) -> Result<()> {
    let places: BTreeMap<&str, usize> =
        nodes.iter().enumerate().map(|(index, node)| (node.path(), index)).collect();
    for (index, group) in nodes.iter().enumerate() {
        let version = &group.attributes.get("ome")["version"];
        if group.array().is_some() || group.format() == ZarrFormat::V2 || version.is_null() {
            continue;
        }
        if version != "0.5" {
            return Err(group.place(usage(alloc::format!("OME-Zarr {version} has no form in Zarr v2"))));
        }
        let ome = Object::parse(new[index].attributes.remove("ome").unwrap_or_default(), registry)?;
        for (key, text) in ome.0.iter().filter(|(key, _)| key != "version") {
            let mut value = ome.get(key);
            let versioned: Vec<_> = match (&**key, &mut value) {
                ("multiscales", Value::Array(images)) => images.iter_mut().collect(),
                ("image-label" | "plate" | "well", own) => [own].into(),
                _ => {
                    new[index].attributes.set(key, text);
                    continue;
                }
            };
            for object in versioned.into_iter().filter_map(Value::as_object_mut) {
                object.insert("version".into(), "0.4".into());
                // The axes name a level's dimensions, and its fill value is no mask.
                let levels = object.get("datasets").and_then(Value::as_array).into_iter().flatten();
                for path in levels.filter_map(|level| level["path"].as_str()) {
                    if let Some(&level) = places.get(&*join(group.path(), path.trim_matches('/'))) {
                        new[level].dimension_names = None;
                    }
                }
            }
            new[index].attributes.set(key, value);
        }
    }
    Ok(())
}

/// `None`, with no description changed, unless these are OME's: other conventions use the same key.
fn upgrade_multiscales(
    multiscales: &mut Value,
    nodes: &[Node],
    member: &impl Fn(&str) -> Option<usize>,
    new: &mut [Description],
) -> Option<()> {
    let mut named = Vec::new();
    for image in multiscales.as_array_mut().filter(|images| !images.is_empty())? {
        let image = image.as_object_mut()?;
        let version = image.remove("version").unwrap_or_default();
        let levels = image.get("datasets")?.as_array()?.iter();
        let levels: Vec<_> =
            levels.map(|level| Some(member(level["path"].as_str()?))).collect::<Option<_>>()?;
        let shape = |level: usize| Some(nodes[(*levels.get(level)?)?].array()?.grid().shape());

        // Before 0.3 the axes were always these five, and in 0.3 each is only its name.
        if (version == "0.1" || version == "0.2") && shape(0).is_some_and(|shape| shape.len() == 5) {
            image.entry("axes").or_insert(json!(["t", "c", "z", "y", "x"]));
        }
        let axes = image.get_mut("axes")?.as_array_mut()?;
        for axis in axes.iter_mut().filter(|axis| axis.is_string()) {
            let kind = match axis.as_str() {
                Some("t") => "time",
                Some("c") => "channel",
                _ => "space",
            };
            *axis = json!({ "name": axis, "type": kind });
        }
        let names: Vec<_> = axes
            .iter()
            .map(|axis| Some(Some(String::from(axis["name"].as_str()?))))
            .collect::<Option<_>>()?;

        for (index, level) in image.get_mut("datasets")?.as_array_mut()?.iter_mut().enumerate() {
            let Some(own) = shape(index).filter(|own| own.len() == names.len()) else { continue };
            named.push((levels[index]?, names.clone()));
            // Before 0.4 each level just spans the same space as the first.
            let scale = shape(0)
                .unwrap_or(own)
                .iter()
                .zip(own)
                .map(|(&first, &len)| first.max(1) as f64 / len.max(1) as f64);
            let transformations = json!([{ "type": "scale", "scale": scale.collect::<Vec<_>>() }]);
            level.as_object_mut()?.entry("coordinateTransformations").or_insert(transformations);
        }
    }
    named.into_iter().for_each(|(level, names)| new[level].dimension_names = Some(names));
    Some(())
}

fn is_labels(group: &Node) -> bool {
    group.attributes.has("image-label") || group.attributes.get("ome").get("image-label").is_some()
}

/// Returns a test of whether the array at a path is a level of a label image, whose numbers are names.
pub fn label_images(nodes: &[Node]) -> impl Fn(&str) -> bool {
    let groups =
        nodes.iter().filter(|node| node.array().is_none() && (is_labels(node) || node.name() == "labels"));
    let paths: Vec<_> = groups.map(Node::path).collect();
    move |path| paths.iter().any(|group| relative(path, group).is_some())
}
