//! A second table, whose entries are whole steps: one or two literals, or a short match and perhaps a literal before it.
//!
//! The idea of a second table that gives two literals or a whole short match in one look-up is from the crate
//! `sirocco`. Here every step stores two literals and copies a piece, whatever it holds, so the loop has no branch
//! between literals and matches to mispredict.

mod fill;
mod run;

pub use fill::build;
pub use run::{ROOM, decode};
