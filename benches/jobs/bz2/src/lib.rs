//! bz2 beside the C libbz2, which has no way to reuse a context.

use bzip2_sys as c;
use harness::{Direction, Job, Role};

fn stream(input: &[u8], output: &mut [u8]) -> c::bz_stream {
    // SAFETY: all zeros is a valid `bz_stream`, and asks for the default allocator.
    let empty = unsafe { std::mem::zeroed() };
    c::bz_stream {
        next_in: input.as_ptr().cast_mut().cast(),
        avail_in: input.len().try_into().unwrap(),
        next_out: output.as_mut_ptr().cast(),
        avail_out: output.len().try_into().unwrap(),
        ..empty
    }
}

fn c_compress(input: &[u8], output: &mut [u8], level: u8) -> usize {
    let mut stream = stream(input, output);
    // SAFETY: the stream describes two live buffers, and does not move between these calls.
    unsafe {
        assert_eq!(c::BZ2_bzCompressInit(&mut stream, level.into(), 0, 0), c::BZ_OK);
        assert_eq!(c::BZ2_bzCompress(&mut stream, c::BZ_FINISH), c::BZ_STREAM_END);
        c::BZ2_bzCompressEnd(&mut stream);
    }
    stream.total_out_lo32 as usize
}

fn c_decompress(input: &[u8], output: &mut [u8]) -> usize {
    let mut stream = stream(input, output);
    // SAFETY: the stream describes two live buffers, and does not move between these calls.
    unsafe {
        assert_eq!(c::BZ2_bzDecompressInit(&mut stream, 0, 0), c::BZ_OK);
        assert_eq!(c::BZ2_bzDecompress(&mut stream), c::BZ_STREAM_END);
        c::BZ2_bzDecompressEnd(&mut stream);
    }
    stream.total_out_lo32 as usize
}

fn encode(level: u8) -> Job {
    Job::new(format!("bz2 encode {level}"), Direction::Encode, |_| c_decompress)
        .with(Role::Ours, "ours", move |_| {
            let mut encoder = zcodecs_bz2::Encoder::new();
            move |input, output| encoder.compress(input, output, level).unwrap()
        })
        .with(Role::Peer, "libbz2", move |_| move |input, output| c_compress(input, output, level))
}

pub fn jobs() -> Vec<Job> {
    // Level 1 is numcodecs' default.
    let decode = Job::new("bz2 decode", Direction::Decode, |_| |input, output| c_compress(input, output, 1))
        .with(Role::Ours, "ours", |_| {
            let mut decoder = zcodecs_bz2::Decoder::new();
            move |input, output| decoder.decompress(input, output).unwrap()
        })
        .with(Role::Peer, "libbz2", |_| c_decompress);
    vec![decode, encode(1), encode(9)]
}
