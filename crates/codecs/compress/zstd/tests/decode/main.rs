//! The decoders, against ruzstd, frames from libzstd and frames built by hand.

mod build;
mod by_hand;
mod codec;
mod memory;
mod peers;
mod stream;
