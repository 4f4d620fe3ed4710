//! Making our codecs from the metadata that zarrs has read.

use std::sync::{Arc, LazyLock, Once, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use zarrs::array::codec::api::{
    CodecPluginV2, CodecRuntimePluginV2, CodecRuntimePluginV3, register_codec_v2, register_codec_v3,
};
use zarrs::array::{Codec, CodecTraitsV2};
use zarrs::metadata::{v2::MetadataV2, v3::MetadataV3};
use zarrs::plugin::{ExtensionAliases, ExtensionAliasesConfig, PluginCreateError, ZarrVersion, ZarrVersion2};
use zcodecs::json::{Strictness, Value, json};

use crate::compressor::Compressor;
use crate::metadata::{REGISTRY, v2_id};
use crate::predictor::Predictor;
use crate::serializer::Serializer;

// By v2 id. The registry has more codecs, such as `bytes`, which are left to zarrs.
#[rustfmt::skip]
const COMPRESSORS: [&str; 26] = [
    "blosc", "zstd", "gzip", "zlib", "bz2", "lz4", "lzma", "shuffle",
    "adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3", "base64", "bshuf",
    "imagecodecs_aec", "imagecodecs_bitshuffle", "imagecodecs_deflate", "imagecodecs_lz4", "imagecodecs_lz4f",
    "imagecodecs_lz4h5", "imagecodecs_lzf", "imagecodecs_lzw", "imagecodecs_packbits", "imagecodecs_snappy",
    "imagecodecs_szip",
];
const SERIALIZERS: [&str; 6] =
    ["pcodec", "zfp", "zfpy", "n5_default", "ChunkyCodec", "virtual_tiff.ChunkyCodec"];
const PREDICTORS: [&str; 4] = [
    "imagecodecs_delta",
    "imagecodecs_floatpred",
    "HorizontalDeltaCodec",
    "virtual_tiff.HorizontalDeltaCodec",
];

static REGISTERED: Once = Once::new();

/// Has zarrs use these codecs in the Zarr v3 and v2 arrays that it opens from now on. Later calls do nothing.
pub fn register() {
    REGISTERED.call_once(|| {
        register_codec_v3(CodecRuntimePluginV3::new(
            |name| is_ours(&json!({ "name": name })),
            |metadata: &MetadataV3| create(&json!(metadata), ZarrVersion::V3),
        ));
        register_codec_v2(CodecRuntimePluginV2::new(|id| is_ours(&json!({ "id": id })), V2Plugin::create));
    });
}

/// The id that an entry with no settings stands for. The registry knows other writers' names too.
fn id_of(entry: &Value) -> Option<&'static str> {
    let codec = REGISTRY.codec(entry, Strictness::Tolerant);
    codec.map_or_else(|error| error.codec(), |codec| Some(codec.as_named().name())).map(v2_id)
}

fn is_ours(entry: &Value) -> bool {
    id_of(entry)
        .is_some_and(|id| [&COMPRESSORS[..], &SERIALIZERS, &PREDICTORS].iter().any(|ids| ids.contains(&id)))
}

fn create(entry: &Value, origin: ZarrVersion) -> Result<Codec, PluginCreateError> {
    let mut entry = entry.clone();
    // On an error, zarrs would skip a codec that is marked so, and hand on its encoded bytes as values.
    entry.as_object_mut().and_then(|entry| entry.remove("must_understand"));
    match REGISTRY.codec(&entry, Strictness::Tolerant).map_err(|error| error.to_string())? {
        zcodecs::Codec::Compressor(codec) => {
            Ok(Codec::BytesToBytes(Arc::new(Compressor::new(codec, origin))))
        }
        zcodecs::Codec::Serializer(codec) => Ok(Codec::ArrayToBytes(Arc::new(Serializer(codec)))),
        zcodecs::Codec::Filter(codec) => Ok(Codec::ArrayToArray(Arc::new(Predictor(codec)))),
        other => Err(PluginCreateError::NameInvalid { name: other.as_named().name().into() }),
    }
}

/// To convert v2 metadata to v3, zarrs asks only the plugins that were linked in, and may panic if none answers.
struct V2Plugin;

inventory::submit! { CodecPluginV2::new::<V2Plugin>() }

impl CodecTraitsV2 for V2Plugin {
    fn create(metadata: &MetadataV2) -> Result<Codec, PluginCreateError> {
        create(&json!(metadata), ZarrVersion::V2)
    }
}

static NO_ALIASES: LazyLock<RwLock<ExtensionAliasesConfig>> =
    LazyLock::new(|| RwLock::new(ExtensionAliasesConfig::new("", Vec::new(), Vec::new())));

impl ExtensionAliases<ZarrVersion2> for V2Plugin {
    /// No serializers: zarrs would put `bytes` in front of one, and so write invalid metadata.
    fn matches_name(id: &str) -> bool {
        REGISTERED.is_completed()
            && id_of(&json!({ "id": id }))
                .is_some_and(|id| COMPRESSORS.contains(&id) || PREDICTORS.contains(&id))
    }

    fn aliases() -> RwLockReadGuard<'static, ExtensionAliasesConfig> {
        NO_ALIASES.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn aliases_mut() -> RwLockWriteGuard<'static, ExtensionAliasesConfig> {
        NO_ALIASES.write().unwrap_or_else(PoisonError::into_inner)
    }
}
