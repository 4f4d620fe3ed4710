//! A whole input into one buffer, which is also the window.

use super::block::{Blocks, Stop, Tables};
use super::output::Output;
use super::problem::Problem;
use super::wrapper::{Stage, Wrapper};
use crate::{Fault, Format};

/// How far decoding has come. It can go on in a longer buffer with the same content.
pub struct Whole {
    wrapper: Wrapper,
    position: usize,
    /// Where the member's content starts. Matches reach no further back.
    start: usize,
    written: usize,
}

impl Whole {
    pub const NEW: Self = Self { wrapper: Wrapper::NEW, position: 0, start: 0, written: 0 };

    /// Returns the decoded length. It may be called again after [`Problem::OutputFull`].
    pub fn run(
        &mut self,
        (blocks, tables): (&mut Blocks, &mut impl Tables),
        data: &[u8],
        output: &mut [u8],
        format: Format,
        verify: bool,
    ) -> Result<usize, Problem> {
        loop {
            if self.wrapper.stage == Stage::Body {
                let bytes = output.get_mut(self.start..).unwrap_or_default();
                let mut member = Output { bytes, written: self.written - self.start, has_wrapped: false };
                let stop = blocks.run(tables, data, &mut self.position, &mut member)?;
                let (old, new) = (self.written, self.start + member.written);
                self.written = new;
                self.wrapper.update(format, output.get(old..new).unwrap_or_default(), verify);
                match stop {
                    Stop::Starved => return Err(Problem::CutBody),
                    Stop::Full => return Err(Problem::OutputFull),
                    Stop::End => self.wrapper.stage = Stage::Checksum,
                }
            }
            if !self.wrapper.read(format, data, &mut self.position, verify)? {
                return self.wrapper.at_end().map(|()| self.written);
            }
            match self.wrapper.stage {
                Stage::Body if self.wrapper.dictionary_id(format).is_some() => {
                    return Err(Problem::NeedsDictionary);
                }
                Stage::Body => blocks.reset(),
                _ if format == Format::Gzip => (self.wrapper, self.start) = (Wrapper::NEXT, self.written),
                _ => return Ok(self.written),
            }
        }
    }

    #[inline]
    pub fn fault(&self, problem: Problem, format: Format) -> Fault {
        self.wrapper.fault(problem, self.position).in_codec(format.name())
    }
}
