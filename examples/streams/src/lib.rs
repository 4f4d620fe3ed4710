//! Runs the code of the page "Replacing the C libraries" as tests.
#![doc = include_str!("../../../docs/replacing-c.md")]
