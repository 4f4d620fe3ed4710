//! imagecodecs' names for formats that numcodecs has too. Their settings are translated, with imagecodecs' defaults.
#![allow(dead_code, unused_imports, reason = "each reader belongs to a feature")]

use alloc::boxed::Box;

use crate::json::{Config, FromConfig, Member, Value, json, named};
use crate::{Codec, Registry};

/// The codec `C` under its last name, which is numcodecs'.
fn translated<C: FromConfig>(config: &Config<'_>, settings: Value) -> Option<Box<C>> {
    // A stream says all that decoding needs, so other settings, such as a number of threads, block no read.
    config.tolerate_unknown_keys();
    let entry = named(C::NAMES.last()?, Some(settings));
    config.as_member().accept(C::from_config(&entry, &Registry::new())).map(Box::new)
}

fn setting<'a>(config: &Config<'a>, key: &'static str) -> Member<'a> {
    config.member(key).encoder_only().nullable()
}

/// imagecodecs clamps a level to its range.
fn level(config: &Config<'_>, default: i32, least: i32, most: i32) -> i32 {
    setting(config, "level").integer(i32::MIN..=i32::MAX).unwrap_or(default).clamp(least, most)
}

/// The value of one of imagecodecs' enumerations, which it spells as a number or as a name in either case.
fn enumerated<T: Copy>(member: &Member<'_>, choices: &[(&str, u64, T)]) -> Option<T> {
    member.expect("one of imagecodecs' names for it", |value| {
        let is_named = |name: &str| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(name));
        choices.iter().find(|(name, number, _)| is_named(name) || value == number).map(|choice| choice.2)
    })
}

#[cfg(feature = "blosc")]
pub fn blosc(config: &Config<'_>) -> Option<Codec> {
    let mut number = 0..;
    let names = ["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"]
        .map(|name| (name, number.next().unwrap_or(0), name));
    let shuffles = [("noshuffle", 0, 0), ("shuffle", 1, 1), ("bitshuffle", 2, 2)];
    config.member("numthreads");
    let settings = json!({
        "cname": enumerated(&setting(config, "compressor"), &names).unwrap_or("blosclz"),
        "clevel": level(config, 9, 0, 9),
        "shuffle": enumerated(&setting(config, "shuffle"), &shuffles).unwrap_or(1),
        "typesize": setting(config, "typesize").integer(1..=usize::MAX),
        "blocksize": setting(config, "blocksize").integer(0..=i32::MAX).unwrap_or(0),
    });
    Some(Codec::Compressor(translated::<crate::blosc::BloscCodec>(config, settings)?))
}

#[cfg(feature = "bz2")]
pub fn bz2(config: &Config<'_>) -> Option<Codec> {
    Some(Codec::Compressor(translated::<crate::bz2::Bz2Codec>(
        config,
        json!({ "level": level(config, 9, 1, 9) }),
    )?))
}

#[cfg(feature = "deflate")]
pub fn zlib(config: &Config<'_>) -> Option<Codec> {
    // libdeflate's levels go up to 12, and -1 is zlib's default.
    let level = u8::try_from(level(config, 6, -1, 9)).unwrap_or(6);
    if config.member("raw").boolean() == Some(true) {
        return Some(Codec::Compressor(Box::new(
            config.as_member().accept(crate::deflate::RawDeflateCodec::new(level))?,
        )));
    }
    Some(Codec::Compressor(translated::<crate::deflate::ZlibCodec>(config, json!({ "level": level }))?))
}

#[cfg(feature = "lzma")]
pub fn lzma(config: &Config<'_>) -> Option<Codec> {
    let checks = [("none", 0, 0), ("crc32", 1, 1), ("crc64", 4, 4), ("sha256", 10, 10)];
    let check = enumerated(&setting(config, "check"), &checks).unwrap_or(-1);
    let settings = json!({ "preset": level(config, 6, 0, 9), "check": check });
    Some(Codec::Compressor(translated::<crate::lzma::LzmaCodec>(config, settings)?))
}

#[cfg(feature = "pcodec")]
pub fn pcodec(config: &Config<'_>) -> Option<Codec> {
    // The stream states its type and its length, which the chunk's are checked against.
    let _ = ["shape", "dtype"].map(|key| config.member(key));
    let mut settings = json!({ "level": level(config, 8, 0, 12) });
    if let Some(len @ 1..) = setting(config, "pagesize").integer(0..=u64::MAX) {
        settings["equal_pages_up_to"] = len.into();
    }
    Some(Codec::Serializer(translated::<crate::pcodec::PcodecCodec>(config, settings)?))
}

#[cfg(feature = "zfp")]
pub fn zfp(config: &Config<'_>) -> Option<Codec> {
    let _ =
        ["shape", "dtype", "strides", "execution", "chunksize", "numthreads"].map(|key| config.member(key));
    let header = config.member("header");
    if header.boolean() == Some(false) {
        header.refuse("is false, and only streams with a full header are supported");
        return None;
    }
    // An expert's parameters do not fit this metadata, so we write such an array without loss.
    let modes = [
        ("none", 0, None),
        ("expert", 1, None),
        ("fixed_rate", 2, Some((2, "rate"))),
        ("fixed_precision", 3, Some((3, "precision"))),
        ("fixed_accuracy", 4, Some((4, "tolerance"))),
        ("reversible", 5, None),
        ("rate", 2, Some((2, "rate"))),
        ("precision", 3, Some((3, "precision"))),
        ("accuracy", 4, Some((4, "tolerance"))),
    ];
    let settings =
        match (enumerated(&setting(config, "mode"), &modes).flatten(), setting(config, "level").float()) {
            (Some((3, key)), Some(planes)) => json!({ "mode": 3, key: planes.clamp(1.0, 64.0) as u8 }),
            (Some((mode, key)), Some(level)) => json!({ "mode": mode, key: level }),
            _ => json!({}),
        };
    Some(Codec::Serializer(translated::<crate::zfp::ZfpyCodec>(config, settings)?))
}

#[cfg(feature = "zstd")]
pub fn zstd(config: &Config<'_>) -> Option<Codec> {
    config.member("numthreads");
    Some(Codec::Compressor(translated::<crate::zstd::ZstdCodec>(
        config,
        json!({ "level": level(config, 3, 0, 22) }),
    )?))
}
