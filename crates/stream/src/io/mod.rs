//! Any format as a reader or a writer of `std::io`, and with their features, of tokio and futures-io.
//!
//! | | Reads from another | Writes to another |
//! | --- | --- | --- |
//! | Decompresses | [`Reader`], [`ExactReader`] | [`DecodingWriter`] |
//! | Compresses | [`EncodingReader`] | [`Writer`] |
//!
//! Each has the traits of the reader or writer inside it, which for the async ones must be `Unpin`.

mod exact;
#[cfg(feature = "futures-io")]
mod futures;
mod sink;
mod source;
#[cfg(feature = "tokio")]
mod tokio;

use core::task::Poll;
use std::io;

pub use crate::adapter::{Decoding, Encoding};
pub use exact::ExactReader;
pub use sink::{DecodingWriter, Sink, Writer};
pub use source::{EncodingReader, Reader, Source};

/// The result of a call whose inner reader or writer blocks.
fn ready<T>(poll: Poll<io::Result<T>>) -> io::Result<T> {
    match poll {
        Poll::Ready(result) => result,
        Poll::Pending => Err(io::ErrorKind::WouldBlock.into()),
    }
}

/// The settings of an adapter's decoder, which is at this path.
macro_rules! decoder_settings {
    ($($field:ident).+) => {
        /// Sets the largest window, in bytes, that a stream may need. It is 128 MiB at first.
        pub fn window_limit(&mut self, bytes: usize) -> &mut Self {
            self.decoder().window_limit(bytes);
            self
        }

        /// Sets the most bytes that the stream may decode to. There is no limit at first.
        pub fn output_limit(&mut self, bytes: u64) -> &mut Self {
            self.decoder().output_limit(bytes);
            self
        }

        /// Chooses whether checksums are verified, as they are at first.
        pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
            self.decoder().validate_checksums(verify);
            self
        }

        /// Chooses whether the stream ends with its first member. At first it goes on to the input's end.
        pub fn single_member(&mut self, single: bool) -> &mut Self {
            self.$($field).+.single_member = single;
            self
        }

        /// The decoder.
        pub fn decoder(&mut self) -> &mut D {
            &mut self.$($field).+.decoder
        }
    };
}
use decoder_settings;
