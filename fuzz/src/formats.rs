//! Every compressor's crate behind one interface, with settings that the fuzzer chooses.

use std::sync::LazyLock;

use zcodecs::{Result, blosc, blosclz, bz2, deflate, lz4, lzma, pcodec, snappy, zfp, zstd};

use crate::input::{Input, Random};

/// A compressor's crate.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    Zstd,
    Deflate,
    Lz4,
    Snappy,
    Blosclz,
    Blosc,
    Bz2,
    Lzma,
    Pcodec,
    Zfp,
}

pub const FORMATS: [Format; 10] = {
    use Format::*;
    [Zstd, Deflate, Lz4, Snappy, Blosclz, Blosc, Bz2, Lzma, Pcodec, Zfp]
};

/// The bytes of input that choose the settings.
pub const SETTINGS_LEN: usize = 16;

static DICTIONARY: LazyLock<zstd::Dictionary> =
    LazyLock::new(|| zstd::Dictionary::raw(&Input(&Random(1).bytes(400)).expand(12)).unwrap());

#[derive(Debug)]
pub enum Settings {
    /// With whether there is a dictionary.
    Zstd(zstd::Settings, bool),
    Deflate(deflate::Format, u8),
    Lz4(lz4::Mode),
    Snappy,
    Blosclz(i32),
    Blosc(blosc::Settings),
    Bz2(u32),
    Lzma(lzma::Settings),
    Pcodec(pcodec::NumberType, pcodec::Settings),
    /// With whether the mode is lossless.
    Zfp(zfp::Settings, bool),
}

pub fn zstd_settings(input: &mut Input) -> zstd::Settings {
    let level = if input.flag() { input.below(31) as i32 - 8 } else { input.below(5) as i32 };
    zstd::Settings::new(level).checksum(input.flag()).ldm(input.below(4) == 3)
}

fn blosc_settings(input: &mut Input) -> Result<blosc::Settings> {
    use blosc::{Compressor::*, Shuffle};
    let compressor = input.pick(&[Blosclz, Lz4, Lz4hc, Snappy, Zlib, Zstd]);
    let shuffle = input.pick(&[Shuffle::None, Shuffle::Bytes, Shuffle::Bits]);
    let item_size = if input.flag() { 1 << input.below(5) } else { input.magnitude(9) };
    let settings = blosc::Settings::new(compressor, input.below(10) as u8)?;
    Ok(settings.with_shuffle(shuffle, item_size).with_block_size(input.magnitude(16) - 1))
}

fn lzma_settings(input: &mut Input) -> Result<lzma::Settings> {
    use lzma::{Check, Filter, Format::*};
    let xz = Xz(input.pick(&[Check::None, Check::Crc32, Check::Crc64, Check::Sha256]));
    let (format, lc) = (input.pick(&[xz, Alone, RawLzma1, RawLzma2]), input.below(5));
    let settings = lzma::Settings::preset(input.below(10))?
        .with_format(format)
        .with_dictionary_size(4096 << input.below(8))?
        .with_context_bits(lc, input.below(5 - lc), input.below(5))?
        .with_nice_len(2 + input.short() as u32 % 272)?
        .with_mode(input.pick(&[lzma::Mode::Fast, lzma::Mode::Normal]))
        .with_depth(input.below(8));
    match input.below(4) {
        2 if format != Alone => settings.with_filter(Filter::Delta { distance: 1 + input.below(256) }),
        3 if format != Alone => settings.with_filter(Filter::X86 { start_offset: input.below(256) << 24 }),
        _ => Ok(settings),
    }
}

fn pcodec_settings(input: &mut Input) -> Settings {
    use pcodec::{DeltaSpec, ModeSpec, NumberType::*};
    let consecutive = DeltaSpec::Consecutive(input.below(8));
    let settings = pcodec::Settings::new(input.below(13))
        .mode(input.pick(&[ModeSpec::Auto, ModeSpec::Auto, ModeSpec::Classic]))
        .delta(input.pick(&[DeltaSpec::Auto, DeltaSpec::Lookback, consecutive]));
    let settings = if input.below(4) == 3 { settings.page_len(input.magnitude(12)) } else { settings };
    Settings::Pcodec(input.pick(&[I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]), settings)
}

