//! `zcodecs-simd` with a software model in place of one x86 instruction.
//!
//! Bochs 2.7 gets GF2P8AFFINEQB wrong: it complements every bit of the result, so that 0 times 0 is 255.
#![no_std]

pub use zcodecs_simd::*;

#[cfg(target_arch = "x86_64")]
pub mod arch {
    pub use zcodecs_simd::arch::*;
    use zcodecs_simd::{load, store};

    /// Multiplies each byte by the bit matrix in the same 8 bytes of `matrices`, and adds `CONSTANT`.
    #[expect(clippy::missing_safety_doc, reason = "like the intrinsic, it only needs its features")]
    #[target_feature(enable = "avx512f,gfni")]
    pub fn _mm512_gf2p8affine_epi64_epi8<const CONSTANT: i32>(
        vectors: __m512i,
        matrices: __m512i,
    ) -> __m512i {
        let (mut bytes, mut rows, mut emulated) = ([0_u8; 64], [0_u8; 64], [0_u8; 64]);
        store(&mut bytes, vectors);
        store(&mut rows, matrices);
        multiply(&mut bytes, &rows, CONSTANT as u8);
        // The emulator still serves as a second opinion on the order of operands, rows and bits.
        store(
            &mut emulated,
            zcodecs_simd::arch::_mm512_gf2p8affine_epi64_epi8::<CONSTANT>(vectors, matrices),
        );
        assert!(bytes == emulated || bytes == emulated.map(|byte| !byte));
        load(&bytes)
    }

    /// Apart from the CPU's features, with which the compiler would use the instruction itself.
    #[inline(never)]
    fn multiply(bytes: &mut [u8; 64], rows: &[u8; 64], constant: u8) {
        for (index, byte) in bytes.iter_mut().enumerate() {
            let parity = |row: &u8| (row & *byte).count_ones() as u8 & 1;
            *byte = rows[index / 8 * 8..][..8].iter().fold(0, |bits, row| bits << 1 | parity(row)) ^ constant;
        }
    }
}
