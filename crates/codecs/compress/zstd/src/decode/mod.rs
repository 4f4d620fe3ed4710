//! Decoding, as RFC 8878 specifies it. The numbers in these modules' comments are its sections.
//!
//! `whole` and the streaming decoder walk each `frame`, and hand whole blocks to `block`. That decodes a block's
//! `literals`, reads its FSE `tables`, and then has `execute` turn its `sequences` into bytes. Nothing here allocates
//! but through a workspace, and outside the fast loops nothing indexes, so that a microcontroller's build has no panic.

mod bits;
pub(crate) mod block;
pub(crate) mod copy;
mod cpu;
pub(crate) mod execute;
mod fast;
pub(crate) mod flaw;
pub(crate) mod frame;
pub(crate) mod fse;
pub(crate) mod huffman;
pub(crate) mod input;
mod literals;
pub(crate) mod past;
mod repeats;
mod sequences;
mod tables;
pub(crate) mod whole;

#[cfg(feature = "alloc")]
pub(crate) use past::{Past, PastTables};
pub use whole::{decompress_in, decompress_workspace_len};

/// These run one instruction at a time from little flash, so they get the careful loops alone.
pub(crate) const IS_MICROCONTROLLER: bool = cfg!(all(target_os = "none", target_pointer_width = "32"));
