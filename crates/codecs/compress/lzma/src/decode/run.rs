//! One run of the range coder: all of an LZMA1 stream, or one chunk of LZMA2.

use zcodecs_kernels::pieces::Field;
use zcodecs_kernels::with_vectors;
use zcodecs_stream::{Fault, fault};

use super::event::Event;
use super::packets::{self, Bounds, Stop};
use super::range::RangeDecoder;
use super::rehearsal::MAX_PACKET_LEN;
use super::window::Window;
use crate::model::{History, Model, Properties, Tables};

/// What runs share.
#[derive(Default)]
pub struct Coder {
    tables: Tables,
    properties: Properties,
    history: History,
    /// How far back a match may reach.
    pub dictionary: u32,
    /// The range and the code, once the run's first five bytes are in.
    range: Option<[u32; 2]>,
    /// The start of a packet that the last input cut short.
    carry: Field<MAX_PACKET_LEN>,
    /// How many more bytes the run declares, if it does.
    left: Option<u64>,
    /// Whether the last run ended with a marker.
    pub saw_marker: bool,
}

pub fn read_properties(byte: u8) -> Result<Properties, Fault> {
    match Properties::from_byte(byte) {
        None => Err(fault!(Corrupt, "the byte of LZMA properties is invalid")),
        Some(Properties { lc, lp, .. }) if lc + lp > 4 => {
            Err(fault!(Unsupported, "lc + lp may be at most 4", ", and is {}", lc + lp))
        }
        Some(properties) => Ok(properties),
    }
}

impl Coder {
    pub fn reset(&mut self, properties: Properties) -> Result<(), Fault> {
        (self.properties, self.history) = (properties, History::default());
        self.tables.model(properties).map(|mut model| model.reset())
    }

    /// Starts a run of `len` bytes, or else up to a marker.
    pub fn start(&mut self, len: Option<u64>) {
        (self.range, self.left) = (None, len);
        self.carry.clear();
    }

    /// Goes on until [`Event::DataEnd`], [`Event::Input`] or [`Event::Output`]. If `is_whole`, the run must end
    /// within `input`, and `Input` is final.
    pub fn resume(&mut self, input: &mut &[u8], is_whole: bool, window: &mut Window) -> Result<Event, Fault> {
        if self.range.is_none() {
            // The first five bytes are a zero and the code ("Range Decoder").
            match self.carry.array::<5>(input) {
                Some([0, code @ ..]) => self.range = Some([u32::MAX, u32::from_be_bytes(code)]),
                Some(_) => return Err(fault!(Corrupt, "the LZMA data does not start with a zero")),
                None => return Ok(Event::Input),
            }
        }
        let mut stop = Stop::Starved;
        let carried = self.carry.bytes().len();
        if carried != 0 {
            let mut joined = self.carry.clone();
            joined.peek(&mut { *input }, MAX_PACKET_LEN);
            let used;
            (stop, used) = self.decode(joined.bytes(), false, window)?;
            // The carried bytes were too few for a packet, so one that is decoded now has taken them all.
            if used != 0 {
                *input = &input[used - carried..];
                self.carry.clear();
            }
        }
        if stop == Stop::Starved && self.carry.bytes().is_empty() {
            let used;
            (stop, used) = self.decode(input, is_whole, window)?;
            *input = input.get(used..).unwrap_or_default();
        }
        self.saw_marker = stop == Stop::Marker;
        match stop {
            Stop::Starved => {
                self.carry.peek(input, MAX_PACKET_LEN);
                Ok(Event::Input)
            }
            Stop::Overran => Ok(Event::Input),
            Stop::Paused => Ok(Event::Output),
            Stop::TooFar => Err(fault!(Corrupt, "a match reaches back before the start of the dictionary")),
            Stop::Overflow => Err(fault!(Corrupt, "the data goes on past its declared size")),
            Stop::Marker if self.left.is_some_and(|left| left != 0) => {
                Err(fault!(Corrupt, "the data ends before its declared size"))
            }
            Stop::Marker if !matches!(self.range, Some([_, 0])) => {
                Err(fault!(Corrupt, "the bytes after the end marker are wrong"))
            }
            Stop::Marker | Stop::Full => Ok(Event::DataEnd),
        }
    }

    /// Returns how many bytes of `input` it has read.
    fn decode(&mut self, input: &[u8], is_whole: bool, window: &mut Window) -> Result<(Stop, usize), Fault> {
        let mut model: Model = self.tables.model(self.properties)?;
        let mut range = RangeDecoder::new(self.range.unwrap_or_default(), input);
        let (start, history) = (window.position, &mut self.history);
        let left = self.left.and_then(|left| usize::try_from(left).ok());
        let end = left.map_or(usize::MAX, |left| left.saturating_add(start));
        let bounds = Bounds { end, dictionary: self.dictionary, is_whole };
        let stop =
            with_vectors!(|cpu| packets::decode(cpu, &mut model, history, &mut range, window, &bounds));
        self.range = Some(range.state());
        self.left = self.left.map(|left| left.saturating_sub((window.position - start) as u64));
        // An end past the window is not believed until the data gets there, lest a caller allocate on its word.
        let lacks_room = stop == Stop::Overflow && end > window.bytes.len();
        Ok((if lacks_room { Stop::Paused } else { stop }, range.position))
    }
}
