//! The array layer, through the public API.
#![allow(clippy::single_range_in_vec_init, reason = "a region of one axis")]

mod cases;
mod costs;
mod folders;
mod grids;
mod memory_store;
mod replies;
mod selections;
mod writes;
