//! The module `chain`: any metadata, and whole chains from it.
//!
//! It keeps one array, the last that was opened, and the reads that are under way. So users free nothing.

mod chunk;
mod node;
mod own;
mod read;
