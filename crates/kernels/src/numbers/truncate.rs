//! Floats to integers as x86 converts them, which is what NumPy gives there: toward zero, and the least
//! integer for a NaN or a value out of range.

use super::{Arithmetic, Double, Single};

pub(super) fn to_i64(value: f64) -> i64 {
    const END: f64 = (1u64 << 63) as f64;
    if (-END..END).contains(&value) { value as i64 } else { i64::MIN }
}

pub(super) fn to_u64(value: f64) -> u64 {
    const HALF: f64 = (1u64 << 63) as f64;
    if value >= HALF { (to_i64(value - HALF) ^ i64::MIN) as u64 } else { to_i64(value) as u64 }
}

/// `size` is that of an input element, 4 or 8.
pub(super) fn to_i32s(size: usize, input: &[u8], output: &mut [u8]) {
    let done = vector_prefix(size, input, output);
    portable(size, &input[done * size..], &mut output[done * 4..]);
}

fn portable(size: usize, input: &[u8], output: &mut [u8]) {
    for (from, to) in input.chunks_exact(size).zip(output.as_chunks_mut().0) {
        let value = if size == 4 { Single.load(from).into() } else { Double.load(from) };
        *to = i32::try_from(to_i64(value)).unwrap_or(i32::MIN).to_le_bytes();
    }
}

/// Returns how many elements it has converted.
#[allow(unused_variables, reason = "not every target has a vector path")]
fn vector_prefix(size: usize, input: &[u8], output: &mut [u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Avx2::detect() {
        return avx2(cpu, size, input, output);
    }
    0
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    fn avx2(_cpu: Avx2, size: usize, input: &[u8], output: &mut [u8]) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        let vectors = input.as_chunks::<32>().0;
        if size == 4 {
            for (from, to) in vectors.iter().zip(output.as_chunks_mut::<32>().0) {
                store(to, _mm256_cvttps_epi32(load(from)));
            }
        } else {
            for (from, to) in vectors.iter().zip(output.as_chunks_mut::<16>().0) {
                store(to, _mm256_cvttpd_epi32(load(from)));
            }
        }
        vectors.len() * 32 / size
    }
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::noise;

    #[test]
    fn the_vector_path_equals_the_portable_one() {
        let edges = [f64::NAN, f64::INFINITY, -2147483648.9, 2147483647.9, 2147483648.0, -0.9, 1.5, -7.5];
        let doubles = [edges.map(f64::to_le_bytes).as_flattened(), &noise(1, 8 * 999)].concat();
        let singles =
            [edges.map(|edge| (edge as f32).to_le_bytes()).as_flattened(), &noise(2, 4 * 999)].concat();
        for (size, input) in [(8, doubles), (4, singles)] {
            let [mut fast, mut plain] = [[0; 4 * 1007]; 2];
            super::to_i32s(size, &input, &mut fast);
            super::portable(size, &input, &mut plain);
            assert_eq!(fast, plain);
        }
    }
}
