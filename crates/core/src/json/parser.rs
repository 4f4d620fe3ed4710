//! One pass over a JSON document, which collects every problem.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::{Member, Registry, Value};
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

/// One pass over a JSON document, which collects every problem.
#[derive(Debug)]
pub struct Parser<'a> {
    pub(super) registry: &'a Registry,
    pub(super) problems: RefCell<Vec<Error>>,
    /// How many codecs have been met, at any depth.
    pub(super) codecs: Cell<usize>,
}

impl Parser<'_> {
    /// No more are listed, so that the report on a huge document stays small.
    const MAX_PROBLEMS: usize = 1000;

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

    pub(super) fn note(&self, problem: Error) {
        let mut problems = self.problems.borrow_mut();
        // Deviations must never crowd out a fatal problem.
        let room =
            if problem.kind() == ErrorKind::Deviation { Self::MAX_PROBLEMS / 2 } else { Self::MAX_PROBLEMS };
        if problems.len() < room {
            problems.push(problem);
        }
    }
}
