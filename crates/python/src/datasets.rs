//! Whole datasets in zarr's stores: `recode`, `diff`, and a worker's share of either.

use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use zcodecs::json::{Strictness, Value, json};
use zcodecs::{Error, ErrorKind, Registry, Scratch, ZarrFormat};
use zcodecs_dataset::{
    Bounds, Destination, Difference, Layout, NODE_DOCUMENTS, Node, Recoding, Role, Rule, StoredArray, join,
    relative,
};

use crate::error::{Failure, parse_json};
use crate::folder::{Folder, Workplace};
use crate::shared::registry;

/// The nodes among a folder's keys.
struct Dataset<'a> {
    root: Folder<'a>,
    nodes: Vec<Node>,
    /// For each node, the keys below it that are in none of its members. Without a listing there are none.
    keys: Option<Vec<Vec<String>>>,
}

impl<'a> Dataset<'a> {
    fn open(folder: &'a Py<PyAny>, registry: &Registry) -> Result<Self, Failure> {
        let (keys, is_complete): (Vec<String>, bool) =
            Python::attach(|py| folder.call_method0(py, "keys")?.extract(py))?;
        let parts = keys.iter().map(|key| key.rsplit_once('/').unwrap_or(("", key)));
        let mut paths: Vec<_> =
            parts.filter(|(_, name)| NODE_DOCUMENTS.contains(name)).map(|(path, _)| path).collect();
        paths.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        paths.dedup();
        let (root, mut nodes) = (Folder::new(folder), Vec::<Node>::new());
        for path in paths {
            if nodes.last().is_none_or(|last| last.array().is_none() || relative(path, last.path()).is_none())
            {
                let node = Node::read(path, |name| root.at(path).read(name), registry, Strictness::Tolerant);
                nodes.extend(node.map_err(|failure| failure.within(path))?);
            }
        }
        let places: std::collections::HashMap<_, _> = nodes.iter().map(Node::path).zip(0..).collect();
        let mut owned = vec![Vec::new(); nodes.len()];
        for key in &keys {
            let mut above =
                key.rmatch_indices('/').map(|(end, _)| (&key[..end], &key[end + 1..])).chain([("", &**key)]);
            if let Some((owner, rest)) =
                above.find_map(|(path, rest)| Some((*places.get::<str>(path)?, rest)))
            {
                Vec::push(&mut owned[owner as usize], rest.into());
            }
        }
        Ok(Self { root, nodes, keys: is_complete.then_some(owned) })
    }

    fn roles(&self, index: usize) -> impl Iterator<Item = Result<(Role, &str), Error>> {
        let node = &self.nodes[index];
        self.keys.iter().flat_map(move |keys| &keys[index]).map(|key| {
            let role = node
                .array()
                .map_or_else(|| Ok(Role::in_group(key, node.format())), |array| Role::in_array(key, array));
            Ok((role?, &**key))
        })
    }

    fn array(&self, index: usize, scratch: &mut Scratch) -> Result<StoredArray<'_, Folder<'a>>, Failure> {
        let node = &self.nodes[index];
        let metadata = node.array().ok_or_else(|| Error::new(ErrorKind::Usage, "a group has no values"))?;
        let (array, mut chunks) = (StoredArray::new(self.root.at(node.path()), metadata), Vec::new());
        for role in self.roles(index) {
            if let (Role::Chunk(coordinates), _) = role? {
                chunks.push(coordinates);
            }
        }
        if self.keys.is_none() {
            Ok(array)
        } else {
            array.with_chunks(chunks.len() as u64, chunks.into_iter().map(Ok), scratch)
        }
    }
}

fn layout(options: &Value) -> Result<Layout, Error> {
    fn setting<T: std::str::FromStr<Err = Error>>(object: &Value, key: &str) -> Result<Option<T>, Error> {
        object[key].as_str().map(str::parse).transpose().map_err(|error: Error| error.within(key))
    }
    let rule = |rule: &Value| {
        let text = |key: &str| rule[key].as_str().map(String::from);
        let (chunks, shards, max_error) =
            (setting(rule, "chunks")?, setting(rule, "shards")?, setting(rule, "max_error")?);
        Ok(Rule { arrays: text("arrays"), chunks, shards, codecs: text("codecs"), max_error })
    };
    let usual = Layout::default();
    Ok(Layout {
        rules: options["rules"].as_array().into_iter().flatten().map(rule).collect::<Result<_, Error>>()?,
        format: if options["zarr_format"] == 2 { ZarrFormat::V2 } else { ZarrFormat::V3 },
        readers: setting(options, "readers")?.unwrap_or(usual.readers),
        prefer: setting(options, "prefer")?.unwrap_or(usual.prefer),
        holds_any_values: options["holds_any_values"] == true,
    })
}

