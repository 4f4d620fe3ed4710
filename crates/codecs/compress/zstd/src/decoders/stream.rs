//! Decoding a stream that arrives in pieces: frames (RFC 8878, 3.1.1) and skippable frames (3.1.2), part by part.

use core::fmt;

use zcodecs_stream::{Checks, Decode, Fault, Heap, Progress, Status, Tally, WORKSPACE_SLACK, Workspace};

use super::window::Window;
#[cfg(feature = "alloc")]
use crate::Dictionary;
use crate::decode::block::{BlockDecoder, Fit};
use crate::decode::copy::copy;
use crate::decode::flaw::Flaw;
use crate::decode::frame::{self, BlockHeader, BlockKind, CHECKSUM_LEN, Frame, MAGIC_LEN, Start};
use crate::decode::past::Past;
use crate::format::{BLOCK_HEADER_LEN, MAX_FRAME_HEADER_LEN, NAME, max_block_len};
use crate::xxh64::Xxh64;

/// Whoever writes a long frame with a window up to this wants its decoder to be small more than fast.
const SMALL_WINDOW: u64 = 32 << 10;

/// The workspace that [`StreamDecoder::new_in`] needs for frames whose window is `window` bytes at most.
///
/// It is three windows and 14 KiB up to a window of 128 KiB, and beyond that one window and 398 KiB.
pub const fn stream_decoder_workspace_len(window: usize) -> usize {
    Window::new(Fit::Tight, window, max_block_len(window as u64))
        .full_workspace_len()
        .saturating_add(WORKSPACE_SLACK)
}

/// Decompresses a stream with no I/O of its own, through [`Decode`]. Each frame is a member, and so is each
/// skippable one.
///
/// Its memory is the frame's window plus a fixed amount. Content comes out a block at a time, and before the
/// checksum at its frame's end is verified.
///
/// ```
/// use zcodecs_zstd::{Decode, Status, StreamDecoder, stream_decoder_workspace_len};
///
/// let input = b"\x28\xb5\x2f\xfd\x04\x00\x59\x00\x00hello world\x68\x69\x1e\xb2 and other data";
/// let (mut output, mut workspace) = ([0; 64], [0; stream_decoder_workspace_len(1024)]);
/// let progress = StreamDecoder::new_in(&mut workspace[..]).decode(input, &mut output)?;
/// assert_eq!((progress.status, progress.consumed), (Status::MemberEnd, 24));
/// assert_eq!(&output[..progress.produced], b"hello world");
/// # Ok::<(), zcodecs_zstd::Fault>(())
/// ```
pub struct StreamDecoder<W = Heap> {
    tally: Tally,
    state: State<W>,
}

/// The part of the stream that comes next.
#[derive(Clone, Copy)]
enum Part {
    /// A frame's header, which has at least this length.
    FrameHeader(usize),
    /// This much more of a skippable frame.
    Skipped(usize),
    BlockHeader,
    Block(BlockHeader),
    Checksum,
    /// Nothing but saying that a frame is over.
    FrameEnd,
}

struct State<W> {
    workspace: W,
    /// Whether the workspace is the caller's, which must hold a frame's whole window from its start.
    is_given: bool,
    #[cfg(feature = "alloc")]
    dictionary: Option<Dictionary>,
    blocks: BlockDecoder,
    window: Window,
    next: Part,
    /// How much has arrived of the next part. A block's bytes are in the workspace, and any others in `header`.
    held: usize,
    header: [u8; MAX_FRAME_HEADER_LEN],
    /// How many of the window's latest bytes the caller has yet to get.
    due: usize,
    frame: Frame,
    /// How much of the frame's content has been decoded.
    decoded: u64,
    hasher: Option<Xxh64>,
    /// How much input has been taken, and where in it the latest header or checksum starts.
    taken: u64,
    part_start: u64,
}

impl<W: Workspace> StreamDecoder<W> {
    /// A decoder that allocates nothing. A frame whose window does not fit the `workspace` is refused at its
    /// header, with the length that it [needs](Fault::needed). See [`stream_decoder_workspace_len`].
    pub fn new_in(workspace: W) -> Self {
        let state = State {
            workspace,
            is_given: true,
            #[cfg(feature = "alloc")]
            dictionary: None,
            blocks: BlockDecoder::NEW,
            window: Window::new(Fit::Tight, 0, 0),
            next: Part::FrameHeader(MAGIC_LEN),
            held: 0,
            header: [0; _],
            due: 0,
            frame: Frame::default(),
            decoded: 0,
            hasher: None,
            taken: 0,
            part_start: 0,
        };
        Self { tally: Tally::new(&NAME), state }
    }

