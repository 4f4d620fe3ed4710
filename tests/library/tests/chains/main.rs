//! Chains of codecs, through the public API. One program, since each takes a while to link.
#![allow(clippy::single_range_in_vec_init, reason = "a region of one axis")]

mod archives;
mod array_codecs;
mod casts;
mod checksums;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod data_types;
mod fidelity;
mod hints;
mod limits;
mod long_elements;
mod metadata;
mod regions;
mod sharding;
mod views;
