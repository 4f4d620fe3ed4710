//! The blocks of a deflate stream, and their headers.

use super::bits::Bits;
use super::code::Code;
use super::fault::Fault;
use super::symbols;
use super::tables::{MAIN_BITS, Tables};
use crate::Result;
use crate::format::*;

/// Decodes the stream at `position`, which it moves to the stream's end. Returns the decoded length.
pub fn inflate(tables: &mut Tables, data: &[u8], position: &mut usize, output: &mut [u8]) -> Result<usize> {
    let mut bits = Bits::new(data, *position);
    let result = blocks(tables, &mut bits, output);
    if bits.overran() {
        // Any other fault came from the zeros past the end.
        return Err(Fault::Truncated.at(data.len()));
    }
    *position = bits.position();
    result.map_err(|fault| fault.at(position.saturating_sub(1)))
}

fn blocks(tables: &mut Tables, bits: &mut Bits, output: &mut [u8]) -> Result<usize, Fault> {
    let mut written = 0;
    loop {
        bits.refill();
        let is_last = bits.take(1) == 1;
        written = match bits.take(2) {
            STORED_BLOCK => written + copy_stored(bits, &mut output[written..])?,
            kind @ (FIXED_BLOCK | DYNAMIC_BLOCK) => {
                prepare(tables, bits, kind == FIXED_BLOCK)?;
                symbols::decode(tables, bits, output, written)?
            }
            _ => return Err(Fault::BlockType),
        };
        if is_last {
            return Ok(written);
        }
    }
}

fn copy_stored(bits: &mut Bits, output: &mut [u8]) -> Result<usize, Fault> {
    *bits = Bits::new(bits.input, bits.position());
    bits.refill();
    let (len, complement) = (bits.take(16) as usize, bits.take(16) as usize);
    if len ^ complement != 0xffff {
        return Err(Fault::StoredLength);
    }
    let start = bits.position();
    *bits = Bits::new(bits.input, start + len);
    let content = bits.input.get(start..start + len).ok_or(Fault::Truncated)?;
    output.get_mut(..len).ok_or(Fault::OutputFull)?.copy_from_slice(content);
    Ok(len)
}

#[inline(never)]
fn prepare(tables: &mut Tables, bits: &mut Bits, fixed: bool) -> Result<(), Fault> {
    if fixed && tables.fixed {
        return Ok(());
    }
    let lengths = if fixed { &FIXED_CODE_LENGTHS } else { &read_code_lengths(bits)? };
    // A short stream does not repay the building of many pairs.
    let left = bits.input.len().saturating_sub(bits.next);
    tables.build(lengths, MAIN_BITS.min((left + 1).ilog2() as usize))?;
    tables.fixed = fixed;
    Ok(())
}

#[inline(always)]
fn read_code_lengths(bits: &mut Bits) -> Result<[u8; SYMBOLS], Fault> {
    let main_count = FIRST_LENGTH + bits.take(5) as usize;
    let count = main_count + 1 + bits.take(5) as usize;
    if main_count > FIRST_LENGTH + LENGTHS.len() {
        return Err(Fault::TooManySymbols);
    }
    let mut header_lengths = [0; HEADER_ORDER.len() + 1];
    for &symbol in &HEADER_ORDER[..4 + bits.take(4) as usize] {
        bits.refill();
        header_lengths[usize::from(symbol)] = bits.take(3) as u8;
    }
    let mut code = Code::<{ HEADER_ORDER.len() + 1 }>::EMPTY;
    code.assign(&header_lengths)?;
    let mut table = [0; 1 << HEADER_CODE_BITS];
    code.fill(&mut table, u32::MAX << 8, |symbol, length| (symbol << 8 | length) as u32);

    // With room to write any repeat of the previous length as one word.
    let mut listed = [0; SYMBOLS + 8];
    let (mut index, mut reader) = (0, *bits);
    let result = loop {
        if index >= count {
            break if index == count { Ok(()) } else { Err(Fault::Repeat) };
        }
        let entry = table[reader.buffer as usize % table.len()];
        reader.refill();
        reader.skip(entry);
        let symbol = (entry >> 8) as usize;
        if symbol < FIRST_REPEAT {
            listed[index] = symbol as u8;
            index += 1;
            continue;
        }
        let Some(repeat) = REPEATS.get(symbol - FIRST_REPEAT) else { break Err(Fault::Incomplete) };
        if symbol == FIRST_REPEAT {
            let Some(previous) = index.checked_sub(1) else { break Err(Fault::Repeat) };
            let times = usize::from(repeat.base) + reader.take(repeat.extra_bits.into()) as usize;
            let word = (u64::from(listed[previous]) * 0x0101_0101_0101_0101) >> (64 - 8 * times);
            listed[index..index + 8].copy_from_slice(&word.to_le_bytes());
            index += times;
        } else {
            index += usize::from(repeat.base) + reader.take(repeat.extra_bits.into()) as usize;
        }
    };
    *bits = reader;
    result?;
    if listed[END_OF_BLOCK] == 0 {
        return Err(Fault::NoEndOfBlock);
    }
    let mut lengths = [0; SYMBOLS];
    lengths[..main_count].copy_from_slice(&listed[..main_count]);
    lengths[MAIN_SYMBOLS..][..count - main_count].copy_from_slice(&listed[main_count..count]);
    Ok(lengths)
}
