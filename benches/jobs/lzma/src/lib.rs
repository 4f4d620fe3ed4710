//! xz with CRC-64 beside the C liblzma, which keeps its memory when a stream is set up again.

use harness::{Direction, Job, Role};
use liblzma_sys as c;
use zcodecs_lzma::Settings;

struct Stream(Box<c::lzma_stream>);

impl Stream {
    fn new() -> Self {
        // SAFETY: all zeros is how an `lzma_stream` starts.
        Self(Box::new(unsafe { std::mem::zeroed() }))
    }

    /// Compresses with a preset, or decompresses without one.
    fn run(&mut self, input: &[u8], output: &mut [u8], preset: Option<u32>) -> usize {
        let stream = &mut *self.0;
        // SAFETY: the stream is zeroed or was set up before, and describes two live buffers while it runs.
        unsafe {
            let status = match preset {
                Some(preset) => c::lzma_easy_encoder(stream, preset, c::LZMA_CHECK_CRC64),
                None => c::lzma_stream_decoder(stream, u64::MAX, 0),
            };
            assert_eq!(status, c::LZMA_OK);
            (stream.next_in, stream.avail_in) = (input.as_ptr(), input.len());
            (stream.next_out, stream.avail_out) = (output.as_mut_ptr(), output.len());
            assert_eq!(c::lzma_code(stream, c::LZMA_FINISH), c::LZMA_STREAM_END);
        }
        output.len() - stream.avail_out
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the stream is zeroed or was set up.
        unsafe { c::lzma_end(&mut *self.0) }
    }
}

fn liblzma(preset: Option<u32>) -> impl FnMut(&[u8], &mut [u8]) -> usize {
    let mut stream = Stream::new();
    move |input, output| stream.run(input, output, preset)
}

fn encode(preset: u8) -> Job {
    Job::new(format!("lzma encode {preset}"), Direction::Encode, |_| liblzma(None))
        .with(Role::Ours, "ours", move |_| {
            let (mut encoder, settings) = (zcodecs_lzma::Encoder::new(), Settings::new(preset).unwrap());
            move |input, output| encoder.compress(input, output, settings).unwrap()
        })
        .with(Role::Peer, "liblzma", move |_| liblzma(Some(preset.into())))
}

pub fn jobs() -> Vec<Job> {
    // Preset 6 is numcodecs' default.
    let decode = Job::new("lzma decode", Direction::Decode, |_| liblzma(Some(6)))
        .with(Role::Ours, "ours", |_| {
            let mut decoder = zcodecs_lzma::Decoder::new();
            move |input, output| decoder.decompress(input, output).unwrap()
        })
        .with(Role::Peer, "liblzma", |_| liblzma(None));
    vec![decode, encode(1), encode(6)]
}
