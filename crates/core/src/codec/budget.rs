//! How many bytes the stages of one chunk may come to, where their sizes are not known beforehand.

use alloc::vec::Vec;

use super::{BytesToBytesCodec, Size};
use crate::{ErrorKind, Limits, Result, Scratch};

/// What one stage or inner chunk may hold.
///
/// Bytes beyond its usual size come out of one allowance for the whole chunk, whose use the [`Scratch`] counts.
/// A limit for each stage alone would multiply by the stages, the inner chunks and the depth of nesting.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What costs nothing: twice the most that we would write, and 1 KiB for another writer's headers.
    usual: usize,
    /// The limit that is the chunk's allowance.
    name: &'static str,
    allowance: usize,
    decoded_bytes: usize,
}

impl Budget {
    /// The budget of a stage for which we would write `size`.
    pub fn new(size: Size, limits: &Limits) -> Self {
        let (name, allowance) = match size {
            Size::Unknown => ("decoded_bytes", limits.decoded_bytes),
            _ => ("padding_bytes", limits.padding_bytes),
        };
        let usual = size.bound().unwrap_or(0).saturating_mul(2).saturating_add(1024);
        Self { usual, name, allowance, decoded_bytes: limits.decoded_bytes }
    }

    /// Has `codec` decode to a buffer that the budget allows, and hands the bytes on.
    pub fn decode_then<R>(
        &self,
        codec: &dyn BytesToBytesCodec,
        encoded: &[u8],
        scratch: &mut Scratch,
        consume: impl FnOnce(&[u8], &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        scratch.with_buffer(|buffer, scratch| {
            let before = scratch.spent;
            let len = self.decode(codec, encoded, buffer, scratch);
            let outcome = len.map_err(|error| error.in_codec(codec.name())).and_then(|len| {
                spend(len.saturating_sub(self.usual), scratch);
                consume(&buffer[..len], scratch)
            });
            // The outermost stage ends the count, so that the next chunk starts from nothing.
            scratch.spent = before.and(scratch.spent);
            outcome
        })
    }

    fn decode(
        &self,
        codec: &dyn BytesToBytesCodec,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let spent = scratch.spent.unwrap_or(0);
        let room = self.usual.saturating_add(self.allowance.saturating_sub(spent));
        scratch.spent = Some(spent);
        codec.decode_unsized(encoded, buffer, room.min(self.decoded_bytes), scratch).map_err(|error| {
            let (name, limit) = if room < self.decoded_bytes {
                (self.name, self.allowance)
            } else {
                ("decoded_bytes", self.decoded_bytes)
            };
            // Any other limit with a codec's name is that of a stage inside this one.
            if error.is_past_limit() || (error.kind() == ErrorKind::Limit && error.codec().is_none()) {
                return Limits::passed("the decoded bytes", name, limit);
            }
            error
        })
    }

    /// How far `len` bytes are beyond the usual size.
    pub fn excess(&self, len: u64) -> u64 {
        len.saturating_sub(self.usual as u64)
    }

    /// Runs `read` on inner chunks whose [`excess`](Self::excess) has this sum, in a shard of `stored_len` bytes.
    /// They may share bytes, so a small shard could otherwise have one large range read without end.
    pub fn read_parts<R>(
        &self,
        excess: u64,
        stored_len: Option<u64>,
        scratch: &mut Scratch,
        read: impl FnOnce(&mut Scratch) -> Result<R>,
    ) -> Result<R> {
        let check = |what, spent: u64| {
            if spent > self.allowance as u64 {
                Err(Limits::passed(what, self.name, self.allowance))
            } else {
                Ok(())
            }
        };
        check("the lengths in the index", excess)?;
        let before = scratch.spent;
        // Bytes that are read once have been counted with the shard.
        spend(excess.saturating_sub(stored_len.unwrap_or(excess)) as usize, scratch);
        let check_spent =
            |scratch: &Scratch| check("the inner chunks' bytes", scratch.spent.unwrap_or(0) as u64);
        // Each thread counts by itself, so only afterwards is the sum known.
        let outcome = check_spent(scratch)
            .and_then(|()| read(scratch))
            .and_then(|value| check_spent(scratch).map(|()| value));
        scratch.spent = before.and(scratch.spent);
        outcome
    }
}

fn spend(bytes: usize, scratch: &mut Scratch) {
    scratch.spent = Some(scratch.spent.unwrap_or(0).saturating_add(bytes));
}
