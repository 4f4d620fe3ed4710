//! Every compressor's crate behind one interface, with settings that the fuzzer chooses.

use std::sync::LazyLock;

use judges::{Judge, Number, ZfpConfig, ZfpDimensionality, ZfpLayout, ZfpScalarType, ZfpStreamAlignment};
use zcodecs::{
    BytesToBytesCodec, Result, Scratch, blosc, blosclz, bz2, deflate, lz4, lzma, pcodec, snappy, zfp, zstd,
};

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
    Blosclz(u8),
    Blosc(blosc::Settings),
    Bz2(u8),
    Lzma(lzma::Settings, Option<Judge>),
    Pcodec(pcodec::NumberType, pcodec::Settings, Judge),
    Zfp {
        settings: zfp::Settings,
        is_lossless: bool,
        judge: Option<Judge>,
    },
}

pub fn zstd_settings(input: &mut Input) -> zstd::Settings {
    let level = if input.flag() { input.below(31) as i32 - 8 } else { input.below(5) as i32 };
    zstd::Settings::new(level).with_checksum(input.flag()).with_ldm(input.below(4) == 3)
}

fn blosc_settings(input: &mut Input) -> Result<blosc::Settings> {
    use blosc::{Compressor::*, Shuffle};
    let compressor = input.pick(&[Blosclz, Lz4, Lz4hc, Snappy, Zlib, Zstd]);
    let shuffle = input.pick(&[Shuffle::None, Shuffle::Bytes, Shuffle::Bits]);
    let item_size = if input.flag() { 1 << input.below(5) } else { input.magnitude(9) };
    let settings = blosc::Settings::new(compressor, input.below(10) as u8)?;
    Ok(settings.with_shuffle(shuffle, item_size).with_block_size(input.magnitude(16) - 1))
}

fn lzma_settings(input: &mut Input) -> Result<Settings> {
    use lzma::{Check, Filter, Format::*};
    let xz = Xz(input.pick(&[Check::None, Check::Crc32, Check::Crc64, Check::Sha256]));
    let (format, lc) = (input.pick(&[xz, Alone, RawLzma1, RawLzma2]), input.below(5));
    let settings = lzma::Settings::new(input.below(10) as u8)?
        .with_format(format)
        .with_dictionary_size(4096 << input.below(8))?;
    let (lp, pb) = (input.below(5 - lc), input.below(5));
    let settings = settings
        .with_context_bits(lc, lp, pb)?
        .with_nice_len(2 + input.short() as u32 % 272)?
        .with_mode(input.pick(&[lzma::Mode::Fast, lzma::Mode::Normal]))
        .with_depth(input.below(8));
    let filter = match input.below(4) {
        2 if format != Alone => Some(Filter::Delta { distance: 1 + input.below(256) }),
        3 if format != Alone => {
            use Filter::*;
            let start_offset = input.below(256) << 24;
            Some(input.pick(&[
                X86 { start_offset },
                PowerPc { start_offset },
                Ia64 { start_offset },
                Arm { start_offset },
                ArmThumb { start_offset },
                Sparc { start_offset },
                Arm64 { start_offset },
                RiscV { start_offset },
            ]))
        }
        _ => None,
    };
    let judge = match (format, filter) {
        (Xz(_), _) => Some(Judge::Xz),
        (Alone, _) => Some(Judge::LzmaAlone),
        (RawLzma1, None) => Some(Judge::Lzma1 { lc, lp, pb }),
        (RawLzma2, None) => Some(Judge::Lzma2),
        _ => None,
    };
    Ok(Settings::Lzma(filter.map_or(Ok(settings), |filter| settings.with_filter(filter))?, judge))
}

fn pcodec_settings(input: &mut Input) -> Result<Settings> {
    use pcodec::{DeltaSpec, ModeSpec, NumberType::*};
    let consecutive = DeltaSpec::Consecutive(input.below(8));
    let settings = pcodec::Settings::new(input.below(13) as u8)?
        .with_mode(input.pick(&[ModeSpec::Auto, ModeSpec::Auto, ModeSpec::Classic]))
        .with_delta(input.pick(&[DeltaSpec::Auto, DeltaSpec::Lookback, consecutive]))?;
    let settings = if input.below(4) == 3 { settings.with_page_len(input.magnitude(12))? } else { settings };
    macro_rules! with_judges {
        ($($name:ident)+) => { [$(($name, Judge::Pco(Number::$name))),+] };
    }
    let (number_type, judge) = input.pick(&with_judges!(I8 I16 I32 I64 U8 U16 U32 U64 F16 F32 F64));
    Ok(Settings::Pcodec(number_type, settings, judge))
}

