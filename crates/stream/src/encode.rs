//! The interface of every streaming encoder.

use crate::{Fault, Progress};

/// What an encoder does once it has taken a call's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flush {
    /// Nothing: it may hold input back, to compress it better.
    None,
    /// It writes enough for a decoder to give all the input so far. With no input since the last, it writes nothing.
    Sync,
    /// It ends the stream.
    Finish,
}

/// A streaming encoder. Its bytes depend on the settings, the content and the flushes, never on how the input and
/// the output were split.
pub trait Encode {
    /// Compresses from `input` to `output`, which may have any lengths.
    ///
    /// While the status is [`NeedsOutput`](crate::Status::NeedsOutput), call again with the rest of the input and
    /// the same `flush`. Then it is [`End`](crate::Status::End) for [`Flush::Finish`], and otherwise
    /// [`NeedsInput`](crate::Status::NeedsInput). Input after the end is [`Fault::FINISHED`].
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault>;

    /// Drops the current stream and starts another, with the same settings and memory.
    fn reset(&mut self);
}

/// An encoder that an adapter can make from settings, as in `Writer::new(file, 3)`.
pub trait Configure: Sized {
    /// The format's settings.
    type Settings;

    /// An encoder with these settings.
    fn configure(settings: Self::Settings) -> Result<Self, Fault>;
}

/// An encoder or a decoder that an adapter can give a dictionary, as in `Reader::with_dictionary`.
pub trait UseDictionary {
    /// The format's dictionary.
    type Dictionary;

    /// Uses `dictionary` for every stream. Call it before a stream's first byte.
    fn use_dictionary(&mut self, dictionary: Self::Dictionary);
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<E: Encode + ?Sized> Encode for $pointer {
            fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
                (**self).encode(input, output, flush)
            }

            fn reset(&mut self) {
                (**self).reset();
            }
        }
    };
}

forward!(&mut E);
#[cfg(feature = "alloc")]
forward!(alloc::boxed::Box<E>);
