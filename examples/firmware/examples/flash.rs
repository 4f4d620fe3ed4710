//! A library from which `tests/targets/embedded` links `use_chain` with one chain of `cases` at a time, to
//! measure each codec's flash without compiling a program for each.
#![no_std]

use zcodecs::{ArrayBytes, ChunkSpec, CodecChain, Result, Scratch};
use {cases as _, firmware as _};

#[unsafe(no_mangle)]
fn use_chain(chain: &CodecChain, spec: &ChunkSpec, chunk: &mut ArrayBytes, buffer: &mut [u8]) -> Result<()> {
    let (chain, mut scratch) = (chain.bind(spec)?, Scratch::new());
    let len = chain.encode_into(&chunk.view(), buffer, &mut scratch)?;
    chain.decode_into(&buffer[..len], &mut chunk.view_mut(), &mut scratch)
}
