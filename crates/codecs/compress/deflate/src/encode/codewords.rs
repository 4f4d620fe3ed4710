//! From code lengths to codewords (RFC 1951, 3.2.2).

use crate::format::{MAX_CODE_BITS, reversed};

/// Gives each symbol its canonical codeword, in the stream's bit order.
#[inline(always)]
pub fn assign_codewords(lengths: &[u8], mut assign: impl FnMut(usize, u16)) {
    let present = || lengths.iter().map(|&length| usize::from(length) & MAX_CODE_BITS).enumerate();
    let mut next = [0u16; MAX_CODE_BITS + 1];
    present().for_each(|(_, length)| next[length] += 1);
    let mut first = 0u32;
    for next in &mut next[1..] {
        first = 2 * (first + u32::from(core::mem::replace(next, first as u16)));
    }
    for (symbol, length) in present() {
        assign(symbol, reversed(next[length], length));
        next[length] += 1;
    }
}
