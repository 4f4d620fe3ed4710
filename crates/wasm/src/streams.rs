//! The open streams, which JavaScript knows by number.

use alloc::boxed::Box;
use alloc::vec::Vec;

use zcodecs::{Error, ErrorKind, Result, memory};

pub struct Streams<T>(Vec<Option<Box<T>>>);

impl<T> Streams<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Keeps `stream`, and writes its number to `output`.
    pub fn open(&mut self, stream: T, output: &mut Vec<u8>) -> Result<usize> {
        let number = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        if number == self.0.len() {
            memory::reserve(&mut self.0, 1)?;
            self.0.push(None);
        }
        self.0[number] = Some(Box::new(stream));
        output.clear();
        crate::exchange::append(output, &number.to_le_bytes())
    }

    pub fn get(&mut self, number: usize) -> Result<&mut T> {
        let stream = self.0.get_mut(number).and_then(Option::as_deref_mut);
        stream.ok_or_else(|| Error::new(ErrorKind::Usage, "the stream is closed"))
    }

    pub fn close(&mut self, number: usize) {
        self.0.get_mut(number).and_then(Option::take);
    }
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
        crate::exchange::append(output, push(stream, &mut rest)?)?;
    }
    crate::exchange::append(output, &(input.len() - rest.len()).to_le_bytes())
}
