//! Whole chains from metadata, and any single codec. A call's input is a JSON request, and then bytes.
//!
//! The module keeps one array, the last that was opened, and the reads that are under way. So users free nothing.

mod chunk;
mod codec;
mod elements;
mod node;
mod own;
mod read;

use alloc::string::ToString;
use alloc::vec::Vec;

use serde_json::Value;
use zcodecs::{Error, ErrorKind, Result};

use crate::exchange::{Call, Outcome, append, run};

/// Runs an operation on the request that takes the input's first `split` bytes, and on the rest.
fn run_request(split: usize, operation: fn(&Value, Call<'_>) -> Result<usize>) -> Outcome {
    run(&mut |call| {
        let (request, input) = call.input.split_at(split);
        operation(&serde_json::from_slice(request).map_err(misuse)?, Call { input, ..call })
    })
}

fn reply(output: &mut Vec<u8>, value: &Value) -> Result<usize> {
    output.clear();
    append(output, value.to_string().as_bytes())
}

fn misuse(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Usage, cause.to_string())
}

/// Reads a member of a request.
macro_rules! member {
    ($request:expr, $key:literal) => {
        serde_json::from_value($request[$key].clone())
            .map_err(|cause| $crate::chain::misuse(cause).in_member($key))
    };
}
use member;
