//! Compression.

mod finder;
mod framing;
mod lazy;
mod optimal;
mod output;
mod packer;
mod packets;
mod prices;
mod range;
mod stream;

use alloc::vec::Vec;
use core::fmt;

use zcodecs_stream::{Fault, Result, fault};

use crate::check::Digest;
use crate::filter::{Direction, Pipeline};
use crate::{Format, NAME, Settings, memory};
use framing::Framing;
use output::Output;
use packer::{Packer, Tail};
pub use stream::StreamEncoder;

/// A reusable compressor. Its tables follow the length of the input, or of the dictionary if that is
/// shorter. With filters it also holds a copy of the input.
#[derive(Default)]
pub struct Encoder {
    packer: Packer,
    framing: Framing,
    filtered: Vec<u8>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses `data`, which must be shorter than 4 GiB, into the start of `output`, and returns the length.
    pub fn compress(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
    ) -> Result<usize> {
        let mut output = Output::new(output, 0);
        self.write_stream(data, &mut output, &settings.into()).map_err(|fault| fault.in_codec(&NAME))?;
        Ok(output.len)
    }

    fn write_stream(&mut self, data: &[u8], output: &mut Output, settings: &Settings) -> Result<(), Fault> {
        settings.validate()?;
        if u32::try_from(data.len()).is_err() {
            return Err(fault!(Limit, "one call takes less than 4 GiB, and a `StreamEncoder` any length"));
        }
        self.framing.start_stream(settings, output);
        if needs_block(settings, data.len() as u64) {
            let mut filtered = data;
            if settings.filters[0].is_some() {
                let copy = memory::room(&mut self.filtered, data.len())?;
                copy.copy_from_slice(data);
                Pipeline::new(settings.filters, Direction::Encode).run(copy, true);
                filtered = copy;
            }
            self.packer.start(settings, data.len())?;
            self.framing.start_block(settings, data.len(), output);
            while output.fits() && !self.packer.write(filtered, Tail::End, output)? {}
            let mut digest = Digest::new(settings.check());
            digest.update(data);
            self.framing.end_block(
                settings,
                [self.packer.packed_size, data.len() as u64],
                &mut digest,
                output,
            )?;
        }
        self.framing.end_stream(settings, output);
        if output.fits() { Ok(()) } else { Err(Fault::OUTPUT_FULL) }
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}

/// Only xz can do without.
fn needs_block(settings: &Settings, len: u64) -> bool {
    len != 0 || !matches!(settings.format, Format::Xz(_))
}
