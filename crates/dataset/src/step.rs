//! Copying one node: choosing an array's layout and codecs, describing the result, and writing it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use zcodecs_array::Store;
use zcodecs_core::json::{Value, json};
use zcodecs_core::{DataType, Error, ErrorKind, FillValue, Registry, Result, Scratch};
use zcodecs_metadata::{ArrayMetadata, Attributes, GroupMetadata, ZarrFormat};
use zcodecs_objects::Syntax;

use crate::auto::{self, Wishes};
use crate::chain::{self, short_form};
use crate::conventions::{Description, cf};
use crate::copy::{Area, Grain, Host};
use crate::guard::Guard;
use crate::layout::{Blank, Sharding, default_codecs};
use crate::object::Object;
use crate::survey::Survey;
use crate::task_list::{self, Kind};
use crate::tolerance::{MAX_ERROR, tolerance_of};
use crate::writer::{self, Manner};
use crate::{
    Destination, Layout, MaxError, NewArray, Node, Rule, Sample, Shards, StoredArray, Totals, usage,
};

/// An estimate encodes about this much, which takes a blink and is a few chunks.
const ESTIMATE_BYTES: u64 = 8 << 20;

/// Where an array's codecs come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Source,
    User,
    Auto,
}

/// One node's copy.
#[derive(Debug)]
pub struct Step<'a> {
    pub(crate) source: &'a Node,
    /// What it means, in Zarr v3's terms.
    meaning: Description,
    /// The same in the copy's version.
    description: Description,
    layout: &'a Layout,
    registry: &'a Registry,
    origin: Origin,
    /// What is still to be settled from the values.
    open: Option<(Blank<'a>, Option<MaxError>)>,
    /// The bound that was asked for, in the units that a reader shows.
    bound: Option<f64>,
    /// For an array, the forms to try in turn. The first that keeps the values stays.
    choices: Vec<NewArray>,
    /// Whether the first choice may take the stored chunks as they are.
    keeps_bytes: bool,
    notes: Vec<String>,
}

impl<'a> Step<'a> {
    pub(crate) fn new(
        source: &'a Node,
        meaning: Description,
        description: Description,
        layout: &'a Layout,
        registry: &'a Registry,
    ) -> Self {
        let (open, bound, choices, keeps_bytes, notes) = Default::default();
        Self {
            source,
            meaning,
            description,
            layout,
            registry,
            origin: Origin::Source,
            open,
            bound,
            choices,
            keeps_bytes,
            notes,
        }
    }

