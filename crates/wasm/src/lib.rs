//! The exports that the npm package calls. Each module of the package is a few of them, with what they reach.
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

mod chain;
mod decode;
mod elements;
mod encode;
mod exchange;
mod formats;
mod handles;
mod rare;
mod request;
mod stage;
mod stream_decode;
mod streams;

/// Each module holds the allocator, and this one is a quarter of the size of dlmalloc.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// JavaScript sees a trap as an exception, and replaces the instance.
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
