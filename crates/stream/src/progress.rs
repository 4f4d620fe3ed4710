//! What one call on a stream did.

/// How far a call got, and why it stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Progress {
    /// The bytes taken from the start of the input. The next call's input starts after them.
    pub consumed: usize,
    /// The bytes written to the start of the output. The rest of it may have changed.
    pub produced: usize,
    /// Why the call stopped.
    pub status: Status,
}

/// Why a call on a stream stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All the input is consumed. A decoder has given all that it can, and an encoder has done any flush.
    NeedsInput,
    /// The output is full, and there may be more to give. Call again, even if no input is left.
    NeedsOutput,
    /// A decoder has given and checked a whole member (a frame, or a stream of bzip2 or xz), and has consumed
    /// no byte after it. The format allows another, so the caller may stop here or go on.
    MemberEnd,
    /// The stream is over, and nothing more is consumed or produced until a reset.
    End,
}
