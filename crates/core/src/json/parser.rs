//! One pass over a JSON document, which collects every problem.

use core::cell::{Cell, RefCell};

use super::{Member, Parser, Registry, Value};
use crate::{Error, ErrorKind, Result};

/// Whether the deviations that real writers have produced are accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strictness {
    /// For writing and checking: only what the specifications allow.
    Strict,
    /// For reading: also deviations whose meaning is beyond doubt.
    Tolerant,
}

impl Parser<'_> {
    /// Has `read` make something of `document`. The error lists every problem that `strictness` refuses.
    pub fn run<T>(
        registry: &Registry,
        document: &Value,
        strictness: Strictness,
        read: impl FnOnce(Member<'_>) -> Option<T>,
    ) -> Result<T> {
        let parser = Parser { registry, problems: RefCell::default(), codecs: Cell::new(0) };
        let outcome = read(Member::root(&parser, document));
        let mut problems = parser.problems.take();
        problems.retain(|problem| strictness == Strictness::Strict || problem.kind() != ErrorKind::Deviation);
        Error::join(problems)?;
        outcome.ok_or_else(|| Error::new(ErrorKind::Config, "the metadata is invalid"))
    }
}
