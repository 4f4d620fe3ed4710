//! LZMA1 streams, and LZMA2's chunks.

use super::finder::Finder;
use super::lazy;
use super::optimal::Optimizer;
use super::output::Output;
use super::packets::{self, Step};
use super::range::{RangeEncoder, Unsettled};
use crate::format::control;
use crate::model::{END_MARKER, History, MAX_MATCH, MIN_MATCH, Model};

/// A chunk takes no further packet past these. One packet adds at most 20 packed bytes.
const CHUNK_LEN: usize = (1 << 21) - MAX_MATCH;
const PACKED_CHUNK_LEN: usize = (1 << 16) - 32;

/// One input on its way through the parser and the model.
pub struct Packer<'a> {
    finder: Finder<'a>,
    /// Without one, the parser is the lazy one.
    optimizer: Option<&'a mut Optimizer>,
    model: Model<'a>,
    history: History,
    position: usize,
}

impl<'a> Packer<'a> {
    pub fn new(finder: Finder<'a>, optimizer: Option<&'a mut Optimizer>, model: Model<'a>) -> Self {
        let mut packer = Self { finder, optimizer, model, history: History::default(), position: 0 };
        packer.reset();
        packer
    }

    fn reset(&mut self) {
        self.model.reset();
        self.history = History::default();
        if let Some(optimizer) = &mut self.optimizer {
            optimizer.forget_prices();
        }
    }

    pub fn write_lzma1(&mut self, output: &mut Output) {
        self.pack(output, self.finder.data.len(), usize::MAX, true);
    }

    pub fn write_lzma2(&mut self, output: &mut Output) {
        let data = self.finder.data;
        let mut kind = control::PACKED_NEW_DICTIONARY;
        while self.position < data.len() && output.fits() {
            let (start, header_start) = (self.position, output.len);
            let header_len = 5 + usize::from(kind >= control::PACKED_NEW_PROPERTIES);
            output.len += header_len;
            self.pack(output, data.len().min(start + CHUNK_LEN), output.len + PACKED_CHUNK_LEN, false);

            let len = self.position - start;
            let [_, top, high, low] = (len as u32 - 1).to_be_bytes();
            if output.len - header_start < 3 + len {
                let [packed_high, packed_low] =
                    ((output.len - header_start - header_len - 1) as u16).to_be_bytes();
                let header =
                    [kind | top, high, low, packed_high, packed_low, self.model.properties.to_byte()];
                output.write_at(header_start, &header[..header_len]);
                kind = control::PACKED;
            } else {
                // The decoder's model does not see these bytes, so ours must forget them.
                output.len = header_start;
                output.extend(&[
                    if start == 0 { control::STORED_NEW_DICTIONARY } else { control::STORED },
                    high,
                    low,
                ]);
                output.extend(&data[start..self.position]);
                kind = kind.clamp(control::PACKED_NEW_STATE, control::PACKED_NEW_PROPERTIES);
                self.reset();
            }
        }
        output.push(control::END);
    }

    /// One run of the range coder, until the input passes `end` or the output passes `output_end`.
    fn pack(&mut self, output: &mut Output, end: usize, output_end: usize, mut owes_marker: bool) {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                let mut bytes = Unsettled::new(output);
                let mut range = RangeEncoder::new(&mut bytes);
                let (data, mut position, mut history) = (self.finder.data, self.position, self.history);
                loop {
                    let step = if position < end && range.final_len() < output_end {
                        match &mut self.optimizer {
                            Some(optimizer) => optimizer.next_step(&mut self.finder, &self.model, &history),
                            None => lazy::next_step(&mut self.finder, &history, position),
                        }
                    } else if core::mem::take(&mut owes_marker) {
                        Step::new(MIN_MATCH, END_MARKER)
                    } else {
                        break;
                    };
                    packets::write(&mut range, &mut self.model, &mut history, data, position, step);
                    position += step.len();
                }
                range.finish();
                (self.position, self.history) = (position, history);
            },
        );
    }
}
