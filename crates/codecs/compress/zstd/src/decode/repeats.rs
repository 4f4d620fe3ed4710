//! The three most recent offsets (3.1.1.5). Much real data mixes repeated and new offsets at random, so nothing here
//! branches.

use core::hint::select_unpredictable;

pub trait Repeats: Copy {
    /// Turns a sequence's offset value into its offset, and makes that the most recent. An offset of 0 is
    /// refused when the sequence is executed.
    fn resolve(&mut self, value: u32, literal_len: usize) -> u32;

    /// Makes a new offset the most recent.
    fn push(&mut self, offset: u32);

    fn offsets(self) -> [u32; 3];
}

impl Repeats for [u32; 3] {
    #[inline(always)]
    fn resolve(&mut self, value: u32, literal_len: usize) -> u32 {
        let [first, second, third] = *self;
        // 1 to 3 choose that repeat offset. Without literals they choose the next one, or the first less one.
        let choice = u64::from(value) + u64::from(literal_len == 0);
        let mut offset = select_unpredictable(value > 3, value.wrapping_sub(3), first.wrapping_sub(1));
        offset = select_unpredictable(choice == 3, third, offset);
        let third = select_unpredictable(choice < 3, third, second);
        offset = select_unpredictable(choice == 2, second, offset);
        offset = select_unpredictable(choice < 2, first, offset);
        *self = [offset, select_unpredictable(choice < 2, second, first), third];
        offset
    }

    #[inline(always)]
    fn push(&mut self, offset: u32) {
        *self = [offset, self[0], self[1]];
    }

    #[inline(always)]
    fn offsets(self) -> [u32; 3] {
        self
    }
}

#[cfg(target_arch = "x86_64")]
pub use x86::InVector;

/// x86 has too few general registers for the fast loop, so there the offsets live in a vector.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use zcodecs_simd::arch::*;
    use zcodecs_simd::{Avx2, kernel};

    /// Takes these lanes of the three offsets and the new value, and then lowers the first.
    const fn rule(lanes: [u32; 3], less: u32) -> [[u32; 4]; 2] {
        const fn bytes(lane: u32) -> u32 {
            0x0302_0100 + lane * 0x0404_0404
        }
        [[bytes(lanes[0]), bytes(lanes[1]), bytes(lanes[2]), 0], [less, 0, 0, 0]]
    }

    /// For the values 0 (which never occurs) to 3, the rules with and without literals. Then the rule for
    /// any other value.
    const RULES: [[[u32; 4]; 2]; 9] = {
        let (first, second, third) = (rule([0, 1, 2], 0), rule([1, 0, 2], 0), rule([2, 0, 1], 0));
        let (first_less_one, new) = (rule([0, 0, 1], 1), rule([3, 0, 1], 3));
        [new, new, first, second, second, third, third, first_less_one, new]
    };

    kernel! {
        fn apply(_cpu: Avx2, offsets: &mut __m128i, value: u32, rule: &[[u32; 4]; 2]) -> u32 {
            let lanes = _mm_insert_epi32::<3>(*offsets, value as i32);
            *offsets = _mm_sub_epi32(_mm_shuffle_epi8(lanes, cast(rule[0])), cast(rule[1]));
            _mm_cvtsi128_si32(*offsets) as u32
        }

        fn push(_cpu: Avx2, offsets: &mut __m128i, offset: u32) {
            *offsets = _mm_insert_epi32::<0>(_mm_slli_si128::<4>(*offsets), offset as i32);
        }
    }

    #[derive(Clone, Copy)]
    pub struct InVector(Avx2, __m128i);

    impl InVector {
        #[inline(always)]
        pub fn new(cpu: Avx2, [first, second, third]: [u32; 3]) -> Self {
            Self(cpu, cast([first, second, third, 0]))
        }
    }

    impl super::Repeats for InVector {
        #[inline(always)]
        fn resolve(&mut self, value: u32, literal_len: usize) -> u32 {
            let rule = &RULES[(2 * value as usize + usize::from(literal_len == 0)).min(8)];
            apply(self.0, &mut self.1, value, rule)
        }

        #[inline(always)]
        fn push(&mut self, offset: u32) {
            push(self.0, &mut self.1, offset);
        }

        #[inline(always)]
        fn offsets(self) -> [u32; 3] {
            let [first, second, third, _] = cast::<_, [u32; 4]>(self.1);
            [first, second, third]
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn the_vector_follows_the_portable_rules() {
        let Some(cpu) = zcodecs_simd::Avx2::detect() else { return };
        for start in [[1, 4, 8], [900, 7, u32::MAX - 3]] {
            for value in (1..10).chain([1 << 31, u32::MAX]) {
                for literal_len in 0..3 {
                    let (mut portable, mut vector) = (start, InVector::new(cpu, start));
                    assert_eq!(vector.resolve(value, literal_len), portable.resolve(value, literal_len));
                    assert_eq!(vector.offsets(), portable);
                    vector.push(value);
                    portable.push(value);
                    assert_eq!(vector.offsets(), portable);
                }
            }
        }
    }
}
