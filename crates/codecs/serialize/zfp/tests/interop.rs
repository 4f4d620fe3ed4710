//! Bit for bit with zfp-rs, in both directions.

use proptest::prelude::*;
use zcodecs_test_support::{Random, damaged, seeded};
use zcodecs_zfp::{Decoder, Encoder, ErrorKind, Mode, NumberType, Settings, compress, decompress};
use zfp_rs::{
    ZfpBitStream, ZfpConfig, ZfpDimensionality, ZfpField, ZfpFieldMut, ZfpHeaderMask, ZfpScalar,
    ZfpScalarType, ZfpStreamAlignment,
};

#[derive(Debug)]
struct Case {
    number_type: NumberType,
    shape: Vec<usize>,
    mode: Mode,
    header: bool,
    seed: u64,
}

fn any_case() -> impl Strategy<Value = Case> {
    use NumberType::*;
    let min_exponent = prop_oneof![Just(-1075), Just(-1074), -40..10];
    let expert = (1..200u32, 19..3000u32, 1..=64u32, min_exponent).prop_map(
        |(min_bits, max_bits, max_precision, min_exponent)| Mode::Expert {
            min_bits: min_bits.min(max_bits),
            max_bits,
            max_precision,
            min_exponent,
        },
    );
    let mode = prop_oneof![
        Just(Mode::Reversible),
        (0.25..40.0).prop_map(Mode::FixedRate),
        (0..70u32).prop_map(Mode::FixedPrecision),
        (-330..30).prop_map(|power| Mode::FixedAccuracy(10f64.powi(power))),
        (-8.0..3.0).prop_map(|power| Mode::FixedAccuracy(10f64.powf(power))),
        expert,
    ];
    let shape = (1..=4usize).prop_flat_map(|rank| vec![1..[200usize, 24, 12, 8][rank - 1]; rank]);
    (prop::sample::select(&[I32, I64, F32, F64]), shape, mode, any::<bool>(), any::<u64>())
        .prop_map(|(number_type, shape, mode, header, seed)| Case { number_type, shape, mode, header, seed })
}

impl Case {
    fn settings(&self) -> Settings {
        let settings = Settings::new(self.number_type, &self.shape, self.mode).unwrap();
        if self.header { settings.with_header().unwrap() } else { settings }
    }

    /// Waves, noise, spikes or steps, at any scale, with special values where the mode can hold them.
    fn array(&self) -> Vec<u8> {
        let mut random = Random(self.seed);
        let (style, size) = (random.below(5), self.number_type.size());
        let (lowest, range) = match (self.number_type, random.below(3)) {
            (NumberType::F32, 0) => (-150, 277),
            (NumberType::F64, 0) => (-1022, 2044),
            _ => (0, 8 * size - 2),
        };
        let scale = 2f64.powi(lowest + random.below(range) as i32);
        let has_specials = self.mode == Mode::Reversible && random.below(2) == 0;
        let element = |index: usize| {
            let noise = random.bits() as i64 as f64 / i64::MAX as f64;
            let value = scale
                * match style {
                    0 => (index as f64 / 9.0).sin(),
                    1 => noise,
                    2 if random.below(90) == 0 => noise,
                    2 => 0.0,
                    3 => noise * 0.5f64.powi(random.below(80) as i32),
                    _ => [0.5, -0.5][(index + index / 4) % 2],
                };
            let bits = match self.number_type {
                _ if has_specials && random.below(30) == 0 => {
                    [random.bits(), 1 << 63, u64::MAX, 0x7ff << 52, 0xff << 55][random.below(5)]
                        >> (64 - 8 * size)
                }
                NumberType::F32 => (value as f32).to_bits().into(),
                NumberType::F64 => value.to_bits(),
                _ => value as i64 as u64,
            };
            bits.to_le_bytes().into_iter().take(size)
        };
        (0..self.shape.iter().product()).flat_map(element).collect()
    }

    fn misses_tolerance(&self, array: &[u8], decoded: &[u8]) -> bool {
        let (Mode::FixedAccuracy(tolerance), size) = (self.mode, self.number_type.size()) else {
            return false;
        };
        array.chunks(size).zip(decoded.chunks(size)).any(|(a, b)| {
            macro_rules! load {
                ($type:ty) => {
                    [a, b].map(|bytes| <$type>::from_le_bytes(bytes.try_into().unwrap()))
                };
            }
            let distance = |[a, b]: [f64; 2]| (a - b).abs();
            tolerance
                < match self.number_type {
                    NumberType::I32 => distance(load!(i32).map(f64::from)),
                    NumberType::I64 => load!(i64)[0].abs_diff(load!(i64)[1]) as f64,
                    NumberType::F32 => distance(load!(f32).map(f64::from)),
                    _ => distance(load!(f64)),
                }
        })
    }

