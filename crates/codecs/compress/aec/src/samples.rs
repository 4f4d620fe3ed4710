//! Samples to and from bytes, and the preprocessor of section 4.
//!
//! Between the two, samples are unsigned: signed ones have had the settings' bias added.

use core::hint::select_unpredictable;

use crate::settings::Settings;

/// Calls `$function` with the samples' size and whether they are big-endian as its const parameters.
macro_rules! by_layout {
    ($settings:expr, $function:ident($($argument:expr),*)) => {
        match ($settings.sample_size(), $settings.has(Settings::BIG_ENDIAN)) {
            (1, _) => $function::<1, false>($($argument),*),
            (2, false) => $function::<2, false>($($argument),*),
            (2, true) => $function::<2, true>($($argument),*),
            (3, false) => $function::<3, false>($($argument),*),
            (3, true) => $function::<3, true>($($argument),*),
            (_, false) => $function::<4, false>($($argument),*),
            (_, true) => $function::<4, true>($($argument),*),
        }
    };
}

/// Reads as many samples as `bytes` has. One that does not fit its bits comes out above the largest.
#[inline(always)]
pub fn load(settings: &Settings, bytes: &[u8], samples: &mut [u32]) {
    by_layout!(settings, load_as(bytes, samples, settings.bias()));
}

#[inline(always)]
fn load_as<const SIZE: usize, const IS_BIG: bool>(bytes: &[u8], samples: &mut [u32], bias: u32) {
    for (sample, bytes) in samples.iter_mut().zip(bytes.as_chunks::<SIZE>().0) {
        let mut word = [0; 4];
        word[..SIZE].copy_from_slice(bytes);
        let value =
            if IS_BIG { u32::from_be_bytes(word) >> (32 - 8 * SIZE) } else { u32::from_le_bytes(word) };
        *sample = value.wrapping_add(bias) & (u32::MAX >> (32 - 8 * SIZE));
    }
}

/// Writes as many samples as `bytes` has room for. Signed ones are sign-extended.
#[inline(always)]
pub fn store(settings: &Settings, samples: &[u32], bytes: &mut [u8]) {
    by_layout!(settings, store_as(samples, bytes, settings.bias()));
}

#[inline(always)]
fn store_as<const SIZE: usize, const IS_BIG: bool>(samples: &[u32], bytes: &mut [u8], bias: u32) {
    for (sample, bytes) in samples.iter().zip(bytes.as_chunks_mut::<SIZE>().0) {
        let value = sample.wrapping_sub(bias);
        let word = if IS_BIG { (value << (32 - 8 * SIZE)).to_be_bytes() } else { value.to_le_bytes() };
        bytes.copy_from_slice(&word[..SIZE]);
    }
}

/// The mapped prediction error of section 4.4: differences in the order 0, -1, 1, -2 and so on, for as long as both
/// signs are possible, and then the remaining ones by their size.
#[inline(always)]
pub fn map(before: u32, sample: u32, max: u32) -> u32 {
    let (room, size) = (before.min(max - before), before.abs_diff(sample));
    if size <= room { 2 * size - u32::from(sample < before) } else { room + size }
}

/// Undoes [`map`] in place, and returns the last sample. No value is above `max`.
#[inline(always)]
pub fn unmap(mut before: u32, values: &mut [u32], max: u32) -> u32 {
    for value in values {
        let mapped = *value;
        let size = mapped - (mapped >> 1);
        let stepped = before.wrapping_add((mapped >> 1) ^ (mapped & 1).wrapping_neg());
        // Noisy bytes leave the range of both signs at random, so this takes no branch.
        let unless_low = select_unpredictable(before > max - size, max - mapped, stepped);
        before = select_unpredictable(before < size, mapped, unless_low);
        *value = before;
    }
    before
}
