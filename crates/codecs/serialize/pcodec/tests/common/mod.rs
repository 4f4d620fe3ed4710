//! Numbers of every type and kind of structure, and pco as their judge.
#![allow(dead_code, reason = "each test file uses a part")]

use half::f16;
use pco::data_types::Number;
use pco::{ChunkConfig, standalone};
use proptest::prelude::*;
use zcodecs_pcodec::NumberType::{self, *};
use zcodecs_test_support::Random;

pub const TYPES: [NumberType; 11] = [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64];
pub const STYLES: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    pub number_type: NumberType,
    pub style: usize,
    pub count: usize,
    pub seed: u64,
    /// Whether some numbers are extremes, NaNs or arbitrary bits.
    pub has_outliers: bool,
}

pub fn any_numbers() -> impl Strategy<Value = Numbers> {
    let count = prop_oneof![0..20usize, 250..270usize, 0..3000usize];
    (prop::sample::select(&TYPES), 0..STYLES, count, any::<u64>(), any::<bool>()).prop_map(
        |(number_type, style, count, seed, has_outliers)| Numbers {
            number_type,
            style,
            count,
            seed,
            has_outliers,
        },
    )
}

impl Numbers {
    pub fn is_float(&self) -> bool {
        matches!(self.number_type, F16 | F32 | F64)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (mut random, size) = (Random(self.seed), self.number_type.size());
        let palette: Vec<f64> = (0..37).map(|_| random.below(1 << 30) as f64 / 7.0).collect();
        let (mut walk, step) = (0.0, if self.is_float() { 0.017_453_292_5 } else { 77.0 });
        let scrambled = |key: usize| Random(self.seed ^ key as u64).below(1 << 30) as f64 / 7e4;
        let number = |index: usize| {
            let bell = (0..4).map(|_| random.below(1 << 30) as f64 / f64::from(1 << 29) - 1.0).sum::<f64>();
            walk += bell;
            let value = match self.style {
                0 => 42.0,
                1 => 30.0 * bell,
                2 => 10.0 * walk,
                3 => 1e4 * (index as f64 / 70.0).sin(),
                4 => (3000.0 * bell).round() / 100.0,
                5 => (200.0 * bell).round() * step,
                6 => f64::from((1e3 * bell) as f32),
                7 => palette[index % palette.len()],
                8 => palette[random.below(37).min(random.below(37))],
                9 if random.below(50) > 0 => 0.0,
                10 => scrambled(index / 4),
                11 => scrambled(index / 8) + scrambled(index / 8 + 1).round() * (index % 8) as f64,
                // The corners of a grid's cells, which each cell shares with its neighbours.
                12 => scrambled(index / 4 + [0, 1, 91, 90][index % 4]),
                _ => (8.0 * bell).exp(),
            };
            let bits = match self.number_type {
                _ if self.style == STYLES - 1 => random.bits(),
                _ if self.has_outliers && random.below(40) == 0 => {
                    let extremes =
                        [random.bits(), 0, 1 << 63, u64::MAX, u64::MAX >> 1, 0x7ff << 52, 0xff << 55];
                    extremes[random.below(7)] >> (64 - 8 * size)
                }
                F16 => f16::from_f64(value).to_bits().into(),
                F32 => (value as f32).to_bits().into(),
                F64 => value.to_bits(),
                _ => value as i64 as u64,
            };
            bits.to_le_bytes().into_iter().take(size)
        };
        (0..self.count).flat_map(number).collect()
    }
}

/// Calls a function with the Rust type's conversion of this name.
macro_rules! typed {
    ($number_type:expr, $function:ident($($argument:expr),*), $conversion:ident) => {
        match $number_type {
            I8 => $function($($argument,)* i8::$conversion),
            I16 => $function($($argument,)* i16::$conversion),
            I32 => $function($($argument,)* i32::$conversion),
            I64 => $function($($argument,)* i64::$conversion),
            U8 => $function($($argument,)* u8::$conversion),
            U16 => $function($($argument,)* u16::$conversion),
            U32 => $function($($argument,)* u32::$conversion),
            U64 => $function($($argument,)* u64::$conversion),
            F16 => $function($($argument,)* f16::$conversion),
            F32 => $function($($argument,)* f32::$conversion),
            _ => $function($($argument,)* f64::$conversion),
        }
    };
}

pub fn pco_compress(bytes: &[u8], number_type: NumberType, config: ChunkConfig) -> Vec<u8> {
    fn run<T: Number, const SIZE: usize>(
        bytes: &[u8],
        config: &ChunkConfig,
        load: fn([u8; SIZE]) -> T,
    ) -> Vec<u8> {
        let numbers: Vec<T> = bytes.as_chunks().0.iter().copied().map(load).collect();
        standalone::simple_compress(&numbers, config).unwrap()
    }
    typed!(number_type, run(bytes, &config.with_enable_8_bit(true)), from_le_bytes)
}

pub fn pco_decompress(stream: &[u8], number_type: NumberType) -> Vec<u8> {
    fn run<T: Number, const SIZE: usize>(stream: &[u8], store: fn(T) -> [u8; SIZE]) -> Vec<u8> {
        standalone::simple_decompress(stream).unwrap().into_iter().flat_map(store).collect()
    }
    typed!(number_type, run(stream), to_le_bytes)
}
