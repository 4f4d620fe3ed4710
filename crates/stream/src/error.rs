//! The error type of everything that may allocate.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use crate::fault::{Cause, ErrorKind, Fault};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// An error, with its kind, the codec that raised it and the place: a chunk, a member of the metadata,
/// a byte or an element.
///
/// Validation finds several problems at once. The error is then the first, and [`Error::problems`] has all.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    /// The message, unless the context has one.
    text: &'static str,
    numbers: Option<(&'static Cause, [u64; 2])>,
    codec: Option<&'static str>,
    position: Option<Position>,
    // Apart, so that a failed allocation can be reported without another.
    context: Boxed,
}

/// All that an error owns. Dropping none of it is one test, which the optimiser folds away together with the
/// messages of a program that ignores them.
#[derive(Clone, Debug)]
struct Boxed(Option<Box<Context>>);

impl Drop for Boxed {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free(_: Box<Context>) {}
        if let Some(context) = self.0.take() {
            free(context);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Position {
    Byte(u64),
    Element(u64),
}

#[derive(Clone, Debug, Default)]
struct Context {
    message: Option<String>,
    place: String,
    path: String,
    others: Vec<Error>,
}

impl Error {
    /// False on a microcontroller without the feature `error-details`, where errors are brief so that they need no
    /// formatting: [`detailed`](Self::detailed) leaves the values out, and there are no JSON paths.
    pub const HAS_DETAILS: bool = cfg!(any(not(target_os = "none"), feature = "error-details"));

    /// An error whose message gives the cause, in lower case and without a full stop.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        let (text, context) = match message.into() {
            Cow::Borrowed(text) => (text, None),
            Cow::Owned(message) => {
                ("", Some(Box::new(Context { message: Some(message), ..Context::default() })))
            }
        };
        Self { kind, text, numbers: None, codec: None, position: None, context: Boxed(context) }
    }

    /// An error with `message`, or with `brief` where errors [have no details](Self::HAS_DETAILS).
    #[inline(always)]
    pub fn detailed(kind: ErrorKind, brief: &'static str, message: fmt::Arguments<'_>) -> Self {
        if Self::HAS_DETAILS { Self::new(kind, alloc::fmt::format(message)) } else { Self::new(kind, brief) }
    }

    /// Names the codec, unless one nested inside it is named already.
    #[must_use]
    #[inline]
    pub fn in_codec(mut self, name: &'static str) -> Self {
        self.for_each(|error| error.codec = error.codec.or(Some(name)));
        self
    }

    /// Gives the offset in the codec's input, unless there is a position already.
    #[must_use]
    pub fn at_byte(mut self, offset: u64) -> Self {
        self.position.get_or_insert(Position::Byte(offset));
        self
    }

    /// Gives the element's index in its chunk, counted in C order, in place of any earlier position.
    #[must_use]
    pub fn at_element(mut self, index: u64) -> Self {
        self.position = Some(Position::Element(index));
        self
    }

    /// Adds an enclosing place, such as `chunk c/0/1` or `block 3`.
    #[must_use]
    pub fn within(mut self, place: impl Display) -> Self {
        self.for_each(|error| {
            let inner = &mut error.context.0.get_or_insert_default().place;
            *inner = if inner.is_empty() { format!("{place}") } else { format!("{place}, {inner}") };
        });
        self
    }

    /// Puts an enclosing member, such as `configuration.level` or `[2]`, in front of the JSON path.
    #[must_use]
    pub fn in_member(mut self, member: impl Display) -> Self {
        if !Self::HAS_DETAILS {
            return self;
        }
        let member = format!("{member}");
        self.for_each(|error| {
            let path = &mut error.context.0.get_or_insert_default().path;
            let dot = if member.is_empty() || path.is_empty() || path.starts_with('[') { "" } else { "." };
            *path = format!("{member}{dot}{path}");
        });
        self
    }

