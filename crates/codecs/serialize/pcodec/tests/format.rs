//! Streams that today's pco reads but never writes, and broken ones, put together field by field.

mod common;

use common::{TYPES, pco_decompress};
use zcodecs_kernels::bits::{BitWriter, mask};
use zcodecs_pcodec::{DeltaSpec, ErrorKind, NumberType, Settings, compress, decompress};
use zcodecs_test_support::Random;

const MAGIC: (u64, u32) = (u32::from_le_bytes(*b"pco!") as u64, 32);
/// Stands for the zeros up to the next byte.
const PAD: (u64, u32) = (0, u32::MAX);

fn pack(fields: &[(u64, u32)]) -> Vec<u8> {
    let mut bytes = vec![0; 8 * fields.len()];
    let mut writer = BitWriter::new(&mut bytes);
    for &(value, bits) in fields {
        if (value, bits) == PAD { writer.align(8) } else { writer.write_wide(value & mask(bits), bits) }
    }
    let len = writer.written().unwrap();
    bytes[..len].to_vec()
}

/// A stream with two variables of one bin each, in any version, with deltas on both where it allows them.
fn unusual_stream(random: &mut Random, version: u64, code: u64, number_type: NumberType) -> Vec<u8> {
    let (bits, count) = (8 * number_type.size() as u32, 1 + random.below(900));
    let mut fields = match version {
        0 | 1 => vec![MAGIC, (version, 8)],
        2 | 3 => vec![MAGIC, (2, 8), (63, 6), (random.bits(), 64), PAD, (version, 8)],
        _ => vec![MAGIC, (3, 8), (0, 8), (0, 6), (0, 1), PAD, (4, 8), (random.bits(), 8)],
    };
    fields.extend([(code, 8), (count as u64 - 1, 24)]);
    // This is the rank of a small float, and a fine integer base.
    let base = 0xa1 << (bits - 8) | random.bits() & mask(bits - 8);
    let is_float = matches!(number_type, NumberType::F16 | NumberType::F32 | NumberType::F64);
    fields.extend([(1 + u64::from(is_float), 4), (base, bits)]);

    let (order, state_log, both) =
        (1 + random.below(7), random.below(6), version >= 3 && random.below(2) == 0);
    let has_lookbacks = version >= 3 && random.below(2) == 0;
    let state_len = if has_lookbacks { 1 << state_log } else { order };
    match (version, has_lookbacks) {
        (..3, _) => fields.push((order as u64, 3)),
        (_, false) => fields.extend([(1, 4), (order as u64, 3), (both.into(), 1)]),
        (_, true) => fields.extend([(2, 4), (8, 5), (state_log as u64, 4), (both.into(), 1)]),
    }
    // Each has its width, lower bound, offset bits, stored state, and count of values in batches.
    let mut variable = |state_len: usize| {
        (
            bits,
            random.bits(),
            random.below(bits as usize + 1) as u32,
            state_len,
            count.saturating_sub(state_len),
        )
    };
    let mut variables = vec![variable(state_len), variable(if both { state_len } else { 0 })];
    if has_lookbacks {
        variables.insert(0, (32, 1, 9, 0, count.saturating_sub(state_len)));
    }
    for &(bits, lower, offset_bits, ..) in &variables {
        fields.extend([(0, 4), (1, 15), (lower, bits), (offset_bits.into(), bits.ilog2() + 1)]);
    }
    fields.push(PAD);
    for &(bits, _, _, state_len, _) in &variables {
        fields.extend((0..state_len).map(|_| (random.bits(), bits)));
    }
    for start in (0..count).step_by(256) {
        for &(_, _, offset_bits, _, len) in &variables {
            fields.extend((start..len.min(start + 256)).map(|_| (random.bits(), offset_bits)));
        }
    }
    fields.extend([PAD, (0, 8)]);
    pack(&fields)
}

