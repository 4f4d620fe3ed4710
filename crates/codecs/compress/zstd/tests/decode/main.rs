//! The decoders, against ruzstd, frames from libzstd and frames built by hand.

mod build;
mod by_hand;
mod codec;
mod peers;
mod stream;
