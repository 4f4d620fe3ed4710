//! The streaming decoder.
//!
//! It decodes into a buffer of its own and copies from there, so the fast loop always has its history in one piece
//! and its margin, however short the caller's output is.

use core::fmt;

use zcodecs_stream::{Checks, Heap, Tally, UseDictionary, Workspace, take};

use super::block::{self, Blocks, Stop};
use super::output::Output;
use super::problem::Problem;
use super::wrapper::{Stage, Wrapper};
use super::{Compact, HAS_WIDE, Wide, compact, decompress_workspace_len, lookup};
use crate::format::MAX_DISTANCE;
use crate::{Decode, Dictionary, Fault, Format, Progress, Status, copy_prefix};

/// The buffer beside the wide tables. When it is full its last window slides to the start: a quarter more to copy.
const SLIDING_LEN: usize = 5 * MAX_DISTANCE;
/// How much is decoded ahead of a short output. Less would spend more of the time in the careful loop.
const AHEAD: usize = 4 << 10;

/// The least workspace for a [`StreamDecoder`] whose matches reach `window` bytes back: that and 5 KiB.
///
/// Where there is an operating system, 227 KiB are faster.
pub const fn stream_decoder_workspace_len(window: usize) -> usize {
    decompress_workspace_len() + if window < MAX_DISTANCE { window } else { MAX_DISTANCE }
}

/// Decompresses a stream of any length, in pieces of any length. See [`Decode`].
///
/// zlib's header declares a window, and a stream is refused there if the workspace or the limit is smaller. gzip and
/// bare streams declare none, and are refused at the first match that reaches too far.
pub struct StreamDecoder<W = Heap> {
    tally: Tally,
    state: State<W>,
}

struct State<W> {
    format: Format,
    wrapper: Wrapper,
    blocks: Blocks,
    workspace: W,
    /// The length of the caller's workspace.
    capacity: usize,
    /// The length of the ring beside the compact tables, or `None` with the wide ones.
    ring: Option<usize>,
    has_wrapped: bool,
    /// The buffer's bytes from `given` to `written` are yet to be copied out.
    given: usize,
    written: usize,
    dictionary: Option<Dictionary>,
    /// The latest gzip header, kept only where there is a heap.
    #[cfg(feature = "alloc")]
    header: alloc::vec::Vec<u8>,
}

#[cfg(feature = "alloc")]
impl StreamDecoder {
    /// A decoder that verifies checksums. Its memory grows with the stream, to 226 KiB, or 37 KiB in firmware.
    pub fn new(format: Format) -> Self {
        Self::with_workspace(format, Heap::new(), usize::MAX)
    }

    /// A decoder for zlib streams that ask for `dictionary`, or for bare ones that start with it.
    pub fn with_dictionary(format: Format, dictionary: Dictionary) -> Self {
        let mut decoder = Self::new(format);
        decoder.use_dictionary(dictionary);
        decoder
    }

    /// The header of the current gzip member, from when it has been read until the next one starts.
    ///
    /// A header of more than 256 KiB is passed over, and gives `None`.
    pub fn gzip_header(&self) -> Option<crate::GzipHeader<'_>> {
        crate::GzipHeader::parse(&self.state.header).ok()
    }
}

/// A decoder of gzip.
#[cfg(feature = "alloc")]
impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new(Format::Gzip)
    }
}

impl<'a> StreamDecoder<&'a mut [u8]> {
    /// A decoder that allocates nothing. See [`stream_decoder_workspace_len`].
    #[inline]
    pub fn new_in(format: Format, workspace: &'a mut [u8]) -> Self {
        let capacity = workspace.len();
        Self::with_workspace(format, workspace, capacity)
    }
}

impl<W> StreamDecoder<W> {
    #[inline]
    fn with_workspace(format: Format, workspace: W, capacity: usize) -> Self {
        let state = State {
            format,
            wrapper: Wrapper::NEW,
            blocks: Blocks::NEW,
            workspace,
            capacity,
            ring: None,
            has_wrapped: false,
            given: 0,
            written: 0,
            dictionary: None,
            #[cfg(feature = "alloc")]
            header: alloc::vec::Vec::new(),
        };
        Self { tally: Tally::new(format.name()), state }
    }
}