fn zfp_settings(input: &mut Input) -> Result<Settings> {
    use zfp::{Mode, NumberType::*};
    let number_type = input.pick(&[I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64]);
    let rank = 1 + input.below(4);
    let shape: Vec<_> = (0..rank).map(|_| 1 + input.index(24 / rank as usize)).collect();
    let (has_header, kind) = (input.flag(), input.below(5));
    let mode = match kind {
        0 => Mode::Reversible,
        1 => Mode::FixedRate(f64::from(input.byte()) / 4.0),
        2 => Mode::FixedPrecision(input.below(66)),
        3 => Mode::FixedAccuracy(2f64.powi(input.byte() as i8 as i32 * input.pick(&[1, 8]))),
        _ => {
            let min_bits = input.magnitude(10) as u32 - 1;
            Mode::Expert {
                min_bits,
                max_bits: min_bits + (input.below(256) << input.below(8)),
                max_precision: 1 + input.below(64),
                min_exponent: input.short() as i32 % 2200 - 1100,
            }
        }
    };
    let settings = zfp::Settings::new(number_type, &shape, mode)?;
    Ok(Settings::Zfp(if has_header { settings.with_header()? } else { settings }, kind == 0))
}

impl Settings {
    /// Reads [`SETTINGS_LEN`] bytes. An error is the crate's refusal of what they choose.
    pub fn choose(format: Format, input: &mut Input) -> Result<Self> {
        use deflate::Format::{Gzip, Raw, Zlib};
        let input = &mut input.split(SETTINGS_LEN);
        Ok(match format {
            Format::Zstd => {
                let settings = zstd_settings(input);
                let settings =
                    if input.flag() { settings.window_log(10 + input.below(21)) } else { settings };
                Self::Zstd(settings, input.below(4) == 3)
            }
            Format::Deflate => Self::Deflate(input.pick(&[Raw, Zlib, Gzip]), input.below(10) as u8),
            Format::Lz4 if input.flag() => Self::Lz4(lz4::Mode::High(1 + input.below(12) as i32)),
            Format::Lz4 => Self::Lz4(lz4::Mode::Fast(input.magnitude(17) as i32)),
            Format::Snappy => Self::Snappy,
            Format::Blosclz => Self::Blosclz(1 + input.below(9) as i32),
            Format::Blosc => Self::Blosc(blosc_settings(input)?),
            Format::Bz2 => Self::Bz2(1 + input.below(9)),
            Format::Lzma => Self::Lzma(lzma_settings(input)?),
            Format::Pcodec => pcodec_settings(input),
            Format::Zfp => zfp_settings(input)?,
        })
    }

    /// Gives `data` a length that the format takes.
    pub fn fit(&self, mut data: Vec<u8>) -> Vec<u8> {
        let len = match self {
            Self::Pcodec(number_type, _) => data.len().next_multiple_of(number_type.size()),
            Self::Zfp(zfp, _) => zfp.shape().iter().product::<usize>() * zfp.number_type().size(),
            _ => data.len(),
        };
        data.resize(len, 0);
        data
    }

    pub fn max_compressed_len(&self, len: usize) -> usize {
        match self {
            Self::Zstd(..) => zstd::max_compressed_len(len),
            Self::Deflate(..) => deflate::max_compressed_len(len),
            Self::Lz4(_) => lz4::max_compressed_len(len),
            Self::Snappy => snappy::max_compressed_len(len),
            Self::Blosclz(_) => blosclz::max_compressed_len(len),
            Self::Blosc(_) => blosc::max_compressed_len(len),
            Self::Bz2(_) => bz2::max_compressed_len(len),
            Self::Lzma(settings) => settings.max_compressed_len(len),
            Self::Pcodec(number_type, settings) => pcodec::max_compressed_len(len, *number_type, *settings),
            Self::Zfp(settings, _) => zfp::max_compressed_len(settings),
        }
    }

