//! Whole buffers through a stream.

use alloc::vec::Vec;

use crate::{Decode, Encode, Flush, Result, Status, memory};

/// Compresses `data`, and ends the encoder's stream.
pub fn compress(encoder: &mut (impl Encode + ?Sized), mut data: &[u8]) -> Result<Vec<u8>> {
    let mut written = 0;
    memory::filled(|buffer| {
        memory::decode_resuming(buffer, data.len() / 8, usize::MAX, |output| {
            let progress = encoder.encode(data, &mut output[written..], Flush::Finish)?;
            data = &data[progress.consumed..];
            written += progress.produced;
            Ok((progress.status == Status::End).then_some(written))
        })
    })
}

/// Decompresses every member of `data` to at most `limit` bytes, in one pass. Bytes after a stream that cannot
/// have another member are ignored.
pub fn decompress(decoder: &mut (impl Decode + ?Sized), data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::filled(|buffer| decompress_into(decoder, data, buffer, limit))
}

/// [`decompress`] to the start of a reused buffer. Returns the length.
pub fn decompress_into(
    decoder: &mut (impl Decode + ?Sized),
    mut data: &[u8],
    buffer: &mut Vec<u8>,
    limit: usize,
) -> Result<usize> {
    let mut written = 0;
    memory::decode_resuming(buffer, data.len(), limit, |output| {
        loop {
            // A byte to spare at the limit tells a stream that is too long from one that just fits.
            let at_limit = written == limit;
            let room = if at_limit { &mut [0] } else { &mut output[written..] };
            let progress = decoder.decode(data, room)?;
            data = &data[progress.consumed..];
            written += progress.produced;
            match progress.status {
                _ if written > limit => return Ok(None),
                Status::NeedsOutput if written < limit => return Ok(None),
                Status::NeedsOutput | Status::MemberEnd => {}
                Status::NeedsInput | Status::End => return Ok(decoder.finish().map(|()| Some(written))?),
            }
        }
    })
}
