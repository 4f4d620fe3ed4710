//! LZMA2 (5.3.1): chunks that are stored, or packed with LZMA.
//!
//! No specification has their layout. A header is a [`control`] byte, and then 16 big-endian bits of the decoded length
//! less one. A packed chunk has five higher bits of that in its control byte, and goes on with 16 bits of its packed
//! length less one, and a byte of properties if it announces them.

use zcodecs_kernels::pieces::{Field, transfer};
use zcodecs_stream::{Fault, fault};

use super::event::Event;
use super::run::{Coder, read_properties};
use super::window::Window;
use crate::format::control;
use crate::model::Properties;

#[derive(Default)]
pub struct Chunks {
    header: Field<6>,
    /// How many bytes of input the chunk at hand has left.
    left: usize,
    state: State,
    has_dictionary: bool,
    properties: Option<Properties>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Header,
    Stored,
    Packed,
}

impl Chunks {
    pub fn resume(
        &mut self,
        coder: &mut Coder,
        input: &mut &[u8],
        window: &mut Window,
    ) -> Result<Event, Fault> {
        loop {
            let before = &input[..input.len().min(self.left)];
            let (mut chunk, is_whole) = (before, before.len() == self.left);
            let event = match self.state {
                State::Header => match self.read_header(coder, input)? {
                    Some(event) => return Ok(event),
                    None => continue,
                },
                State::Stored => {
                    let end = window.pause.min(window.bytes.len());
                    let mut room = window.bytes.get_mut(window.position..end).unwrap_or_default();
                    window.position += transfer(&mut chunk, &mut room);
                    Ok(match chunk {
                        [] if is_whole => Event::DataEnd,
                        [] => Event::Input,
                        _ => Event::Output,
                    })
                }
                State::Packed => coder.resume(&mut chunk, is_whole, window),
            };
            let used = before.len() - chunk.len();
            (*input, self.left) = (&input[used..], self.left - used);
            match event? {
                Event::Input if is_whole => {
                    return Err(fault!(Corrupt, "an LZMA2 chunk needs more bytes than it declares"));
                }
                Event::DataEnd
                    if self.left != 0 || matches!(self.state, State::Packed) && coder.saw_marker =>
                {
                    return Err(fault!(Corrupt, "an LZMA2 chunk does not end where it declares"));
                }
                Event::DataEnd => self.state = State::Header,
                event => return Ok(event),
            }
        }
    }

    fn read_header(&mut self, coder: &mut Coder, input: &mut &[u8]) -> Result<Option<Event>, Fault> {
        let Some(&[kind]) = self.header.peek(input, 1) else { return Ok(Some(Event::Input)) };
        let len = match kind {
            control::END => return Ok(Some(Event::DataEnd)),
            control::STORED_NEW_DICTIONARY | control::STORED => 3,
            control::PACKED_NEW_PROPERTIES.. => 6,
            control::PACKED.. => 5,
            _ => return Err(fault!(Corrupt, "an LZMA2 chunk has an invalid first byte")),
        };
        let Some(header) = self.header.take(input, len) else { return Ok(Some(Event::Input)) };
        let is_new = matches!(kind, control::STORED_NEW_DICTIONARY | control::PACKED_NEW_DICTIONARY..);
        if is_new {
            (self.has_dictionary, self.properties) = (true, None);
        } else if !self.has_dictionary {
            return Err(fault!(Corrupt, "the first LZMA2 chunk starts no dictionary"));
        }
        let size_at = |index: usize| usize::from(u16::from_be_bytes([header[index], header[index + 1]])) + 1;
        if kind < control::PACKED {
            (self.state, self.left) = (State::Stored, size_at(1));
        } else {
            if let Some(&byte) = header.get(5) {
                self.properties = Some(read_properties(byte)?);
            }
            let properties = self.properties.ok_or(fault!(Corrupt, "an LZMA2 chunk lacks its properties"))?;
            if kind >= control::PACKED_NEW_STATE {
                coder.reset(properties)?;
            }
            coder.start(Some(size_at(1) as u64 + (u64::from(kind & 0x1f) << 16)));
            (self.state, self.left) = (State::Packed, size_at(3));
        }
        Ok(is_new.then_some(Event::NewDictionary))
    }
}
