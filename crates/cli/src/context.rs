//! What the options that every command has come to.

use zcodecs::{Registry, Scratch};

use crate::limits::StreamLimits;

/// What a command runs with.
pub struct Context {
    pub registry: Registry,
    pub scratch: Scratch,
    pub limits: StreamLimits,
    /// The options that change what a chunk is read as.
    pub reading: String,
}
