//! The description of a Huffman code.

use super::bits::BackwardBits;
use super::cpu::Portable;
use super::fault::Fault;
use super::fse::Distribution;
use crate::format::{MAX_HUFFMAN_BITS, MAX_WEIGHTS_LOG};

/// A complete prefix code. A symbol of weight `w` has `max_bits + 1 - w` bits, and one of weight 0 is absent.
#[derive(Clone, Debug)]
pub struct Weights {
    pub weights: [u8; 256],
    /// One more than the last symbol that is present.
    pub len: usize,
    pub max_bits: u32,
}

impl Weights {
    /// Reads a description from the front of `input`.
    pub fn read(input: &mut &[u8]) -> Result<Self, Fault> {
        Self::parse(input).ok_or(Fault::HuffmanWeights)
    }

    fn parse(input: &mut &[u8]) -> Option<Self> {
        let header = usize::from(*input.split_off_first()?);
        let mut weights = [0; 256];
        let listed = if header < 128 {
            unpack(input.split_off(..header)?, &mut weights)?
        } else {
            let listed = header - 127;
            for (pair, byte) in
                weights.as_chunks_mut().0.iter_mut().zip(input.split_off(..listed.div_ceil(2))?)
            {
                *pair = [byte >> 4, byte & 15];
            }
            listed
        };
        // The last symbol has the weight that brings the total to a power of two.
        let total: u32 = weights[..listed].iter().map(|&weight| 1 << (weight & 15) >> 1).sum();
        let max_bits = total.checked_ilog2()? + 1;
        let missing = (1u32 << max_bits) - total;
        *weights.get_mut(listed)? = missing.ilog2() as u8 + 1;
        let is_valid = max_bits <= MAX_HUFFMAN_BITS && missing.is_power_of_two() && weights.contains(&1);
        is_valid.then_some(Self { weights, len: listed + 1, max_bits })
    }
}

/// Decodes weights that two FSE states take turns to give, and returns how many there are.
fn unpack(mut packed: &[u8], weights: &mut [u8; 256]) -> Option<usize> {
    const STATES: usize = 1 << MAX_WEIGHTS_LOG;
    let whole = packed;
    let distribution =
        Distribution::read(&mut packed, MAX_HUFFMAN_BITS as usize + 1, MAX_WEIGHTS_LOG).ok()?;
    let mut table = [[0; 4]; STATES];
    distribution.fill(&mut table, |weight, bits, base| [weight as u8, bits as u8, base as u8, 0]);
    let mut bits = BackwardBits::new(whole, whole.len() - packed.len())?;
    let mut state = bits.read(Portable, distribution.log);
    let mut other = bits.read(Portable, distribution.log);
    if bits.remaining() < 0 {
        return None;
    }
    for index in 0..254 {
        if index % 8 == 0 {
            bits.refill();
        }
        let [weight, count, base, _] = table[state % STATES];
        weights[index] = weight;
        (state, other) = (other, usize::from(base) + bits.read(Portable, count.into()));
        if bits.remaining() < 0 {
            weights[index + 1] = table[state % STATES][0];
            return Some(index + 2);
        }
    }
    None
}