/// Runs `work` without the GIL, on threads of its own, since those wait for the store.
fn run(
    py: Python<'_>,
    host: &Py<PyAny>,
    work: impl FnOnce(&mut Workplace<'_>, &Registry, &mut Scratch) -> Result<Value, Failure> + Send,
) -> PyResult<String> {
    let pool = ThreadPoolBuilder::new().num_threads(host.getattr(py, "threads")?.extract(py)?).build();
    let (pool, registry, mut workplace) =
        (pool.map_err(std::io::Error::other)?, registry(py), Workplace::new(host.bind(py))?);
    Ok(py.detach(|| pool.install(|| work(&mut workplace, &registry, &mut Scratch::new())))?.to_string())
}

fn differences(
    a: &Dataset<'_>,
    b: &Dataset<'_>,
    bounds: Bounds<'_>,
    host: &mut Workplace<'_>,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<Value, Failure> {
    let open_a = &mut |index, scratch: &mut _| {
        a.array(index, scratch).map_err(|failure| failure.within(a.nodes[index].path()))
    };
    let open_b = &mut |index, scratch: &mut _| {
        b.array(index, scratch).map_err(|failure| failure.within(b.nodes[index].path()))
    };
    let found =
        zcodecs_dataset::diff((&a.nodes, open_a), (&b.nodes, open_b), bounds, host, registry, scratch)?;
    Ok(found.iter().map(Difference::to_json).collect())
}

#[pyfunction]
pub fn diff(py: Python<'_>, a: Py<PyAny>, b: Py<PyAny>, options: &str, host: Py<PyAny>) -> PyResult<String> {
    let layout = layout(&parse_json(options)?).map_err(Failure::from)?;
    run(py, &host, |host, registry, scratch| {
        differences(
            &Dataset::open(&a, registry)?,
            &Dataset::open(&b, registry)?,
            Bounds::Rules(&layout.rules),
            host,
            registry,
            scratch,
        )
    })
}

/// Without a destination it only estimates.
#[pyfunction]
pub fn recode(
    py: Python<'_>,
    source: Py<PyAny>,
    destination: Option<Py<PyAny>>,
    options: &str,
    host: Py<PyAny>,
) -> PyResult<String> {
    let options = parse_json(options)?;
    let layout = layout(&options).map_err(Failure::from)?;
    run(py, &host, |host, registry, scratch| {
        let (source, copy) = (Dataset::open(&source, registry)?, destination.as_ref().map(Folder::new));
        let (mut recoding, mut reports) = (Recoding::new(&source.nodes, &layout, registry)?, Vec::new());
        for (index, step) in recoding.steps().iter_mut().enumerate() {
            let path = step.source().path();
            if step.source().array().is_some() {
                host.start(path)?;
                let bytes = source.array(index, scratch).and_then(|array| match &copy {
                    Some(copy) => Ok(step.copy(&array, &copy.at(path), host, scratch)?.stored_bytes),
                    None => step.estimate(&array, host, scratch),
                });
                let (bytes, mut report) = (bytes.map_err(|failure| failure.within(path))?, step.to_json());
                report["new_bytes"] = bytes.into();
                reports.push(report);
            }
            for role in source.roles(index) {
                if let ((Role::Side, key), Some(copy)) = (role?, &copy) {
                    let key = join(path, key);
                    copy.put(
                        &key,
                        &source
                            .root
                            .read(&key)?
                            .ok_or_else(|| Error::new(ErrorKind::Changed, format!("{key} is gone")))?,
                    )?;
                }
            }
        }
        let mut found = json!([]);
        if let Some((copy, folder)) = copy.as_ref().zip(destination.as_ref()) {
            recoding.documents()?.iter().try_for_each(|(key, text)| copy.put(key, text.as_bytes()))?;
            if options["verify"] == true {
                found = differences(
                    &source,
                    &Dataset::open(folder, registry)?,
                    Bounds::Copy(recoding.steps()),
                    host,
                    registry,
                    scratch,
                )?;
            }
        }
        Ok(json!({ "arrays": reports, "differences": found }))
    })
}

#[pyfunction]
pub fn run_task(
    py: Python<'_>,
    task: &str,
    first: Py<PyAny>,
    second: Py<PyAny>,
    host: Py<PyAny>,
) -> PyResult<String> {
    let task = parse_json(task)?;
    run(py, &host, |host, registry, scratch| {
        let open = |path: &str| [&first, &second].map(|folder| Folder::new(folder).at(path));
        let outcome = zcodecs_dataset::task::run(&task, open, host, registry, scratch);
        outcome.map_err(|failure: Failure| failure.within(task["path"].as_str().unwrap_or_default()))
    })
}