    /// The peer's stream, and what it decodes that to.
    fn peer(&self, array: &[u8]) -> (Vec<u8>, Vec<u8>) {
        match self.number_type {
            NumberType::I32 => self.peer_as(array, ZfpScalarType::I32, i32::from_le_bytes, i32::to_le_bytes),
            NumberType::I64 => self.peer_as(array, ZfpScalarType::I64, i64::from_le_bytes, i64::to_le_bytes),
            NumberType::F32 => self.peer_as(array, ZfpScalarType::F32, f32::from_le_bytes, f32::to_le_bytes),
            _ => self.peer_as(array, ZfpScalarType::F64, f64::from_le_bytes, f64::to_le_bytes),
        }
    }

    fn peer_as<T: ZfpScalar, const SIZE: usize>(
        &self,
        array: &[u8],
        scalar: ZfpScalarType,
        load: fn([u8; SIZE]) -> T,
        store: fn(T) -> [u8; SIZE],
    ) -> (Vec<u8>, Vec<u8>) {
        use ZfpDimensionality::*;
        let rank = [D1, D2, D3, D4][self.shape.len() - 1];
        let config = match self.mode {
            Mode::FixedRate(rate) => {
                ZfpConfig::fixed_rate(rate, scalar, rank, ZfpStreamAlignment::Unaligned).unwrap()
            }
            Mode::FixedPrecision(precision) => ZfpConfig::fixed_precision(precision),
            Mode::FixedAccuracy(tolerance) => ZfpConfig::fixed_accuracy(tolerance),
            Mode::Expert { min_bits, max_bits, max_precision, min_exponent } => {
                ZfpConfig::expert(min_bits, max_bits, max_precision, min_exponent).unwrap()
            }
            _ => ZfpConfig::reversible(),
        };
        let lengths: [usize; 4] =
            std::array::from_fn(|axis| self.shape.iter().rev().nth(axis).map_or(0, |&n| n));
        let mut numbers: Vec<T> = array.as_chunks().0.iter().copied().map(load).collect();
        let field = ZfpField::new(&numbers, lengths).unwrap();
        let mut stream = ZfpBitStream::new(config.maximum_size(scalar, lengths).unwrap()).unwrap();
        if self.header {
            stream.write_header(&config, &field.metadata(), ZfpHeaderMask::FULL).unwrap();
        }
        stream.compress(&config, &field).unwrap();
        let encoded =
            stream.as_bytes().as_chunks().0.iter().flat_map(|&word| u64::from_ne_bytes(word).to_le_bytes());
        let encoded = encoded.collect();
        stream.rewind();
        if self.header {
            stream.read_header(ZfpHeaderMask::FULL).unwrap();
        }
        stream.decompress(&config, &mut ZfpFieldMut::new(&mut numbers, lengths).unwrap()).unwrap();
        (encoded, numbers.into_iter().flat_map(store).collect())
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn streams_and_values_equal_the_peers(case in any_case()) {
        let (array, settings) = (case.array(), case.settings());
        let (stream, decoded) = case.peer(&array);
        match compress(&array, settings) {
            Ok(ours) => prop_assert!(ours == stream && !case.misses_tolerance(&array, &decoded)),
            // The values that fill up a block at an edge count too, and the peer does not show them.
            Err(_) if case.shape.iter().any(|len| len % 4 > 0) => prop_assert!(matches!(case.mode, Mode::FixedAccuracy(_))),
            Err(_) => prop_assert!(case.misses_tolerance(&array, &decoded)),
        }
        prop_assert!(decompress(&stream, settings, array.len()).unwrap() == decoded);
        prop_assert!(case.mode != Mode::Reversible || decoded == array);
    }

    #[test]
    fn the_output_may_fit_exactly_and_hold_anything(case in any_case()) {
        let (array, settings) = (case.array(), case.settings());
        let stream = case.peer(&array).0;
        prop_assume!(compress(&array, settings).is_ok());
        let mut output = vec![0xff; stream.len()];
        prop_assert_eq!(Encoder::new().compress(&array, &mut output, settings), Ok(stream.len()));
        prop_assert!(output == stream);
        let error = Encoder::new().compress(&array, &mut output[1..], settings).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
    }

    #[test]
    fn damage_gives_an_error_or_values_that_ignore_the_buffer(case in any_case(), seed: u64) {
        let (array, settings) = (case.array(), case.settings());
        let stream = case.peer(&array).0;
        let error = decompress(&stream[..stream.len() - 8], settings, array.len()).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::Truncated);

        let stream = damaged(&stream, seed);
        let [first, second] = [0, 0xff].map(|byte| {
            let mut output = vec![byte; array.len()];
            Decoder::new().decompress(&stream, &mut output, settings).map(|len| output[..len].to_vec())
        });
        prop_assert!(first == second);
    }
}
