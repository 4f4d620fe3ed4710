//! Why decoding hands control back to the owner of the window.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The input is used up.
    Input,
    /// The window has reached its pause, or its end.
    Output,
    /// The next window must start at position 0, and reach back `Machine::dictionary` bytes.
    NewDictionary,
    /// A block is decoded. All of it must pass through `Machine::settle` before the next call.
    DataEnd,
    StreamEnd,
}