    fn verdict(&self) -> Result<(), Fault> {
        let verdict = match self.state.next {
            _ if self.state.taken == 0 => Err(frame::EMPTY),
            Part::FrameHeader(_) | Part::FrameEnd if self.state.held == 0 => Ok(()),
            Part::FrameHeader(_) | Part::FrameEnd => Err(frame::CUT_FRAME_HEADER),
            Part::Skipped(_) => Err(frame::CUT_SKIPPABLE),
            Part::BlockHeader => Err(frame::CUT_BLOCK_HEADER),
            Part::Block(_) => Err(frame::CUT_BLOCK),
            Part::Checksum => Err(frame::CUT_CHECKSUM),
        };
        let place = |fault: Fault| fault.at_byte(self.state.part_start);
        self.tally.finish(verdict.map_err(place)).map_err(place)
    }
}

impl<W: Workspace> Decode for StreamDecoder<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        let result = self.tally.decode(output, |output, checks| self.state.decode(input, output, checks));
        // A part may have begun in an earlier call, so the place is not left to the tally.
        result.map_err(|fault| fault.at_byte(self.state.part_start))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.verdict()
    }

    fn reset(&mut self) {
        let state = &mut self.state;
        (state.next, state.held, state.due, state.taken, state.part_start) =
            (Part::FrameHeader(MAGIC_LEN), 0, 0, 0, 0);
        self.tally.reset();
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

#[cfg(feature = "alloc")]
impl StreamDecoder {
    /// A decoder that verifies checksums and accepts windows up to 128 MiB. It allocates as the stream grows.
    pub fn new() -> Self {
        let mut decoder = Self::new_in(Heap::new());
        decoder.state.is_given = false;
        decoder
    }

    /// A decoder that uses `dictionary` for every frame.
    pub fn with_dictionary(dictionary: Dictionary) -> Self {
        let mut decoder = Self::new();
        decoder.state.dictionary = Some(dictionary);
        decoder
    }

    /// Sets the largest window, in bytes, of the frames to come. A larger one is an error of the kind `Limit`.
    pub fn window_limit(&mut self, bytes: usize) -> &mut Self {
        Decode::window_limit(self, bytes)
    }

    /// Chooses whether the checksums of the frames to come are verified.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        Decode::validate_checksums(self, verify)
    }

    /// Takes bytes off the front of `input` until it is empty or a block is complete, and lends that block's
    /// content, which spares the copy that [`decode`](Decode::decode) makes. Call it until `input` is empty.
    pub fn push(&mut self, input: &mut &[u8]) -> crate::Result<&[u8]> {
        let state = &mut self.state;
        let result = self.tally.decode(&mut [], |_, checks| {
            let len = input.len();
            while state.due == 0 && state.advance(input, checks)? {}
            Ok(Progress { consumed: len - input.len(), produced: state.due, status: Status::NeedsInput })
        });
        let len = result.map_err(|fault| fault.at_byte(state.part_start))?.produced;
        state.due = 0;
        Ok(state.latest(len)?)
    }

    /// Checks that the stream can end here, after one or more whole frames. Call it at the end of the input:
    /// nothing else tells a stream that was cut short from a whole one.
    pub fn finish(&self) -> crate::Result<()> {
        Ok(self.verdict()?)
    }

    /// Drops the current stream, and keeps the settings, the dictionary and every allocation for another.
    pub fn reset(&mut self) {
        Decode::reset(self);
    }
}

#[cfg(feature = "alloc")]
impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl<W> zcodecs_stream::UseDictionary for StreamDecoder<W> {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.state.dictionary = Some(dictionary);
    }
}

impl<W> fmt::Debug for StreamDecoder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamDecoder").field("taken", &self.state.taken).finish_non_exhaustive()
    }
}

/// A macro, so that it borrows one field.
macro_rules! past {
    ($state:ident) => {{
        #[cfg(feature = "alloc")]
        let past = $state.dictionary.as_ref().map_or(Past::NONE, Dictionary::past);
        #[cfg(not(feature = "alloc"))]
        let past = Past::NONE;
        past
    }};
}

