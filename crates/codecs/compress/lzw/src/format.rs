//! The constants of TIFF 6.0, section 13.

pub const NAME: &str = "lzw";

/// ClearCode.
pub const CLEAR: usize = 256;
/// EndOfInformation.
pub const END: usize = 257;
/// The code of the first entry that is not a single byte.
pub const FIRST_ENTRY: usize = 258;

pub const MIN_WIDTH: u32 = 9;
pub const MAX_WIDTH: u32 = 12;
/// How many codes there are.
pub const CODES: usize = 1 << MAX_WIDTH;
