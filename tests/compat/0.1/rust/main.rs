//! Programs that were written against release 0.1. They assert nothing about the bytes that a compressor writes, or
//! about the wording of a message.
#![allow(clippy::single_range_in_vec_init, reason = "a region of one axis")]

mod arrays;
mod chains;
mod codecs;
mod compressors;
mod data_types;
mod extending;
mod metadata;
mod stored;

type Outcome = Result<(), Box<dyn std::error::Error>>;
