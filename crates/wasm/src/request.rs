//! Calls whose input is a JSON request, and then bytes.

use alloc::string::ToString;
use alloc::vec::Vec;

use serde_json::Value;
use zcodecs::{Error, ErrorKind, Result};

use crate::exchange::{Call, Outcome, append, run};

/// Runs an operation on the request that takes the input's first `split` bytes, and on the rest.
pub fn run_request(split: usize, operation: impl Fn(&Value, Call<'_>) -> Result<usize>) -> Outcome {
    run(&mut |call| {
        let (request, input) = call.input.split_at(split);
        operation(&serde_json::from_slice(request).map_err(misuse)?, Call { input, ..call })
    })
}

pub fn reply(output: &mut Vec<u8>, value: &Value) -> Result<usize> {
    output.clear();
    append(output, value.to_string().as_bytes())
}

pub fn misuse(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Usage, cause.to_string())
}

/// Reads a member of a request.
macro_rules! member {
    ($request:expr, $key:literal) => {
        serde_json::from_value($request[$key].clone())
            .map_err(|cause| $crate::request::misuse(cause).in_member($key))
    };
}
pub(crate) use member;
