//! Decoding straight into the caller's buffer, which serves as the window.

use zcodecs_stream::{Fault, WORKSPACE_SLACK, Workspace, fault};

use super::block::{BlockDecoder, Fit, Memory};
use super::execute::Output;
use super::flaw::Flaw;
use super::frame::{self, BlockKind, Frame};
use super::input::Input;
use super::past::Past;
use crate::format::MAX_BLOCK_LEN;
use crate::xxh64::Xxh64;

/// The workspace that [`decompress_in`] needs for any frame: 14 KiB.
pub const fn decompress_workspace_len() -> usize {
    Fit::Tight.tables_len() + WORKSPACE_SLACK
}

/// Decompresses all the frames in `data` with no allocator, and returns the length of their content.
///
/// Bytes of `output` past that length may be overwritten.
///
/// ```
/// let frame = b"\x28\xb5\x2f\xfd\x24\x0b\x59\x00\x00hello world\x68\x69\x1e\xb2";
/// let (mut output, mut workspace) = ([0; 11], [0; zcodecs_zstd::decompress_workspace_len()]);
/// zcodecs_zstd::decompress_in(frame, &mut output, &mut workspace)?;
/// assert_eq!(&output, b"hello world");
/// # Ok::<(), zcodecs_zstd::Fault>(())
/// ```
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], mut workspace: &mut [u8]) -> Result<usize, Fault> {
    Walk::new(data, Past::NONE, Fit::Tight, true).resume(
        &mut { BlockDecoder::NEW },
        &mut workspace,
        output,
        false,
    )
}

/// How far the decoding of some frames has come.
pub struct Walk<'a> {
    input: Input<'a>,
    past: Past<'a>,
    fit: Fit,
    validate_checksums: bool,
    /// The frame that has begun, and where its content starts and so far ends in the output.
    frame: Option<Frame>,
    start: usize,
    end: usize,
    hasher: Xxh64,
}

impl<'a> Walk<'a> {
    #[inline]
    pub fn new(data: &'a [u8], past: Past<'a>, fit: Fit, validate_checksums: bool) -> Self {
        let (input, hasher) = (Input::new(data), Xxh64::new());
        Self { input, past, fit, validate_checksums, frame: None, start: 0, end: 0, hasher }
    }

    /// Decodes to the end, and returns the content's length. If the output is too small, a call with a longer one
    /// that starts alike goes on at the same block. `can_grow` says that there will be one.
    #[inline]
    pub fn resume(
        &mut self,
        blocks: &mut BlockDecoder,
        workspace: &mut impl Workspace,
        output: &mut [u8],
        can_grow: bool,
    ) -> Result<usize, Fault> {
        loop {
            let mut input = self.input;
            let goes_on = match self.frame {
                None => self.start_frame(&mut input, blocks, output.len()),
                // Asking first spares decoding a block twice. Short content is not worth a block's room.
                Some(frame)
                    if can_grow
                        && self.end >= MAX_BLOCK_LEN
                        && output.len() - self.end < frame.max_block_len() =>
                {
                    Err(Fault::OUTPUT_FULL)
                }
                Some(frame) => self.block(&mut input, &frame, blocks, workspace, output).map(|()| true),
            };
            if !goes_on.map_err(|fault| input.place(fault))? {
                return Ok(self.end);
            }
            self.input = input;
        }
    }

    /// Returns whether there is another frame.
    #[inline]
    fn start_frame(
        &mut self,
        input: &mut Input,
        blocks: &mut BlockDecoder,
        room: usize,
    ) -> Result<bool, Fault> {
        let Some(frame) = input.frame()? else { return Ok(false) };
        frame.check_dictionary(self.past.id)?;
        if let Some(len) = frame.content_len.filter(|&len| len > (room - self.end) as u64) {
            // A false size is corruption, and must not send the caller off for a larger buffer.
            { *input }.skip_blocks(&frame)?;
            let needed = len + self.end as u64;
            return Err(fault!(
                OutputTooSmall,
                "the output buffer is too small",
                ": the data decodes to {} bytes or more, but it holds {}",
                needed,
                room
            ));
        }
        blocks.start_frame(&self.past);
        (self.frame, self.start, self.hasher) = (Some(frame), self.end, Xxh64::new());
        Ok(true)
    }

    #[inline]
    fn block(
        &mut self,
        input: &mut Input,
        frame: &Frame,
        blocks: &mut BlockDecoder,
        workspace: &mut impl Workspace,
        output: &mut [u8],
    ) -> Result<(), Fault> {
        let (header, body) = input.block(frame)?;
        let (room, position) = (frame.max_block_len().min(output.len() - self.end), self.end - self.start);
        let mut memory = Memory::default();
        if header.kind == BlockKind::Compressed {
            // Sized by the room rather than the literals, so that chunks of one size allocate once.
            let bytes = workspace.bytes(self.fit.tables_len() + self.fit.literals_len(room))?;
            (memory.tables, memory.literals) =
                bytes.split_at_mut_checked(self.fit.tables_len()).unwrap_or_default();
        }
        let bytes = output.get_mut(self.start..self.end + room).unwrap_or_default();
        let block = Output { earlier: self.past.content, bytes: &mut *bytes, position };
        let len = match blocks.decode(header, body, block, memory, self.past.tables) {
            Err(Flaw::Full) if room == frame.max_block_len() => return Err(frame::OVERSIZED_BLOCK),
            Err(Flaw::Full) => {
                return frame.check_len(bytes.len() as u64 + 1, u64::MAX).and(Err(Fault::OUTPUT_FULL));
            }
            result => result?,
        };
        let verifies = frame.has_checksum && self.validate_checksums;
        if verifies {
            self.hasher.update(bytes.get(position..len).unwrap_or_default());
        }
        self.end = self.start + len;
        if header.is_last {
            self.frame = None;
            frame.check_len(len as u64, len as u64)?;
            if let Some(stored) = input.checksum(frame)?.filter(|_| verifies) {
                frame::check_checksum(stored, self.hasher.finish())?;
            }
        }
        Ok(())
    }
}
