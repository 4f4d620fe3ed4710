//! The fast loop for a table of steps.
//!
//! Whether a literal or a match comes next is what the loop in `fast` mispredicts most. Here every step runs the same
//! instructions: it copies a piece from its distance, with its literals over the first two bytes if it has any. What
//! it writes in excess is overwritten by the next.

use core::hint::{black_box, cold_path};

use zcodecs_simd::{load, prefetch, store, window, window_mut};

use super::bits::Bits;
use super::block::Stage;
use super::code::Codes;
use super::copy::{self, SPILL};
use super::entry::Entry;
use super::lookup::{DISTANCE_BITS, IS_LITERAL, Lookup, MAIN_BITS, MAIN_LEN, NO_STEP, Step};
use super::output::Output;
use super::step_table::LITERAL_REACH;
use crate::format::MAX_CODE_BITS;

/// The bytes at the start of a piece, which may be literals.
const HEAD: usize = 16;

/// Stores that miss the cache would soon fill the store queue, so the output is fetched some hundred cycles ahead.
const PREFETCH_DISTANCE: usize = 640;

/// See [`Tables::fast`](super::block::Tables::fast). A step copies [`HEAD`] bytes and `WORDS` words.
#[inline(never)]
pub fn decode<const WORDS: usize>(
    lookup: Lookup,
    codes: &Codes,
    bits: &mut Bits,
    output: &mut Output,
) -> Stage {
    let Output { bytes, written, .. } = output;
    if *written < LITERAL_REACH {
        let end = bytes.len().min(LITERAL_REACH + SPILL);
        let stage = on_this_cpu::<WORDS, true>(lookup, codes, bits, &mut bytes[..end], written);
        if *written < LITERAL_REACH || !matches!(stage, Stage::Symbol) {
            return stage;
        }
    }
    on_this_cpu::<WORDS, false>(lookup, codes, bits, bytes, written)
}

