//! What the streams of every module share.

use alloc::vec::Vec;

use zcodecs::Result;

use crate::exchange::append;
use crate::handles::Handles;

/// Keeps `stream`. The result is its number.
pub fn open<T>(streams: &mut Handles<T>, stream: T, output: &mut Vec<u8>) -> Result<usize> {
    output.clear();
    append(output, &streams.open(stream)?.to_le_bytes())
}

/// Pushes input until there is a block of output, so that a small input cannot flood memory. The result is
/// that block, and then the number of bytes taken.
pub fn push<T>(
    stream: &mut T,
    push: impl for<'a> Fn(&'a mut T, &mut &[u8]) -> Result<&'a [u8]>,
    input: &[u8],
    output: &mut Vec<u8>,
) -> Result<usize> {
    let mut rest = input;
    output.clear();
    while output.is_empty() && !rest.is_empty() {
        append(output, push(stream, &mut rest)?)?;
    }
    append(output, &(input.len() - rest.len()).to_le_bytes())
}
