//! One streaming interface for every compressor, without std or alloc.
#![no_std]
#![forbid(unsafe_code)]
