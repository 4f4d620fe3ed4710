//! A bound chain as a serializer, for codecs that are defined in terms of others.

use super::BoundChain;
use crate::codec::{BoundSerializer, Fidelity};
use crate::{ArrayView, ArrayViewMut, Result, Scratch, Size};

impl BoundSerializer for BoundChain {
    fn encoded_size(&self) -> Size {
        BoundChain::encoded_size(self)
    }

    fn fidelity(&self) -> Fidelity {
        if self.is_lossless() { Fidelity::Exact } else { Fidelity::Lossy }
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        self.encode_into(chunk, output, scratch)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        self.decode_into(encoded, chunk, scratch)
    }
}
