//! Which mode suits a block, told from its codes alone: a codeword of `width` bits is met about once in `1 << width`
//! symbols.

use crate::decode::code::Codes;
use crate::decode::step::{BITS, Mode};
use crate::format::*;

/// All symbols, as a share.
const ALL: usize = 1 << BITS;
/// A block of fewer compressed bytes does not repay the filling of the table.
const MIN_BLOCK_LEN: usize = 2560;
/// Nor one of fewer than these, if they are mostly literals, which the other loop takes nearly as fast.
const MIN_LITERAL_BLOCK_LEN: usize = 12 << 10;
/// With fewer short matches, the other loop's branch is predicted well enough.
const MIN_MATCH_SHARE: usize = ALL / 32;
/// With fewer matches that need the long piece, leaving them out costs less than a longer copy in every step.
const MIN_LONG_SHARE: usize = ALL / 30;
/// With fewer literals, too many of their turns find none.
const MIN_LITERAL_SHARE: usize = ALL * 5 / 6;

/// `None` if the block promises too little from the table. `expected_len` is a guess at its compressed length.
#[inline(always)]
pub fn mode(codes: &Codes, expected_len: usize) -> Option<Mode> {
    if expected_len < MIN_BLOCK_LEN {
        return None;
    }
    let (main, distance) = codes.both();
    // The share of the distances whose codewords have at most so many bits, and that of the near ones.
    let (mut narrow, mut near) = ([0; BITS], 0);
    for width in 1..BITS {
        let symbols = distance.symbols(width);
        let spans = symbols.iter().filter_map(|&symbol| DISTANCES.get(usize::from(symbol)));
        near += spans.filter(|span| usize::from(span.base) <= Mode::Short.piece()).count() * (ALL >> width);
        narrow[width] = narrow[width - 1] + symbols.len() * (ALL >> width);
    }
    // Where most matches are this near, each piece waits for the stores of the steps before it.
    if near >= ALL / 2 {
        return None;
    }
    let (mut literals, mut short, mut long) = (0, 0, 0);
    for width in 1..=BITS {
        let count = main.count_literals(width);
        literals += count * (ALL >> width);
        for &symbol in main.symbols(width).iter().skip(count) {
            let Some(span) = LENGTHS.get(usize::from(symbol).wrapping_sub(FIRST_LENGTH)) else { continue };
            let fitting = narrow[BITS.saturating_sub(width + usize::from(span.extra_bits))] >> width;
            short += usize::from(usize::from(span.base) <= Mode::Short.piece()) * fitting;
            long += usize::from(usize::from(span.base) <= Mode::Long.piece()) * fitting;
        }
    }
    let (mode, matches) = if literals >= MIN_LITERAL_SHARE {
        (Mode::Literal, short)
    } else if long - short >= MIN_LONG_SHARE {
        (Mode::Long, long)
    } else {
        (Mode::Short, short)
    };
    // Any other entry is a mispredicted branch, which costs what about two steps with a match save.
    let has_matches = matches >= MIN_MATCH_SHARE && 2 * (ALL - literals - matches) <= matches;
    (has_matches && (mode != Mode::Literal || expected_len >= MIN_LITERAL_BLOCK_LEN)).then_some(mode)
}
