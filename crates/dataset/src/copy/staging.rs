//! The temporary file between the blocks that are read and those that are written.
//!
//! Each block that is read appends its pieces in the order of the blocks to write, so it takes only one cursor to
//! find them again, as in a merge sort. A piece is a `u64` length and its elements, each after a `u64` length of its
//! own if they vary. One that holds only the fill value has no elements.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::memory::{reserve, room};
use zcodecs_core::{ArrayView, ArrayViewMut, Error, ErrorKind, FillValue, Result, Scratch};

use super::Host;
use super::region::{Region, overlap, volume};

const LEN: usize = size_of::<u64>();

pub(super) struct Stage<'a> {
    writes: &'a [Region],
    fill_value: &'a FillValue,
    /// Each block that has been read, and the offset of its next piece.
    cursors: Vec<(Region, u64)>,
    end: u64,
}

impl<'a> Stage<'a> {
    pub fn new(writes: &'a [Region], fill_value: &'a FillValue) -> Self {
        Self { writes, fill_value, cursors: Vec::new(), end: 0 }
    }

    pub fn put<E: From<Error>>(
        &mut self,
        block: &[Range<u64>],
        values: &ArrayView<'_>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        self.cursors.push((block.into(), self.end));
        scratch.with_buffer(|buffer, _| {
            for window in self.writes.iter().filter_map(|write| overlap(block, write)) {
                let piece = values.window(&window)?;
                let len = if piece.is_all(self.fill_value) { 0 } else { serialize(&piece, buffer)? };
                let bytes = room(buffer, LEN + len)?;
                bytes[..LEN].copy_from_slice(&(len as u64).to_le_bytes());
                host.write_temporary(self.end, bytes)?;
                self.end += bytes.len() as u64;
            }
            Ok(())
        })
    }

    /// Must be called for the blocks to write in their order.
    pub fn collect<E: From<Error>>(
        &mut self,
        block: &[Range<u64>],
        values: &mut ArrayViewMut<'_>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        let pieces: Vec<_> = self
            .cursors
            .iter_mut()
            .filter_map(|(read, cursor)| Some((overlap(block, read)?, cursor)))
            .collect();
        let covered: usize =
            pieces.iter().map(|(window, _)| window.iter().map(Range::len).product::<usize>()).sum();
        // Where the source is sparse, some parts were never read.
        if (covered as u64) < volume(block) {
            values.fill(self.fill_value)?;
        }
        scratch.with_buffer(|buffer, _| {
            pieces.into_iter().try_for_each(|(window, cursor)| {
                let mut len = [0; LEN];
                host.read_temporary(*cursor, &mut len)?;
                let (start, len) = (*cursor + LEN as u64, u64::from_le_bytes(len) as usize);
                *cursor = start + len as u64;
                let mut piece = values.window(&window)?;
                if len == 0 {
                    return Ok(piece.fill(self.fill_value)?);
                }
                if let Some(bytes) = piece.as_bytes_mut().filter(|bytes| bytes.len() == len) {
                    return host.read_temporary(start, bytes);
                }
                let bytes = room(buffer, len)?;
                host.read_temporary(start, bytes)?;
                Ok(deserialize(bytes, &mut piece)?)
            })
        })
    }
}

/// Writes the elements after room for their length, and returns that.
fn serialize(piece: &ArrayView<'_>, buffer: &mut Vec<u8>) -> Result<usize> {
    if let Some(size) = piece.item_size() {
        let len = piece.shape().iter().product::<usize>() * size;
        ArrayViewMut::new(&mut room(buffer, LEN + len)?[LEN..], piece.shape(), size)?.copy_from(piece)?;
        return Ok(len);
    }
    buffer.resize(LEN, 0);
    piece.try_for_each(|element| {
        reserve(buffer, LEN + element.len())?;
        buffer.extend_from_slice(&(element.len() as u64).to_le_bytes());
        buffer.extend_from_slice(element);
        Ok::<_, Error>(())
    })?;
    Ok(buffer.len() - LEN)
}

fn deserialize(mut bytes: &[u8], piece: &mut ArrayViewMut<'_>) -> Result<()> {
    if let Some(size) = piece.item_size() {
        return piece.copy_from(&ArrayView::new(bytes, piece.shape(), size)?);
    }
    piece.write_each(bytes.len(), || {
        let next = bytes
            .split_first_chunk()
            .and_then(|(len, rest)| rest.split_at_checked(u64::from_le_bytes(*len) as usize));
        let element;
        (element, bytes) =
            next.ok_or_else(|| Error::new(ErrorKind::Corrupt, "the temporary file has changed"))?;
        Ok(element)
    })
}
