//! Decompression in pieces, through a ring of the dictionary's size.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_kernels::copy::SLACK;
use zcodecs_kernels::pieces::{decode_step, drain};
use zcodecs_stream::{Checks, Decode, Fault, Progress, Status, Tally};

use super::event::Event;
use super::machine::Machine;
use super::window::Window;
use crate::model::MAX_MATCH;
use crate::{NAME, Settings, memory};

/// How much is decoded at a time: little enough to be in the cache when it is checked and copied.
const BATCH_LEN: usize = 32 << 10;
/// What a packet may write after the pause.
const OVERSHOOT: usize = MAX_MATCH + SLACK;
/// The model sees positions modulo this.
const PHASES: usize = 16;

/// A streaming decompressor. Its dictionary grows with the data, up to the size that the stream declares.
pub struct StreamDecoder {
    tally: Tally,
    settings: Option<Settings>,
    ring: Ring,
}

#[derive(Default)]
struct Ring {
    machine: Machine,
    bytes: Vec<u8>,
    /// The ring wraps after the packet that reaches this position.
    lap_len: usize,
    lap_end: usize,
    position: usize,
    /// The last event, which takes effect once all that came before it is given.
    event: Option<Event>,
    /// With filters, the batch is copied here, since matches need it as it was.
    filtered: Vec<u8>,
    /// The final bytes end here, in `filtered` if there are filters and otherwise in `bytes`.
    settled: usize,
    given: usize,
}

impl StreamDecoder {
    /// A decoder of xz or `.lzma` streams, whichever the first byte shows. It has allocated nothing yet.
    pub fn new() -> Self {
        Self { tally: Tally::new(&NAME), settings: None, ring: Ring::default() }
    }

    /// A decoder of the one format that `settings` names. Raw streams need this: they take their filters and their
    /// dictionary's size from `settings`, and raw LZMA1 its context bits.
    pub fn with_settings(settings: Settings) -> Self {
        let mut decoder = Self { settings: Some(settings), ..Self::new() };
        decoder.reset();
        decoder
    }
}

impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for StreamDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamDecoder").finish_non_exhaustive()
    }
}

impl Decode for StreamDecoder {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        self.tally.decode(output, |output, checks| {
            decode_step(input, output, |input, output| self.ring.decode(input, output, checks))
        })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.tally.finish(self.ring.machine.finish())
    }

    fn reset(&mut self) {
        self.tally.reset();
        self.ring.machine.start(self.settings);
        self.ring.filtered.clear();
        let ring = &mut self.ring;
        (ring.lap_len, ring.lap_end, ring.position, ring.event, ring.settled, ring.given) =
            (0, 0, 0, None, 0, 0);
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

impl Ring {
    fn decode(
        &mut self,
        input: &mut &[u8],
        output: &mut &mut [u8],
        checks: &Checks,
    ) -> Result<Status, Fault> {
        loop {
            let has_filters = self.machine.has_filters();
            let batch = if has_filters { &self.filtered } else { &self.bytes };
            if !drain(&batch[..self.settled], &mut self.given, output) {
                return Ok(Status::NeedsOutput);
            }
            if has_filters {
                self.filtered.drain(..self.settled);
            }
            (self.given, self.settled) = (0, 0);
            match self.event.take() {
                Some(Event::Input) if input.is_empty() => return Ok(Status::NeedsInput),
                Some(Event::StreamEnd) => return Ok(Status::MemberEnd),
                Some(Event::NewDictionary) => self.start_dictionary(checks.window_limit)?,
                _ => self.decode_batch(input, checks.validate_checksums)?,
            }
        }
    }

    fn start_dictionary(&mut self, limit: usize) -> Result<(), Fault> {
        let needed = u64::from(self.machine.dictionary());
        if needed > limit as u64 {
            return Err(Fault::window(needed, limit));
        }
        // What a packet writes, and what a wrap repeats, must not touch bytes that are still within reach.
        self.lap_len = (needed as usize).saturating_add(OVERSHOOT + 2 * PHASES);
        (self.lap_end, self.position) = (0, 0);
        Ok(())
    }

    fn decode_batch(&mut self, input: &mut &[u8], verify: bool) -> Result<(), Fault> {
        if self.position >= self.lap_len && self.lap_len != 0 {
            // The new lap starts with the last bytes again, so that the position keeps its low bits.
            let kept = PHASES + self.position % PHASES;
            self.bytes.copy_within(self.position - kept..self.position, 0);
            (self.lap_end, self.position) = (self.position - kept, kept);
        }
        let (start, pause) = (self.position, self.lap_len.min(self.position + BATCH_LEN));
        if self.bytes.len() < pause + OVERSHOOT {
            memory::grow(&mut self.bytes, pause + OVERSHOOT, self.lap_len.saturating_add(OVERSHOOT))?;
            self.bytes.resize(pause + OVERSHOOT, 0);
        }
        let mut window = Window { bytes: &mut self.bytes, position: start, lap_end: self.lap_end, pause };
        let event = self.machine.resume(input, false, &mut window, verify)?;
        (self.event, self.position) = (Some(event), window.position);

        let (batch, is_last) = (&mut self.bytes[start..self.position], event == Event::DataEnd);
        if self.machine.has_filters() {
            memory::reserve(&mut self.filtered, batch.len())?;
            self.filtered.extend_from_slice(batch);
            self.settled = self.machine.settle(&mut self.filtered, is_last);
        } else {
            (self.given, self.settled) = (start, start + self.machine.settle(batch, is_last));
        }
        Ok(())
    }
}
