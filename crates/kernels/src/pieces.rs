//! Fields and outputs of streams whose bytes come and go in pieces of any length.

use zcodecs_stream::{Fault, Progress, Status};

/// One call of an encoder that moves its input and its output past what it uses.
#[inline]
pub fn encode_step(
    input: &[u8],
    output: &mut [u8],
    run: impl FnOnce(&mut &[u8], &mut &mut [u8]) -> Result<Status, Fault>,
) -> Result<Progress, Fault> {
    let (room, mut rest, mut free) = (output.len(), input, output);
    let status = run(&mut rest, &mut free)?;
    Ok(Progress { consumed: input.len() - rest.len(), produced: room - free.len(), status })
}

/// [`encode_step`] for a decoder, whose fault lies where it leaves the input.
#[inline]
pub fn decode_step(
    input: &[u8],
    output: &mut [u8],
    run: impl FnOnce(&mut &[u8], &mut &mut [u8]) -> Result<Status, Fault>,
) -> Result<Progress, Fault> {
    encode_step(input, output, |rest, free| {
        run(rest, free).map_err(|fault| fault.at_byte((input.len() - rest.len()) as u64))
    })
}

/// Copies what fits from `input` to `output`, moves both past it, and returns its length.
#[inline]
pub fn transfer(input: &mut &[u8], output: &mut &mut [u8]) -> usize {
    let len = input.len().min(output.len());
    if let (Some(from), Some(to)) = (input.split_off(..len), output.split_off_mut(..len)) {
        to.copy_from_slice(from);
    }
    len
}

/// Gives `output` what fits of `bytes[*given..]`, and says whether that was all.
#[inline]
pub fn drain(bytes: &[u8], given: &mut usize, output: &mut &mut [u8]) -> bool {
    let mut rest = bytes.get(*given..).unwrap_or_default();
    *given += transfer(&mut rest, output);
    rest.is_empty()
}

/// A header or a trailer of up to `N` bytes, as far as it has arrived.
#[derive(Clone, Debug)]
pub struct Field<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Field<N> {
    /// A field with no bytes yet.
    pub const fn new() -> Self {
        Self { bytes: [0; N], len: 0 }
    }

    /// The bytes so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.len).unwrap_or_default()
    }

    /// The first `len` bytes, at most `N`, once `input` has brought them. They stay, so the field can go on.
    #[inline]
    pub fn peek(&mut self, input: &mut &[u8], len: usize) -> Option<&[u8]> {
        self.len += transfer(input, &mut self.bytes.get_mut(self.len..len).unwrap_or_default());
        self.bytes().get(..len)
    }

    /// [`peek`](Self::peek) for the whole field, after which the next one starts.
    #[inline]
    pub fn take(&mut self, input: &mut &[u8], len: usize) -> Option<&[u8]> {
        self.peek(input, len)?;
        self.len = 0;
        self.bytes.get(..len)
    }

    /// [`take`](Self::take) for a length that is known beforehand.
    #[inline]
    pub fn array<const LEN: usize>(&mut self, input: &mut &[u8]) -> Option<[u8; LEN]> {
        self.take(input, LEN)?.first_chunk().copied()
    }

    /// Hands `absorb` the whole stripes of `N` bytes in the bytes so far and `input`, and keeps what is left over.
    #[inline]
    pub fn cut(&mut self, mut input: &[u8], mut absorb: impl FnMut(&[[u8; N]])) {
        if self.len != 0 {
            let Some(stripe) = self.array(&mut input) else { return };
            absorb(&[stripe]);
        }
        let (stripes, mut rest) = input.as_chunks();
        absorb(stripes);
        self.peek(&mut rest, N);
    }

    /// Drops the bytes so far.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<const N: usize> Default for Field<N> {
    fn default() -> Self {
        Self::new()
    }
}
