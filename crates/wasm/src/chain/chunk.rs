//! Whole chunks of the open array. A request has the chunk's coordinates, on which its shape may depend.

use alloc::sync::Arc;
use alloc::vec::Vec;

use serde_json::{Value, json};
use zcodecs::array::ChainOf;
use zcodecs::{ArrayMetadata, Result};

use super::node;
use crate::elements;
use crate::exchange::{Call, Outcome};
use crate::request::{member, misuse, reply, run_request};

pub type Chain = ChainOf<Arc<ArrayMetadata>>;

fn locate(request: &Value) -> Result<(Arc<ArrayMetadata>, Vec<u64>)> {
    let (array, coordinates): (_, Vec<u64>) = (node::current()?.array, member!(request, "coordinates")?);
    let (found, rank) = (coordinates.len(), array.grid().shape().len());
    if found != rank {
        return Err(misuse(format_args!("a chunk has {rank} coordinates, not {found}")));
    }
    Ok((array, coordinates))
}

pub fn chain(request: &Value) -> Result<Chain> {
    let (array, coordinates) = locate(request)?;
    ChainOf::new(array, &coordinates)
}

export! {
    fn chunk_describe(split: usize) -> Outcome {
        run_request(split, |request, call| {
            let (array, coordinates) = locate(request)?;
            let shape: Vec<_> = array.grid().shape_at(&coordinates).collect();
            reply(call.output, &json!({ "key": array.chunk_key(&coordinates), "shape": shape }))
        })
    }

    fn chunk_decode(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, scratch }| {
            let chain = chain(request)?;
            elements::make_chunk(chain.spec(), output, |chunk| chain.decode_into(input, chunk, scratch))
        })
    }

    fn chunk_encode(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, scratch }| {
            node::current()?.refusal.map_or(Ok(()), Err)?;
            let chain = chain(request)?;
            elements::with_chunk(input, chain.spec(), |chunk| Ok(chain.encode_with(chunk, output, scratch)?.len()))
        })
    }
}