    /// One error that holds all of `problems`, or `Ok` if there are none.
    pub fn join(problems: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut all = Vec::new();
        for mut problem in problems {
            let others = problem.context.0.as_mut().map(|context| core::mem::take(&mut context.others));
            all.push(problem);
            all.extend(others.into_iter().flatten());
        }
        if all.is_empty() {
            return Ok(());
        }
        let mut first = all.remove(0);
        if !all.is_empty() {
            first.context.0.get_or_insert_default().others = all;
        }
        Err(first)
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, without the codec and the place.
    pub fn message(&self) -> &str {
        self.context.0.as_deref().and_then(|context| context.message.as_deref()).unwrap_or(self.text)
    }

    /// Whether it is [`Fault::past_limit`]: a decoder has stopped at its caller's limit, and not at one of its format's.
    pub fn is_past_limit(&self) -> bool {
        self.numbers.is_some_and(|(cause, _)| cause == Fault::past_limit(0).cause)
    }

    /// The bytes of window or of workspace that a refused stream needs.
    pub fn needed(&self) -> Option<u64> {
        self.numbers.and_then(|(cause, numbers)| cause.needed(numbers))
    }

    /// What [`message`](Self::message) lacks without `std`: a text in which `{}` and `{x}` stand for these numbers. It
    /// lets a front end show the error without linking `core::fmt`.
    #[doc(hidden)]
    pub fn detail(&self) -> Option<(&'static str, [u64; 2])> {
        self.numbers.filter(|_| !cfg!(feature = "std")).map(|(cause, numbers)| (cause.detail, numbers))
    }

    /// The name of the codec or format that raised the error.
    pub fn codec(&self) -> Option<&'static str> {
        self.codec
    }

    /// The offset in the codec's input at which the error was found.
    pub fn byte(&self) -> Option<u64> {
        if let Some(Position::Byte(offset)) = self.position { Some(offset) } else { None }
    }

    /// The index of the element at fault, counted in C order within its chunk.
    pub fn element(&self) -> Option<u64> {
        if let Some(Position::Element(index)) = self.position { Some(index) } else { None }
    }

    /// The enclosing places, outermost first, such as `chunk c/0/1, inner chunk [2, 0]`.
    pub fn place(&self) -> Option<&str> {
        self.context.0.as_deref().map(|context| &*context.place).filter(|place| !place.is_empty())
    }

    /// The JSON path of the member at fault, such as `codecs[1].configuration.level`.
    pub fn path(&self) -> Option<&str> {
        self.context.0.as_deref().map(|context| &*context.path).filter(|path| !path.is_empty())
    }

    /// This problem, and the others that were found with it.
    pub fn problems(&self) -> impl Iterator<Item = &Self> {
        core::iter::once(self).chain(self.context.0.iter().flat_map(|context| &context.others))
    }

    fn for_each(&mut self, mut change: impl FnMut(&mut Self)) {
        change(self);
        self.context.0.iter_mut().flat_map(|context| &mut context.others).for_each(change);
    }
}

/// One line for each problem.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            for part in [problem.place(), problem.path(), problem.codec].into_iter().flatten() {
                write!(f, "{part}: ")?;
            }
            match problem.numbers {
                Some((cause, numbers)) => cause.write(numbers, f)?,
                None => f.write_str(problem.message())?,
            }
            match problem.position {
                Some(Position::Byte(offset)) => write!(f, " (at byte {offset})")?,
                Some(Position::Element(index)) => write!(f, " (at element {index})")?,
                None => {}
            }
        }
        Ok(())
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        fn parts(error: &Error) -> impl PartialEq {
            (error.kind, error.message(), error.codec, error.position, error.place(), error.path())
        }
        self.problems().map(parts).eq(other.problems().map(parts))
    }
}

impl Eq for Error {}

impl core::error::Error for Error {}

impl From<Fault> for Error {
    // Inline, so that a caller who drops the error is left with none of it.
    #[inline(always)]
    fn from(fault: Fault) -> Self {
        // Without `std` the numbers wait for `Display`, so only a program that prints errors links `core::fmt`.
        let context = (cfg!(feature = "std") && !fault.cause.detail.is_empty()).then(|| {
            let message = format!("{}", fmt::from_fn(|f| fault.cause.write(fault.numbers, f)));
            Box::new(Context { message: Some(message), ..Context::default() })
        });
        Self {
            kind: fault.kind(),
            text: fault.message(),
            numbers: Some((fault.cause, fault.numbers)),
            codec: fault.codec(),
            position: fault.byte().map(Position::Byte),
            context: Boxed(context),
        }
    }
}

#[cfg(feature = "std")]
impl From<Fault> for std::io::Error {
    fn from(fault: Fault) -> Self {
        Error::from(fault).into()
    }
}

#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind as Io;
        let kind = match error.kind {
            ErrorKind::Truncated => Io::UnexpectedEof,
            ErrorKind::OutOfMemory => Io::OutOfMemory,
            ErrorKind::Unsupported => Io::Unsupported,
            ErrorKind::Config | ErrorKind::Usage => Io::InvalidInput,
            ErrorKind::Changed | ErrorKind::Cancelled => Io::Other,
            _ => Io::InvalidData,
        };
        Self::new(kind, error)
    }
}
