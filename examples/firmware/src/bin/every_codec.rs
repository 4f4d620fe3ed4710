//! Runs every codec both ways on 16 KiB chunks of other implementations, which `tests/targets/cases/make_chunks.py`
//! has written to the host's current folder. Each line of output has a chain's name, then the bytes of heap and
//! of stack to decode, then those to encode.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec;

use cases::{CASES, Chunk};
use firmware::{Usage, files, heap};
use semihosting::{print, println};
use zcodecs::{ErrorKind, Result, Scratch};

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run(|| {
        for case in CASES {
            // First, so that a failure follows the name.
            print!("{} ", case.name);
            let (mut decoding, mut encoding) = Default::default();
            for sample in ["smooth", "noisy"] {
                both_ways(&case.load(sample, files::read)?, &mut decoding, &mut encoding)?;
            }
            println!("{} {} {} {}", decoding.heap, decoding.stack, encoding.heap, encoding.stack);
        }
        Ok(())
    })
}

fn both_ways(chunk: &Chunk, decoding: &mut Usage, encoding: &mut Usage) -> Result<()> {
    let mut ours = vec![0; chunk.chain.encoded_size().bound().unwrap_or(2 * chunk.encoded.len())];
    let mut len = 0;
    exercise(encoding, |scratch| {
        len = chunk.chain.encode_into(&chunk.values.view(), &mut ours, scratch)?;
        Ok(())
    })?;
    for encoded in [&chunk.encoded, &ours[..len]] {
        let mut array = chunk.blank()?;
        exercise(decoding, |scratch| {
            chunk.chain.decode_into(encoded, &mut array.view_mut(), scratch)?;
            assert!(chunk.decodes_to(&array), "the values are wrong");
            Ok(())
        })?;
    }
    Ok(())
}

/// Measures `work`. Then each of its buffers and tables is refused in turn, which must give an error and
/// leave a scratch that still works.
fn exercise(usage: &mut Usage, mut work: impl FnMut(&mut Scratch) -> Result<()>) -> Result<()> {
    usage.measure(|| work(&mut Scratch::new()))?;
    for nth in 1.. {
        let mut scratch = Scratch::new();
        let Some(result) = heap::refusing(nth, || work(&mut scratch)) else { break };
        assert_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::OutOfMemory));
        work(&mut scratch)?;
    }
    Ok(())
}
