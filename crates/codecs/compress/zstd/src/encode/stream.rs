//! Compressing input that comes in pieces.

use core::fmt;
use core::ops::Range;

use zcodecs_stream::{Encode, Fault, Flush, Heap, Progress, Status, Workspace};

use super::frame::FrameEncoder;
use super::header::Extent;
use super::history::History;
use super::sizes::{Input, Sizes, room_for};
use super::{Settings, whole};
#[cfg(feature = "alloc")]
use crate::Dictionary;
use crate::format::NAME;

/// The workspace that [`StreamEncoder::new_in`] needs. [`Settings::with_budget`] lowers it.
pub const fn stream_encoder_workspace_len(settings: Settings) -> usize {
    let settings = settings.without_heap();
    Sizes::new(settings, Input::Streamed).workspace_len(settings.level(), Input::Streamed)
}

/// Compresses a stream with no I/O of its own, through [`Encode`]. A stream is one frame.
///
/// It holds back up to one block, 128 KiB. Its memory is the window plus a fixed amount.
///
/// ```
/// use zcodecs_zstd::{Encode, Flush, Settings, Status, StreamEncoder};
///
/// let (mut frame, mut workspace) = ([0; 64], [0; 24 << 10]);
/// let mut encoder = StreamEncoder::new_in(Settings::new(1).with_budget(24 << 10), &mut workspace)?;
/// let progress = encoder.encode(b"hello world", &mut frame, Flush::Finish)?;
/// assert_eq!((progress.status, progress.produced), (Status::End, 24));
/// # Ok::<(), zcodecs_zstd::Fault>(())
/// ```
pub struct StreamEncoder<W = Heap> {
    settings: Settings,
    sizes: Sizes,
    #[cfg(feature = "alloc")]
    dictionary: Option<(Dictionary, Begin<W>)>,
    stage: Stage,
    history: History<W>,
    frame: FrameEncoder,
    tables: W,
    /// Takes a block that may not fit the caller's output, and which part of it the caller has yet to get.
    output: W,
    due: Range<usize>,
}

/// [`begin_with`]. Through a pointer, it stays out of programs that set no dictionary, which spares them 30 kB.
#[cfg(feature = "alloc")]
type Begin<W> = fn(
    &Dictionary,
    &mut FrameEncoder,
    &mut W,
    &mut History<W>,
    (Settings, Sizes, Extent),
    &mut [u8],
) -> Result<Option<usize>, Fault>;

/// Starts a frame from `dictionary`. If the content is one short message, it writes all of the frame and gives its length.
#[cfg(feature = "alloc")]
fn begin_with<W: Workspace>(
    dictionary: &Dictionary,
    frame: &mut FrameEncoder,
    tables: &mut W,
    history: &mut History<W>,
    (settings, sizes, extent): (Settings, Sizes, Extent),
    output: &mut [u8],
) -> Result<Option<usize>, Fault> {
    if matches!(extent, Extent::Unstated(len) if super::prepared::suits(dictionary, len, sizes)) {
        let view = history.view()?;
        return frame
            .write_message(tables, settings, extent, dictionary, &view.window[view.start..], output)
            .map(Some);
    }
    let past = history.prepend(dictionary.content())?;
    frame.begin(tables, settings, sizes, extent, past.len())?;
    frame.prime(tables, dictionary, past).map(|()| None)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    FirstBlock,
    LaterBlock,
    Finished,
}

impl<'a> StreamEncoder<&'a mut [u8]> {
    /// An encoder that allocates nothing. `workspace` has [`stream_encoder_workspace_len`] bytes.
    ///
    /// Levels above 4 work as 4, and long-distance matching is off.
    pub fn new_in(settings: impl Into<Settings>, workspace: &'a mut [u8]) -> Result<Self, Fault> {
        let settings = settings.into().without_heap();
        Ok(Self::from_parts(settings, whole::split(settings, Input::Streamed, workspace)?))
    }
}

impl<W: Workspace> StreamEncoder<W> {
    fn from_parts(settings: Settings, [tables, output, history]: [W; 3]) -> Self {
        let sizes = Sizes::new(settings, Input::Streamed);
        Self {
            settings,
            sizes,
            #[cfg(feature = "alloc")]
            dictionary: None,
            stage: Stage::FirstBlock,
            history: History::new(sizes, history),
            frame: FrameEncoder::default(),
            tables,
            output,
            due: 0..0,
        }
    }

    /// Takes what it can of `input`, and returns whether a block must then be written, and as the last.
    fn take(&mut self, input: &mut &[u8], flush: Flush) -> Result<Option<bool>, Fault> {
        self.history.append(input)?;
        Ok(match flush {
            // A full block waits for more input, since it may yet be the last.
            _ if !input.is_empty() => Some(false),
            Flush::Sync if self.history.block_len() > 0 => Some(false),
            Flush::Finish => Some(true),
            _ => None,
        })
    }