impl<W> UseDictionary for StreamDecoder<W> {
    type Dictionary = Dictionary;

    fn use_dictionary(&mut self, dictionary: Dictionary) {
        self.state.dictionary = Some(dictionary);
    }
}

impl<W: Workspace> Decode for StreamDecoder<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        self.tally.decode(output, |output, checks| self.state.decode(input, output, checks))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.tally.finish(self.state.wrapper.at_end().map_err(|problem| problem.fault(0, 0)))
    }

    fn reset(&mut self) {
        self.tally.reset();
        (self.state.wrapper, self.state.given, self.state.written) = (Wrapper::NEW, 0, 0);
        #[cfg(feature = "alloc")]
        self.state.header.clear();
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

/// The tables, and the first `len` bytes of the buffer.
fn memory(
    workspace: &mut impl Workspace,
    ring: Option<usize>,
    len: usize,
) -> Result<(&mut [u8], &mut [u8]), Fault> {
    let (tables, size) = match ring {
        // Doubling keeps a short stream's heap small, and a long one's growth cheap.
        None if HAS_WIDE => (size_of::<lookup::Entries>(), len.next_power_of_two().min(SLIDING_LEN)),
        ring => (size_of::<compact::Entries>(), ring.unwrap_or(0)),
    };
    let (tables, buffer) = workspace.bytes(tables + size)?.split_at_mut_checked(tables).unwrap_or_default();
    Ok((tables, buffer.get_mut(..len).unwrap_or_default()))
}

impl<W: Workspace> State<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8], checks: &Checks) -> Result<Progress, Fault> {
        let (mut consumed, mut produced, mut is_starved) = (0, 0, false);
        let status = loop {
            let room = output.get_mut(produced..).unwrap_or_default();
            if self.given < self.written {
                if room.is_empty() {
                    break Status::NeedsOutput;
                }
                let (_, buffer) = memory(&mut self.workspace, self.ring, self.written)?;
                let len = copy_prefix(room, buffer.get(self.given..).unwrap_or_default());
                (self.given, produced) = (self.given + len, produced + len);
            } else if is_starved {
                break Status::NeedsInput;
            } else if self.wrapper.stage == Stage::Body {
                match self.inflate(input, &mut consumed, room.len(), checks)? {
                    Stop::Starved => is_starved = true,
                    Stop::Full => {}
                    Stop::End => self.wrapper.stage = Stage::Checksum,
                }
            } else {
                is_starved = !self.read_wrapper(input, &mut consumed, checks)?;
                match self.wrapper.stage {
                    Stage::Body => self.start_body(checks, consumed)?,
                    Stage::End if self.format == Format::Gzip => {
                        self.wrapper = Wrapper::NEXT;
                        break Status::MemberEnd;
                    }
                    Stage::End => break Status::End,
                    _ => {}
                }
            }
        };
        Ok(Progress { consumed, produced, status })
    }

    fn read_wrapper(&mut self, input: &[u8], position: &mut usize, checks: &Checks) -> Result<bool, Fault> {
        #[cfg(feature = "alloc")]
        let (start, is_header, is_between) =
            (*position, (self.wrapper.stage as u8) < Stage::Body as u8, self.wrapper.is_before_member());
        let outcome = self.wrapper.read(self.format, input, position, checks.validate_checksums);
        #[cfg(feature = "alloc")]
        if self.format == Format::Gzip && is_header && self.capacity == usize::MAX {
            let mut bytes = input.get(start..*position).unwrap_or_default();
            if is_between {
                while let [0, rest @ ..] = bytes {
                    bytes = rest;
                }
                if !bytes.is_empty() {
                    self.header.clear();
                }
            }
            let len = bytes.len().min((256 << 10) - self.header.len());
            self.header.try_reserve(len).map_err(|_| Fault::OUT_OF_MEMORY)?;
            self.header.extend(bytes.iter().take(len));
        }
        outcome.map_err(|problem| self.wrapper.fault(problem, *position))
    }

    /// Lays out the workspace for the header that ended at `position`, and loads the dictionary.
    fn start_body(&mut self, checks: &Checks, position: usize) -> Result<(), Fault> {
        let declared = self.wrapper.window(self.format);
        let window = MAX_DISTANCE
            .min(checks.window_limit)
            .min(self.capacity.saturating_sub(decompress_workspace_len()));
        if declared.unwrap_or(1) > window {
            return Err(self.refusal(declared.unwrap_or(1), checks));
        }
        let fits_wide =
            self.capacity >= size_of::<lookup::Entries>() + SLIDING_LEN + zcodecs_stream::WORKSPACE_SLACK;
        let window = declared.filter(|_| self.capacity == usize::MAX && !HAS_WIDE).unwrap_or(window);
        let ring = (!HAS_WIDE || !fits_wide || window < MAX_DISTANCE).then_some(window);
        self.blocks.has_fixed_tables &= ring == self.ring;
        self.blocks.reset();
        (self.ring, self.has_wrapped, self.given, self.written) = (ring, false, 0, 0);

        let id = self.wrapper.dictionary_id(self.format);
        if id.is_some() && id != self.dictionary.as_ref().map(Dictionary::id) {
            return Err(self.wrapper.fault(Problem::NeedsDictionary, position));
        }
        if let Some(dictionary) =
            self.dictionary.as_ref().filter(|_| id.is_some() || self.format == Format::Raw)
        {
            let history = dictionary.last(window);
            self.written = copy_prefix(memory(&mut self.workspace, ring, history.len())?.1, history);
            self.given = self.written;
        }
        Ok(())
    }

    /// Names whichever is too small for a match from `distance` back: the limit or the workspace.
    fn refusal(&self, distance: usize, checks: &Checks) -> Fault {
        // With no window declared, later matches may reach further, so it asks for the most that any can.
        let window = self.wrapper.window(self.format).unwrap_or(MAX_DISTANCE);
        if distance > checks.window_limit {
            return Fault::window(window as u64, checks.window_limit);
        }
        Fault::workspace(stream_decoder_workspace_len(window), self.capacity)
    }

    /// Decodes about `wanted` bytes into the buffer, all of which has been given.
    fn inflate(
        &mut self,
        input: &[u8],
        position: &mut usize,
        wanted: usize,
        checks: &Checks,
    ) -> Result<Stop, Fault> {
        let (start, end) = match self.ring {
            None if HAS_WIDE => {
                if self.written + AHEAD > SLIDING_LEN {
                    memory(&mut self.workspace, None, self.written)?
                        .1
                        .copy_within(self.written - MAX_DISTANCE.., 0);
                    self.written = MAX_DISTANCE;
                }
                // A short stream's buffer stays short, however long the caller's is.
                let wanted = wanted.min(self.written.max(input.len().saturating_mul(4))).max(AHEAD);
                (self.written, SLIDING_LEN.min(self.written.saturating_add(wanted)))
            }
            ring => {
                let len = ring.unwrap_or(0);
                self.has_wrapped |= self.written == len;
                (if self.written == len { 0 } else { self.written }, len)
            }
        };
        let (mut tables, bytes) = memory(&mut self.workspace, self.ring, end)?;
        let mut output = Output { bytes, written: start, has_wrapped: self.has_wrapped };
        let outcome = if HAS_WIDE && self.ring.is_none() {
            self.blocks.run(
                &mut Wide::new(take(&mut tables).ok_or(Fault::OUT_OF_MEMORY)?),
                input,
                position,
                &mut output,
            )
        } else {
            self.blocks.run(
                &mut Compact(take(&mut tables).ok_or(Fault::OUT_OF_MEMORY)?),
                input,
                position,
                &mut output,
            )
        };
        (self.given, self.written) = (start, output.written);
        let content = output.bytes.get(start..output.written).unwrap_or_default();
        self.wrapper.update(self.format, content, checks.validate_checksums);
        outcome.map_err(|problem| match (problem, self.blocks.stage, self.wrapper.window(self.format)) {
            (Problem::Window, block::Stage::Match { distance, .. }, None) => {
                self.refusal(distance.into(), checks).at_byte(position.saturating_sub(1) as u64)
            }
            _ => self.wrapper.fault(problem, *position),
        })
    }
}

impl<W> fmt::Debug for StreamDecoder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamDecoder").field("format", &self.state.format).finish_non_exhaustive()
    }
}
