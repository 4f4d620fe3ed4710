//! The encoder.

use alloc::format;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;

use zcodecs_core::{Error, ErrorKind, Result, memory};
use zcodecs_kernels::greedy::{Effort, Format, Table};
use zcodecs_kernels::matching::window;
use zcodecs_kernels::output::{Fault, Output};

use crate::{CONTINUED, FAR, LEN_BIAS, MAX_LITERALS, NAME};

/// What writers put in the length code of the first control byte.
const MARKER: u8 = 1 << 5;

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    // A match saves at least the control byte of the literals after it.
    len.saturating_add(len / MAX_LITERALS + 1)
}

/// Encodes `data` at a `level` from 1 to 9.
pub fn compress(data: &[u8], level: i32) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, level)
    })
}

/// Encodes streams into the caller's buffers, and keeps its table between them.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    table: Table,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { table: Table::new() }
    }

    /// Encodes `data` at a `level` from 1 to 9, and returns the encoded length. The rest of `output` may
    /// change too.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], level: i32) -> Result<usize> {
        let search = self.table.search(data.len(), effort(level)?)?;
        let len =
            search.encode::<Elements>(data, Output::new(output)).map_err(|fault| fault.in_codec(NAME))?;
        if let Some(first) = output[..len].first_mut() {
            *first |= MARKER;
        }
        Ok(len)
    }
}

fn effort(level: i32) -> Result<Effort> {
    let (table_log, hashed_len, acceleration) = match level {
        1 => (12, 6, 4),
        2 => (13, 6, 2),
        3..=6 => (14, 6, 1),
        7..=9 => (14, 5, 1),
        _ => {
            let message = format!("the level must be from 1 to 9, not {level}");
            return Err(Error::new(ErrorKind::Config, message).in_codec(NAME));
        }
    };
    Ok(Effort { table_log, hashed_len, acceleration })
}

struct Elements;

impl Format for Elements {
    #[inline(always)]
    fn pays(distance: usize, len: usize) -> bool {
        (distance < FAR) | (len > 4)
    }

    #[inline(always)]
    fn write_sequence(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: u16,
        len: usize,
    ) -> Result<(), Fault> {
        let literal_len = literals.end - literals.start;
        if literal_len <= MAX_LITERALS
            && let Some(source) = window::<MAX_LITERALS>(data, literals.start)
            && let Some(target) = output.window::<{ MAX_LITERALS + 1 }>()
        {
            target[0] = literal_len.wrapping_sub(1) as u8;
            target[1..].copy_from_slice(source);
            output.advance(literal_len + usize::from(literal_len != 0));
        } else {
            Self::write_end(output, &data[literals])?;
        }
        let (distance, len_code) = (usize::from(distance), len - LEN_BIAS);
        let near = distance.min(FAR) - 1;
        let control = (len_code.min(CONTINUED) << 5 | near >> 8) as u8;
        let offset = u64::from(near as u8) | u64::from((distance.wrapping_sub(FAR) as u16).swap_bytes()) << 8;
        let offset_len = 1 + 2 * usize::from(distance >= FAR);
        if len_code >= CONTINUED + 255 {
            output.push(&[control])?;
            output.push_count(len_code - CONTINUED)?;
            return output.push_word(offset, offset_len);
        }
        let continued = len_code >= CONTINUED;
        let count = u64::from(len_code.wrapping_sub(CONTINUED) as u8);
        let rest = select_unpredictable(continued, offset << 8 | count, offset);
        output.push_word(rest << 8 | u64::from(control), 1 + usize::from(continued) + offset_len)
    }

    #[inline(always)]
    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault> {
        let target = output.claim(literals.len() + literals.len().div_ceil(MAX_LITERALS))?;
        let (full_runs, rest) = literals.as_chunks::<MAX_LITERALS>();
        let (full_targets, last_target) = target.split_at_mut(full_runs.len() * (MAX_LITERALS + 1));
        for (target, run) in full_targets.as_chunks_mut::<{ MAX_LITERALS + 1 }>().0.iter_mut().zip(full_runs)
        {
            target[0] = MAX_LITERALS as u8 - 1;
            target[1..].copy_from_slice(run);
        }
        if let [control, target @ ..] = last_target {
            *control = rest.len() as u8 - 1;
            target.copy_from_slice(rest);
        }
        Ok(())
    }
}
