//! Writing sequences: a token, literals, an offset and the rest of the match's length.

use core::ops::Range;

use zcodecs_kernels::greedy::{Format, MIN_MATCH};
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault, Output};

use crate::CONTINUED;

pub struct Sequences;

impl Format for Sequences {
    #[inline(always)]
    fn write_sequence(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: u16,
        len: usize,
    ) -> Result<(), Fault> {
        let (literal_len, len) = (literals.end - literals.start, len - MIN_MATCH);
        if literal_len < CONTINUED
            && len < CONTINUED + 255
            && let (Some(source), Some(target)) = (window::<16>(data, literals.start), output.window::<18>())
        {
            target[0] = (literal_len << 4 | len.min(CONTINUED)) as u8;
            target[1..17].copy_from_slice(source);
            target[1 + literal_len..][..2].copy_from_slice(&distance.to_le_bytes());
            target[3 + literal_len] = len.wrapping_sub(CONTINUED) as u8;
            output.advance(3 + literal_len + usize::from(len >= CONTINUED));
            return Ok(());
        }
        write_token(output, literal_len, len)?;
        output.push_literals(data, literals.start, literal_len)?;
        output.push(&distance.to_le_bytes())?;
        write_continuation(output, len)
    }

    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault> {
        write_token(output, literals.len(), 0)?;
        output.push(literals)
    }
}

#[inline(always)]
fn write_token(output: &mut Output, literal_len: usize, len: usize) -> Result<(), Fault> {
    output.push(&[(literal_len.min(CONTINUED) << 4 | len.min(CONTINUED)) as u8])?;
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
