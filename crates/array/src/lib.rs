//! Selections of Zarr arrays as keys and byte ranges, with no I/O and without std.
#![no_std]
#![forbid(unsafe_code)]
