//! What reading holds. These types refer to one another, because a codec's configuration may hold codecs: a registry's
//! readers take a configuration, whose members lead back to the registry. Each has its methods in a module of its own.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use super::Value;
use crate::{Codec, DataType, Error, ErrorKind, Limits};

pub(super) type Reader<T> = fn(&Config<'_>) -> Option<T>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    Codec(Reader<Codec>),
    /// Another writer's name for this codec.
    Alias(&'static str),
    /// A codec that is never read, and why.
    Refused(&'static str),
}

/// The codecs and data types that metadata may name, and the limits that it is read under.
///
/// It is a plain value: there is no global one. Adding a name again replaces what it stood for.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    pub(super) codecs: BTreeMap<&'static str, Entry>,
    pub(super) data_types: BTreeMap<&'static str, Reader<DataType>>,
    pub(super) limits: Limits,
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

/// A place in a JSON document, which may be absent.
///
/// Each reader gives `None` if the member is absent or invalid, and notes the problem if it is invalid.
#[derive(Clone, Debug)]
pub struct Member<'a> {
    pub(super) parser: &'a Parser<'a>,
    pub(super) value: Option<&'a Value>,
    /// Such as `codecs[1].configuration.level`.
    pub(super) path: String,
    /// The innermost codec that it belongs to.
    pub(super) codec: Option<&'static str>,
    /// How many chains or data types enclose it.
    pub(super) depth: usize,
    /// What a problem here is: fatal, or a deviation.
    pub(super) kind: ErrorKind,
}

/// An object whose keys must all be asked for, such as a codec's configuration. An absent one is empty.
#[derive(Debug)]
pub struct Config<'a> {
    pub(super) name: &'static str,
    pub(super) object: Member<'a>,
    pub(super) asked: RefCell<Vec<&'static str>>,
    /// What a key is that nobody asked for, if it is a problem.
    pub(super) unknown_key: Cell<Option<ErrorKind>>,
}
