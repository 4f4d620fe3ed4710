//! The peers' streams, through the lowest interface that each has, and with a checksum of the content.

use flate2::{FlushCompress, FlushDecompress};
use harness::Coder;
use lz4_flex::frame::{BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use zstd::stream::raw::{self, CParameter, InBuffer, Operation, OutBuffer};

use crate::pieces::{read, run, write};

/// For the interface that flate2, bzip2 and liblzma share, which counts in totals.
macro_rules! by_totals {
    ($stream:ident, $input:ident, $output:ident, |$is_last:pat_param| $has_ended:expr) => {
        run($input, $output, |$input, $output, $is_last| {
            let before = ($stream.total_in(), $stream.total_out());
            let has_ended = $has_ended;
            (($stream.total_in() - before.0) as usize, ($stream.total_out() - before.1) as usize, has_ended)
        })
    };
}

pub fn gzip_encoder(level: u32) -> Coder {
    let mut stream = flate2::Compress::new_gzip(flate2::Compression::new(level), 15);
    Box::new(move |input, output| {
        stream.reset();
        by_totals!(stream, input, output, |is_last| {
            let flush = if is_last { FlushCompress::Finish } else { FlushCompress::None };
            stream.compress(input, output, flush).unwrap() == flate2::Status::StreamEnd
        })
    })
}

/// flate2 cannot reset a decoder of gzip.
pub fn gzip_decoder() -> Coder {
    Box::new(|input, output| {
        let mut stream = flate2::Decompress::new_gzip(15);
        by_totals!(stream, input, output, |_| {
            stream.decompress(input, output, FlushDecompress::None).unwrap() == flate2::Status::StreamEnd
        })
    })
}

pub fn zstd_encoder(level: i32) -> Coder {
    let mut stream = raw::Encoder::new(level).unwrap();
    stream.set_parameter(CParameter::ChecksumFlag(true)).unwrap();
    Box::new(move |input, output| {
        stream.reinit().unwrap();
        run(input, output, |input, output, _| {
            let (is_over, mut input, mut output) =
                (input.is_empty(), InBuffer::around(input), OutBuffer::around(output));
            let left =
                if is_over { stream.finish(&mut output, true) } else { stream.run(&mut input, &mut output) };
            (input.pos(), output.pos(), left.unwrap() == 0 && is_over)
        })
    })
}

pub fn zstd_decoder() -> Coder {
    let mut stream = raw::Decoder::new().unwrap();
    Box::new(move |input, output| {
        stream.reinit().unwrap();
        run(input, output, |input, output, _| {
            let status = stream.run_on_buffers(input, output).unwrap();
            (status.bytes_read, status.bytes_written, status.remaining == 0)
        })
    })
}

pub fn lz4_encoder() -> Coder {
    Box::new(|input, output| {
        let info = FrameInfo::new().block_size(BlockSize::Max64KB).content_checksum(true);
        output.len() - write(FrameEncoder::with_frame_info(info, output), input).finish().unwrap().len()
    })
}

pub fn lz4_decoder() -> Coder {
    Box::new(|input, output| read(FrameDecoder::new(input), output))
}

pub fn snappy_encoder() -> Coder {
    Box::new(|input, output| {
        output.len() - write(snap::write::FrameEncoder::new(output), input).into_inner().unwrap().len()
    })
}

pub fn snappy_decoder() -> Coder {
    Box::new(|input, output| read(snap::read::FrameDecoder::new(input), output))
}

pub fn bz2_encoder(level: u32) -> Coder {
    Box::new(move |input, output| {
        let mut stream = bzip2::Compress::new(bzip2::Compression::new(level), 0);
        by_totals!(stream, input, output, |is_last| {
            let action = if is_last { bzip2::Action::Finish } else { bzip2::Action::Run };
            stream.compress(input, output, action).unwrap() == bzip2::Status::StreamEnd
        })
    })
}

pub fn bz2_decoder() -> Coder {
    Box::new(|input, output| {
        let mut stream = bzip2::Decompress::new(false);
        by_totals!(stream, input, output, |_| stream.decompress(input, output).unwrap()
            == bzip2::Status::StreamEnd)
    })
}

/// Compresses with a preset, or decompresses without one.
pub fn xz(preset: Option<u32>) -> Coder {
    use liblzma::stream::{Action, Check, Status, Stream};
    Box::new(move |input, output| {
        let stream = match preset {
            Some(preset) => Stream::new_easy_encoder(preset, Check::Crc64),
            None => Stream::new_stream_decoder(u64::MAX, 0),
        };
        let mut stream = stream.unwrap();
        by_totals!(stream, input, output, |is_last| {
            let action = if is_last { Action::Finish } else { Action::Run };
            stream.process(input, output, action).unwrap() == Status::StreamEnd
        })
    })
}
