//! Writing a seekable file.

use alloc::vec::Vec;

use zcodecs_stream::{Configure, Encode, Fault, Flush, Progress, Status, UseDictionary, fault};

use super::{FOOTER_LEN, FOOTER_MAGIC, HEADER_LEN, MAX_FRAME_LEN, TABLE_MAGIC};
use crate::format::NAME;
use crate::{Dictionary, Result};

/// Reading any byte then takes about a millisecond, and most data is within a few percent of one long frame.
const DEFAULT_FRAME_LEN: usize = 1 << 20;
/// The most that other readers accept. It also keeps the table's length within 32 bits.
const MAX_FRAMES: usize = 1 << 27;
const ENTRY_LEN: usize = 8;

/// How to compress a seekable file. A level, or the crate's [`Settings`](crate::Settings), converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    frames: crate::Settings,
    frame_len: usize,
}

impl Settings {
    /// Sets how much content each frame holds, from 1 byte to 1 GiB; others use the nearest. The default is 1 MiB.
    /// Shorter frames are quicker to reach into, and compress less.
    #[must_use]
    pub fn with_frame_len(self, bytes: usize) -> Self {
        Self { frame_len: bytes.clamp(1, MAX_FRAME_LEN), ..self }
    }
}

impl<T: Into<crate::Settings>> From<T> for Settings {
    fn from(frames: T) -> Self {
        Self { frames: frames.into(), frame_len: DEFAULT_FRAME_LEN }
    }
}

/// Compresses a stream into a seekable file, through [`Encode`]. It keeps 8 bytes for each frame, and leaves
/// checksums to the frames themselves.
#[derive(Debug)]
pub struct StreamEncoder {
    frames: crate::StreamEncoder,
    frame_len: usize,
    stage: Stage,
    /// What the current frame has given and taken.
    lens: [usize; 2],
    /// The entries so far, and in the end the whole table.
    table: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Filling,
    EndingFrame,
    /// This much of the table has been given.
    Table(usize),
}

impl StreamEncoder {
    /// An encoder with these settings, which may be just a level.
    pub fn new(settings: impl Into<Settings>) -> Result<Self> {
        Ok(Self::configure(settings.into())?)
    }

    fn run(&mut self, input: &mut &[u8], output: &mut &mut [u8], flush: Flush) -> Result<Status, Fault> {
        loop {
            let (piece, inner_flush) = match self.stage {
                Stage::Table(_) if !input.is_empty() => return Err(Fault::FINISHED),
                Stage::Table(given) => {
                    let len = output.len().min(self.table.len() - given);
                    output
                        .split_off_mut(..len)
                        .unwrap_or_default()
                        .copy_from_slice(&self.table[given..][..len]);
                    self.stage = Stage::Table(given + len);
                    return Ok(if given + len < self.table.len() {
                        Status::NeedsOutput
                    } else {
                        Status::End
                    });
                }
                // No content at all still makes a frame, as some decoders need one.
                Stage::Filling
                    if input.is_empty()
                        && flush == Flush::Finish
                        && self.lens[1] == 0
                        && !self.table.is_empty() =>
                {
                    self.end_table()?;
                    continue;
                }
                Stage::Filling => {
                    let room = self.frame_len - self.lens[1];
                    if room == 0 || input.is_empty() && flush == Flush::Finish {
                        self.stage = Stage::EndingFrame;
                        continue;
                    }
                    let syncs = flush == Flush::Sync && input.len() < room;
                    (&input[..input.len().min(room)], if syncs { Flush::Sync } else { Flush::None })
                }
                Stage::EndingFrame => (&[][..], Flush::Finish),
            };
            let Progress { consumed, produced, status } = self.frames.encode(piece, output, inner_flush)?;
            *input = &input[consumed..];
            _ = output.split_off_mut(..produced);
            self.lens = [self.lens[0] + produced, self.lens[1] + consumed];
            match status {
                Status::End => self.end_frame()?,
                Status::NeedsInput if self.lens[1] == self.frame_len || flush == Flush::Finish => {}
                status => return Ok(status),
            }
        }
    }

    fn end_frame(&mut self) -> Result<(), Fault> {
        if self.table.len() / ENTRY_LEN == MAX_FRAMES {
            return Err(fault!(
                Limit,
                "the seekable file has too many frames",
                ": over {}, so make them longer",
                MAX_FRAMES
            ));
        }
        // Only flushes after every few bytes can make a frame that long.
        let too_long = fault!(Limit, "a frame of the seekable file is over 4 GiB, so make them shorter");
        let lens = [u32::try_from(self.lens[0]).map_err(|_| too_long)?, self.lens[1] as u32];
        self.table.try_reserve(ENTRY_LEN).map_err(|_| Fault::OUT_OF_MEMORY)?;
        self.table.extend(lens.map(u32::to_le_bytes).as_flattened());
        Encode::reset(&mut self.frames);
        (self.stage, self.lens) = (Stage::Filling, [0; 2]);
        Ok(())
    }

    fn end_table(&mut self) -> Result<(), Fault> {
        let len = self.table.len();
        self.table.try_reserve(HEADER_LEN + FOOTER_LEN).map_err(|_| Fault::OUT_OF_MEMORY)?;
        self.table.extend([TABLE_MAGIC, (len + FOOTER_LEN) as u32].map(u32::to_le_bytes).as_flattened());
        self.table.rotate_right(HEADER_LEN);
        self.table.extend(((len / ENTRY_LEN) as u32).to_le_bytes());
        self.table.push(0);
        self.table.extend(FOOTER_MAGIC.to_le_bytes());
        self.stage = Stage::Table(0);
        Ok(())
    }
}

impl Encode for StreamEncoder {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        let (room, mut rest, mut free) = (output.len(), input, output);
        let status = self.run(&mut rest, &mut free, flush).map_err(|fault| fault.in_codec(&NAME))?;
        Ok(Progress { consumed: input.len() - rest.len(), produced: room - free.len(), status })
    }

    fn reset(&mut self) {
        Encode::reset(&mut self.frames);
        (self.stage, self.lens) = (Stage::Filling, [0; 2]);
        self.table.clear();
    }
}

impl Configure for StreamEncoder {
    type Settings = Settings;

    fn configure(Settings { frames, frame_len }: Settings) -> Result<Self, Fault> {
        let frames = crate::StreamEncoder::configure(frames.for_frames_of(frame_len))?;
        Ok(Self { frames, frame_len, stage: Stage::Filling, lens: [0; 2], table: Vec::new() })
    }
}

impl UseDictionary for StreamEncoder {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.frames.use_dictionary(dictionary);
    }
}
