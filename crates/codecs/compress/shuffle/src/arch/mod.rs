//! The kernels of each CPU, and the choice among them.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod numbers;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
mod vectors;

use crate::kernels::{Kernels, Scalar};

/// Lends `run` every set of kernels that this CPU has, the best first and the scalar one last.
#[inline]
pub fn with_available(run: impl FnOnce(&mut dyn Iterator<Item = &dyn Kernels>)) {
    #[allow(unused_macros, reason = "some targets have no vectors")]
    macro_rules! detected {
        ($token:ident) => {
            zcodecs_simd::$token::detect().as_ref().map(|cpu| cpu as &dyn Kernels)
        };
    }
    run(&mut [
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        detected!(Avx512),
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        detected!(Avx2),
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        detected!(Sse2),
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        detected!(Neon),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        detected!(Simd128),
        Some(&Scalar as &dyn Kernels),
    ]
    .into_iter()
    .flatten());
}

/// Lends `run` the best kernels that this CPU has.
#[inline]
pub fn with_best(run: impl FnOnce(&dyn Kernels)) {
    with_available(|available| run(available.next().unwrap_or(&Scalar)));
}
