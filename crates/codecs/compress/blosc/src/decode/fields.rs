//! Reading a frame's fields, and errors that point at one.

use alloc::string::String;

use crate::{Error, ErrorKind, NAME};

/// Where the fields of the first 16 bytes lie.
pub mod at {
    pub const VERSION: usize = 0;
    pub const VERSIONLZ: usize = 1;
    pub const FLAGS: usize = 2;
    pub const TYPESIZE: usize = 3;
    pub const NBYTES: usize = 4;
    pub const BLOCKSIZE: usize = 8;
    pub const CBYTES: usize = 12;
}

#[cold]
pub fn fault(kind: ErrorKind, at: usize, message: String) -> Error {
    Error::new(kind, message).at_byte(at as u64).in_codec(NAME)
}

#[cold]
pub fn corrupt(at: usize, message: String) -> Error {
    fault(ErrorKind::Corrupt, at, message)
}

#[cold]
pub fn unsupported(at: usize, message: String) -> Error {
    fault(ErrorKind::Unsupported, at, message)
}

/// The signed number at `at`, if `bytes` reaches that far.
pub fn word(bytes: &[u8], at: usize) -> Option<i32> {
    bytes.get(at..)?.first_chunk().copied().map(i32::from_le_bytes)
}
