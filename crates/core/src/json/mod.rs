//! Reading and writing the JSON of codecs, data types and fill values.
//!
//! Reading does not stop at a problem: it notes each with its path and goes on. A problem is either
//! fatal, or a [deviation](crate::ErrorKind::Deviation) that only a [strict](Strictness::Strict) parse refuses.

mod codec;
mod config;
mod data_type;
mod fill_value;
mod member;
mod parser;
mod registry;
mod state;

pub use config::FromConfig;
pub use parser::Strictness;
pub use serde_json::{Value, json};
pub use state::{Config, Member, Parser, Registry};

pub use crate::codec::named::named;
