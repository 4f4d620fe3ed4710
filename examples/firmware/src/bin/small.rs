//! Takes a 1 KiB chunk through shuffle, lz4 and crc32c and back, on a Cortex-M0 with 16 KiB of RAM.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec;

use firmware::Usage;
use zcodecs::{ArrayView, ArrayViewMut, ChunkSpec, CodecChain, DataType, ErrorKind, Result, Scratch};
use zcodecs::{bytes::BytesCodec, crc32c::Crc32cCodec, lz4::Lz4Codec, shuffle::ShuffleCodec};

const SHAPE: [usize; 1] = [512];

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run(|| {
        let mut usage = Usage::default();
        usage.measure(round_trip)?;
        semihosting::println!("small: {} bytes of heap and {} of stack, in all", usage.heap, usage.stack);
        Ok(())
    })
}

fn round_trip() -> Result<()> {
    let chain = CodecChain::new(BytesCodec::little())
        .with_compressor(ShuffleCodec::new(2)?)
        .with_compressor(Lz4Codec::new(1))
        .with_compressor(Crc32cCodec::new())
        .bind(&ChunkSpec::new(&SHAPE, DataType::UINT16, 0u16)?)?;
    let mut scratch = Scratch::new();

    let samples: [_; SHAPE[0]] = core::array::from_fn(|time| (1000 + time as u16 % 90 * 7).to_le_bytes());
    let samples = samples.as_flattened();
    let mut encoded = vec![0; chain.encoded_size().bound().expect("the elements have a fixed size")];
    let len = chain.encode_into(&ArrayView::new(samples, &SHAPE, 2)?, &mut encoded, &mut scratch)?;
    assert!(len < samples.len() / 2);

    let mut decoded = [0; 2 * SHAPE[0]];
    chain.decode_into(&encoded[..len], &mut ArrayViewMut::new(&mut decoded, &SHAPE, 2)?, &mut scratch)?;
    assert!(decoded == samples);

    encoded[len / 2] ^= 1;
    let damaged =
        chain.decode_into(&encoded[..len], &mut ArrayViewMut::new(&mut decoded, &SHAPE, 2)?, &mut scratch);
    assert!(damaged.is_err_and(|error| error.kind() == ErrorKind::Checksum));
    Ok(())
}
