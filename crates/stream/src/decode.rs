//! The interface of every streaming decoder.

use crate::{Fault, Progress};

/// What a decoder holds a stream to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checks {
    /// The most bytes of history that a stream may need. It is refused before they are allocated.
    pub window_limit: usize,
    /// The most bytes that all members together may decode to.
    pub output_limit: u64,
    /// Whether checksums are verified.
    pub validate_checksums: bool,
}

impl Checks {
    /// Windows up to 128 MiB, any length, and every checksum.
    pub const fn new() -> Self {
        Self { window_limit: 128 << 20, output_limit: u64::MAX, validate_checksums: true }
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::new()
    }
}

/// A streaming decoder. What it gives never depends on how the input and the output were split.
pub trait Decode {
    /// Decompresses from `input` to `output`, which may have any lengths.
    ///
    /// It stops at the end of each member, and consumes no byte past it. After a fault, every call repeats that
    /// fault until a [`reset`](Self::reset).
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault>;

    /// Says that the input is over, and fails unless a stream may end here. Nothing else tells a cut stream from
    /// a whole one. Call it once the status is not [`NeedsOutput`](crate::Status::NeedsOutput).
    fn finish(&mut self) -> Result<(), Fault>;

    /// Drops the current stream and starts another, with the same settings and memory.
    fn reset(&mut self);

    /// The limits and checks. Change them before a stream's first byte.
    fn checks(&mut self) -> &mut Checks;

    /// Sets [`Checks::window_limit`].
    fn window_limit(&mut self, bytes: usize) -> &mut Self
    where
        Self: Sized,
    {
        self.checks().window_limit = bytes;
        self
    }

    /// Sets [`Checks::output_limit`].
    fn output_limit(&mut self, bytes: u64) -> &mut Self
    where
        Self: Sized,
    {
        self.checks().output_limit = bytes;
        self
    }

    /// Sets [`Checks::validate_checksums`].
    fn validate_checksums(&mut self, verify: bool) -> &mut Self
    where
        Self: Sized,
    {
        self.checks().validate_checksums = verify;
        self
    }
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<D: Decode + ?Sized> Decode for $pointer {
            fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
                (**self).decode(input, output)
            }

            fn finish(&mut self) -> Result<(), Fault> {
                (**self).finish()
            }

            fn reset(&mut self) {
                (**self).reset();
            }

            fn checks(&mut self) -> &mut Checks {
                (**self).checks()
            }
        }
    };
}

forward!(&mut D);
#[cfg(feature = "alloc")]
forward!(alloc::boxed::Box<D>);

/// For authors of decoders: the part of [`Decode`] that is the same in every format. It holds the output to its
/// limit, gives each fault its format and its place in the stream, and repeats it.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// What [`Decode::checks`] returns.
    pub checks: Checks,
    name: &'static &'static str,
    consumed: u64,
    produced: u64,
    fault: Option<Fault>,
}

impl Tally {
    /// The tally of a format with this name.
    pub const fn new(name: &'static &'static str) -> Self {
        Self { checks: Checks::new(), name, consumed: 0, produced: 0, fault: None }
    }

    /// Runs one call of a decoder. A fault's byte counts from the start of that call's input.
    #[inline]
    pub fn decode(
        &mut self,
        output: &mut [u8],
        decode: impl FnOnce(&mut [u8], &Checks) -> Result<Progress, Fault>,
    ) -> Result<Progress, Fault> {
        self.fault.map_or(Ok(()), Err)?;
        let allowed = self.checks.output_limit.saturating_sub(self.produced);
        // One byte more tells a stream that is too long from one that just fits.
        let len = allowed.saturating_add(1).min(output.len() as u64) as usize;
        let fault = match decode(output.get_mut(..len).unwrap_or_default(), &self.checks) {
            Ok(progress) if progress.produced as u64 <= allowed => {
                self.consumed += progress.consumed as u64;
                self.produced += progress.produced as u64;
                return Ok(progress);
            }
            Ok(_) => Fault::past_limit(self.checks.output_limit),
            Err(fault) => fault.after(self.consumed),
        };
        Err(*self.fault.insert(fault.in_codec(self.name)))
    }

    /// The result of [`Decode::finish`], given the format's own verdict.
    #[inline]
    pub fn finish(&self, verdict: Result<(), Fault>) -> Result<(), Fault> {
        self.fault.map_or(verdict.map_err(|fault| fault.in_codec(self.name).at_byte(self.consumed)), Err)
    }

    /// Starts another stream, with the same checks.
    #[inline]
    pub fn reset(&mut self) {
        (self.consumed, self.produced, self.fault) = (0, 0, None);
    }

    /// The input that earlier calls consumed.
    pub const fn consumed(&self) -> u64 {
        self.consumed
    }
}
