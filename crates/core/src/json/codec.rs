//! Reading codecs and chains: `codecs` in Zarr v3's "Array metadata", and `filters` and `compressor` in Zarr
//! v2's.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::member::quote;
use super::state::Entry;
use super::{Config, Member, Value};
use crate::codec::BoundSerializer;
use crate::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, BytesToBytesCodec, ChunkSpec, Codec, CodecChain, Error,
    ErrorKind, Limits, NamedCodec, Result, Scratch, Size,
};

impl Member<'_> {
    /// A Zarr v3 codec: a bare name, or an object with a name and perhaps a configuration.
    pub fn codec(&self) -> Option<Codec> {
        let name = self.extension_name()?;
        let (name, read) = name.look_up(name.string()?)?;
        Member { codec: Some(name), ..self.clone() }.configuration(name, |config| {
            let id = config.as_member().get("id");
            if id.value.and_then(Value::as_str).is_some_and(|id| name.strip_prefix("numcodecs.") == Some(id))
            {
                config.member("id").tolerate("repeats the name");
            }
            read(config)
        })
    }

    /// A Zarr v2 codec: an object with an `id` beside its settings.
    pub fn v2_codec(&self) -> Option<Codec> {
        self.expect("an object with an id", Value::as_object)?;
        let id = self.get("id").required();
        let (name, read) = id.look_up(&format!("numcodecs.{}", id.string()?))?;
        Config::read(name, Member { codec: Some(name), ..self.clone() }, |config| {
            config.member("id");
            read(config)
        })
    }

    /// A Zarr v3 list of codecs.
    ///
    /// After a fatal problem there may still be a chain, which cannot run, so that binding it can find more.
    pub fn chain(&self) -> Option<CodecChain> {
        self.chain_or(None)
    }

    /// [`chain`](Self::chain), in which a list with no serializer is a deviation that stands for `default`.
    pub fn chain_or(&self, default: Option<Box<dyn ArrayToBytesCodec>>) -> Option<CodecChain> {
        let list = self.nested()?;
        let entries = list.list()?;
        self.within_limit("the number of codecs", entries.len(), "codecs", self.limits().codecs)?;
        let mut parsed: Vec<_> = entries.map(|entry| Member { codec: None, ..entry }.codec()).collect();

        let is_serializer = |codec: &Option<Codec>| matches!(codec, Some(Codec::Serializer(_)));
        let first_gap = parsed.iter().position(Option::is_none);
        if let Some(default) = default.filter(|_| first_gap.is_none() && !parsed.iter().any(is_serializer)) {
            self.tolerate("a chain needs an array-to-bytes codec, such as `bytes`");
            let filters = parsed.iter().take_while(|codec| matches!(codec, Some(Codec::Filter(_)))).count();
            parsed.insert(filters, Some(Codec::Serializer(default)));
        }
        let serializer = parsed.iter().position(is_serializer);
        // Past a gap that comes before the serializer, nothing is known of the chunk.
        let cut = first_gap.filter(|&gap| serializer.is_none_or(|serializer| gap < serializer));
        let known = parsed.into_iter().take(cut.unwrap_or(usize::MAX));
        let codecs = known.map(|codec| codec.unwrap_or(Codec::Compressor(Box::new(Unreadable))));
        self.accept(CodecChain::from_codecs(
            codecs.chain(cut.map(|_| Codec::Serializer(Box::new(Unreadable)))),
        ))
    }

    /// `self` is where the name is written.
    #[expect(clippy::type_complexity, reason = "a name and its reader")]
    fn look_up(&self, name: &str) -> Option<(&'static str, fn(&Config<'_>) -> Option<Codec>)> {
        let (count, limit) = (self.parser.codecs.get() + 1, self.limits().codecs);
        self.parser.codecs.set(count);
        // Only the first that is past the limit is reported.
        (count - 1 <= limit).then_some(())?;
        self.within_limit("the number of codecs so far", count, "codecs", limit)?;
        let codecs = &self.parser.registry.codecs;
        let written = quote(self.value?);
        let mut found = codecs.get_key_value(name).or_else(|| {
            let found = codecs.get_key_value(&*name.replace(' ', "").to_ascii_lowercase())?;
            self.tolerate(format_args!("{written} has capitals or spaces that the codec's name lacks"));
            Some(found)
        });
        if let Some((_, Entry::Alias(target))) = found {
            self.tolerate(format_args!("{written} is another writer's name for `{target}`"));
            found = codecs.get_key_value(target);
        }
        let message = match found {
            Some((name, Entry::Codec(read))) => return Some((name, *read)),
            Some((_, Entry::Refused(reason))) => format!("the codec {written} {reason}"),
            _ => format!("unknown codec {written}"),
        };
        self.report(Error::new(ErrorKind::Unsupported, message));
        None
    }
}

/// Stands in for a codec that could not be read.
#[derive(Clone, Debug)]
struct Unreadable;

fn unreadable<T>() -> Result<T> {
    Err(Error::new(ErrorKind::Config, "the codec's metadata is invalid"))
}

impl NamedCodec for Unreadable {
    fn name(&self) -> &'static str {
        "invalid codec"
    }
}

impl ArrayToBytesCodec for Unreadable {
    fn bind(&self, _: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        Ok(Box::new(Self))
    }
}

impl BoundSerializer for Unreadable {
    // Static, so that a shard does not add a complaint about its index's size.
    fn encoded_size(&self) -> Size {
        Size::Exact(0)
    }

    fn encode(&self, _: &ArrayView<'_>, _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        unreadable()
    }

    fn decode(&self, _: &[u8], _: &mut ArrayViewMut<'_>, _: &mut Scratch) -> Result<()> {
        unreadable()
    }
}

impl BytesToBytesCodec for Unreadable {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        unreadable()
    }

    fn decode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        unreadable()
    }
}