    /// The node that is copied.
    pub fn source(&self) -> &'a Node {
        self.source
    }

    /// Where and why the copy departs from what was asked for, or from the source's codecs.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn dimension_names(&self) -> &[Option<String>] {
        self.meaning.dimension_names.as_deref().unwrap_or_default()
    }

    pub(crate) fn has_asked_codecs(&self) -> bool {
        self.origin != Origin::Source
    }

    /// How far a value may move, in stored units.
    pub(crate) fn tolerance(&self) -> f64 {
        self.choices.first().and_then(|array| array.guard.as_ref()).map_or(0.0, |guard| guard.tolerance)
    }

    /// Whether the copy stores chunks where the source has none, since its fill value is another.
    pub fn fills_gaps(&self) -> bool {
        let old = self.source.array().filter(|_| self.source.document.has("fill_value"));
        self.layout.format == ZarrFormat::V2
            && self.description.fill_value.as_ref() != old.map(ArrayMetadata::fill_value)
    }

    /// Settles all that needs no values. Returns why the rule's codecs do not suit the array, if they do not.
    pub(crate) fn plan(
        &mut self,
        old: &'a ArrayMetadata,
        rule: Rule,
        is_exact: bool,
    ) -> Result<Option<Error>> {
        let (data_type, attributes) = (old.data_type(), self.meaning.attributes.clone());
        if Syntax::of(data_type).is_some() && self.layout.format != ZarrFormat::V2 {
            self.notes
                .push(format!("holds objects, which Zarr v3 has no type for, so it has ours: {data_type}"));
        }
        let asked = rule
            .codecs
            .as_ref()
            .filter(|_| !rule.is_auto())
            .map(|text| short_form::chain(text, data_type, self.registry));
        let (mut misfit, max_error) = (None, rule.max_error.filter(|_| !is_exact));
        if let Some(asked) = asked {
            let blank = self.blank(old, &rule, false)?;
            match asked.and_then(|chain| blank.with_asked_codecs(&chain.to_json(), &attributes)) {
                Ok(array) if is_exact && array.guard.is_some() => {
                    self.notes
                        .push("keeps its own codecs, since it is a coordinate, a time or a label".into());
                }
                Ok(array) => {
                    (self.origin, self.choices) = (Origin::User, [array].into());
                    self.open = max_error.is_some().then_some((blank, max_error));
                    return Ok(None);
                }
                Err(error) => {
                    self.notes.push(format!("keeps its own codecs: {error}"));
                    misfit = Some(error);
                }
            }
        }
        let mut blank = self.blank(old, &rule, true)?;
        if rule.is_auto() {
            if let (Sharding::AsTheCodecsSay, Some(inner)) =
                (&blank.sharding, old.chain().inner_chunk_shape())
            {
                blank.sharding = Sharding::Of(inner.to_vec());
            }
            (self.origin, self.choices) =
                (Origin::Auto, [blank.with_codecs(&default_codecs(data_type))?].into());
            self.open = Some((blank, max_error));
        } else {
            self.keep_codecs(old, &blank)?;
        }
        Ok(misfit)
    }

    fn blank(&self, old: &'a ArrayMetadata, rule: &Rule, keeps_shards: bool) -> Result<Blank<'a>> {
        let mut blank = Blank::new(old.grid(), old.data_type(), old.fill_value(), self.registry);
        let (mut shards, inner) = (rule.shards.clone(), old.chain().inner_chunk_shape());
        if self.layout.format == ZarrFormat::V2 {
            (blank.format, shards) = (ZarrFormat::V2, inner.is_some().then_some(Shards(None)));
            blank.fill_value =
                self.description.fill_value.clone().map_or_else(|| FillValue::zero(old.data_type()), Ok)?;
            blank
                .v2_members
                .extend(self.description.fill_value.is_none().then_some(("fill_value", Value::Null)));
            // OME-Zarr insists on nested chunks, and is the only convention that takes names away.
            let is_ome = old.format() != ZarrFormat::V2
                && self.meaning.dimension_names.is_some()
                && !self.description.attributes.has("_ARRAY_DIMENSIONS");
            let is_nested =
                old.format() == ZarrFormat::V2 && self.source.document.get("dimension_separator") == "/";
            blank
                .v2_members
                .push(("dimension_separator", if is_ome || is_nested { "/" } else { "." }.into()));
        }
        let inner = inner.filter(|_| keeps_shards || shards.is_some());
        blank.cut(rule.chunks.as_ref(), shards.as_ref(), self.dimension_names(), inner.as_deref())?;
        Ok(blank)
    }

    /// Chooses the source's codecs, and lossless ones to fall back on if those can change a value.
    fn keep_codecs(&mut self, old: &ArrayMetadata, blank: &Blank<'_>) -> Result<()> {
        let stored = chain::for_any_shape(&old.codecs().to_json(), blank.registry);
        let is_v2 = old.format() == ZarrFormat::V2;
        let own = if is_v2 { chain::from_v2(&stored, blank.data_type, blank.registry) } else { Ok(stored) };
        let same = own.clone().and_then(|own| blank.with_codecs(&own));
        let lossless = || {
            let nearest = own
                .and_then(|own| blank.with_codecs(&chain::lossless(&own, blank.data_type, blank.registry)?));
            nearest.or_else(|error| {
                if is_v2 || blank.format == ZarrFormat::V2 {
                    blank.with_codecs(&default_codecs(blank.data_type))
                } else {
                    Err(error)
                }
            })
        };
        match same {
            Ok(same) => {
                let is_lossy = same.guard.is_some();
                // Only the stored bytes are sure to be as small as they were, and to give what a lossy codec gave.
                self.keeps_bytes = (is_v2 || is_lossy)
                    && same.metadata.grid() == old.grid()
                    && blank.sharding == Sharding::AsTheCodecsSay;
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
    fn note_fallback(&mut self, cause: &Error) {
        if let Some(array) = self.choices.first().filter(|_| self.origin == Origin::Source) {
            let codecs = chain::names(&array.metadata.codecs().to_json());
            self.notes.push(format!(
                "is now lossless, with {codecs}, since its own codecs cannot keep it: {cause}"
            ));
        }
    }

    fn choice(&self) -> Result<&NewArray> {
        self.choices.first().ok_or_else(|| usage("a group has no values"))
    }

    /// Gives up the first choice, which has failed for `cause`.
    fn fall_back(&mut self, cause: &Error) {
        self.choices.remove(0);
        self.note_fallback(cause);
    }

    /// The shape of what the codecs are handed: a chunk, or an inner chunk.
    fn unit(&self) -> Result<Vec<usize>> {
        Ok(Grain::of_array(&self.choice()?.metadata)?.cells.chunk_shape().into())
    }

    /// Settles the error bound, with the range that `survey` finds, and the codecs that `auto` stands for.
    fn settle<S: Store>(
        &mut self,
        source: &StoredArray<'_, S>,
        survey: impl FnOnce(&Guard, &mut dyn Host<S::Error>, &mut Scratch) -> Result<Survey, S::Error>,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        let Some((blank, max_error)) = self.open.take() else { return Ok(()) };
        let (data_type, attributes) = (blank.data_type, &self.meaning.attributes);
        let mut guard = Guard::within(0.0, data_type, source.metadata.fill_value(), attributes);
        let mut range = None;
        if let Some(bound) = max_error.filter(|_| guard.scalar_size().is_some()) {
            // Only a relative bound and fixed point depend on the range, which takes a pass over the array.
            let may_pack = self.origin == Origin::Auto
                && self.layout.may_pack()
                && matches!(data_type, DataType::Float(_));
            let found = if may_pack || matches!(bound, MaxError::OfRange(_)) {
                survey(&guard, host, scratch)?
            } else {
                Survey::default()
            };
            guard.tolerance = tolerance_of(bound, attributes, || Ok::<_, Error>(found))?;
            let shown = if let MaxError::Absolute(error) = bound {
                error
            } else {
                guard.tolerance * cf::scale_factor(attributes)
            };
            (self.bound, range) = (Some(shown), auto::exact_step(data_type, guard.tolerance).map(|_| found));
        }
        if self.origin == Origin::Auto {
            let wishes = Wishes { layout: self.layout, guard: &guard, survey: range };
            self.choices = auto::choose(source, &blank, &self.unit()?, &wishes, host, scratch)?;
            return Ok(());
        }
        for array in &mut self.choices {
            match &mut array.guard {
                Some(own) if own.tolerance > 0.0 => own.tolerance = own.tolerance.min(guard.tolerance),
                Some(_) => {}
                none => {
                    *none = auto::exact_step(data_type, guard.tolerance).map(|step| guard.rounding_to(step))
                }
            }
        }
        Ok(())
    }

    /// Settles the array from samples alone, and returns about how many bytes its copy would take.
    pub fn estimate<S: Store>(
        &mut self,
        source: &StoredArray<'_, S>,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<u64, S::Error> {
        let mut sample =
            Sample::of(source, &self.unit()?, ESTIMATE_BYTES / 2, ESTIMATE_BYTES, host, scratch)?;
        let survey = |guard: &Guard, _: &mut dyn Host<_>, _: &mut Scratch| {
            let mut survey = Survey::default();
            sample.pieces.iter().for_each(|piece| survey.add(guard, piece.as_bytes().unwrap_or_default()));
            Ok(survey)
        };
        self.settle(source, survey, host, scratch)?;
        let array = self.choice()?;
        if let Some((guard, step)) = array.guard.as_ref().and_then(|guard| Some((guard, guard.step?))) {
            sample.round(guard, step);
        }
        let codecs = chain::without_shards(&array.metadata.codecs().to_json());
        let encoded = match sample.encoded_len(&codecs, self.registry, scratch) {
            Err(cause) if self.choices.len() > 1 => {
                self.fall_back(&cause);
                return self.estimate(source, host, scratch);
            }
            encoded => encoded?,
        };
        let count = sample.pieces.len().max(1) * sample.spec.element_count();
        Ok((encoded as f64 * sample.stands_for / count as f64) as u64)
    }

    /// Copies the array's values from `source`.
    ///
    /// If the source's codecs or those of `auto` turn out to change a value, it starts again with others.
    pub fn copy<S: Store>(
        &mut self,
        source: &StoredArray<'_, S>,
        destination: &dyn Destination<S::Error>,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<Totals, S::Error> {
        let node = self.source;
        self.settle(
            source,
            |guard, host, scratch| Survey::of_array(node, source, guard, host, scratch),
            host,
            scratch,
        )?;
        let is_dense = scratch.options().store_empty_chunks || self.fills_gaps();
        let area = Area { stored: source.sparse.clone().filter(|_| !is_dense), ..source.area() };
        // Without a fill value, Zarr v2 does not say what an absent chunk holds.
        let stores_empty = scratch.options().store_empty_chunks
            || (self.layout.format == ZarrFormat::V2 && self.description.fill_value.is_none());
        let mut manner = Manner { keeps_bytes: self.keeps_bytes && !is_dense, stores_empty };
        let mut attempt = 0;
        loop {
            let (array, documents) = (self.choice()?, self.documents()?);
            let documents: Vec<_> =
                documents.into_iter().map(|(name, document)| (name, format!("{document}\n"))).collect();
            let outcome = match (destination.begin(attempt, &documents)?, host.cluster()) {
                (false, _) => Err(Error::new(ErrorKind::Value, "a value did not come back")),
                (true, Some(cluster)) => {
                    let plan = writer::plan(array, Grain::of_array(source.metadata)?, area.clone())?;
                    Totals::from_json(&cluster.run(task_list::for_parts(
                        Kind::Copy(manner),
                        node,
                        Some(&array.document),
                        array.guard.as_ref(),
                        &plan,
                    ))?)
                }
                (true, None) => {
                    writer::copy(array, source, area.clone(), manner, destination, host, scratch)?
                }
            };
            match outcome {
                Ok(totals) => return Ok(totals),
                Err(_) if manner.keeps_bytes => manner.keeps_bytes = false,
                Err(cause) if self.choices.len() > 1 => {
                    self.fall_back(&cause);
                }
                Err(cause) => return Err(cause.into()),
            }
            attempt += 1;
        }
    }

    /// The bound on the copy's errors, if one was asked for and values may have moved.
    fn max_error(&self) -> Option<f64> {
        self.bound.filter(|_| self.tolerance() > 0.0)
    }

    /// What the array becomes: its `path`, `chunks`, `shards`, `codecs`, `max_error` and `notes`, and the `readers`
    /// that open it if `auto` has chosen.
    pub fn to_json(&self) -> Value {
        let Some(NewArray { metadata, .. }) = self.choices.first() else {
            return json!({ "path": self.source.path() });
        };
        let grid = metadata.grid();
        let outer = if grid.is_regular() {
            grid.chunk_shape().into()
        } else {
            grid.to_json()["configuration"]["chunk_shapes"].take()
        };
        let inner = metadata.chain().inner_chunk_shape().map(|inner| inner.to_vec());
        json!({
            "path": self.source.path(),
            "chunks": inner.clone().map_or(outer.clone(), Value::from),
            "shards": inner.map(|_| outer),
            "codecs": chain::without_shards(&metadata.codecs().to_json()),
            "max_error": self.max_error(),
            "readers": (self.origin == Origin::Auto).then(|| chain::readers_of(metadata)),
            "notes": self.notes,
        })
    }

    /// Its documents by name, with the one that makes it a node last.
    pub(crate) fn documents(&self) -> Result<Vec<(&'static str, Object)>> {
        let (old, mut attributes) = (self.source, self.description.attributes.clone());
        if let Some(error) = self.max_error() {
            // The source may be such a copy itself, and errors add up.
            attributes.set(MAX_ERROR, Value::from(error + attributes.get(MAX_ERROR).as_f64().unwrap_or(0.0)));
        }
        let array = self.choices.first().map(|array| array.document.clone());
        if self.layout.format == ZarrFormat::V2 {
            let group =
                || Object::parse(r#"{"zarr_format": 2}"#, self.registry).map(|group| (".zgroup", group));
            return Ok(
                [(".zattrs", attributes), array.map_or_else(group, |array| Ok((".zarray", array)))?].into()
            );
        }
        let group = || Object::parse(GroupMetadata::new(Attributes::default()).to_v3_json(), self.registry);
        let mut document = array.map_or_else(group, Ok)?;
        document.remove("attributes");
        if let Some(names) = &self.description.dimension_names {
            document.set("dimension_names", Value::from(names.clone()));
        }
        if old.format() == ZarrFormat::V3 {
            // The names `r8` and so on are the specification's, so whoever wrote one can read it.
            if let Some(array) = old.array()
                && document.get("data_type")["name"] == "raw_bytes"
                && old.document.get("data_type").is_string()
            {
                document.set("fill_value", array.fill_value().to_json(array.data_type()));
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
        let as_written = old.attributes_as_written().filter(|_| attributes == old.attributes);
        document.set(
            "attributes",
            as_written.map_or_else(|| attributes.to_string(), |text| text.as_json().into()),
        );
        Ok([("zarr.json", document)].into())
    }
}