    /// Compresses the block to `direct` if that has room for any outcome, and returns how much it has put there.
    /// Otherwise the block is due.
    fn write_block(&mut self, last: bool, direct: &mut [u8]) -> Result<usize, Fault> {
        let block_len = self.history.block_len();
        let is_direct = direct.len() >= room_for(block_len);
        let output = if is_direct { direct } else { self.output.bytes(room_for(block_len))? };
        let (frame, tables) = (&mut self.frame, &mut self.tables);
        let extent = if last { Extent::Unstated(block_len) } else { Extent::Unknown };
        #[cfg_attr(not(feature = "alloc"), allow(unused_labels))]
        let len = 'written: {
            match self.stage {
                #[cfg(feature = "alloc")]
                Stage::FirstBlock if let Some((dictionary, begin)) = &self.dictionary => {
                    let plan = (self.settings, self.sizes, extent);
                    if let Some(len) = begin(dictionary, frame, tables, &mut self.history, plan, output)? {
                        break 'written len;
                    }
                }
                Stage::FirstBlock => frame.begin(tables, self.settings, self.sizes, extent, 0)?,
                _ => {}
            }
            frame.write_block(tables, self.history.view()?, last, output)?
        };
        if !last {
            frame.slide(self.history.next_block()?);
        }
        self.stage = if last { Stage::Finished } else { Stage::LaterBlock };
        self.due = 0..if is_direct { 0 } else { len };
        Ok(len - self.due.end)
    }

    fn run(&mut self, input: &mut &[u8], output: &mut &mut [u8], flush: Flush) -> Result<Status, Fault> {
        if self.stage == Stage::Finished && !input.is_empty() {
            return Err(Fault::FINISHED);
        }
        loop {
            let len = self.due.len().min(output.len());
            let target = output.split_off_mut(..len).unwrap_or_default();
            target.copy_from_slice(&self.output.bytes(self.due.end)?[self.due.start..][..len]);
            self.due.start += len;
            if !self.due.is_empty() {
                return Ok(Status::NeedsOutput);
            }
            if self.stage == Stage::Finished {
                return Ok(Status::End);
            }
            let Some(last) = self.take(input, flush)? else { return Ok(Status::NeedsInput) };
            let len = self.write_block(last, output)?;
            _ = output.split_off_mut(..len);
        }
    }
}

impl<W: Workspace> Encode for StreamEncoder<W> {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        let (room, mut rest, mut free) = (output.len(), input, output);
        let status = self.run(&mut rest, &mut free, flush).map_err(|fault| fault.in_codec(&NAME))?;
        Ok(Progress { consumed: input.len() - rest.len(), produced: room - free.len(), status })
    }

    fn reset(&mut self) {
        (self.stage, self.due) = (Stage::FirstBlock, 0..0);
        self.history.reset(self.sizes);
    }
}

#[cfg(feature = "alloc")]
impl StreamEncoder {
    /// An encoder with these settings, which may be just a level. It allocates as the stream grows.
    pub fn new(settings: impl Into<Settings>) -> crate::Result<Self> {
        Ok(Self::from_parts(settings.into(), Default::default()))
    }

    /// An encoder that uses `dictionary` for every frame.
    pub fn with_dictionary(settings: impl Into<Settings>, dictionary: Dictionary) -> crate::Result<Self> {
        Ok(Self { dictionary: Some((dictionary, begin_with)), ..Self::new(settings)? })
    }

    /// Takes bytes off the front of `input`, and lends any compressed block that is then ready, which spares the copy
    /// that [`encode`](Encode::encode) may make. Call it until `input` is empty.
    pub fn push(&mut self, input: &mut &[u8]) -> crate::Result<&[u8]> {
        self.lend(input, Flush::None)
    }

    /// Lends what a decoder still needs in order to give all that was pushed. The frame goes on.
    pub fn flush(&mut self) -> crate::Result<&[u8]> {
        self.lend(&mut &[][..], Flush::Sync)
    }

    /// Ends the frame and lends its last bytes, where [`Encode::reset`] drops it. The next push starts another, in
    /// the same memory.
    pub fn reset(&mut self) -> crate::Result<&[u8]> {
        self.lend(&mut &[][..], Flush::Finish)
    }

    /// Ends the frame and returns its last bytes.
    pub fn finish(mut self) -> crate::Result<alloc::vec::Vec<u8>> {
        let last = self.reset()?;
        let mut bytes = crate::memory::zeroed(last.len())?;
        bytes.copy_from_slice(last);
        Ok(bytes)
    }

    fn lend(&mut self, input: &mut &[u8], flush: Flush) -> crate::Result<&[u8]> {
        let named = |fault: Fault| fault.in_codec(&NAME);
        if !self.due.is_empty() {
            let fault =
                zcodecs_stream::fault!(Usage, "`encode` has output left to give, so call that again first");
            return Err(named(fault).into());
        }
        if self.stage == Stage::Finished {
            Encode::reset(self);
        }
        if let Some(last) = self.take(input, flush).map_err(named)? {
            self.write_block(last, &mut []).map_err(named)?;
        }
        let due = core::mem::take(&mut self.due);
        if self.stage == Stage::Finished {
            Encode::reset(self);
        }
        Ok(&self.output.bytes(due.end)?[due])
    }
}

#[cfg(feature = "alloc")]
impl zcodecs_stream::Configure for StreamEncoder {
    type Settings = Settings;

    fn configure(settings: Settings) -> Result<Self, Fault> {
        Ok(Self::from_parts(settings, Default::default()))
    }
}

#[cfg(feature = "alloc")]
impl zcodecs_stream::UseDictionary for StreamEncoder {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.dictionary = Some((dictionary, begin_with));
    }
}

impl<W> fmt::Debug for StreamEncoder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamEncoder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
