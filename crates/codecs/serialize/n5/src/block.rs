//! Reading and writing blocks, as the specification's "Procedure" and "Header format" have it.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::codec::{BoundSerializer, Fidelity};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{
    ArrayView, ArrayViewMut, BoundChain, CodecChain, Error, ErrorKind, Limits, Result, Scratch, Size,
};

#[derive(Debug)]
pub struct Blocks {
    codecs: CodecChain,
    /// The codecs, for a block that has the chunk's shape.
    whole: BoundChain,
    /// Such a block's header.
    header: Vec<u8>,
}

impl Blocks {
    pub fn new(codecs: CodecChain, whole: BoundChain) -> Result<Self> {
        let shape = whole.spec().shape();
        let mut header = Vec::from((shape.len() as u32).to_be_bytes());
        for &len in shape {
            let too_long =
                |_| Error::new(ErrorKind::Config, "an axis of a block has at most 2^32 - 1 elements");
            header.extend(u32::try_from(len).map_err(too_long)?.to_be_bytes());
        }
        Ok(Self { codecs, whole, header })
    }

    /// The shape that a block states, and its data.
    fn split<'a>(&self, block: &'a [u8]) -> Result<(Vec<usize>, &'a [u8])> {
        let truncated = || Error::new(ErrorKind::Truncated, "the block ends in its header").at_byte(0);
        let &[mode_high, mode_low, rank_high, rank_low] = block.first_chunk().ok_or_else(truncated)?;
        let (mode, rank) =
            (u16::from_be_bytes([mode_high, mode_low]), u16::from_be_bytes([rank_high, rank_low]));
        if mode != 0 {
            let message = format!("the block has mode {mode}, and only the default mode, 0, holds an array");
            return Err(Error::new(ErrorKind::Unsupported, message).at_byte(0));
        }
        let expected = self.whole.spec().shape().len();
        if usize::from(rank) != expected {
            let message = format!("the block has {rank} axes, and the array has {expected}");
            return Err(Error::new(ErrorKind::Corrupt, message).at_byte(2));
        }
        let (header, data) = block.split_at_checked(self.header.len()).ok_or_else(truncated)?;
        Ok((header[4..].as_chunks().0.iter().map(|len| u32::from_be_bytes(*len) as usize).collect(), data))
    }
}

impl BoundSerializer for Blocks {
    fn encoded_size(&self) -> Size {
        // Never exact, since a block may be cut.
        self.whole
            .encoded_size()
            .bound()
            .map_or(Size::Unknown, |len| Size::AtMost(len.saturating_add(self.header.len())))
    }

    fn fidelity(&self) -> Fidelity {
        BoundSerializer::fidelity(&self.whole)
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let start = self.header.len();
        output_prefix(output, start)?.copy_from_slice(&self.header);
        Ok(start + self.whole.encode_into(chunk, &mut output[start..], scratch)?)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        if let Some(data) = encoded.strip_prefix(&*self.header) {
            return self.whole.decode_into(data, chunk, scratch);
        }
        let ((shape, data), spec, limits) = (self.split(encoded)?, self.whole.spec(), self.whole.limits());
        // A padded block is larger than a rectilinear grid's last chunk, but its header alone must not take much memory.
        let item_size = spec.data_type().size();
        let len = shape.iter().try_fold(item_size.unwrap_or(1), |len, &axis| len.checked_mul(axis));
        let excess = len.map(|len| len.saturating_sub(spec.memory_len()));
        Limits::check("the block's bytes beyond the chunk's", excess, "padding_bytes", limits.padding_bytes)?;

        let block = self.codecs.bind_with_limits(&spec.with_shape(&shape)?, limits)?;
        let common: Vec<_> = shape.iter().zip(spec.shape()).map(|(a, b)| 0..*a.min(b)).collect();
        ArrayViewMut::with_temporary(&shape, item_size, scratch, |values, scratch| {
            block.decode_into(data, values, scratch)?;
            chunk.fill(spec.fill_value())?;
            chunk.window(&common)?.copy_from(&values.as_view().window(&common)?)
        })
    }
}