#[test]
fn old_versions_secondary_deltas_and_long_states_decode_as_in_pco() {
    let mut random = Random(5);
    for (number_type, code) in TYPES.into_iter().zip([11, 8, 3, 4, 10, 7, 1, 2, 9, 5, 6]) {
        // Version 0 has no mode with integer multiples.
        let oldest = u64::from(![9, 5, 6].contains(&code));
        for version in (oldest..=4).cycle().take(60) {
            let stream = unusual_stream(&mut random, version, code, number_type);
            let ours = decompress(&stream, number_type, 1 << 20).unwrap();
            assert!(ours == pco_decompress(&stream, number_type), "{number_type:?}, version {version}");
        }
    }
}

#[test]
fn broken_streams_name_their_cause() {
    let message = |model: &[(u64, u32)]| {
        let header = [MAGIC, (3, 8), (1, 8), (0, 8), (4, 8), (1, 8), (1, 8), (2, 24)];
        let stream = pack(&[&header, model, &[PAD, (0, 64), (0, 64)]].concat());
        decompress(&stream, NumberType::U32, 100).unwrap_err().to_string()
    };
    let one_bin = |lower| [(0, 4), (1, 15), (lower, 32), (0, 6)];
    assert_eq!(message(&[(9, 4)]), "pcodec: mode 9 is unknown (at byte 13)");
    for (model, cause) in [
        (vec![(2, 4)], "does not apply to U32"),
        (vec![(1, 4), (0, 32)], "multiples is zero"),
        (vec![(4, 4), (1 << 24, 25)], "ends too early"),
        ([&[(4, 4), (0, 25), PAD, (0, 4)][..], &one_bin(0)].concat(), "outside the dictionary"),
        (vec![(0, 4), (7, 4)], "delta encoding 7"),
        (vec![(0, 4), (2, 4), (31, 5)], "window of 2^32"),
        ([&[(0, 4), (2, 4), (1, 10)][..], &one_bin(5), &one_bin(0)].concat(), "outside its window"),
        (vec![(0, 4), (3, 4), (0, 5), (0, 64)], "could overflow"),
        (vec![(0, 8), (15, 4), (2, 15)], "2^15 states"),
        (vec![(0, 8), (2, 4), (2, 15)], "add up to 2"),
        (vec![(0, 8), (0, 4), (1, 15), (0, 32), (33, 6)], "has 33 bits"),
        (vec![(0, 8), (0, 19)], "no bins for 3 values"),
        ([&[(0, 8)][..], &one_bin(0)].concat(), "more bytes follow"),
    ] {
        assert!(message(&model).contains(cause), "{cause}: {}", message(&model));
    }
}

#[test]
fn versions_types_and_limits_are_checked() {
    let kind = |stream: &[u8], limit| decompress(stream, NumberType::U8, limit).unwrap_err().kind();
    assert_eq!(kind(b"pco!\x04", 9), ErrorKind::Unsupported);
    assert_eq!(kind(b"pco!\x03\0\0\x05\0\0", 9), ErrorKind::Unsupported);
    assert_eq!(kind(b"pco!\0\x0a\0\0\0\x01", 9), ErrorKind::Unsupported);
    assert_eq!(kind(b"zfp\x05", 9), ErrorKind::Corrupt);
    let zeros = |number_type| compress(&[0; 5000], number_type, Settings::default()).unwrap();
    assert_eq!(kind(&zeros(NumberType::U8), 4999), ErrorKind::Limit);
    assert_eq!(kind(&zeros(NumberType::I8), 5000), ErrorKind::Corrupt);

    let kind = |settings| compress(&[0; 3], NumberType::U16, settings).unwrap_err().kind();
    assert_eq!(kind(Settings::default()), ErrorKind::Usage);
    for settings in [
        Settings::new(13),
        Settings::default().with_page_len(0),
        Settings::default().with_delta(DeltaSpec::Consecutive(8)),
    ] {
        assert_eq!(settings.unwrap_err().kind(), ErrorKind::Config);
    }
}
