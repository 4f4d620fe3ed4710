//! Writing sequences: a token, literals, an offset and the rest of the match's length.

use core::ops::Range;

use zcodecs_kernels::copy::SLACK;
use zcodecs_kernels::greedy::{Format, MIN_MATCH};
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Block;

use crate::CONTINUED;

/// What a sequence costs without its literals: a token and an offset.
pub const MATCH_COST: usize = 3;

/// The longest match that needs no byte of length.
pub const LONGEST_SHORT_MATCH: usize = MIN_MATCH + CONTINUED - 1;

/// The format's "End of block conditions" want this many bytes from the start of the last match to the end.
pub const MIN_LAST_MATCH_TO_END: usize = 12;

pub struct Sequences;

impl Format for Sequences {
    #[inline(always)]
    fn quick(
        target: &mut [u8; SLACK],
        literals: &Block,
        literal_len: usize,
        distance: usize,
        len: usize,
    ) -> Option<usize> {
        let len = len - MIN_MATCH;
        if len >= CONTINUED + 255 {
            return None;
        }
        let len_code = len.min(CONTINUED);
        let end = if literal_len < CONTINUED {
            target[0] = (literal_len << 4 | len_code) as u8;
            target[1..17].copy_from_slice(&literals[..16]);
            1 + literal_len
        } else if literal_len <= literals.len() {
            target[..2]
                .copy_from_slice(&[(CONTINUED << 4 | len_code) as u8, (literal_len - CONTINUED) as u8]);
            target[2..2 + literals.len()].copy_from_slice(literals);
            2 + literal_len
        } else {
            return None;
        };
        target[end..end + 2].copy_from_slice(&(distance as u16).to_le_bytes());
        target[end + 2] = len.wrapping_sub(CONTINUED) as u8;
        Some(end + 2 + usize::from(len >= CONTINUED))
    }

    #[inline(always)]
    fn careful(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: usize,
        len: usize,
    ) -> Result<(), Fault> {
        let (literal_len, len) = (literals.len(), len - MIN_MATCH);
        write_token(output, literal_len, len)?;
        output.push_literals(data, literals.start, literal_len)?;
        output.push(&(distance as u16).to_le_bytes())?;
        write_continuation(output, len)
    }

    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault> {
        write_token(output, literals.len(), 0)?;
        output.push(literals)
    }
}

#[inline(always)]
fn write_token(output: &mut Output, literal_len: usize, len: usize) -> Result<(), Fault> {
    output.push_byte((literal_len.min(CONTINUED) << 4 | len.min(CONTINUED)) as u8)?;
    write_continuation(output, literal_len)
}

#[inline(always)]
fn write_continuation(output: &mut Output, len: usize) -> Result<(), Fault> {
    len.checked_sub(CONTINUED).map_or(
        Ok(()),
        #[inline(always)]
        |rest| output.push_count(rest),
    )
}
