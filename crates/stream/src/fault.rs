//! The error of code that may not allocate.

use core::fmt::{self, Display};

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The encoded bytes end too early.
    Truncated,
    /// The encoded bytes break their format, or decode to the wrong size.
    Corrupt,
    /// A checksum does not match.
    Checksum,
    /// The result does not fit the buffer that was given for it.
    OutputTooSmall,
    /// A value cannot be represented, as in a cast that overflows.
    Value,
    /// Metadata or a codec's configuration is invalid.
    Config,
    /// Metadata breaks a specification, but its meaning is beyond doubt: it can be read, not written.
    Deviation,
    /// The input is valid, but needs something that this build lacks.
    Unsupported,
    /// The input is past a limit.
    Limit,
    /// Memory could not be allocated.
    OutOfMemory,
    /// The arguments of a call do not fit together.
    Usage,
    /// A stored object was replaced or deleted while it was being read.
    Changed,
    /// The caller asked for the work to stop.
    Cancelled,
}

/// What [`fault!`](crate::fault!) keeps in flash.
#[doc(hidden)]
#[derive(Debug, PartialEq, Eq)]
pub struct Cause {
    pub kind: ErrorKind,
    pub message: &'static str,
    /// Follows the message. `{}` stands for the next number, and `{x}` for the same in hexadecimal.
    pub detail: &'static str,
}

const NEEDS: &str = ": it needs {} bytes, and may have {}";

impl Cause {
    pub(crate) fn needed(&self, numbers: [u64; 2]) -> Option<u64> {
        (self.detail == NEEDS).then_some(numbers[0])
    }

    pub(crate) fn write(&self, numbers: [u64; 2], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message)?;
        let mut rest = self.detail;
        for number in numbers {
            let Some((text, hole)) = rest.split_once('{') else { break };
            let Some((style, after)) = hole.split_once('}') else { break };
            if style.is_empty() { write!(f, "{text}{number}") } else { write!(f, "{text}{number:#010x}") }?;
            rest = after;
        }
        f.write_str(rest)
    }
}

/// Makes a [`Fault`] from a kind, a message, and perhaps the rest of the message with one or two numbers.
///
/// ```
/// let fault = zcodecs_stream::fault!(Checksum, "the CRC-32 does not match", ": stored {x}, computed {x}", 1, 255);
/// assert_eq!(
///     fault.in_codec(&"gzip").at_byte(7).to_string(),
///     "gzip: the CRC-32 does not match: stored 0x00000001, computed 0x000000ff (at byte 7)"
/// );
/// ```
#[macro_export]
macro_rules! fault {
    ($kind:ident, $message:expr $(,)?) => {
        $crate::fault!($kind, $message, "", 0, 0)
    };
    ($kind:ident, $message:expr, $detail:expr, $first:expr $(,)?) => {
        $crate::fault!($kind, $message, $detail, $first, 0)
    };
    ($kind:ident, $message:expr, $detail:expr, $first:expr, $second:expr $(,)?) => {
        $crate::Fault::new(
            &$crate::Cause { kind: $crate::ErrorKind::$kind, message: $message, detail: $detail },
            [$first as u64, $second as u64],
        )
    };
}

/// An error that is `Copy`: its kind, its cause, the format and the byte. Nothing is formatted until it is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    pub(crate) cause: &'static Cause,
    pub(crate) numbers: [u64; 2],
    codec: Option<&'static &'static str>,
    byte: u64,
}

const NOWHERE: u64 = u64::MAX;

impl Fault {
    /// The input ends before the stream does.
    pub const TRUNCATED: Self = fault!(Truncated, "the data ends before its stream does");
    /// The result does not fit the caller's buffer.
    pub const OUTPUT_FULL: Self = fault!(OutputTooSmall, "the output buffer is too small");
    /// The allocator refused.
    pub const OUT_OF_MEMORY: Self = fault!(OutOfMemory, "out of memory");
    /// An encoder got input after its stream's end.
    pub const FINISHED: Self = fault!(Usage, "the stream is finished, and takes no more input");

    #[doc(hidden)]
    #[inline]
    pub const fn new(cause: &'static Cause, numbers: [u64; 2]) -> Self {
        Self { cause, numbers, codec: None, byte: NOWHERE }
    }

    /// The stream's window is larger than [`Checks::window_limit`](crate::Checks::window_limit).
    #[inline]
    pub const fn window(needed: u64, limit: usize) -> Self {
        fault!(Limit, "the stream's window is over `window_limit`", NEEDS, needed, limit)
    }

    /// The caller's workspace is too small.
    #[inline]
    pub const fn workspace(needed: usize, given: usize) -> Self {
        fault!(Limit, "the workspace is too small for the stream", NEEDS, needed, given)
    }

    /// The content is longer than the caller allows.
    #[inline]
    pub const fn past_limit(limit: u64) -> Self {
        fault!(Limit, "decodes to more than the limit", " of {} bytes", limit)
    }

    /// Names the format, unless one is named already.
    #[must_use]
    #[inline]
    pub const fn in_codec(mut self, name: &'static &'static str) -> Self {
        if self.codec.is_none() {
            self.codec = Some(name);
        }
        self
    }

    /// Gives the offset in the input, unless there is one already.
    #[must_use]
    #[inline]
    pub const fn at_byte(mut self, offset: u64) -> Self {
        if self.byte == NOWHERE {
            self.byte = offset;
        }
        self
    }

    /// Moves the offset, if there is one, by the length of the input that came before.
    #[must_use]
    #[inline]
    pub const fn after(mut self, earlier: u64) -> Self {
        self.byte = self.byte.saturating_add(earlier);
        self
    }

    /// What sort of thing went wrong.
    #[inline]
    pub const fn kind(&self) -> ErrorKind {
        self.cause.kind
    }

    /// The cause, without the format, the numbers and the place.
    pub const fn message(&self) -> &'static str {
        self.cause.message
    }

    /// The name of the format.
    #[inline]
    pub fn codec(&self) -> Option<&'static str> {
        self.codec.copied()
    }

    /// The offset in the stream at which the fault was found.
    #[inline]
    pub fn byte(&self) -> Option<u64> {
        (self.byte != NOWHERE).then_some(self.byte)
    }

    /// The bytes of window or of workspace that a refused stream needs.
    pub fn needed(&self) -> Option<u64> {
        self.cause.needed(self.numbers)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.codec.map_or(Ok(()), |codec| write!(f, "{codec}: "))?;
        self.cause.write(self.numbers, f)?;
        self.byte().map_or(Ok(()), |offset| write!(f, " (at byte {offset})"))
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Fault {}
