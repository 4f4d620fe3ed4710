//! Streams of any of the formats, one after another. The caller owns the window, and acts on [`Event`]s.

use zcodecs_kernels::pieces::Field;
use zcodecs_stream::Fault;

use super::chunks::Chunks;
use super::event::Event;
use super::run::{Coder, read_properties};
use super::window::Window;
use super::xz::{Container, Next};
use crate::check::Digest;
use crate::filter::{Chain, Direction, Pipeline};
use crate::format::XZ_MAGIC;
use crate::{Check, Format, Settings};

/// The header of a `.lzma` file: the properties, the dictionary's size and the decoded size.
const ALONE_HEADER_LEN: usize = 1 + 4 + 8;
/// liblzma never has a smaller dictionary, whatever is declared.
const MIN_DICTIONARY: u32 = 4096;

#[derive(Default)]
pub struct Machine {
    /// Unless given, the first byte chooses between xz and `.lzma`.
    settings: Option<Settings>,
    state: State,
    container: Container,
    header: Field<ALONE_HEADER_LEN>,
    chunks: Chunks,
    coder: Coder,
    filters: Pipeline,
    digest: Digest,
    /// The block's bytes so far: packed, and decoded.
    sizes: [u64; 2],
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    First,
    Between,
    Lzma1,
    Lzma2,
    AfterData,
}

impl Machine {
    /// Of `settings`, only the format counts, and what a raw stream does not say itself.
    pub fn start(&mut self, settings: Option<Settings>) {
        (self.settings, self.state, self.container) = (settings, State::First, Container::default());
        self.header.clear();
        // A stream that was dropped within a block leaves filters that count on bytes which they held back.
        self.filters = Pipeline::default();
    }

    pub fn dictionary(&self) -> u32 {
        self.coder.dictionary
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    /// Undoes the filters in place, as [`Pipeline::run`] does, and adds what is final to the check.
    pub fn settle(&mut self, data: &mut [u8], is_last: bool) -> usize {
        let len = self.filters.run(data, is_last);
        self.digest.update(&data[..len]);
        len
    }

    /// Whether the input may end here.
    pub fn finish(&self) -> Result<(), Fault> {
        match (self.state, self.settings.map(|settings| settings.format)) {
            (State::Between, Some(Format::Xz(_))) => self.container.finish(),
            (State::Between, _) if self.header.bytes().is_empty() => Ok(()),
            _ => Err(Fault::TRUNCATED),
        }
    }

    /// `is_whole` says that no input follows, which saves some care near its end. A fault lies where `input` stops.
    pub fn resume(
        &mut self,
        input: &mut &[u8],
        is_whole: bool,
        window: &mut Window,
        verify: bool,
    ) -> Result<Event, Fault> {
        loop {
            let (input_len, position) = (input.len(), window.position);
            let event = match self.state {
                State::Lzma1 => self.coder.resume(input, is_whole, window)?,
                State::Lzma2 => self.chunks.resume(&mut self.coder, input, window)?,
                _ => match self.read_framing(input, verify)? {
                    Some(event) => return Ok(event),
                    None => continue,
                },
            };
            self.sizes[0] += (input_len - input.len()) as u64;
            self.sizes[1] += (window.position - position) as u64;
            if event == Event::DataEnd {
                self.state = State::AfterData;
            }
            return Ok(event);
        }
    }

    /// Reads up to the next block's data, or to an event.
    fn read_framing(&mut self, input: &mut &[u8], verify: bool) -> Result<Option<Event>, Fault> {
        if input.is_empty() && self.state != State::AfterData {
            return Ok(Some(Event::Input));
        }
        let settings = *self.settings.get_or_insert_with(|| {
            // No `.lzma` stream starts with the first byte of xz's magic number.
            let is_xz = input.first() == XZ_MAGIC.first();
            Settings::default().with_format(if is_xz { Format::Xz(Check::None) } else { Format::Alone })
        });
        let follows_data = core::mem::replace(&mut self.state, State::Between) == State::AfterData;
        match settings.format {
            Format::Xz(_) => {
                if follows_data {
                    self.container.end_block(self.sizes[0], self.sizes[1], self.digest.finish())?;
                }
                match self.container.resume(input)? {
                    Next::Input => return Ok(Some(Event::Input)),
                    Next::StreamEnd => return Ok(Some(Event::StreamEnd)),
                    Next::Block(block) => {
                        self.start_data(State::Lzma2, block.filters, block.dictionary, block.size);
                        self.digest = Digest::new(if verify { self.container.check() } else { Check::None });
                    }
                }
            }
            _ if follows_data => return Ok(Some(Event::StreamEnd)),
            Format::Alone => {
                let byte = self.header.peek(input, 1).map_or(0, |bytes| bytes[0]);
                let properties = read_properties(byte)?;
                let Some([_, a, b, c, d, size @ ..]) = self.header.array::<ALONE_HEADER_LEN>(input) else {
                    return Ok(Some(Event::Input));
                };
                let size = Some(u64::from_le_bytes(size)).filter(|&size| size != u64::MAX);
                self.start_data(State::Lzma1, Chain::default(), u32::from_le_bytes([a, b, c, d]), size);
                self.coder.reset(properties)?;
                self.coder.start(size);
            }
            Format::RawLzma1 => {
                self.start_data(State::Lzma1, settings.filters, settings.dictionary_size, None);
                self.coder.reset(settings.properties)?;
                self.coder.start(None);
            }
            Format::RawLzma2 => {
                self.start_data(State::Lzma2, settings.filters, settings.dictionary_size, None)
            }
        }
        // The chunks of LZMA2 start dictionaries themselves.
        Ok((self.state == State::Lzma1).then_some(Event::NewDictionary))
    }

    fn start_data(&mut self, state: State, filters: Chain, dictionary: u32, size: Option<u64>) {
        let needed = size.map_or(dictionary, |size| size.min(dictionary.into()) as u32).max(MIN_DICTIONARY);
        // liblzma rounds up like this, so a stream that it reads may reach this far.
        self.coder.dictionary = needed.checked_next_multiple_of(16).unwrap_or(u32::MAX);
        (self.state, self.sizes, self.chunks) = (state, [0; 2], Chunks::default());
        (self.filters, self.digest) = (Pipeline::new(filters, Direction::Decode), Digest::None);
    }
}
