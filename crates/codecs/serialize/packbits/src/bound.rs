//! Packing numbers, least significant bit first: "Format and algorithm" in `codecs/packbits` of
//! zarr-extensions.

use alloc::format;

use zcodecs_core::codec::{BoundSerializer, Fidelity};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{ArrayView, ArrayViewMut, Error, ErrorKind, Result, Scratch, Size};
use zcodecs_kernels::numbers::{read_bits, write_bits};

use crate::bools;

/// Where a byte with the number of padding bits is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaddingEncoding {
    /// Nowhere.
    #[default]
    None,
    /// Before the bits.
    FirstByte,
    /// After the bits.
    LastByte,
}

#[derive(Debug)]
pub(crate) struct Packing {
    pub padding: PaddingEncoding,
    pub is_bool: bool,
    /// The bytes of a number in memory.
    pub size: usize,
    /// The numbers in a chunk: two for each complex element.
    pub count: usize,
    pub first_bit: u32,
    /// How many bits of each number are kept, from `first_bit` up: 1 to 64.
    pub bits: u32,
    pub is_signed: bool,
    pub keeps_all_bits: bool,
}

/// Fails unless the byte at `offset` gives the number of padding bits that there must be.
pub(crate) fn check_padding(encoded: &[u8], offset: usize, expected: u8) -> Result<()> {
    if encoded[offset] == expected {
        return Ok(());
    }
    let message = format!("claims {} bits of padding instead of {expected}", encoded[offset]);
    Err(Error::new(ErrorKind::Corrupt, message).at_byte(offset as u64))
}

impl Packing {
    fn packed_len(&self) -> usize {
        (self.count as u128 * u128::from(self.bits)).div_ceil(8) as usize
    }

    /// Only the product's low three bits matter, so it may wrap.
    fn padding_bits(&self) -> u8 {
        (self.count as u8).wrapping_mul(self.bits as u8).wrapping_neg() % 8
    }

    /// Where the packed bits start, and where the number of padding bits is.
    fn offsets(&self) -> (usize, Option<usize>) {
        match self.padding {
            PaddingEncoding::None => (0, None),
            PaddingEncoding::FirstByte => (1, Some(0)),
            PaddingEncoding::LastByte => (0, Some(self.packed_len())),
        }
    }

    fn len(&self) -> usize {
        self.packed_len() + usize::from(self.padding != PaddingEncoding::None)
    }

    fn pack(&self, numbers: &[u8], packed: &mut [u8]) {
        let mask = u64::MAX >> (64 - self.bits);
        // Fewer than 64 bits are held before a number of at most 64 joins them, so 128 are enough.
        let (mut pending, mut held, mut end) = (0u128, 0, 0);
        for number in numbers.chunks_exact(self.size) {
            pending |= u128::from(read_bits(number) >> self.first_bit & mask) << held;
            held += self.bits;
            if held >= 64 {
                write_bits(&mut packed[end..end + 8], pending as u64);
                (pending, held, end) = (pending >> 64, held - 64, end + 8);
            }
        }
        packed[end..].iter_mut().zip(pending.to_le_bytes()).for_each(|(slot, byte)| *slot = byte);
    }

    fn unpack(&self, packed: &[u8], numbers: &mut [u8]) {
        let (words, tail) = packed.as_chunks::<8>();
        let mut last = [0; 8];
        last[..tail.len()].copy_from_slice(tail);
        let (mut words, mut pending, mut held) = (words.iter(), 0u128, 0);
        for number in numbers.chunks_exact_mut(self.size) {
            if held < self.bits {
                pending |= u128::from(u64::from_le_bytes(*words.next().unwrap_or(&last))) << held;
                held += 64;
            }
            let (top, unused) = ((pending as u64) << (64 - self.bits), 64 - self.bits);
            let value = if self.is_signed { (top as i64 >> unused) as u64 } else { top >> unused };
            write_bits(number, value << self.first_bit);
            (pending, held) = (pending >> self.bits, held - self.bits);
        }
    }
}

impl BoundSerializer for Packing {
    fn fidelity(&self) -> Fidelity {
        if self.keeps_all_bits { Fidelity::Exact } else { Fidelity::Idempotent }
    }

    fn holds(&self, element: &[u8]) -> bool {
        // An element is one number or two, of at most 8 bytes each.
        let (mut packed, mut back) = ([0; 16], [0; 16]);
        self.pack(element, &mut packed);
        self.unpack(&packed, &mut back[..element.len()]);
        back[..element.len()] == *element
    }

    fn encoded_size(&self) -> Size {
        Size::Exact(self.len())
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let (output, (start, padding)) = (output_prefix(output, self.len())?, self.offsets());
        padding.into_iter().for_each(|offset| output[offset] = self.padding_bits());
        let packed = &mut output[start..][..self.packed_len()];
        chunk.with_bytes(scratch, |numbers, _| {
            if self.is_bool {
                bools::pack(numbers, packed, false)
            } else {
                self.pack(numbers, packed)
            }
            Ok(self.len())
        })
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        let (start, padding) = self.offsets();
        padding.map_or(Ok(()), |offset| check_padding(encoded, offset, self.padding_bits()))?;
        let packed = &encoded[start..][..self.packed_len()];
        chunk.write_with(scratch, |numbers, _| {
            if self.is_bool {
                bools::unpack(packed, numbers, false)
            } else {
                self.unpack(packed, numbers)
            }
            Ok(())
        })
    }
}
