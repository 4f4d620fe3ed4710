//! The decoding loop of LZ4, Snappy and BloscLZ, whose input is a series of byte-aligned elements.

use core::hint::{black_box, cold_path};

use crate::copy::SLACK;
use crate::output::{CAREFUL_ONLY, Fault, Output};
use crate::vectors::{Vectors, WIDTH};

/// The start of an element.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// Its position in the input.
    pub position: usize,
    /// Its first byte. Each element waits for the last one's, so a format loads it by the shortest route.
    pub byte: usize,
}

impl Start {
    /// The element at `position`, if the input goes on.
    #[inline(always)]
    pub fn at(input: &[u8], position: usize) -> Option<Self> {
        Some(Self { position, byte: usize::from(*input.get(position)?) })
    }

    /// The element `len` bytes after this one, whose `bytes` reach that far.
    #[inline(always)]
    pub fn after(self, bytes: &[u8], len: usize) -> Self {
        Self { position: self.position + len, byte: bytes[len].into() }
    }
}

/// How a format decodes its usual elements.
pub trait Format {
    /// Decodes a usual element in whole blocks. It calls no function, so that the loop stays in registers.
    /// Near the end of a buffer, and on anything rare or wrong, it gives up.
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start>;

    /// [`quick`](Self::quick) for only the commonest kind of element, which gets a loop of its own.
    #[inline(always)]
    fn shortest(_cpu: impl Vectors, _input: &[u8], _element: Start, _output: &mut Output) -> Option<Start> {
        None
    }
}

/// Decodes any element at a position, and returns where the next starts, or `None` once the input has ended.
pub type Careful = fn(&[u8], usize, &mut Output) -> Result<Option<usize>, Fault>;

/// Decodes the elements from `position` on. After a fault, `position` is that of its element.
#[inline]
pub fn decode<F: Format>(
    input: &[u8],
    position: &mut usize,
    output: &mut Output,
    careful: Careful,
) -> Result<(), Fault> {
    loop {
        *position = decode_usual::<F>(input, *position, output);
        match careful(input, *position, output)? {
            Some(next) => *position = next,
            None => return Ok(()),
        }
    }
}

/// Decodes from `position` on, and returns the position of the first element that needs care.
#[inline(always)]
pub fn decode_usual<F: Format>(input: &[u8], position: usize, output: &mut Output) -> usize {
    // The last few elements would each enter the loop only to give up.
    if CAREFUL_ONLY || output.room() < SLACK || input.len() - position < WIDTH {
        return position;
    }
    let (position, written) = out_of_line::<F>(input, position, output.fork());
    output.join(written);
    position
}

/// Works on a copy of the output, so that the loop can keep it in registers.
#[inline(never)]
fn out_of_line<F: Format>(input: &[u8], position: usize, output: Output) -> (usize, usize) {
    crate::with_vectors!(|cpu| decode_with::<F>(cpu, input, position, output))
}

#[inline(always)]
fn decode_with<F: Format>(
    cpu: impl Vectors,
    input: &[u8],
    position: usize,
    mut output: Output,
) -> (usize, usize) {
    let Some(mut element) = Start::at(input, position) else { return (position, output.written()) };
    // If every way into the loop ended in a load, the compiler would merge those at its top, two additions later.
    element.byte = black_box(element.byte);
    loop {
        while let Some(next) = output.attempt(
            #[inline(always)]
            |output| F::shortest(cpu, input, element, output),
        ) {
            element = next;
        }
        match output.attempt(
            #[inline(always)]
            |output| F::quick(cpu, input, element, output),
        ) {
            Some(next) => element = next,
            None => {
                cold_path();
                return (element.position, output.written());
            }
        }
    }
}
