//! The window of a streaming decoder (RFC 8878, 3.1.1.1.2), and the rest of its workspace: tables,
//! window, held input, literals.

use zcodecs_stream::{Fault, Workspace};

use crate::decode::IS_MICROCONTROLLER;
use crate::decode::block::{Fit, Memory};
use crate::decode::copy::copy_forward;
use crate::decode::execute::Output;
use crate::format::MAX_BLOCK_LEN;

/// The buffer doubles up to this size, or up to 1/32 of its full size, and then takes all that at once. So
/// the last move, during which two buffers exist, costs little more than the window.
const DOUBLING_LIMIT: usize = 4 << 20;

/// Blocks are decoded one after another into a buffer, which has two ways to make room.
///
/// A ring holds the window and two blocks. Past the window and one, blocks start over at its front, and what lies
/// beyond the current block still makes up the rest of the window. A tight fit with a window of one block saves the
/// second block: when a block does not fit, the window slides to the front.
#[derive(Clone, Copy)]
pub struct Window {
    fit: Fit,
    len: usize,
    max_block_len: usize,
    /// How much of [`Self::full_capacity`] the frame has needed so far.
    capacity: usize,
    /// Where the next block goes.
    pub position: usize,
    /// Where the ring's previous lap ended.
    lap_end: usize,
    /// Whether the frame has outgrown its window, after which it no longer refers to its dictionary.
    has_moved: bool,
}

/// The workspace, cut up for one block.
pub struct Parts<'a> {
    pub memory: Memory<'a>,
    pub buffer: &'a mut [u8],
    /// For a block's input that arrives in pieces.
    pub held: &'a mut [u8],
}

impl Window {
    pub const fn new(fit: Fit, len: usize, max_block_len: usize) -> Self {
        Self { fit, len, max_block_len, capacity: 0, position: 0, lap_end: 0, has_moved: false }
    }

    const fn slides(&self) -> bool {
        matches!(self.fit, Fit::Tight) && self.len <= MAX_BLOCK_LEN
    }

    const fn full_capacity(&self) -> usize {
        self.len.saturating_add(self.max_block_len * if self.slides() { 1 } else { 2 })
    }

    /// The longest block that a buffer of this capacity is used for.
    const fn block_len(&self, capacity: usize) -> usize {
        if capacity < self.max_block_len { capacity } else { self.max_block_len }
    }

    const fn workspace_len(&self, capacity: usize) -> usize {
        let block_len = self.block_len(capacity);
        capacity.saturating_add(self.fit.tables_len() + block_len + self.fit.literals_len(block_len))
    }

    pub const fn full_workspace_len(&self) -> usize {
        self.workspace_len(self.full_capacity())
    }

    pub fn parts<'a>(&self, workspace: &'a mut impl Workspace) -> Result<Parts<'a>, Fault> {
        let mut literals = workspace.bytes(self.workspace_len(self.capacity))?;
        let mut next = |len: usize| literals.split_off_mut(..len).unwrap_or_default();
        let (tables, buffer, held) =
            (next(self.fit.tables_len()), next(self.capacity), next(self.block_len(self.capacity)));
        Ok(Parts { memory: Memory { tables, literals }, buffer, held })
    }

    /// Grows for a block of `len` bytes before its input is held, which then seldom has to move.
    pub fn expect(&mut self, workspace: &mut impl Workspace, len: usize) -> Result<(), Fault> {
        self.reserve(workspace, self.full_capacity().min(self.position + len), 0)
    }

    /// Makes the capacity `wanted` at least, and keeps the first `held` bytes of input.
    fn reserve(&mut self, workspace: &mut impl Workspace, wanted: usize, held: usize) -> Result<(), Fault> {
        if wanted > self.capacity {
            let full = self.full_capacity();
            // A tight fit cannot afford two buffers at once, and a window that slides is small.
            let doubles = !self.slides() && wanted <= DOUBLING_LIMIT.max(full / 32);
            let capacity = if doubles { wanted.next_power_of_two().min(full) } else { full };
            let bytes = workspace.bytes(self.workspace_len(capacity))?;
            let after_tables = bytes.get_mut(self.fit.tables_len()..).unwrap_or_default();
            // The input is no longer than the old capacity, but a last step up may be shorter than that.
            if IS_MICROCONTROLLER {
                for index in (0..held).rev() {
                    let byte = *after_tables.get(self.capacity + index).unwrap_or(&0);
                    after_tables.get_mut(capacity + index).into_iter().for_each(|target| *target = byte);
                }
            } else {
                after_tables.copy_within(self.capacity..self.capacity + held, capacity);
            }
            self.capacity = capacity;
        }
        Ok(())
    }

    /// Prepares for a block, and returns its room: `wanted`, or less if there is a way to `insist` on that later.
    pub fn make_room(
        &mut self,
        workspace: &mut impl Workspace,
        wanted: usize,
        insist: bool,
        held: usize,
    ) -> Result<usize, Fault> {
        let left = self.full_capacity() - self.position;
        if !self.slides() && left <= self.max_block_len {
            (self.lap_end, self.position, self.has_moved) = (self.position, 0, true);
        } else if left < wanted {
            // Trying what is left first means that two slides are a whole block apart, however short the blocks are.
            if !insist {
                return Ok(left);
            }
            copy_forward(self.parts(workspace)?.buffer, self.position - self.len, 0, self.len);
            (self.position, self.has_moved) = (self.len, true);
        }
        self.reserve(workspace, self.position + wanted, held)?;
        Ok(wanted)
    }

    /// The place for a block, with the `room` that was made for it.
    pub fn output<'a>(&self, buffer: &'a mut [u8], room: usize, dictionary: &'a [u8]) -> Output<'a> {
        let end = self.position + room;
        let (bytes, beyond) = buffer.split_at_mut_checked(end).unwrap_or_default();
        let older = beyond.get(..self.lap_end.saturating_sub(end)).unwrap_or_default();
        Output { earlier: if self.has_moved { older } else { dictionary }, bytes, position: self.position }
    }
}
