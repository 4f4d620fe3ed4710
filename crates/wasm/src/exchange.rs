//! How a call gets its input and hands back its result.
//!
//! JavaScript asks [`input`] for room, fills it, and calls an operation. That returns the length of its
//! result, which lies at [`output`], or the negated length of an error. That is four 64-bit words (the kind, two numbers,
//! and the offset in the input or -1), then a text in which `{}` and `{x}` stand for the numbers, a NUL, and the message.

use alloc::string::ToString;
use alloc::vec::Vec;

use spin::mutex::{SpinMutex, SpinMutexGuard};
use zcodecs::{BytesToBytesCodec, Error, Result, Scratch, memory};

/// The length of a result, or the negated length of an error.
pub type Outcome = isize;

/// What an operation works with. `output` is kept between calls, and may be longer than the result.
pub struct Call<'a> {
    pub input: &'a [u8],
    pub output: &'a mut Vec<u8>,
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

/// It returns the length of its result.
type Operation<'a> = &'a mut dyn FnMut(Call<'_>) -> Result<usize>;

/// Runs an operation.
pub fn run(operation: Operation<'_>) -> Outcome {
    attempt(operation)
        .unwrap_or_else(|error| fail([error.kind() as u64, 0, 0, u64::MAX], "", &[&error.to_string()]))
}

/// [`run`] for one decoder, whose errors have no path and come singly. JavaScript formats their numbers, since `core::fmt` would be an
/// eighth of zstd's module.
pub fn run_decoder(operation: Operation<'_>) -> Outcome {
    attempt(operation).unwrap_or_else(|error| {
        let ((detail, [first, second]), byte) = (error.detail().unwrap_or_default(), error.byte());
        let words = [error.kind() as u64, first, second, byte.unwrap_or(u64::MAX)];
        let [place, codec] =
            [error.place(), error.codec()].map(|part| part.map_or(["", ""], |part| [part, ": "]));
        fail(words, detail, &[place[0], place[1], codec[0], codec[1], error.message()])
    })
}

fn attempt(operation: Operation<'_>) -> Result<Outcome, Error> {
    let Exchange { input, input_len, output, scratch } = &mut *lock(&EXCHANGE);
    operation(Call { input: &input[..*input_len], output, scratch: scratch.get_or_insert_default() })
        .map(usize::cast_signed)
}

fn fail(words: [u64; 4], detail: &str, message: &[&str]) -> Outcome {
    let output = &mut lock(&EXCHANGE).output;
    output.clear();
    output.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
    for text in [detail, "\0"].iter().chain(message) {
        output.extend_from_slice(text.as_bytes());
    }
    -output.len().cast_signed()
}

/// Adds `bytes` to a result that is built in pieces, and returns its length so far.
pub fn append(output: &mut Vec<u8>, bytes: &[u8]) -> Result<usize> {
    memory::reserve(output, bytes.len())?;
    output.extend_from_slice(bytes);
    Ok(output.len())
}

impl Call<'_> {
    /// Decodes the input to at most `limit` bytes. If the limit `is_expected`, it is allocated at once.
    pub fn decode(
        self,
        codec: &(impl BytesToBytesCodec + ?Sized),
        limit: usize,
        is_expected: u32,
    ) -> Result<usize> {
        let Self { input, output, scratch } = self;
        let decoded = match is_expected {
            0 => codec.decode_unsized(input, output, limit, scratch),
            _ if output.len() >= limit => codec.decode_into(input, &mut output[..limit], scratch),
            // A chunk that says it is shorter is not worth the whole allocation.
            _ => codec.declared_len(input).and_then(|declared| {
                let len = declared.map_or(limit, |len| len.min(limit as u64) as usize);
                codec.decode_into(input, memory::room(output, len)?, scratch)
            }),
        };
        decoded.map_err(|error| error.in_codec(codec.name()))
    }

    /// Encodes the input.
    pub fn encode(self, codec: &(impl BytesToBytesCodec + ?Sized)) -> Result<usize> {
        memory::room(self.output, codec.max_encoded_len(self.input.len()))
            .and_then(|room| codec.encode_into(self.input, room, self.scratch))
            .map_err(|error| error.in_codec(codec.name()))
    }
}
