//! Decoding a frame's blocks on several threads.

use zcodecs_core::Scratch;

use super::Decoder;
use super::header::Frame;
use crate::Result;

/// Lends the decoder that `scratch` keeps, set to its options.
pub fn with_decoder<R>(scratch: &mut Scratch, work: impl FnOnce(&mut Decoder) -> Result<R>) -> Result<R> {
    scratch.with_state(|decoder: &mut Decoder, scratch| {
        work(decoder.validate_checksums(scratch.options().validate_checksums))
    })
}

/// [`Decoder::decompress`] on the threads of `scratch`.
pub fn decompress_with(data: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
    let frame = Frame::parse(data)?;
    let output = frame.checked_output(output)?;
    #[cfg_attr(not(target_has_atomic = "ptr"), allow(clippy::match_single_binding))]
    match &frame.body {
        // A CPU without compare-and-swap has no threads, and cannot share a zstd dictionary.
        #[cfg(target_has_atomic = "ptr")]
        super::Body::Blocks(blocks)
            if let threads @ 2.. = crate::format::threads_for(frame.len, frame.block_count(), scratch) =>
        {
            let decode = |index, first_block: &[u8], block: &mut [u8], scratch: &mut Scratch| {
                with_decoder(scratch, |decoder| {
                    decoder.blocks.decode(&frame, blocks, index, first_block, block)
                })
            };
            let ahead = usize::from(blocks.has_delta());
            let (first_block, rest) = output.split_at_mut(ahead * blocks.block_len);
            if blocks.has_delta() {
                decode(0, &[], first_block, scratch)?;
            }
            let tasks = rest.chunks_mut(blocks.block_len).enumerate();
            scratch.for_each(threads, tasks, |(index, block), scratch| {
                decode(ahead + index, first_block, block, scratch)
            })?;
        }
        _ => with_decoder(scratch, |decoder| decoder.decode_all(&frame, output))?,
    }
    Ok(frame.len)
}
