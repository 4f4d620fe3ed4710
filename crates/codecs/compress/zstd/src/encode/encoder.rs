//! Compressing whole buffers, with tables on the heap.

use alloc::vec::Vec;

use zcodecs_stream::{Fault, Heap};

use super::frame::FrameEncoder;
use super::header::Extent;
use super::history::History;
use super::sizes::{Input, Sizes};
use super::whole::{Sink, max_compressed_len, write_frame};
use super::{Settings, prepared};
use crate::format::NAME;
use crate::{Dictionary, Result, memory};

/// Compresses `data` into one frame, which states its length. `settings` may be just a level.
pub fn compress(data: &[u8], settings: impl Into<Settings>) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, settings)
    })
    .map_err(|error| error.in_codec(NAME))
}

/// Compresses whole buffers, and keeps its tables from one to the next.
#[derive(Debug, Default)]
pub struct Encoder {
    frame: FrameEncoder,
    tables: Heap,
    spare: Heap,
    /// Joins a dictionary and data that is too long for its shared index.
    history: History<Heap>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `data` as one frame to the start of `output`, and returns the frame's length. The rest of
    /// `output` may be overwritten. `settings` may be just a level.
    ///
    /// Fails with [`OutputTooSmall`](crate::ErrorKind::OutputTooSmall) if the frame does not fit, which it always does in
    /// [`max_compressed_len`] bytes.
    pub fn compress(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
    ) -> Result<usize> {
        let sink = Sink { output, written: 0, spare: &mut self.spare };
        Ok(write_frame(&mut self.frame, &mut self.tables, data, settings.into(), sink).map_err(named)?)
    }

    /// [`compress`](Self::compress) with a dictionary, which decompressing will need too.
    pub fn compress_with_dictionary(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        settings: impl Into<Settings>,
        dictionary: &Dictionary,
    ) -> Result<usize> {
        Ok(self.write_with(dictionary, data, output, settings.into()).map_err(named)?)
    }

    fn write_with(
        &mut self,
        dictionary: &Dictionary,
        mut data: &[u8],
        output: &mut [u8],
        settings: Settings,
    ) -> Result<usize, Fault> {
        let Self { frame, tables, spare, history } = self;
        let (sizes, extent) = (Sizes::new(settings, Input::Whole), Extent::Stated(data.len()));
        let mut sink = Sink { output, written: 0, spare };
        if prepared::suits(dictionary, data.len(), sizes) {
            sink.append(data.len(), |output| {
                frame.write_message(tables, settings, extent, dictionary, data, output)
            })?;
            return Ok(sink.written);
        }
        history.reset(sizes);
        let past = history.prepend(dictionary.content())?;
        frame.begin(tables, settings, sizes, extent, past.len())?;
        frame.prime(tables, dictionary, past)?;
        loop {
            history.append(&mut data)?;
            sink.append(history.block_len(), |output| {
                frame.write_block(tables, history.view()?, data.is_empty(), output)
            })?;
            if data.is_empty() {
                return Ok(sink.written);
            }
            frame.slide(history.next_block()?);
        }
    }
}

fn named(fault: Fault) -> Fault {
    fault.in_codec(&NAME)
}
