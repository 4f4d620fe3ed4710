//! The size of the bytes between two stages of a chain.

/// What is known beforehand about a number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// Always this many, whoever wrote them.
    Exact(usize),
    /// Our encoder writes no more than this. Others may.
    AtMost(usize),
    /// It depends on elements of variable length.
    Unknown,
}

impl Size {
    /// The size, if it is always the same.
    pub fn exact(self) -> Option<usize> {
        if let Self::Exact(len) = self { Some(len) } else { None }
    }

    /// The most that our encoder writes, if that is known.
    pub fn bound(self) -> Option<usize> {
        if let Self::Exact(len) | Self::AtMost(len) = self { Some(len) } else { None }
    }
}
