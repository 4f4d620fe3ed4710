//! Whether more input is to come.

/// What follows the input at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// More input. Nothing is parsed whose parse could depend on it.
    More,
    /// A flush: all is written, and the last block is not the stream's last.
    Flush,
    /// The stream's end.
    Last,
}
