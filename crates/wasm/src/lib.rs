//! The exports that the npm package calls. Each feature makes one module, which is fetched on first use.
//!
//! JavaScript copies bytes in and out of the two buffers of [`exchange`], and passes no pointer. So the only
//! `unsafe` is in naming the exports and the one import.
#![no_std]
#![deny(unsafe_code)]

extern crate alloc;

/// Exports functions under their own names, after the prefix `zc_`.
macro_rules! export {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)+) => {$(
        $(#[$doc])*
        #[allow(unsafe_code, reason = "nothing else in a module has a symbol with this prefix")]
        #[unsafe(export_name = concat!("zc_", stringify!($name)))]
        extern "C" fn $name($($argument: $type),*) -> $result $body
    )+};
}

#[cfg(feature = "chain")]
mod chain;
#[cfg(feature = "decode")]
mod decode;
#[cfg(feature = "encode")]
mod encode;
mod exchange;
#[cfg(feature = "formats")]
mod formats;
#[cfg(any(feature = "stream", feature = "encode", feature = "formats", feature = "chain"))]
mod handles;
#[cfg(feature = "stream")]
mod stream_decode;
#[cfg(any(feature = "stream", feature = "encode", feature = "formats"))]
mod streams;

#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

/// JavaScript sees a trap as an exception, and replaces the instance.
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
