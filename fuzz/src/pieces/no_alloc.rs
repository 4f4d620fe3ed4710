//! The coders that need no allocator, in the least workspace that they state, against those that allocate.

use zcodecs::lz4::frame as lz4;
use zcodecs::snappy::frame as snappy;
use zcodecs::stream::{Checks, Decode, Encode, Fault, Flush, Progress};
use zcodecs::{deflate, zstd};

use super::coders::Stream;
use super::drive::Splits;
use super::{CHOICES_LEN, MAX_LEN, MAX_WINDOW, assert_same, checks, decode_whole, encode_with_flushes};
use crate::allocator::without_heap;
use crate::input::Input;
use crate::simd::Path;

/// A coder of which no call may allocate.
struct NoHeap<T>(T);

impl<D: Decode> Decode for NoHeap<D> {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Progress, Fault> {
        without_heap(|| self.0.decode(input, output))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        without_heap(|| self.0.finish())
    }

    fn reset(&mut self) {
        without_heap(|| self.0.reset());
    }

    fn checks(&mut self) -> &mut Checks {
        self.0.checks()
    }
}

impl<E: Encode> Encode for NoHeap<E> {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        without_heap(|| self.0.encode(input, output, flush))
    }

    fn reset(&mut self) {
        without_heap(|| self.0.reset());
    }
}

/// A workspace may have any content and alignment, and this byte picks both.
struct Memory(u8, Vec<u8>);

impl Memory {
    fn lend(&mut self, len: usize) -> &mut [u8] {
        let start = usize::from(self.0 % 8);
        self.1 = vec![self.0; start + len];
        &mut self.1[start..]
    }
}

/// The input is a format, the choices, and any bytes or a recipe for data.
pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let Some(format) = Stream::choose(&mut input) else { return };
    let mut choices = input.split(CHOICES_LEN);
    let (path, memory) = (Path::choose(choices.byte().into()), &mut Memory(choices.byte(), Vec::new()));
    path.run(|| match choices.below(8) {
        0 => compress(&format, &input.expand(14), memory),
        1 => encode(&format, &input.expand(15), Splits::choose(&mut choices), memory),
        2..5 => decompress(&format, input.0, choices.short(), memory),
        _ => decode(&format, input.0, choices, memory),
    });
}

fn decompress(format: &Stream, stream: &[u8], room: usize, memory: &mut Memory) {
    let expected = format.decompress(stream, room);
    // Half of the outputs have no room to spare.
    let output = &mut vec![0xa5; expected.as_ref().ok().filter(|_| room % 2 == 1).map_or(room, Vec::len)];
    let workspace = memory.lend(match format {
        Stream::Zstd(_) => zstd::decompress_workspace_len(),
        // With this much it takes its faster loops.
        Stream::Deflate(..) if room & 2 == 2 => 128 << 10,
        Stream::Deflate(..) => deflate::decompress_workspace_len(),
        Stream::Lz4(_) => lz4::decompress_workspace_len(),
        Stream::Snappy => snappy::decompress_workspace_len(),
        _ => return,
    });
    let len = without_heap(|| match *format {
        Stream::Zstd(_) => zstd::decompress_in(stream, output, workspace),
        Stream::Deflate(format, _) => deflate::decompress_in(stream, output, format, workspace),
        Stream::Lz4(_) => lz4::decompress_in(stream, output, workspace),
        _ => snappy::decompress_in(stream, output, workspace),
    });
    let is_same = len.ok().map(|len| &output[..len]) == expected.as_deref().ok();
    assert!(is_same, "{format:?}: {len:?}, and with a heap {:?}", expected.err());
}

