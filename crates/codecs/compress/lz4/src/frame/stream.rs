//! Reading frames in pieces, with 64 KiB of history whatever the size of their blocks.

use zcodecs_kernels::pieces::{decode_step, transfer};
use zcodecs_stream::{
    Checks, Decode, Fault, Heap, Progress, Status, Tally, UseDictionary, WORKSPACE_SLACK, Workspace,
};

use super::machine::{Event, Machine};
use super::{Dictionary, NAME, WINDOW};

/// The room after the history. Each time that it fills, the history moves back to the start: with the least, each
/// byte moves 16 times, and with the most, a third of them move once.
const LEAST_ROOM: usize = 4 << 10;
const AMPLE_ROOM: usize = 3 * WINDOW;

/// The least workspace of a [`StreamDecoder`]. A frame needs a `window` of 64 KiB, or of its stated content size if
/// that is less and there is no dictionary. With 256 KiB, frames of linked or larger blocks decode faster.
pub const fn stream_decoder_workspace_len(window: usize) -> usize {
    (if window < WINDOW { window } else { WINDOW }) + LEAST_ROOM + WORKSPACE_SLACK
}

/// A streaming decompressor of frames, legacy frames and skippable frames, each of which is a member. A legacy frame
/// has no end mark, so it runs on into what follows.
#[derive(Debug)]
pub struct StreamDecoder<W = Heap> {
    tally: Tally,
    history: History<W>,
}

#[derive(Debug)]
struct History<W> {
    machine: Machine,
    dictionary: Option<Dictionary>,
    workspace: W,
    /// The workspace's length, and where in it the history ends.
    len: usize,
    end: usize,
}

#[cfg(feature = "alloc")]
impl StreamDecoder {
    /// A decoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self::new_in(Heap::new())
    }

    /// A decoder of frames that need `dictionary`.
    pub fn with_dictionary(dictionary: Dictionary) -> Self {
        let mut decoder = Self::new();
        decoder.use_dictionary(dictionary);
        decoder
    }
}

#[cfg(feature = "alloc")]
impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: Workspace> StreamDecoder<W> {
    /// A decoder in a workspace of [`stream_decoder_workspace_len`] bytes.
    pub const fn new_in(workspace: W) -> Self {
        let history = History { machine: Machine::new(), dictionary: None, workspace, len: 0, end: 0 };
        Self { tally: Tally::new(&NAME), history }
    }
}

impl<W: Workspace> Decode for StreamDecoder<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        self.tally.decode(output, |output, checks| {
            decode_step(input, output, |input, output| self.history.decode(input, output, checks))
        })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.tally.finish(self.history.machine.finish())
    }

    fn reset(&mut self) {
        self.tally.reset();
        self.history.machine = Machine::new();
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

impl<W: Workspace> UseDictionary for StreamDecoder<W> {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.history.dictionary = Some(dictionary);
    }
}

impl<W: Workspace> History<W> {
    fn decode(
        &mut self,
        input: &mut &[u8],
        output: &mut &mut [u8],
        checks: &Checks,
    ) -> Result<Status, Fault> {
        loop {
            let verify = checks.validate_checksums;
            let event = match self.machine.reach {
                0 => self.decode_in_place(input, output, verify)?,
                _ => self.decode_after_history(input, output, verify)?,
            };
            match event {
                Event::Input => return Ok(Status::NeedsInput),
                Event::Output if output.is_empty() => return Ok(Status::NeedsOutput),
                Event::Output => {}
                Event::Header => self.start_frame(checks.window_limit)?,
                Event::NewHistory => self.start_history()?,
                Event::FrameEnd => return Ok(Status::MemberEnd),
            }
        }
    }

    fn start_frame(&mut self, limit: usize) -> Result<(), Fault> {
        self.machine.check_dictionary(
            self.dictionary.is_some(),
            self.dictionary.as_ref().and_then(|given| given.id),
        )?;
        let size = self.machine.descriptor.content_size.filter(|_| self.dictionary.is_none());
        let window = size.map_or(WINDOW, |size| size.min(WINDOW as u64) as usize);
        if window > limit {
            return Err(Fault::window(window as u64, limit));
        }
        let is_ample = window == WINDOW && self.workspace.bytes(WINDOW + AMPLE_ROOM).is_ok();
        self.len = window + if is_ample { AMPLE_ROOM } else { LEAST_ROOM };
        self.start_history()
    }

    fn start_history(&mut self) -> Result<(), Fault> {
        let mut dictionary = self.dictionary.as_ref().map_or(&[][..], Dictionary::content);
        self.end = transfer(&mut dictionary, &mut self.workspace.bytes(self.len)?);
        self.machine.reach = self.end;
        Ok(())
    }

    /// With no history, the output is the window. Only what later bytes may need is copied.
    fn decode_in_place(
        &mut self,
        input: &mut &[u8],
        output: &mut &mut [u8],
        verify: bool,
    ) -> Result<Event, Fault> {
        let mut len = 0;
        let event = self.machine.resume(input, output, &mut len, verify)?;
        let decoded = output.split_off_mut(..len).unwrap_or_default();
        if self.machine.reach != 0 {
            let mut history = decoded.get(len - self.machine.reach..).unwrap_or_default();
            self.end = transfer(&mut history, &mut self.workspace.bytes(self.len)?);
        }
        Ok(event)
    }

    fn decode_after_history(
        &mut self,
        input: &mut &[u8],
        output: &mut &mut [u8],
        verify: bool,
    ) -> Result<Event, Fault> {
        let bytes = self.workspace.bytes(self.len)?;
        if self.end == bytes.len() {
            let kept = self.machine.reach;
            if let Some(start) = self.end.checked_sub(kept) {
                bytes.copy_within(start.., 0);
            }
            self.end = kept;
        }
        // No more than the output takes, and little enough to be in the cache when it is checked and copied.
        let (start, limit) = (self.end, bytes.len().min(self.end + output.len().min(WINDOW)));
        let window = bytes.get_mut(..limit).unwrap_or_default();
        let event = self.machine.resume(input, window, &mut self.end, verify)?;
        transfer(&mut window.get(start..self.end).unwrap_or_default(), output);
        Ok(event)
    }
}
