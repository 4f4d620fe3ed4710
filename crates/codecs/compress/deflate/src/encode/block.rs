//! Writing a block in the shortest of its three forms (RFC 1951, 3.2.4, 3.2.6 and 3.2.7).

use zcodecs_kernels::huffman::code_lengths;

use super::bits::{Bits, Full};
use super::codewords::assign_codewords;
use super::header::Header;
use super::item::{self, EXTRA_BITS, Item, Packed, SLOTS};
use super::statistics::Histogram;
use crate::format::*;

pub const MAX_STORED: usize = u16::MAX as usize;

/// Writes `items`, which `histogram` counts, or `data` that they stand for if that is at hand and shorter.
#[inline(never)]
pub fn write(
    bits: &mut Bits,
    data: Option<&[u8]>,
    items: &[impl Packed],
    histogram: &Histogram,
    is_last: bool,
) -> Result<(), Full> {
    let lengths = lengths_for(histogram);
    let header = Header::new(&lengths);
    let body_bits = |lengths: &[u8; SYMBOLS]| {
        let widths =
            lengths.iter().zip(&EXTRA_BITS).map(|(length, extra_bits)| u32::from(length + extra_bits));
        let symbols: u32 = widths.zip(&histogram.0).map(|(width, &count)| width * u32::from(count)).sum();
        3 + symbols + u32::from(lengths[END_OF_BLOCK])
    };
    let (dynamic, fixed) = (header.bit_len + body_bits(&lengths), body_bits(&FIXED_CODE_LENGTHS));
    if let Some(data) = data
        && data.len() + 5 * data.len().div_ceil(MAX_STORED).max(1)
            < (bits.spare_bits() + dynamic.min(fixed)).div_ceil(8) as usize
    {
        return write_stored(bits, data, is_last);
    }
    bits.reserve(dynamic.min(fixed))?;
    if fixed <= dynamic {
        bits.put(FIXED_BLOCK << 1 | u32::from(is_last), 3);
        write_items(bits, items, &FIXED_CODE_LENGTHS);
    } else {
        bits.put(DYNAMIC_BLOCK << 1 | u32::from(is_last), 3);
        header.write(bits);
        write_items(bits, items, &lengths);
    }
    Ok(())
}

pub fn write_stored(bits: &mut Bits, mut data: &[u8], is_last: bool) -> Result<(), Full> {
    loop {
        let (content, rest) = data.split_at(data.len().min(MAX_STORED));
        bits.reserve(3)?;
        bits.put(STORED_BLOCK << 1 | u32::from(is_last && rest.is_empty()), 3);
        bits.put_bytes([content.len() as u16, !(content.len() as u16)].map(u16::to_le_bytes).as_flattened())?;
        bits.put_bytes(content)?;
        if rest.is_empty() {
            return Ok(());
        }
        data = rest;
    }
}

#[inline(never)]
fn lengths_for(histogram: &Histogram) -> [u8; SYMBOLS] {
    let mut frequencies = [0u32; SYMBOLS];
    frequencies.iter_mut().zip(&histogram.0).for_each(|(frequency, &count)| *frequency = count.into());
    frequencies[END_OF_BLOCK] = 1;
    let mut lengths = [0; SYMBOLS];
    for alphabet in [0..MAIN_SYMBOLS, MAIN_SYMBOLS..SYMBOLS] {
        let frequencies = &mut frequencies[alphabet.clone()];
        // Some decoders refuse the incomplete code that fewer than two symbols would get.
        if frequencies.iter().filter(|&&frequency| frequency != 0).count() < 2 {
            frequencies[..2].iter_mut().for_each(|frequency| *frequency += 1);
        }
        code_lengths(frequencies, MAX_CODE_BITS as u32, &mut lengths[alphabet]);
    }
    lengths
}

/// What turns an item into its bits with two operations.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Codeword {
    /// Replaces the item's symbol with its codeword, which then adjoins the extra bits.
    flips: u16,
    /// The bits below the codeword.
    shift: u8,
    /// The bits of the codeword and the extra ones.
    width: u8,
}

#[inline(never)]
fn write_items(bits: &mut Bits, items: &[impl Packed], lengths: &[u8; SYMBOLS]) {
    let mut codewords = [Codeword { flips: 0, shift: 0, width: 0 }; SLOTS];
    for alphabet in [0..MAIN_SYMBOLS, MAIN_SYMBOLS..SYMBOLS] {
        assign_codewords(&lengths[alphabet.clone()], |index, bits| {
            let symbol = alphabet.start + index;
            let (shift, width) = (16 - lengths[symbol], lengths[symbol] + EXTRA_BITS[symbol]);
            codewords[symbol] =
                Codeword { flips: (u32::from(bits) << shift) as u16 ^ symbol as u16, shift, width };
        });
    }
    let codewords = &codewords;
    let encode = move |item: Item| {
        let codeword = &codewords[item::symbol(item)];
        (u64::from((item ^ u32::from(codeword.flips)) >> codeword.shift), u32::from(codeword.width))
    };
    // Two distances are never neighbours, so a pair has at most 48 bits.
    let local = &mut *bits;
    zcodecs_simd::dispatch(
        #[inline(always)]
        move || local.put_each(items, move |item| encode(item.item())),
    );
    let (end, width) = encode(END_OF_BLOCK as Item);
    bits.put(end, width);
}
