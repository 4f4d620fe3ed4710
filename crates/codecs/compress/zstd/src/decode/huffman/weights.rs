//! The description of a Huffman code (4.2.1).

use crate::decode::IS_MICROCONTROLLER;
use crate::decode::bits::BackwardBits;
use crate::decode::cpu::{Cpu, on_best_cpu};
use crate::decode::flaw::Flaw;
use crate::decode::fse::{Distribution, NEXT_BASE_SHIFT, NEXT_BITS_SHIFT, build_table};
use crate::format::{MAX_HUFFMAN_BITS, MAX_WEIGHTS_LOG};

pub const WEIGHTS: usize = MAX_HUFFMAN_BITS as usize + 1;

/// A complete prefix code. A symbol of weight `w` has `max_bits + 1 - w` bits, and one of weight 0 is absent.
#[derive(Clone, Debug)]
pub struct Weights {
    pub weights: [u8; 256],
    /// One more than the last symbol that is present.
    pub len: usize,
    pub max_bits: u32,
    /// How many symbols have each weight but 0.
    pub counts: [u16; WEIGHTS],
}

impl Weights {
    /// Reads a description from the front of `input`.
    pub fn read(input: &mut &[u8]) -> Result<Self, Flaw> {
        let mut code = Self { weights: [0; 256], len: 0, max_bits: 0, counts: [0; WEIGHTS] };
        parse(input, &mut code).ok_or(Flaw::HuffmanWeights)?;
        Ok(code)
    }
}

on_best_cpu! {
    fn parse(cpu, input: &mut &[u8], code: &mut Weights) -> Option<()> {
        // The header byte (4.2.1.1) is the length of weights that FSE packs, or 127 plus the number of plain ones.
        let header = usize::from(*input.split_off_first()?);
        let listed = if header < 128 {
            unpack(cpu, input.split_off(..header)?, &mut code.weights)?
        } else {
            let listed = header - 127;
            let bytes = input.split_off(..listed.div_ceil(2))?;
            for (pair, byte) in code.weights.as_chunks_mut().0.iter_mut().zip(bytes) {
                *pair = [byte >> 4, byte & 15];
            }
            code.weights[listed % 256] = 0;
            listed
        };
        if code.weights.iter().fold(0, |most, &weight| weight.max(most)) >= WEIGHTS as u8 {
            return None;
        }
        let mut total = 0u32;
        for weight in 1..WEIGHTS {
            // The last symbol is still absent, so a byte holds the count.
            let count = code.weights.iter().fold(0, |count, &other| count + u8::from(other == weight as u8));
            code.counts[weight] = count.into();
            total += u32::from(count) << (weight - 1);
        }
        // The last symbol has the weight that brings the total to a power of two.
        code.max_bits = total.checked_ilog2()? + 1;
        let missing = (1u32 << code.max_bits) - total;
        let last = missing.checked_ilog2()? as usize + 1;
        *code.counts.get_mut(last)? += 1;
        (code.weights[listed % 256], code.len) = (last as u8, listed + 1);
        (code.max_bits <= MAX_HUFFMAN_BITS && missing.is_power_of_two() && code.counts[1] > 0).then_some(())
    }
}

/// Decodes weights that two FSE states take turns to give (4.2.1.2), and returns how many there are.
#[inline(always)]
fn unpack(cpu: impl Cpu, mut packed: &[u8], weights: &mut [u8; 256]) -> Option<usize> {
    const STATES: usize = 1 << MAX_WEIGHTS_LOG;
    /// Weights for each refill: 8 of 6 bits fit its 56.
    const ROUND: usize = 8;
    const SYMBOLS: [u32; WEIGHTS] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
    let whole = packed;
    let distribution = Distribution::read(&mut packed, WEIGHTS, MAX_WEIGHTS_LOG).ok()?;
    let mut table = [0; STATES];
    build_table(&distribution, &SYMBOLS, &[0; WEIGHTS], &mut table);
    let mut bits = BackwardBits::new(whole, whole.len() - packed.len())?;
    let mut states = [bits.read(cpu, distribution.log), bits.read(cpu, distribution.log)];
    let mut next = |bits: &mut BackwardBits| {
        let entry = table[states[0] as usize % STATES];
        states = [states[1], (entry >> NEXT_BASE_SHIFT) + bits.read(cpu, (entry >> NEXT_BITS_SHIFT) as u32)];
        entry as u8
    };
    let mut len = 0;
    while !IS_MICROCONTROLLER
        && bits.remaining() >= (ROUND as u32 * MAX_WEIGHTS_LOG) as isize
        && len + ROUND < 254
    {
        bits.refill();
        weights[len..len + ROUND].fill_with(|| next(&mut bits));
        len += ROUND;
    }
    // The weights end one after the first whose next state lacks bits.
    while bits.remaining() >= 0 && len < 254 {
        bits.refill();
        weights[len] = next(&mut bits);
        len += 1;
    }
    if len == 0 || bits.remaining() >= 0 {
        return None;
    }
    weights[len % 256] = table[states[0] as usize % STATES] as u8;
    Some(len + 1)
}