fn decode(format: &Stream, stream: &[u8], mut choices: Input, memory: &mut Memory) {
    let (window, checks) = (1 << (9 + choices.below(10)), checks(MAX_WINDOW, MAX_LEN, choices.flag()));
    let len = match format {
        Stream::Zstd(_) => zstd::stream_decoder_workspace_len(window),
        Stream::Deflate(..) => deflate::stream_decoder_workspace_len(window),
        Stream::Lz4(_) => lz4::stream_decoder_workspace_len(window),
        Stream::Snappy => snappy::stream_decoder_workspace_len(window),
        _ => return,
    };
    let workspace = memory.lend(len);
    let decoder: Box<dyn Decode> = match *format {
        Stream::Zstd(_) => Box::new(zstd::StreamDecoder::new_in(workspace)),
        Stream::Deflate(format, _) => Box::new(deflate::StreamDecoder::new_in(format, workspace)),
        Stream::Lz4(_) => Box::new(lz4::StreamDecoder::new_in(workspace)),
        _ => Box::new(snappy::StreamDecoder::new_in(workspace)),
    };
    let found = decode_whole(&mut NoHeap(decoder), checks, stream, Splits::choose(&mut choices));
    let expected = decode_whole(&mut format.decoder(), checks, stream, Splits::NONE);
    match found.fault.and_then(|fault| fault.needed()).filter(|_| expected.fault.is_none()) {
        Some(needed) => {
            assert!(needed > len as u64, "{format:?}: it has {len} bytes, and asks for {needed}");
            assert!(expected.content.starts_with(&found.content), "{format:?}: the contents differ");
        }
        None => assert_same(&expected, &found, format),
    }
}

fn compress(format: &Stream, data: &[u8], memory: &mut Memory) {
    let (len, room) = match *format {
        Stream::Zstd(it) => (zstd::compress_workspace_len(it), zstd::max_compressed_len(data.len())),
        Stream::Deflate(_, it) => {
            (deflate::compress_workspace_len(it), deflate::max_compressed_len(data.len()))
        }
        Stream::Lz4(it) => (lz4::compress_workspace_len(it), lz4::max_compressed_len(data.len())),
        Stream::Snappy => (snappy::compress_workspace_len(), snappy::max_compressed_len(data.len())),
        _ => return,
    };
    let (workspace, stream) = (memory.lend(len), &mut vec![0xa5; room]);
    let len = without_heap(|| match *format {
        Stream::Zstd(settings) => zstd::compress_in(data, stream, settings, workspace),
        Stream::Deflate(_, settings) => deflate::compress_in(data, stream, settings, workspace),
        Stream::Lz4(settings) => lz4::compress_in(data, stream, settings, workspace),
        _ => snappy::compress_in(data, stream, workspace),
    });
    check_holds(format, &stream[..len.unwrap_or_else(|fault| panic!("{format:?}: {fault}"))], data);
}

fn encode(format: &Stream, data: &[u8], splits: Splits, memory: &mut Memory) {
    let encoder: Box<dyn Encode> = match *format {
        Stream::Zstd(it) => Box::new(
            zstd::StreamEncoder::new_in(it, memory.lend(zstd::stream_encoder_workspace_len(it))).unwrap(),
        ),
        Stream::Deflate(_, it) => {
            let workspace = memory.lend(deflate::stream_encoder_workspace_len(it));
            Box::new(deflate::StreamEncoder::new_in(it, workspace).unwrap())
        }
        Stream::Lz4(it) => Box::new(
            lz4::StreamEncoder::new_in(it, memory.lend(lz4::stream_encoder_workspace_len(it))).unwrap(),
        ),
        Stream::Snappy => {
            Box::new(snappy::StreamEncoder::new_in(memory.lend(snappy::stream_encoder_workspace_len())))
        }
        _ => return,
    };
    check_holds(format, &encode_with_flushes(&mut NoHeap(encoder), data, &[data.len() / 3], splits).0, data);
}

fn check_holds(format: &Stream, stream: &[u8], data: &[u8]) {
    assert!(format.decompress(stream, data.len()).unwrap() == data, "{format:?}: the data differs");
    let theirs = format.judge().expect("these formats have judges").decode(stream, data.len() + 1);
    assert!(theirs.as_deref() == Ok(data), "{format:?}: the judge differs: {:?}", theirs.err());
}