impl<W: Workspace> State<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8], checks: &Checks) -> Result<Progress, Fault> {
        let (mut rest, mut produced) = (input, 0);
        let status = loop {
            let len = copy(output.get_mut(produced..).unwrap_or_default(), self.latest(self.due)?);
            (produced, self.due) = (produced + len, self.due - len);
            if self.due > 0 {
                break Status::NeedsOutput;
            }
            let ends = matches!(self.next, Part::FrameEnd);
            if !self.advance(&mut rest, checks)? {
                break Status::NeedsInput;
            }
            if ends {
                break Status::MemberEnd;
            }
        };
        Ok(Progress { consumed: input.len() - rest.len(), produced, status })
    }

    /// The last `len` bytes of content, which are from one block.
    fn latest(&mut self, len: usize) -> Result<&[u8], Fault> {
        if len == 0 {
            return Ok(&[]);
        }
        let end = self.window.position;
        Ok(self.window.parts(&mut self.workspace)?.buffer.get(end - len..end).unwrap_or_default())
    }

    /// Takes what `input` has of the next part, and returns whether that has made it whole.
    fn advance(&mut self, input: &mut &[u8], checks: &Checks) -> Result<bool, Fault> {
        let len = match self.next {
            Part::FrameHeader(len) | Part::Skipped(len) => len,
            Part::BlockHeader => BLOCK_HEADER_LEN,
            Part::Block(header) => header.body_len(),
            Part::Checksum => CHECKSUM_LEN,
            Part::FrameEnd => 0,
        };
        let piece = input.split_off(..input.len().min(len - self.held)).unwrap_or_default();
        self.taken += piece.len() as u64;
        let target = match self.next {
            // Even for a block that comes whole, so that its outcome does not depend on that.
            Part::Block(header) => {
                let wanted = self.first_room(header).max(len);
                self.window.expect(&mut self.workspace, wanted)?;
                if piece.len() < len { self.window.parts(&mut self.workspace)?.held } else { &mut [] }
            }
            _ => &mut self.header[..],
        };
        copy(target.get_mut(self.held..).unwrap_or_default(), piece);
        self.held += piece.len();
        if self.held < len {
            return Ok(false);
        }
        self.held = 0;
        let header = self.header;
        let header = header.get(..len).unwrap_or_default();
        self.next = match self.next {
            Part::FrameHeader(_) => match Start::parse(header)? {
                Start::Incomplete(more) => {
                    // A frame's header tells its length bit by bit.
                    self.held = len;
                    Part::FrameHeader(more)
                }
                Start::Skippable { len, .. } => Part::Skipped(len as usize),
                Start::Frame { frame, .. } => self.start_frame(frame, checks).map(|()| Part::BlockHeader)?,
            },
            Part::BlockHeader => Part::Block(BlockHeader::parse(header, &self.frame)?),
            Part::Block(header) => {
                self.read_block(header, Some(piece).filter(|piece| piece.len() == len))?;
                match (header.is_last, self.frame.has_checksum) {
                    (false, _) => Part::BlockHeader,
                    (true, true) => Part::Checksum,
                    (true, false) => Part::FrameEnd,
                }
            }
            Part::Checksum => {
                self.hasher
                    .as_ref()
                    .map_or(Ok(()), |hasher| frame::check_checksum(header, hasher.finish()))?;
                Part::FrameEnd
            }
            Part::Skipped(_) => Part::FrameEnd,
            Part::FrameEnd => Part::FrameHeader(MAGIC_LEN),
        };
        if matches!(self.next, Part::FrameEnd | Part::BlockHeader | Part::Checksum) {
            self.part_start = self.taken;
        }
        Ok(true)
    }

    fn start_frame(&mut self, frame: Frame, checks: &Checks) -> Result<(), Fault> {
        let past = past!(self);
        frame.check_dictionary(past.id)?;
        let content_len = frame.content_len.unwrap_or(u64::MAX);
        let len = frame.window.min(content_len);
        if len > checks.window_limit as u64 {
            return Err(Fault::window(len, checks.window_limit));
        }
        let is_small = len <= SMALL_WINDOW && content_len > len;
        let fit = if self.is_given || is_small { Fit::Tight } else { Fit::USUAL };
        self.window = Window::new(fit, len as usize, frame.max_block_len());
        if self.is_given {
            self.workspace.bytes(self.window.full_workspace_len())?;
        }
        self.blocks.start_frame(&past);
        self.hasher = (frame.has_checksum && checks.validate_checksums).then(Xxh64::new);
        (self.frame, self.decoded) = (frame, 0);
        Ok(())
    }

    /// A short message should not pay for a full block, so the room for a compressed one starts as a guess.
    fn first_room(&self, header: BlockHeader) -> usize {
        let guess = self.decoded.max(4 * header.len as u64 + 256).min(self.frame.max_block_len() as u64);
        if header.kind == BlockKind::Compressed { guess as usize } else { header.len }
    }

    /// Without a `body`, the block's input is held in the workspace.
    fn read_block(&mut self, header: BlockHeader, body: Option<&[u8]>) -> Result<(), Fault> {
        let (past, most) = (past!(self), self.frame.max_block_len());
        let held = if body.is_some() { 0 } else { header.body_len() };
        let mut insist = header.kind != BlockKind::Compressed;
        let mut wanted = self.first_room(header);
        let end = loop {
            let room = self.window.make_room(&mut self.workspace, wanted, insist, held)?;
            let parts = self.window.parts(&mut self.workspace)?;
            let body = body.or(parts.held.get(..held)).unwrap_or_default();
            let output = self.window.output(parts.buffer, room, past.content);
            match self.blocks.decode(header, body, output, parts.memory, past.tables) {
                Err(Flaw::Full) if room < wanted => insist = true,
                Err(Flaw::Full) if room < most => wanted = most.min(8 * room + 1),
                Err(Flaw::Full) => return Err(frame::OVERSIZED_BLOCK),
                result => break result?,
            }
        };
        let len = end - core::mem::replace(&mut self.window.position, end);
        self.decoded += len as u64;
        self.frame.check_len(self.decoded, if header.is_last { self.decoded } else { u64::MAX })?;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(
                self.window.parts(&mut self.workspace)?.buffer.get(end - len..end).unwrap_or_default(),
            );
        }
        self.due = len;
        Ok(())
    }
}
