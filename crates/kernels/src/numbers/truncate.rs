//! Floats to integers as x86 converts them, which is what NumPy gives there: toward zero, and the least
//! integer for a NaN or a value out of range.

use super::{Arithmetic, Double, Single};

pub(super) fn to_i64(value: f64) -> i64 {
    const END: f64 = (1u64 << 63) as f64;
    if (-END..END).contains(&value) { value as i64 } else { i64::MIN }
}

/// x86 before AVX-512 converts only to signed integers, so the upper half is moved down first and back
/// afterwards.
pub(super) fn to_u64(value: f64) -> u64 {
    const HALF: f64 = (1u64 << 63) as f64;
    if value >= HALF { (to_i64(value - HALF) ^ i64::MIN) as u64 } else { to_i64(value) as u64 }
}

/// Converts floats of `size` bytes, 4 or 8, to `i32`s, and keeps the low `OUT` bytes of each: 1, 2 or 4.
pub(super) fn to_narrow<const OUT: usize>(size: usize, input: &[u8], output: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    let cpu = zcodecs_simd::Avx2::detect();
    #[cfg(target_arch = "aarch64")]
    let cpu = zcodecs_simd::Neon::detect();
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(cpu) = cpu {
        let done = match size {
            4 => in_eights::<32, OUT>(cpu, input, output),
            _ => in_eights::<64, OUT>(cpu, input, output),
        };
        return portable::<OUT>(size, &input[done * size..], &mut output[done * OUT..]);
    }
    portable::<OUT>(size, input, output);
}

fn portable<const OUT: usize>(size: usize, input: &[u8], output: &mut [u8]) {
    for (from, to) in input.chunks_exact(size).zip(output.as_chunks_mut::<OUT>().0) {
        let value = if size == 4 { Single.load(from).into() } else { Double.load(from) };
        to.copy_from_slice(&i32::try_from(to_i64(value)).unwrap_or(i32::MIN).to_le_bytes()[..OUT]);
    }
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    /// Eight floats take `GROUP` bytes. Returns how many it has converted.
    fn in_eights<const GROUP: usize, const OUT: usize>(_cpu: Avx2, input: &[u8], output: &mut [u8]) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        // Each half gathers its low bytes at its start, and then the halves are joined.
        let low_bytes = load(&core::array::from_fn::<u8, 32, _>(|lane| (lane % 16 / OUT * 4 + lane % OUT) as u8 % 16));
        let join = load(&core::array::from_fn::<u8, 32, _>(|byte| {
            if byte % 4 == 0 { (byte / 4 / OUT * 4 + byte / 4 % OUT) as u8 % 8 } else { 0 }
        }));
        let groups = input.as_chunks::<GROUP>().0;
        for (from, to) in groups.iter().zip(output.chunks_exact_mut(8 * OUT)) {
            let ints = match GROUP {
                32 => _mm256_cvttps_epi32(load(from)),
                _ => _mm256_set_m128i(_mm256_cvttpd_epi32(load(&from[32..])), _mm256_cvttpd_epi32(load(from))),
            };
            let narrow = _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(ints, low_bytes), join));
            match OUT {
                1 => store(to, _mm_cvtsi128_si64(narrow)),
                2 => store(to, narrow),
                _ => store(to, ints),
            }
        }
        groups.len() * 8
    }
}

#[cfg(target_arch = "aarch64")]
zcodecs_simd::kernel! {
    /// Eight floats take `GROUP` bytes. Returns how many it has converted.
    fn in_eights<const GROUP: usize, const OUT: usize>(_cpu: Neon, input: &[u8], output: &mut [u8]) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        // ARM saturates, which agrees below the range. Above it and for a NaN, the comparison fails.
        const END: u32 = 1 << 31;
        let four = |from: &[u8]| {
            let (ints, is_below_end) = if GROUP == 32 {
                (vcvtq_s32_f32(load(from)), vcltq_f32(load(from), vdupq_n_f32(END as f32)))
            } else {
                let (a, b, end) = (load(from), load(&from[16..]), vdupq_n_f64(END.into()));
                let ints = vqmovn_high_s64(vqmovn_s64(vcvtq_s64_f64(a)), vcvtq_s64_f64(b));
                (ints, vmovn_high_u64(vmovn_u64(vcltq_f64(a, end)), vcltq_f64(b, end)))
            };
            vbslq_s32(is_below_end, ints, vdupq_n_s32(i32::MIN))
        };
        let groups = input.as_chunks::<GROUP>().0;
        for (from, to) in groups.iter().zip(output.chunks_exact_mut(8 * OUT)) {
            let (low, high) = (four(from), four(&from[GROUP / 2..]));
            let narrow = vmovn_high_s32(vmovn_s32(low), high);
            match OUT {
                1 => store(to, vmovn_s16(narrow)),
                2 => store(to, narrow),
                _ => store(to, [low, high]),
            }
        }
        groups.len() * 8
    }
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::noise;

    fn compare<const OUT: usize>(size: usize, input: &[u8]) {
        let [mut fast, mut plain] = [[0; 4 * 1007]; 2];
        super::to_narrow::<OUT>(size, input, &mut fast);
        super::portable::<OUT>(size, input, &mut plain);
        assert_eq!(fast, plain);
    }

    #[test]
    fn the_vector_path_equals_the_portable_one() {
        let edges = [f64::NAN, f64::INFINITY, -2147483648.9, 2147483647.9, 2147483648.0, -0.9, 70000.5, -7.5];
        let doubles = [edges.map(f64::to_le_bytes).as_flattened(), &noise(1, 8 * 999)].concat();
        let singles =
            [edges.map(|edge| (edge as f32).to_le_bytes()).as_flattened(), &noise(2, 4 * 999)].concat();
        for (size, input) in [(8, doubles), (4, singles)] {
            [compare::<1>, compare::<2>, compare::<4>].iter().for_each(|compare| compare(size, &input));
        }
    }
}
