//! The encoder of formats that cut their input into blocks and write each whole: LZ4's frames and Snappy's.

use zcodecs_stream::{Fault, Flush, Status, Workspace};

use crate::pieces::{drain, transfer};

/// The parts of an encoder's workspace, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// What [`Blocks::write_block`] works in.
    pub tables: usize,
    /// How much may come before a block for its matches to reach: the blocks before it, or a dictionary.
    pub prefix: usize,
    /// The most input in a block.
    pub block: usize,
    /// The most that a header, a block or the end takes.
    pub written: usize,
}

impl Layout {
    /// The workspace of a [`Stream`].
    pub const fn total(&self) -> usize {
        self.tables + self.prefix + self.block + self.written
    }
}

/// How a format writes. Each method moves `output` past what it has written.
pub trait Blocks {
    /// The sizes, which stay the same throughout a stream.
    fn layout(&self) -> Layout;

    /// Whether a block's matches may reach into the blocks before it.
    fn is_linked(&self) -> bool {
        false
    }

    /// What comes before the first block, and before every other unless they are linked.
    fn dictionary(&self) -> &[u8] {
        &[]
    }

    /// Starts a stream.
    fn write_header(&mut self, output: &mut &mut [u8]) -> Result<(), Fault>;

    /// Writes `data` from `start` on, which is not empty.
    fn write_block(
        &mut self,
        data: &[u8],
        start: usize,
        output: &mut &mut [u8],
        tables: &mut [u8],
    ) -> Result<(), Fault>;

    /// Ends the stream.
    fn write_end(&mut self, _output: &mut &mut [u8]) -> Result<(), Fault> {
        Ok(())
    }
}

/// Appends `bytes` to `output`, and moves that past them.
#[inline]
pub fn append(bytes: &[u8], output: &mut &mut [u8]) -> Result<(), Fault> {
    output.split_off_mut(..bytes.len()).ok_or(Fault::OUTPUT_FULL)?.copy_from_slice(bytes);
    Ok(())
}

/// Writes a whole stream without a dictionary, and returns its length.
pub fn compress(
    format: &mut impl Blocks,
    data: &[u8],
    mut output: &mut [u8],
    tables: &mut [u8],
) -> Result<usize, Fault> {
    let (layout, room) = (format.layout(), output.len());
    format.write_header(&mut output)?;
    for start in (0..data.len()).step_by(layout.block) {
        let (prefix, end) = (start.min(layout.prefix), data.len().min(start + layout.block));
        format.write_block(&data[start - prefix..end], prefix, &mut output, tables)?;
    }
    format.write_end(&mut output)?;
    Ok(room - output.len())
}

/// Gathers input into blocks, and holds what the output cannot take yet.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    stage: Stage,
    /// The buffer holds a prefix up to `start`, and then the block so far up to `end`.
    start: usize,
    end: usize,
    /// The first `written` pending bytes are output, of which the caller has `given`.
    written: usize,
    given: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Header,
    Blocks,
    Finished,
}

impl Stream {
    /// A stream that has not started.
    pub const fn new() -> Self {
        Self { stage: Stage::Header, start: 0, end: 0, written: 0, given: 0 }
    }

    /// One call of [`Encode::encode`](zcodecs_stream::Encode::encode).
    pub fn encode(
        &mut self,
        format: &mut impl Blocks,
        workspace: &mut impl Workspace,
        input: &mut &[u8],
        output: &mut &mut [u8],
        flush: Flush,
    ) -> Result<Status, Fault> {
        let layout = format.layout();
        let (tables, rest) = workspace.bytes(layout.total())?.split_at_mut(layout.tables);
        let (pending, buffer) = rest.split_at_mut(layout.written);
        while drain(&pending[..self.written], &mut self.given, output) {
            // Each round writes one header, block or end. It goes straight to an output with room for the
            // worst case, and else through `pending`.
            let is_direct = output.len() >= layout.written;
            let target = &mut if is_direct { &mut output[..layout.written] } else { &mut *pending };
            let is_idle = input.is_empty() && self.start == self.end;
            match self.stage {
                Stage::Finished => return if is_idle { Ok(Status::End) } else { Err(Fault::FINISHED) },
                _ if is_idle && flush != Flush::Finish => return Ok(Status::NeedsInput),
                Stage::Header => {
                    format.write_header(target)?;
                    self.start = transfer(&mut format.dictionary(), &mut &mut buffer[..layout.prefix]);
                    (self.stage, self.end) = (Stage::Blocks, self.start);
                }
                Stage::Blocks if is_idle => {
                    format.write_end(target)?;
                    self.stage = Stage::Finished;
                }
                // A whole block that needs nothing around it is not copied.
                Stage::Blocks
                    if layout.prefix + self.end == 0
                        && (input.len() >= layout.block || flush != Flush::None) =>
                {
                    let (block, rest) = input.split_at(input.len().min(layout.block));
                    format.write_block(block, 0, target, tables)?;
                    *input = rest;
                }
                Stage::Blocks => {
                    self.end += transfer(input, &mut &mut buffer[self.end..self.start + layout.block]);
                    if self.end - self.start < layout.block && flush == Flush::None {
                        return Ok(Status::NeedsInput);
                    }
                    format.write_block(&buffer[..self.end], self.start, target, tables)?;
                    if format.is_linked() {
                        // The end of all so far becomes the next block's prefix.
                        self.start = self.end.min(layout.prefix);
                        buffer.copy_within(self.end - self.start..self.end, 0);
                    }
                    self.end = self.start;
                }
            }
            (self.written, self.given) = (layout.written - target.len(), 0);
            if is_direct {
                _ = output.split_off_mut(..core::mem::take(&mut self.written));
            }
        }
        Ok(Status::NeedsOutput)
    }
}