    /// The crate's function that allocates its output. It verifies checksums, and knows no dictionary.
    pub fn decompress_to_vec(&self, data: &[u8], limit: usize) -> Result<Vec<u8>> {
        match self {
            Self::Zstd(..) => zstd::decompress(data, limit),
            Self::Deflate(format, _) => deflate::decompress(data, *format, limit),
            Self::Lz4(_) => lz4::decompress(data, limit),
            Self::Snappy => snappy::decompress(data, limit),
            Self::Blosclz(_) => blosclz::decompress(data, limit),
            Self::Blosc(_) => blosc::decompress(data, limit),
            Self::Bz2(_) => bz2::decompress(data, limit),
            Self::Lzma(settings) => lzma::decompress_as(data, limit, settings),
            Self::Pcodec(number_type, _) => pcodec::decompress(data, *number_type, limit),
            Self::Zfp(settings, _) => zfp::decompress(data, settings, limit),
        }
    }
}

/// Each format's encoder and decoder.
#[derive(Default)]
pub struct Coders {
    zstd: (zstd::Encoder, zstd::Decoder),
    deflate: (deflate::Encoder, deflate::Decoder),
    lz4: (lz4::Encoder, lz4::Decoder),
    snappy: (snappy::Encoder, snappy::Decoder),
    blosclz: (blosclz::Encoder, blosclz::Decoder),
    pub blosc: (blosc::Encoder, blosc::Decoder),
    bz2: (bz2::Encoder, bz2::Decoder),
    lzma: (lzma::Encoder, lzma::Decoder),
    pcodec: (pcodec::Encoder, pcodec::Decoder),
    zfp: (zfp::Encoder, zfp::Decoder),
}

impl Coders {
    pub fn compress(&mut self, settings: &Settings, data: &[u8], output: &mut [u8]) -> Result<usize> {
        match settings {
            Settings::Zstd(zstd, true) => {
                self.zstd.0.compress_with_dictionary(data, output, *zstd, &DICTIONARY)
            }
            Settings::Zstd(zstd, false) => self.zstd.0.compress(data, output, *zstd),
            Settings::Deflate(format, level) => self.deflate.0.compress(data, output, *format, *level),
            Settings::Lz4(mode) => self.lz4.0.compress(data, output, *mode),
            Settings::Snappy => self.snappy.0.compress(data, output),
            Settings::Blosclz(level) => self.blosclz.0.compress(data, output, *level),
            Settings::Blosc(blosc) => self.blosc.0.compress(data, output, *blosc),
            Settings::Bz2(level) => self.bz2.0.compress(data, output, *level),
            Settings::Lzma(lzma) => self.lzma.0.compress(data, output, lzma),
            Settings::Pcodec(number, pcodec) => self.pcodec.0.compress(data, output, *number, *pcodec),
            Settings::Zfp(zfp, _) => self.zfp.0.compress(data, output, zfp),
        }
    }

    /// Decodes with checksums off, so that damage reaches the code behind them.
    pub fn decompress(&mut self, settings: &Settings, data: &[u8], output: &mut [u8]) -> Result<usize> {
        match settings {
            Settings::Zstd(_, true) => {
                self.zstd.1.verify_checksums(false).decompress_with_dictionary(data, output, &DICTIONARY)
            }
            Settings::Zstd(_, false) => self.zstd.1.verify_checksums(false).decompress(data, output),
            Settings::Deflate(format, _) => {
                self.deflate.1.verify_checksums(false).decompress(data, output, *format)
            }
            Settings::Lz4(_) => self.lz4.1.decompress(data, output),
            Settings::Snappy => self.snappy.1.decompress(data, output),
            Settings::Blosclz(_) => self.blosclz.1.decompress(data, output),
            Settings::Blosc(_) => self.blosc.1.decompress(data, output),
            Settings::Bz2(_) => self.bz2.1.verify_checksums(false).decompress(data, output),
            Settings::Lzma(lzma) => self.lzma.1.verify_checksums(false).decompress_as(data, output, lzma),
            Settings::Pcodec(number, _) => self.pcodec.1.decompress(data, output, *number),
            Settings::Zfp(zfp, _) => self.zfp.1.decompress(data, output, zfp),
        }
    }
}