/// zfp-rs has only the four types that a stream stores.
fn zfp_judge(settings: &zfp::Settings, mode: zfp::Mode, has_header: bool) -> Option<Judge> {
    use {ZfpDimensionality::*, zfp::Mode, zfp::NumberType::*};
    let scalar = match settings.number_type() {
        I32 => ZfpScalarType::I32,
        I64 => ZfpScalarType::I64,
        F32 => ZfpScalarType::F32,
        F64 => ZfpScalarType::F64,
        _ => return None,
    };
    if let Mode::Expert { max_bits: ..judges::ZFP_MAX_PREAMBLE_BITS, .. } = mode {
        return None;
    }
    if has_header {
        return Some(Judge::Zfp(scalar, ZfpLayout::InHeader));
    }
    let (shape, rank) = (settings.shape(), [D1, D2, D3, D4][settings.shape().len() - 1]);
    let config = match mode {
        Mode::FixedRate(rate) => {
            ZfpConfig::fixed_rate(rate, scalar, rank, ZfpStreamAlignment::Unaligned).ok()?
        }
        Mode::FixedPrecision(precision) => ZfpConfig::fixed_precision(precision),
        Mode::FixedAccuracy(tolerance) => ZfpConfig::fixed_accuracy(tolerance),
        Mode::Expert { min_bits, max_bits, max_precision, min_exponent } => {
            ZfpConfig::expert(min_bits, max_bits, max_precision, min_exponent).ok()?
        }
        _ => ZfpConfig::reversible(),
    };
    let lengths = std::array::from_fn(|axis| shape.iter().rev().nth(axis).copied().unwrap_or(0));
    Some(Judge::Zfp(scalar, ZfpLayout::Given(lengths, config)))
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
    let settings = if has_header { settings.with_header()? } else { settings };
    Ok(Settings::Zfp { settings, is_lossless: kind == 0, judge: zfp_judge(&settings, mode, has_header) })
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
                    if input.flag() { settings.with_window_log(10 + input.below(21))? } else { settings };
                Self::Zstd(settings, input.below(4) == 3)
            }
            Format::Deflate => Self::Deflate(input.pick(&[Raw, Zlib, Gzip]), input.below(10) as u8),
            Format::Lz4 if input.flag() => Self::Lz4(lz4::Mode::High(1 + input.below(12) as u8)),
            Format::Lz4 => Self::Lz4(lz4::Mode::Fast(input.magnitude(17) as i32)),
            Format::Snappy => Self::Snappy,
            Format::Blosclz => Self::Blosclz(1 + input.below(9) as u8),
            Format::Blosc => Self::Blosc(blosc_settings(input)?),
            Format::Bz2 => Self::Bz2(1 + input.below(9) as u8),
            Format::Lzma => lzma_settings(input)?,
            Format::Pcodec => pcodec_settings(input)?,
            Format::Zfp => zfp_settings(input)?,
        })
    }

    /// The independent implementation that reads these streams.
    pub fn judge(&self) -> Option<Judge> {
        match *self {
            Self::Zstd(_, false) => Some(Judge::Zstd),
            Self::Deflate(deflate::Format::Raw, _) => Some(Judge::Deflate),
            Self::Deflate(deflate::Format::Zlib, _) => Some(Judge::Zlib),
            Self::Lz4(_) => Some(Judge::Lz4),
            Self::Snappy => Some(Judge::Snappy),
            Self::Bz2(_) => Some(Judge::Bz2),
            Self::Pcodec(.., judge) => Some(judge),
            Self::Lzma(_, judge) | Self::Zfp { judge, .. } => judge,
            _ => None,
        }
    }

    /// Gives `data` a length that the format takes.
    pub fn fit(&self, mut data: Vec<u8>) -> Vec<u8> {
        let len = match self {
            Self::Pcodec(number_type, ..) => data.len().next_multiple_of(number_type.size()),
            Self::Zfp { settings, .. } => {
                settings.shape().iter().product::<usize>() * settings.number_type().size()
            }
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
            Self::Lzma(settings, _) => settings.max_compressed_len(len),
            Self::Pcodec(number_type, settings, _) => {
                pcodec::max_compressed_len(len, *number_type, *settings)
            }
            Self::Zfp { settings, .. } => zfp::max_compressed_len(*settings),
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
            Self::Lzma(settings, _) => lzma::decompress_as(data, *settings, limit),
            Self::Pcodec(number_type, ..) => pcodec::decompress(data, *number_type, limit),
            Self::Zfp { settings, .. } => zfp::decompress(data, *settings, limit),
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
    /// Only as a codec can blosc be told to skip the checksums inside its blocks.
    blosc_scratch: Scratch,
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
            Settings::Lzma(lzma, _) => self.lzma.0.compress(data, output, *lzma),
            Settings::Pcodec(number, pcodec, _) => self.pcodec.0.compress(data, output, *number, *pcodec),
            Settings::Zfp { settings, .. } => self.zfp.0.compress(data, output, *settings),
        }
    }

    /// Decodes with checksums off, so that damage reaches the code behind them.
    pub fn decompress(&mut self, settings: &Settings, data: &[u8], output: &mut [u8]) -> Result<usize> {
        match settings {
            Settings::Zstd(_, true) => {
                self.zstd.1.validate_checksums(false).decompress_with_dictionary(data, output, &DICTIONARY)
            }
            Settings::Zstd(_, false) => self.zstd.1.validate_checksums(false).decompress(data, output),
            Settings::Deflate(format, _) => {
                self.deflate.1.validate_checksums(false).decompress(data, output, *format)
            }
            Settings::Lz4(_) => self.lz4.1.decompress(data, output),
            Settings::Snappy => self.snappy.1.decompress(data, output),
            Settings::Blosclz(_) => self.blosclz.1.decompress(data, output),
            Settings::Blosc(_) => {
                self.blosc_scratch.options_mut().validate_checksums = false;
                let codec =
                    blosc::BloscCodec::new(blosc::Compressor::Lz4, 1, blosc::Shuffle::None, None, None)?;
                codec.decode_into(data, output, &mut self.blosc_scratch)
            }
            Settings::Bz2(_) => self.bz2.1.validate_checksums(false).decompress(data, output),
            Settings::Lzma(lzma, _) => {
                self.lzma.1.validate_checksums(false).decompress_as(data, output, *lzma)
            }
            Settings::Pcodec(number, ..) => self.pcodec.1.decompress(data, output, *number),
            Settings::Zfp { settings, .. } => self.zfp.1.decompress(data, output, *settings),
        }
    }
}
