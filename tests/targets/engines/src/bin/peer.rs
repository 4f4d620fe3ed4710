//! The same jobs by other crates.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::boxed::Box;
use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use engines::{JOB, Job, PACKET_LEN, PAGE_LEN, SPARE};
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, TDEFLStatus};
use miniz_oxide::inflate::{self, stream::InflateState};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use ruzstd::encoding::CompressionLevel;
use ruzstd::io::Read;

const CHOSEN: Job = match JOB {
    b"nothing" => |_, _, _| Some(0),
    b"lz4" => |i, o, _| lz4_flex::block::decompress_into(i, o).ok(),
    b"zlib" => |i, o, _| inflate::decompress_slice_iter_to_slice(o, [i].into_iter(), true, false).ok(),
    b"zstd" => |i, o, _| FrameDecoder::new().decode_all(i, o).ok(),
    b"zlib_stream" => zlib_stream,
    b"zstd_stream" => zstd_stream,
    b"lz4_encode" => |i, o, _| lz4_flex::block::compress_into(i, o).ok(),
    b"zlib_encode" => zlib_encode,
    b"zstd_encode" => zstd_encode,
    _ => panic!("no such job"),
};

fn zlib_stream(input: &[u8], output: &mut [u8], _: &mut [u8]) -> Option<usize> {
    let mut state = InflateState::new_boxed(DataFormat::Zlib);
    let (mut consumed, mut produced) = (0, 0);
    loop {
        let packet = input.get(consumed..input.len().min(consumed - consumed % PACKET_LEN + PACKET_LEN))?;
        let page = output.get_mut(produced..produced - produced % PAGE_LEN + PAGE_LEN)?;
        let progress = inflate::stream::inflate(&mut state, packet, page, MZFlush::None);
        (consumed, produced) = (consumed + progress.bytes_consumed, produced + progress.bytes_written);
        if progress.status.ok()? == MZStatus::StreamEnd {
            return Some(produced);
        }
    }
}

/// It pulls its input, and so is spared the packets.
fn zstd_stream(input: &[u8], output: &mut [u8], _: &mut [u8]) -> Option<usize> {
    let (mut decoder, mut produced) = (StreamingDecoder::new(input).ok()?, 0);
    loop {
        match decoder.read(output.get_mut(produced..produced + PAGE_LEN)?).ok()? {
            0 => return Some(produced),
            len => produced += len,
        }
    }
}

fn zlib_encode(input: &[u8], output: &mut [u8], _: &mut [u8]) -> Option<usize> {
    let mut encoder = Box::<CompressorOxide>::default();
    encoder.set_format_and_level(DataFormat::Zlib, 1);
    let (status, _, len) =
        miniz_oxide::deflate::core::compress(&mut encoder, input, output, TDEFLFlush::Finish);
    (status == TDEFLStatus::Done).then_some(len)
}

fn zstd_encode(input: &[u8], output: &mut [u8], _: &mut [u8]) -> Option<usize> {
    let (len, mut rest) = (output.len(), output);
    ruzstd::encoding::compress(input, &mut rest, CompressionLevel::Fastest);
    Some(len - rest.len())
}

/// Never reuses memory, so that it costs a peer next to no code or time. The peak counts only what is live.
struct Bump {
    end: AtomicUsize,
    live: AtomicUsize,
    peak: AtomicUsize,
}

#[global_allocator]
static HEAP: Bump =
    Bump { end: AtomicUsize::new(SPARE), live: AtomicUsize::new(0), peak: AtomicUsize::new(0) };

// SAFETY: blocks never overlap, and one past the end of RAM faults.
unsafe impl GlobalAlloc for Bump {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let start = (self.end.load(Relaxed) + layout.align() - 1) & !(layout.align() - 1);
        self.end.store(start + layout.size(), Relaxed);
        self.live.store(self.live.load(Relaxed) + layout.size(), Relaxed);
        self.peak.store(self.peak.load(Relaxed).max(self.live.load(Relaxed)), Relaxed);
        start as *mut u8
    }

    unsafe fn dealloc(&self, _: *mut u8, layout: Layout) {
        self.live.store(self.live.load(Relaxed) - layout.size(), Relaxed);
    }
}

#[unsafe(no_mangle)]
extern "C" fn start() -> ! {
    engines::run(CHOSEN, 0, || HEAP.peak.load(Relaxed))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    engines::exit()
}
