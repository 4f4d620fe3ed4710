//! What attributes say about a dataset's meaning.

pub mod cf;
pub mod ome;
pub mod xarray;

use alloc::string::String;
use alloc::vec::Vec;

use crate::object::Object;

/// The part of a node's new metadata that conventions decide.
#[derive(Debug)]
pub struct Description {
    pub attributes: Object,
    pub dimension_names: Option<Vec<Option<String>>>,
}
