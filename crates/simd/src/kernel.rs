//! The one way from a token into code that is compiled for its features.

/// Defines a function whose first argument is a token, and whose body may use that token's intrinsics.
///
/// The body is safe code, so the compiler refuses any intrinsic that the token does not cover. It may call
/// other kernels and plain `#[target_feature]` functions. Only const generics are supported.
#[macro_export]
macro_rules! kernel {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident $(<$(const $constant:ident: $constant_type:ty),+>)?
        ($cpu:ident: $token:ident $(, $argument:ident: $argument_type:ty)* $(,)?) $(-> $result:ty)?
        $body:block
    )+) => {$(
        $(#[$attribute])*
        #[inline(always)]
        $visibility fn $name $(<$(const $constant: $constant_type),+>)?
        ($cpu: $crate::$token $(, $argument: $argument_type)*) $(-> $result)? {
            $crate::with_features_of! {
                $token
                #[inline]
                #[allow(dead_code, reason = "a build without SIMD never calls it")]
                fn with_features $(<$(const $constant: $constant_type),+>)?
                ($cpu: $crate::$token $(, $argument: $argument_type)*) $(-> $result)? $body
            }
            $crate::if_simd! {
                {
                    // SAFETY: `with_features` is a safe function that only needs the features of `$token`,
                    // and the caller holds that token.
                    unsafe { with_features $(::<$($constant),+>)? ($cpu $(, $argument)*) }
                } else {
                    let _ = ($cpu, $($argument),*);
                    unreachable!("this build makes no tokens")
                }
            }
        }
    )+};
}

/// Keeps the first block, or under `--cfg zcodecs_no_simd` the second.
#[cfg(not(zcodecs_no_simd))]
#[doc(hidden)]
#[macro_export]
macro_rules! if_simd {
    ({ $($with:tt)* } else { $($without:tt)* }) => {{ $($with)* }};
}

#[cfg(zcodecs_no_simd)]
#[doc(hidden)]
#[macro_export]
macro_rules! if_simd {
    ({ $($with:tt)* } else { $($without:tt)* }) => {{ $($without)* }};
}

// `forbid(unsafe_code)` does not look into another crate's macros, so `kernel!` is held to it here.
#[cfg(all(zcodecs_no_simd, target_arch = "x86_64"))]
kernel! {
    fn _has_no_unsafe(_cpu: Sse2) {}
}

/// The features that each token proves.
#[doc(hidden)]
#[macro_export]
macro_rules! with_features_of {
    (Sse2 $f:item) => {
        #[target_feature(enable = "sse2")]
        $f
    };
    (Sse42 $f:item) => {
        #[target_feature(enable = "sse4.2,popcnt")]
        $f
    };
    (Clmul $f:item) => {
        #[target_feature(enable = "sse4.2,popcnt,pclmulqdq")]
        $f
    };
    (Avx2 $f:item) => {
        #[target_feature(enable = "popcnt,pclmulqdq,avx2,bmi1,bmi2,lzcnt")]
        $f
    };
    (Avx2Clmul $f:item) => {
        #[target_feature(enable = "popcnt,pclmulqdq,avx2,bmi1,bmi2,lzcnt,vpclmulqdq")]
        $f
    };
    (Avx512 $f:item) => {
        #[target_feature(enable = "popcnt,pclmulqdq,avx2,bmi1,bmi2,lzcnt,vpclmulqdq,gfni")]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vnni")]
        $f
    };
    (Neon $f:item) => {
        #[target_feature(enable = "neon")]
        $f
    };
    (NeonCrc $f:item) => {
        #[target_feature(enable = "neon,crc")]
        $f
    };
    (NeonClmul $f:item) => {
        #[target_feature(enable = "neon,crc,aes")]
        $f
    };
    (Simd128 $f:item) => {
        #[target_feature(enable = "simd128")]
        $f
    };
}

/// Runs `body`, compiled for AVX2 and BMI2 where the CPU has them.
///
/// Only inlined code gains, so mark the closure, and what it calls, `#[inline(always)]`.
#[inline(always)]
pub fn dispatch<R>(body: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(zcodecs_no_simd)))]
    if crate::Avx2::detect().is_some() {
        with_features_of! {
            Avx2
            fn with_avx2<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
        }
        // SAFETY: `with_avx2` only needs the features of `Avx2`, which were just detected.
        return unsafe { with_avx2(body) };
    }
    body()
}
