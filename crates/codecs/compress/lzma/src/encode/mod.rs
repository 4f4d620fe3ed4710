//! Compression.

mod finder;
mod lazy;
mod optimal;
mod output;
mod packets;
mod prices;
mod range;
mod streams;
mod xz;

use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::{Error, ErrorKind, Result, memory};

use crate::model::Tables;
use crate::{Format, Mode, NAME, Settings, filter};
use finder::{Finder, FinderTables};
use optimal::Optimizer;
use output::Output;
use streams::Packer;

/// A reusable compressor. Its tables follow the length of the input, or of the dictionary if that is
/// shorter. With filters it also holds a copy of the input.
#[derive(Default)]
pub struct Encoder {
    model: Tables,
    finder: FinderTables,
    optimizer: Optimizer,
    filtered: Vec<u8>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses `data`, which must be shorter than 4 GiB, into the start of `output`, and returns the length.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        self.write_stream(data, Output::new(output), &settings).map_err(|error| error.in_codec(NAME))
    }

    fn write_stream(&mut self, data: &[u8], mut output: Output, settings: &Settings) -> Result<usize> {
        settings.validate()?;
        let Ok(len) = u32::try_from(data.len()) else {
            return Err(Error::new(ErrorKind::Limit, "the input must be shorter than 4 GiB"));
        };
        let filtered = match settings.filters {
            [None, ..] => data,
            _ => {
                let copy = memory::room(&mut self.filtered, data.len())?;
                copy.copy_from_slice(data);
                filter::apply(&settings.filters, copy);
                copy
            }
        };
        let model = self.model.model(settings.properties)?;
        let optimizer = match settings.mode {
            Mode::Fast => None,
            Mode::Normal => self.optimizer.start(data.len(), &model).map(|()| Some(&mut self.optimizer))?,
        };
        let mut packer = Packer::new(Finder::new(&mut self.finder, filtered, settings)?, optimizer, model);

        // Other decoders allocate the dictionary that a header declares, so it is no larger than needed.
        let needed = settings.dictionary_size.min(len);
        let code = (0..39).find(|&code| dictionary_size(code) >= needed).unwrap_or(39);
        match settings.format {
            Format::Xz(check) => {
                xz::write_stream(&mut packer, data, &settings.filters, code, check, &mut output)
            }
            Format::Alone => {
                // As liblzma has it: no size in the header, and a marker at the end.
                output.push(settings.properties.to_byte());
                output.extend(&dictionary_size(code).to_le_bytes());
                output.extend(&u64::MAX.to_le_bytes());
                packer.write_lzma1(&mut output);
            }
            Format::RawLzma1 => packer.write_lzma1(&mut output),
            Format::RawLzma2 => packer.write_lzma2(&mut output),
        }
        if !output.fits() {
            return Err(Error::new(ErrorKind::OutputTooSmall, "the stream does not fit the output"));
        }
        Ok(output.len)
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}

/// The sizes that headers can declare: 4 KiB, 6 KiB, 8 KiB, 12 KiB and so on.
fn dictionary_size(code: u8) -> u32 {
    (2 | u32::from(code) & 1) << (code / 2 + 11)
}
