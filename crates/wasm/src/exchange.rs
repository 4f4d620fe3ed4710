//! How a call gets its input and hands back its result.
//!
//! JavaScript asks [`input`] for room, fills it, and calls an operation. That returns the length of its
//! result, which lies at [`output`], or the negated length of an error's text: the kind, a colon, the message.

use alloc::format;
use alloc::vec::Vec;

use spin::mutex::{SpinMutex, SpinMutexGuard};
use zcodecs::{Result, Scratch, memory};

/// The length of a result, or the negated length of an error's text.
pub type Outcome = isize;

/// What an operation works with. `output` is kept between calls, and may be longer than the result.
pub struct Call<'a> {
    pub input: &'a [u8],
    pub output: &'a mut Vec<u8>,
    #[allow(dead_code, reason = "the modules of streams need none")]
    pub scratch: &'a mut Scratch,
}

struct Exchange {
    input: Vec<u8>,
    input_len: usize,
    output: Vec<u8>,
    scratch: Option<Scratch>,
}

static EXCHANGE: SpinMutex<Exchange> =
    SpinMutex::new(Exchange { input: Vec::new(), input_len: 0, output: Vec::new(), scratch: None });

/// There is one thread, so only a trap can leave a lock taken, and waiting would never end.
pub fn lock<T>(state: &SpinMutex<T>) -> SpinMutexGuard<'_, T> {
    state.try_lock().expect("an instance is not used after a trap")
}

export! {
    /// Where to put the next call's `len` bytes, or null if memory is short.
    fn input(len: usize) -> *mut u8 {
        let exchange = &mut *lock(&EXCHANGE);
        let room = memory::room(&mut exchange.input, len);
        exchange.input_len = room.as_ref().map_or(0, |room| room.len());
        room.map_or(core::ptr::null_mut(), <[u8]>::as_mut_ptr)
    }

    /// Where the last call's result lies.
    fn output() -> *const u8 {
        lock(&EXCHANGE).output.as_ptr()
    }
}

/// Runs an operation, which returns the length of its result.
pub fn run(operation: &mut dyn FnMut(Call<'_>) -> Result<usize>) -> Outcome {
    let Exchange { input, input_len, output, scratch } = &mut *lock(&EXCHANGE);
    match operation(Call { input: &input[..*input_len], output, scratch: scratch.get_or_insert_default() }) {
        Ok(len) => len.cast_signed(),
        Err(error) => {
            *output = format!("{:?}:{error}", error.kind()).into_bytes();
            -output.len().cast_signed()
        }
    }
}

/// Adds `bytes` to a result that is built in pieces, and returns its length so far.
#[cfg(any(feature = "stream", feature = "encode", feature = "formats", feature = "chain"))]
pub fn append(output: &mut Vec<u8>, bytes: &[u8]) -> Result<usize> {
    memory::reserve(output, bytes.len())?;
    output.extend_from_slice(bytes);
    Ok(output.len())
}

impl Call<'_> {
    /// Decodes the input to at most `limit` bytes.
    #[cfg(any(feature = "decode", feature = "chain"))]
    pub fn decode(self, codec: &(impl zcodecs::BytesToBytesCodec + ?Sized), limit: usize) -> Result<usize> {
        let Self { input, output, scratch } = self;
        codec.decode_unsized(input, output, limit, scratch).map_err(|error| error.in_codec(codec.name()))
    }

    /// Encodes the input.
    #[cfg(any(feature = "encode", feature = "chain"))]
    pub fn encode(self, codec: &(impl zcodecs::BytesToBytesCodec + ?Sized)) -> Result<usize> {
        memory::room(self.output, codec.max_encoded_len(self.input.len()))
            .and_then(|room| codec.encode_into(self.input, room, self.scratch))
            .map_err(|error| error.in_codec(codec.name()))
    }
}
