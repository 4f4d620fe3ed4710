//! A decoder for a whole file.

use alloc::boxed::Box;
use core::fmt;

use zcodecs_stream::{Checks, Decode, ErrorKind, Fault, Progress, Status, fault};

use super::format::Shareable;
use super::{AnyDecoder, Format};

/// A decoder that accounts for every byte of its input, as a file needs.
///
/// The decoders of zlib and bare deflate stop at their stream's end, and leave the rest to the caller. This one
/// goes on, as the others do: there must follow another stream, nothing, or after zlib and bzip2, the zeros that
/// fill a tape's last block.
pub struct FileDecoder {
    inner: Inner,
    checks: Checks,
    is_between_streams: bool,
    total: Lengths,
    /// The total when the current stream started.
    earlier: Lengths,
}

enum Inner {
    Named(Format, Box<dyn Decode + Send + Shareable>),
    ByMagic(AnyDecoder),
}

impl Inner {
    fn decoder(&mut self) -> &mut dyn Decode {
        match self {
            Self::Named(_, decoder) => decoder,
            Self::ByMagic(decoder) => decoder,
        }
    }

    fn format(&self) -> Option<Format> {
        match self {
            Self::Named(format, _) => Some(*format),
            Self::ByMagic(decoder) => decoder.format(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Lengths {
    consumed: u64,
    produced: u64,
}

impl FileDecoder {
    /// A decoder of `format`, or without one, of the format that the magic number shows.
    pub fn new(format: Option<Format>) -> Result<Self, Fault> {
        Ok(Self {
            inner: match format {
                Some(format) => Inner::Named(format, format.decoder()?),
                None => Inner::ByMagic(AnyDecoder::new()),
            },
            checks: Checks::new(),
            is_between_streams: false,
            total: Lengths::default(),
            earlier: Lengths::default(),
        })
    }

    /// Restates a fault of the current stream as one of the file.
    fn of_file(&self, fault: Fault) -> Fault {
        let start = self.earlier.consumed;
        match fault.kind() {
            _ if start == 0 => fault,
            ErrorKind::Limit if fault.needed().is_none() => Fault::past_limit(self.checks.output_limit),
            // What fails within the length of a magic number was hardly meant as a stream.
            ErrorKind::Corrupt | ErrorKind::Truncated if fault.byte().is_some_and(|byte| byte <= 6) => {
                fault!(Corrupt, "the bytes after a stream are not another stream").at_byte(start)
            }
            _ => fault.after(start),
        }
    }
}

impl Decode for FileDecoder {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        let mut zeros = 0;
        if self.is_between_streams {
            // A stream of bare deflate may start with a zero.
            let skips_zeros = self.inner.format() != Some(Format::Deflate);
            zeros = input.iter().take_while(|&&byte| skips_zeros && byte == 0).count();
            self.total.consumed += zeros as u64;
            if zeros == input.len() {
                return Ok(Progress { consumed: zeros, produced: 0, status: Status::NeedsInput });
            }
            (self.is_between_streams, self.earlier) = (false, self.total);
            self.inner.decoder().reset();
        }
        let checks = self.inner.decoder().checks();
        *checks = self.checks;
        checks.output_limit = checks.output_limit.saturating_sub(self.earlier.produced);
        let Progress { consumed, produced, status } =
            self.inner.decoder().decode(&input[zeros..], output).map_err(|fault| self.of_file(fault))?;
        self.total.consumed += consumed as u64;
        self.total.produced += produced as u64;
        self.is_between_streams =
            status == Status::End || status == Status::MemberEnd && self.inner.format() == Some(Format::Bz2);
        let status = if self.is_between_streams { Status::MemberEnd } else { status };
        Ok(Progress { consumed: zeros + consumed, produced, status })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.inner.decoder().finish().map_err(|fault| self.of_file(fault))
    }

    fn reset(&mut self) {
        (self.is_between_streams, self.total, self.earlier) = Default::default();
        self.inner.decoder().reset();
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.checks
    }
}

impl fmt::Debug for FileDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileDecoder").field("checks", &self.checks).finish_non_exhaustive()
    }
}
