//! Proofs that the CPU has a set of features. Each set must match its line in `kernel!`.

#[cfg(fuzzing)]
static HIGHEST_RANK: core::sync::atomic::AtomicU8 = core::sync::atomic::AtomicU8::new(u8::MAX);

/// Hides every token past the first `count` of this architecture, so that a fuzzer can compare the paths.
#[cfg(fuzzing)]
pub fn limit_tokens(count: u8) {
    HIGHEST_RANK.store(count, core::sync::atomic::Ordering::Relaxed);
}

#[allow(unused_macros, reason = "some targets have no tokens")]
macro_rules! token {
    ($(#[$doc:meta])* $name:ident = $rank:literal, $present:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(());

        impl $name {
            /// The token, if this CPU has the features.
            #[inline]
            pub fn detect() -> Option<Self> {
                #[cfg(fuzzing)]
                if crate::token::HIGHEST_RANK.load(core::sync::atomic::Ordering::Relaxed) < $rank {
                    return None;
                }
                crate::if_simd!({ $present.then_some(Self(())) } else { None })
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
pub use x86::*;
#[cfg(target_arch = "x86_64")]
mod x86 {
    #[cfg(not(zcodecs_no_simd))]
    cpufeatures::new!(sse42, "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt");
    #[cfg(not(zcodecs_no_simd))]
    cpufeatures::new!(clmul, "pclmulqdq");
    #[cfg(not(zcodecs_no_simd))]
    cpufeatures::new!(avx2, "avx", "avx2", "bmi1", "bmi2");
    #[cfg(not(zcodecs_no_simd))]
    cpufeatures::new!(wide_clmul, "vpclmulqdq");
    #[cfg(not(zcodecs_no_simd))]
    cpufeatures::new!(
        avx512,
        "fma",
        "f16c",
        "avx512f",
        "avx512bw",
        "avx512dq",
        "avx512vl",
        "avx512vbmi",
        "avx512vnni",
        "gfni"
    );

    /// `cpufeatures` does not know LZCNT. The answer is kept because CPUID traps in a virtual machine.
    #[cfg(not(zcodecs_no_simd))]
    #[inline]
    fn lzcnt() -> bool {
        use core::arch::x86_64::__cpuid;
        use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

        const UNKNOWN: u8 = 2;
        static PRESENT: AtomicU8 = AtomicU8::new(UNKNOWN);
        if PRESENT.load(Relaxed) == UNKNOWN {
            PRESENT.store((__cpuid(0x8000_0001).ecx >> 5 & 1) as u8, Relaxed);
        }
        PRESENT.load(Relaxed) == 1
    }

    token!(
        /// SSE2, which every x86-64 CPU has, unless the target forbids vector registers.
        Sse2 = 1, cfg!(target_feature = "sse2")
    );
    token!(
        /// Everything up to SSE4.2, and POPCNT.
        Sse42 = 2, Sse2::detect().is_some() && sse42::get()
    );
    token!(
        /// [`Sse42`] and PCLMULQDQ.
        Clmul = 3, Sse42::detect().is_some() && clmul::get()
    );
    token!(
        /// [`Clmul`], AVX2, BMI1, BMI2 and LZCNT.
        Avx2 = 4, Clmul::detect().is_some() && avx2::get() && lzcnt()
    );
    token!(
        /// [`Avx2`] and VPCLMULQDQ.
        Avx2Clmul = 5, Avx2::detect().is_some() && wide_clmul::get()
    );
    token!(
        /// [`Avx2Clmul`], AVX-512 (F, BW, DQ, VL, VBMI and VNNI) and GFNI.
        Avx512 = 6, !cfg!(zcodecs_no_avx512) && Avx2Clmul::detect().is_some() && avx512::get()
    );
}

#[cfg(target_arch = "aarch64")]
pub use arm::*;
#[cfg(target_arch = "aarch64")]
mod arm {
    /// Only the operating system can tell at run time, so without `std` the build's own features count.
    #[cfg(not(zcodecs_no_simd))]
    macro_rules! has {
        ($feature:tt) => {{
            #[cfg(feature = "std")]
            let present = std::arch::is_aarch64_feature_detected!($feature);
            #[cfg(not(feature = "std"))]
            let present = cfg!(target_feature = $feature);
            present
        }};
    }

    token!(
        /// NEON, on a little-endian target.
        Neon = 1, cfg!(all(target_feature = "neon", target_endian = "little"))
    );
    token!(
        /// [`Neon`] and the CRC instructions.
        NeonCrc = 2, Neon::detect().is_some() && has!("crc")
    );
    token!(
        /// [`NeonCrc`] and PMULL.
        NeonClmul = 3, NeonCrc::detect().is_some() && has!("aes")
    );
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
token!(
    /// WebAssembly's simd128, which is chosen at build time.
    Simd128 = 1, true
);
