//! The least program that binds a chain, encodes and decodes. `.ci/run embedded` weighs it and never runs it.
//! The variable `CHAIN` names one of `cases`, and with `DECODE_ONLY` set its compressor only decodes.
#![no_std]
#![no_main]

use core::hint::black_box;

use cases::Case;
use embedded_alloc::LlffHeap;
use zcodecs::{ArrayView, ArrayViewMut, ChunkSpec, FillValue, Result, Scratch};
// For its critical section.
use cortex_m as _;

const CASE: &Case = Case::named(match option_env!("CHAIN") {
    Some(name) => name,
    None => "bytes",
});

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: the program is never run.
    unsafe { HEAP.init(cortex_m_rt::heap_start() as usize, black_box(0)) };
    loop {
        black_box(both_ways(black_box(&[]), black_box(&mut []), black_box(&mut [])).is_ok());
    }
}

fn both_ways(shape: &[usize], chunk: &mut [u8], encoded: &mut [u8]) -> Result<()> {
    let chain = const {
        match (option_env!("DECODE_ONLY"), CASE.decode_only) {
            (Some(_), Some(chain)) => chain,
            _ => CASE.chain,
        }
    };
    let data_type = const { CASE.data_type }()?;
    let (size, fill_value) = (data_type.size().unwrap_or(0), FillValue::zero(&data_type)?);
    let (chain, mut scratch) =
        (chain()?.bind(&ChunkSpec::new(shape, data_type, fill_value)?)?, Scratch::new());
    let len = chain.encode_into(&ArrayView::new(chunk, shape, size)?, encoded, &mut scratch)?;
    chain.decode_into(&encoded[..len], &mut ArrayViewMut::new(chunk, shape, size)?, &mut scratch)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cortex_m::asm::udf()
}
