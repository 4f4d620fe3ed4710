//! Decoding.
//!
//! One call and a stream run the same steps (`block`), around either of two fast loops: that of `wide`, or that of
//! `compact`, which serves small workspaces and is the only one on a target with no operating system. On a 64-bit CPU,
//! `wide` hands the blocks that suit it to a third loop, that of `steps`.

mod bits;
mod block;
mod code;
mod compact;
mod copy;
#[cfg(feature = "alloc")]
mod decoder;
mod entry;
mod fast;
mod lookup;
mod output;
mod problem;
mod step;
mod steps;
mod stream;
mod whole;
mod wide;
mod wrapper;

use zcodecs_stream::{WORKSPACE_SLACK, Workspace, take};

use crate::{Fault, Format};
use block::Blocks;
use compact::Compact;
#[cfg(feature = "alloc")]
pub use decoder::{Decoder, decompress};
pub use stream::{StreamDecoder, stream_decoder_workspace_len};
use whole::Whole;
use wide::Wide;

/// Whether the wide tables and their loop are in the program.
const HAS_WIDE: bool = !cfg!(target_os = "none");

/// The least workspace for [`decompress_in`], 5 KiB. Where there is an operating system, 67 KiB are faster.
pub const fn decompress_workspace_len() -> usize {
    size_of::<compact::Entries>() + WORKSPACE_SLACK
}

/// Decodes `data` to the start of `output` with no allocator, and returns the length. The rest of `output` may change.
#[inline]
pub fn decompress_in(
    data: &[u8],
    output: &mut [u8],
    format: Format,
    mut workspace: &mut [u8],
) -> Result<usize, Fault> {
    let (mut whole, mut blocks) = (Whole::NEW, Blocks::NEW);
    let outcome = if HAS_WIDE && workspace.len() >= size_of::<lookup::Entries>() + WORKSPACE_SLACK {
        whole.run((&mut blocks, &mut Wide::new(entries(&mut workspace)?)), data, output, format, true)
    } else {
        let entries = entries(&mut workspace).map_err(|fault| fault.in_codec(format.name()))?;
        whole.run((&mut blocks, &mut Compact(entries)), data, output, format, true)
    };
    outcome.map_err(|problem| whole.fault(problem, format))
}

#[inline]
fn entries<T: bytemuck::Pod>(workspace: &mut impl Workspace) -> Result<&mut T, Fault> {
    take(&mut workspace.bytes(size_of::<T>())?).ok_or(Fault::OUT_OF_MEMORY)
}
