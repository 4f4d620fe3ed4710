//! Our engines. There is no allocator, and a decoder links only if it cannot panic.
#![no_std]
#![no_main]

use core::hint::black_box;

use engines::{JOB, Job, PACKET_LEN, PAGE_LEN};
use zcodecs_deflate::{Decode, Format, Status, UseDictionary};
use {zcodecs_deflate as deflate, zcodecs_lz4 as lz4, zcodecs_snappy as snappy, zcodecs_zstd as zstd};

const WINDOW: usize = 32 << 10;
const SMALL_ZLIB: deflate::Settings = deflate::Settings::small(Format::Zlib);
const SMALL_ZSTD: zstd::Settings = zstd::Settings::new(1).with_budget(24 << 10);

/// The job and its workspace.
const CHOSEN: (Job, usize) = match JOB {
    b"nothing" => (|_, _, _| Some(0), 0),
    b"lz4" => (|i, o, w| lz4::decompress_in(i, o, w).ok(), lz4::decompress_workspace_len()),
    b"snappy" => (|i, o, w| snappy::decompress_in(i, o, w).ok(), snappy::decompress_workspace_len()),
    b"zlib" => {
        (|i, o, w| deflate::decompress_in(i, o, Format::Zlib, w).ok(), deflate::decompress_workspace_len())
    }
    b"zstd" => (|i, o, w| zstd::decompress_in(i, o, w).ok(), zstd::decompress_workspace_len()),
    b"lz4_stream" => (
        |i, o, w| stream(lz4::frame::StreamDecoder::new_in(w), i, o),
        lz4::frame::stream_decoder_workspace_len(usize::MAX),
    ),
    b"snappy_stream" => (
        |i, o, w| stream(snappy::frame::StreamDecoder::new_in(w), i, o),
        snappy::frame::stream_decoder_workspace_len(usize::MAX),
    ),
    b"zlib_stream" => (
        |i, o, w| stream(deflate::StreamDecoder::new_in(Format::Zlib, w), i, o),
        deflate::stream_decoder_workspace_len(WINDOW),
    ),
    b"zstd_stream" => {
        (|i, o, w| stream(zstd::StreamDecoder::new_in(w), i, o), zstd::stream_decoder_workspace_len(WINDOW))
    }
    b"lz4_encode" => (
        |i, o, w| lz4::compress_in(i, o, lz4::Mode::Small, w).ok(),
        lz4::compress_workspace_len(lz4::Mode::Small),
    ),
    b"zlib_encode" => (
        |i, o, w| deflate::compress_in(i, o, SMALL_ZLIB, w).ok(),
        deflate::compress_workspace_len(SMALL_ZLIB),
    ),
    b"zlib_stream_encode" => (
        |i, o, w| {
            let mut encoder = deflate::StreamEncoder::new_in(SMALL_ZLIB, w).ok()?;
            Some(deflate::Encode::encode(&mut encoder, i, o, deflate::Flush::Finish).ok()?.produced)
        },
        deflate::stream_encoder_workspace_len(SMALL_ZLIB),
    ),
    b"zstd_encode" => {
        (|i, o, w| zstd::compress_in(i, o, SMALL_ZSTD, w).ok(), zstd::compress_workspace_len(SMALL_ZSTD))
    }
    b"every_decoder" => (every_decoder, 0),
    b"can_panic" => (|input, _, _| Some(input[0].into()), 0),
    _ => panic!("no such job"),
};

fn stream(mut decoder: impl Decode, input: &[u8], output: &mut [u8]) -> Option<usize> {
    let (mut consumed, mut produced) = (0, 0);
    loop {
        let packet = input.get(consumed..input.len().min(consumed - consumed % PACKET_LEN + PACKET_LEN))?;
        let page = output.get_mut(produced..produced - produced % PAGE_LEN + PAGE_LEN)?;
        let progress = decoder.decode(packet, page).ok()?;
        (consumed, produced) = (consumed + progress.consumed, produced + progress.produced);
        if consumed == input.len() && progress.status != Status::NeedsOutput {
            return decoder.finish().ok().map(|()| produced);
        }
    }
}

/// Every call, with nothing known of the arguments or of a stream's state, and with the faults kept. It is never run.
fn every_decoder(input: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Option<usize> {
    let format = black_box(Format::Gzip);
    black_box(&lz4::decompress_in(input, output, workspace));
    black_box(&lz4::frame::decompress_in(input, output, workspace));
    black_box(&snappy::decompress_in(input, output, workspace));
    black_box(&snappy::frame::decompress_in(input, output, workspace));
    black_box(&deflate::decompress_in(input, output, format, workspace));
    black_box(&zstd::decompress_in(input, output, workspace));

    // A trait object that escapes keeps all its methods.
    let keep = |decoder: &mut dyn Decode| _ = black_box(decoder);
    let mut decoder = lz4::frame::StreamDecoder::new_in(&mut *workspace);
    decoder.use_dictionary(lz4::frame::Dictionary::from_static(black_box(&[])));
    keep(&mut decoder);
    let mut decoder = deflate::StreamDecoder::new_in(format, workspace);
    decoder.use_dictionary(deflate::Dictionary::from_static(black_box(&[])));
    keep(&mut decoder);
    keep(&mut snappy::frame::StreamDecoder::new_in(&mut *workspace));
    keep(&mut zstd::StreamDecoder::new_in(workspace));
    None
}

#[unsafe(no_mangle)]
extern "C" fn start() -> ! {
    engines::run(CHOSEN.0, CHOSEN.1, || 0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Nothing defines it.
        safe fn a_decoder_can_panic() -> !;
    }
    if const { matches!(JOB, [.., b'_', b'e', b'n', b'c', b'o', b'd', b'e']) } {
        engines::exit()
    } else {
        a_decoder_can_panic()
    }
}