#[inline(always)]
fn on_this_cpu<const WORDS: usize, const IS_EARLY: bool>(
    lookup: Lookup,
    codes: &Codes,
    bits: &mut Bits,
    output: &mut [u8],
    written: &mut usize,
) -> Stage {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Avx2::detect() {
        return x86::run::<WORDS, IS_EARLY>(cpu, lookup, codes, bits, output, written);
    }
    run::<WORDS, IS_EARLY, _>(lookup, codes, bits, output, written, |source, step, second| {
        let [low, high]: [u64; 2] = load(source);
        let literals = u16::from_le_bytes([step[0], second]).into();
        [core::hint::select_unpredictable(step[3] & IS_LITERAL != 0, literals, low), high]
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use zcodecs_simd::{arch::*, kernel, load};

    use super::{Bits, Codes, Lookup, Stage};

    kernel! {
        /// A blend goes by the top bit of the step, and takes none of the integer registers, which are all in use.
        pub fn run<const WORDS: usize, const IS_EARLY: bool>(_cpu: Avx2, lookup: Lookup, codes: &Codes, bits: &mut Bits, output: &mut [u8], written: &mut usize) -> Stage {
            super::run::<WORDS, IS_EARLY, _>(lookup, codes, bits, output, written, |source, step, second| {
                let step = _mm_cvtsi32_si128(i32::from_le_bytes(*step));
                let literals = _mm_castsi128_ps(_mm_insert_epi8::<1>(step, second.into()));
                _mm_blendv_ps(load(source), literals, literals)
            })
        }
    }
}

/// Runs until the block ends, the input or the output nearly does, or a match reaches beyond the output's start.
/// `head` gives the start of a piece from its source, its step and its second literal.
///
/// Bits: a refill makes 64 right, of which 56 may be skipped. A step takes at most 25, the index and 13 extra bits. So
/// two steps leave 14 to look at, and the next index does not wait for the next refill. What is no step starts with a
/// refill too, and takes 20 bits for a length and 28 for a distance, which leaves 16.
///
/// Bytes: every read and write is within a window of [`SPILL`] that is checked, and no piece is longer. With
/// `IS_EARLY`, the needless copy of a step of literals may start before the output, and reads its start instead.
#[inline(always)]
fn run<const WORDS: usize, const IS_EARLY: bool, Head: bytemuck::Pod>(
    lookup: Lookup,
    codes: &Codes,
    source: &mut Bits,
    output: &mut [u8],
    position: &mut usize,
    head: impl Fn(&[u8; SPILL], &Step, u8) -> Head,
) -> Stage {
    const {
        assert!(
            HEAD + 8 * WORDS <= SPILL
                && 2 * (MAIN_BITS + 13) + MAIN_BITS <= 64
                && MAX_CODE_BITS + 5 + 28 <= 56
        )
    };
    source.refill();
    let (mut bits, mut written) = (*source, *position);
    let mut index = bits.buffer % MAIN_LEN as u64;
    // Were it known to be a byte, it would be kept as one, and widened again while the next look-up waits.
    let mut width = black_box(u32::from(lookup.width(index)));
    let stage = 'run: loop {
        'steps: loop {
            if !bits.try_refill() {
                break 'run Stage::Symbol;
            }
            prefetch(output, written + PREFETCH_DISTANCE);
            for _ in 0..2 {
                if width >= NO_STEP.into() {
                    break 'steps;
                }
                let step = lookup.step(index);
                let tail = (bits.buffer & ((1 << width) - 1)).wrapping_shr(step[3].into());
                let distance = usize::from(u16::from_le(load(step))) + tail as usize;
                let from = if IS_EARLY {
                    // All ones, which no window has, for a match that is too far.
                    written.saturating_sub(distance)
                        | (usize::from(distance > written) & !usize::from(step[3] >> 7)).wrapping_neg()
                } else {
                    written.wrapping_sub(distance)
                };
                let Some(source) = window::<SPILL>(output, from) else {
                    cold_path();
                    break 'run Stage::Symbol;
                };
                let (head, rest): (Head, [u64; WORDS]) =
                    (head(source, step, lookup.step(tail)[0]), load(&source[HEAD..]));
                let Some(room) = window_mut::<SPILL>(output, written) else {
                    cold_path();
                    break 'run Stage::Symbol;
                };
                bits.skip(width);
                index = bits.buffer % MAIN_LEN as u64;
                width = lookup.width(index).into();
                store(&mut room[HEAD..], rest);
                store(room, head);
                written += usize::from(step[2]);
            }
        }
        // At most one step has been taken since the refill, which leaves 39 bits: 17 for a length, and the next index.
        let (mut entry, mut span) = (lookup.main(index), lookup.distance(bits.buffer.wrapping_shr(width)));
        if !bits.try_refill() {
            break Stage::Symbol;
        }
        let mut len = entry.long_len(bits.buffer);
        if len == 0 {
            cold_path();
            if entry == Entry::LONG {
                entry = long_main(codes, bits.buffer);
            }
            len = if entry.is_plain() { entry.len() } else { entry.long_len(bits.buffer) };
            span = lookup.distance(bits.buffer.wrapping_shr(entry.0));
        }
        if len > 0 {
            bits.skip(entry.0);
            if span == Entry::NO_DISTANCE {
                cold_path();
                span = long_distance(codes, bits.buffer);
                if span == Entry::NO_DISTANCE {
                    break Stage::Distance { len: len as u16 };
                }
            }
            let distance = span.value(bits.buffer);
            bits.skip(span.0);
            if copy::try_in_pieces(output, written, distance, len).is_none() {
                cold_path();
                break Stage::Match { len: len as u16, distance: distance as u16 };
            }
            written += len;
        } else if let Some(room) = window_mut::<SPILL>(output, written).filter(|_| entry.is_literals()) {
            room[0] = entry.literals().0[0];
            written += 1;
            bits.skip(entry.0);
        } else {
            break Stage::Symbol;
        }
        index = bits.buffer % MAIN_LEN as u64;
        width = lookup.width(index).into();
    };
    (*source, *position) = (bits, written);
    stage
}

// Out of line, so that the six loops share them.
#[cold]
#[inline(never)]
fn long_main(codes: &Codes, bits: u64) -> Entry {
    Entry::of_long_main(codes, bits, MAIN_BITS)
}

#[cold]
#[inline(never)]
fn long_distance(codes: &Codes, bits: u64) -> Entry {
    Entry::of_long_distance(codes, bits, DISTANCE_BITS)
}
