//! Both shuffles in a few hundred bytes of code that cannot panic. Each takes `count` items of `size` bytes.

use crate::kernels::transposed;

/// Writes `bytes` to every `step`th place of `output` from `first` on.
#[inline(always)]
pub fn spread(bytes: &[u8], output: &mut [u8], mut first: usize, step: usize) {
    for &byte in bytes {
        let Some(target) = output.get_mut(first) else { return };
        (*target, first) = (byte, first + step);
    }
}

pub fn shuffle(items: &[u8], mut planes: &mut [u8], count: usize, size: usize) {
    for byte in (0..size).take_while(|_| count > 0) {
        let mut source = byte;
        for target in planes.split_off_mut(..count).unwrap_or_default() {
            let Some(&value) = items.get(source) else { return };
            (*target, source) = (value, source + size);
        }
    }
}

pub fn unshuffle(mut planes: &[u8], items: &mut [u8], count: usize, size: usize) {
    for byte in (0..size).take_while(|_| count > 0) {
        spread(planes.split_off(..count).unwrap_or_default(), items, byte, size);
    }
}

pub fn bitshuffle(items: &[u8], rows: &mut [u8], count: usize, size: usize) {
    for_each_square(count, size, |in_items, in_rows| move_square(items, in_items, rows, in_rows));
}

pub fn bitunshuffle(rows: &[u8], items: &mut [u8], count: usize, size: usize) {
    for_each_square(count, size, |in_items, in_rows| move_square(rows, in_rows, items, in_items));
}

/// Eight bytes: where the first lies, and the step to the next.
type Square = (usize, usize);

/// Visits one byte of eight items at a time, with the place of its bits in eight rows.
#[inline(always)]
fn for_each_square(count: usize, size: usize, mut visit: impl FnMut(Square, Square)) {
    for group in 0..count / 8 {
        (0..size).for_each(|byte| visit((8 * group * size + byte, size), (byte * count + group, count / 8)));
    }
}

fn move_square(input: &[u8], from: Square, output: &mut [u8], to: Square) {
    let bytes = core::array::from_fn(|index| input.get(from.0 + index * from.1).copied().unwrap_or(0));
    spread(&transposed(bytes), output, to.0, to.1);
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::noise;

    use super::*;
    use crate::no_alloc;

    #[test]
    fn these_equal_the_quick_loops() {
        type Pair =
            (fn(&[u8], &mut [u8], usize, usize), fn(&[u8], &mut [u8], usize) -> Result<(), crate::Fault>);
        let pairs: [Pair; 4] = [
            (shuffle, no_alloc::shuffle),
            (unshuffle, no_alloc::unshuffle),
            (bitshuffle, no_alloc::bitshuffle),
            (bitunshuffle, no_alloc::bitunshuffle),
        ];
        for (plain, quick) in pairs {
            for (count, size) in [(0, 3), (8, 1), (40, 2), (24, 3), (104, 8), (16, 21)] {
                let data = noise(1, count * size);
                let (mut actual, mut expected) = (noise(2, data.len()), noise(3, data.len()));
                plain(&data, &mut actual, count, size);
                quick(&data, &mut expected, size).unwrap();
                assert_eq!(actual, expected);
            }
        }
    }
}
