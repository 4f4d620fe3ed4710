//! Reading framed streams in pieces. No byte of a chunk is given before its CRC is verified.

use zcodecs_kernels::pieces::{Field, decode_step, drain, transfer};
use zcodecs_stream::{Checks, Decode, Fault, Heap, Progress, Status, Tally, WORKSPACE_SLACK, Workspace};

use super::NAME;
use super::chunk::{Chunk, Kind, MAX_LEN};

/// The longest body that encoders write: the checksum, and the bound of Google's encoder.
const USUAL_BODY_LEN: usize = 4 + 32 + MAX_LEN + MAX_LEN / 6;

/// The workspace of a [`StreamDecoder`]: a chunk as it is written, and decoded. The `window` is 64 KiB in any stream.
pub const fn stream_decoder_workspace_len(_window: usize) -> usize {
    MAX_LEN + USUAL_BODY_LEN + WORKSPACE_SLACK
}

/// A streaming decompressor. Nothing marks a stream's end, so only [`Decode::finish`] tells whether it is whole.
#[derive(Debug)]
pub struct StreamDecoder<W = Heap> {
    tally: Tally,
    state: State,
    workspace: W,
}

#[derive(Debug)]
struct State {
    header: Field<4>,
    is_first: bool,
    chunk: Option<Chunk>,
    /// How much of the chunk's body has come.
    gathered: usize,
    /// The workspace starts with `decoded` bytes, of which the caller has `given`. The body comes after.
    decoded: usize,
    given: usize,
}

#[cfg(feature = "alloc")]
impl StreamDecoder {
    /// A decoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self::new_in(Heap::new())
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
        Self { tally: Tally::new(&NAME), state: State::START, workspace }
    }
}

impl<W: Workspace> Decode for StreamDecoder<W> {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        self.tally.decode(output, |output, checks| {
            decode_step(input, output, |input, output| {
                self.state.decode(&mut self.workspace, input, output, checks)
            })
        })
    }

    fn finish(&mut self) -> Result<(), Fault> {
        let is_between = self.state.chunk.is_none() && self.state.header.bytes().is_empty();
        self.tally.finish(if is_between { Ok(()) } else { Err(Fault::TRUNCATED) })
    }

    fn reset(&mut self) {
        self.tally.reset();
        self.state = State::START;
    }

    fn checks(&mut self) -> &mut Checks {
        &mut self.tally.checks
    }
}

impl State {
    const START: Self =
        Self { header: Field::new(), is_first: true, chunk: None, gathered: 0, decoded: 0, given: 0 };

    fn decode(
        &mut self,
        workspace: &mut impl Workspace,
        input: &mut &[u8],
        output: &mut &mut [u8],
        checks: &Checks,
    ) -> Result<Status, Fault> {
        loop {
            if !drain(workspace.bytes(self.decoded)?, &mut self.given, output) {
                return Ok(Status::NeedsOutput);
            }
            let chunk = match self.chunk {
                Some(chunk) => chunk,
                None => {
                    let Some(header) = self.header.array(input) else { return Ok(Status::NeedsInput) };
                    let chunk = Chunk::read(header, core::mem::take(&mut self.is_first))?;
                    if checks.window_limit < MAX_LEN {
                        return Err(Fault::window(MAX_LEN as u64, checks.window_limit));
                    }
                    self.gathered = 0;
                    *self.chunk.insert(chunk)
                }
            };
            if chunk.kind == Kind::Skippable {
                let len = input.len().min(chunk.len - self.gathered);
                (*input, self.gathered) = (input.get(len..).unwrap_or_default(), self.gathered + len);
            } else {
                let bytes = workspace.bytes(MAX_LEN + chunk.len.max(USUAL_BODY_LEN))?;
                self.read_body(chunk, bytes, input, output, checks.validate_checksums)?;
            }
            if self.gathered < chunk.len {
                return Ok(Status::NeedsInput);
            }
            self.chunk = None;
        }
    }

    /// Neither side is copied if the caller's buffer holds all of it.
    fn read_body(
        &mut self,
        chunk: Chunk,
        workspace: &mut [u8],
        input: &mut &[u8],
        output: &mut &mut [u8],
        verify: bool,
    ) -> Result<(), Fault> {
        let (spare, staged) = workspace.split_at_mut_checked(MAX_LEN).unwrap_or_default();
        let staged = staged.get_mut(..chunk.len).unwrap_or_default();
        let body = match if self.gathered == 0 { input.split_off(..chunk.len) } else { None } {
            Some(body) => body,
            None => {
                self.gathered += transfer(input, &mut staged.get_mut(self.gathered..).unwrap_or_default());
                if self.gathered < chunk.len {
                    return Ok(());
                }
                staged
            }
        };
        self.gathered = chunk.len;
        match chunk.decode(body, output, verify)? {
            Some(len) => _ = output.split_off_mut(..len),
            None => (self.decoded, self.given) = (chunk.decode(body, spare, verify)?.unwrap_or(0), 0),
        }
        Ok(())
    }
}
