//! Builds frames piece by piece.

pub const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace(' ', "");
    (0..digits.len()).step_by(2).map(|i| u8::from_str_radix(&digits[i..i + 2], 16).unwrap()).collect()
}

fn block(kind: usize, len: usize, body: &[u8]) -> Vec<u8> {
    [&(len << 3 | kind << 1).to_le_bytes()[..3], body].concat()
}

pub fn raw(bytes: &[u8]) -> Vec<u8> {
    block(0, bytes.len(), bytes)
}

pub fn run(byte: u8, len: usize) -> Vec<u8> {
    block(1, len, &[byte])
}

pub fn compressed(literals: &[u8], sequences: &[u8]) -> Vec<u8> {
    block(2, literals.len() + sequences.len(), &[literals, sequences].concat())
}

pub fn raw_literals(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() << 4 | 0b1100).to_le_bytes()[..3], bytes].concat()
}

pub fn run_literals(byte: u8, len: usize) -> Vec<u8> {
    [&(len << 4 | 0b1101).to_le_bytes()[..3], &[byte][..]].concat()
}

/// A stream that gives these fields, each a value and a width, when it is read from its end.
pub fn backward_bits(fields: &[(usize, usize)]) -> Vec<u8> {
    let field_bits = |&(value, width): &(usize, usize)| (0..width).map(move |bit| (value >> bit & 1) as u8);
    let bits: Vec<u8> = fields.iter().rev().flat_map(field_bits).chain([1]).collect();
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, bit| sum << 1 | bit)).collect()
}

/// Sequences that all have the same literal length, offset and match length codes, with their extra bits.
pub fn uniform_sequences(count: usize, codes: [u8; 3], extra: &[(usize, usize)]) -> Vec<u8> {
    let count = match count.checked_sub(0x7f00) {
        Some(rest) => vec![255, rest as u8, (rest >> 8) as u8],
        None => vec![128 + (count >> 8) as u8, count as u8],
    };
    [&count, &[0b0101_0100][..], &codes, &backward_bits(extra)].concat()
}

/// A block of one sequence with up to 15 literals and a match of up to 34 bytes.
pub fn sequence(literals: &[u8], offset_value: usize, match_len: u8) -> Vec<u8> {
    let code = offset_value.ilog2() as usize;
    let codes = [literals.len() as u8, code as u8, match_len - 3];
    compressed(&raw_literals(literals), &uniform_sequences(1, codes, &[(offset_value, code)]))
}

/// A frame with these bytes after its magic number.
pub fn frame_with(header: &[u8], blocks: &[Vec<u8>]) -> Vec<u8> {
    let mut frame = [&MAGIC, header, &blocks.concat()].concat();
    let last = frame.len() - blocks.last().unwrap().len();
    frame[last] |= 1;
    frame
}

/// A frame with a window of 8 MiB and no size.
pub fn frame(blocks: &[Vec<u8>]) -> Vec<u8> {
    frame_with(&[0, 13 << 3], blocks)
}

pub fn skippable(variant: u8, content: &[u8]) -> Vec<u8> {
    [&[0x50 + variant, 0x2a, 0x4d, 0x18], &(content.len() as u32).to_le_bytes(), content].concat()
}
