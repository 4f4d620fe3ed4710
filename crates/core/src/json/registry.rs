//! From names in metadata to codecs and data types.

use alloc::boxed::Box;

use super::state::{Entry, Reader};
use super::{Config, FromConfig, Parser, Registry, Strictness, Value};
use crate::{
    ArrayToArrayCodec, ArrayToBytesCodec, BytesToBytesCodec, Codec, CodecChain, DataType, Limits, Result,
};

impl Registry {
    /// A registry with the built-in data types and no codecs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an array-to-array codec under all its names.
    pub fn add_filter<C: FromConfig + ArrayToArrayCodec>(&mut self) -> &mut Self {
        self.add_all(C::NAMES, |config| Some(Codec::Filter(Box::new(C::read(config)?))))
    }

    /// Adds an array-to-bytes codec under all its names.
    pub fn add_serializer<C: FromConfig + ArrayToBytesCodec>(&mut self) -> &mut Self {
        self.add_all(C::NAMES, |config| Some(Codec::Serializer(Box::new(C::read(config)?))))
    }

    /// Adds a bytes-to-bytes codec under all its names.
    pub fn add_compressor<C: FromConfig + BytesToBytesCodec>(&mut self) -> &mut Self {
        self.add_all(C::NAMES, |config| Some(Codec::Compressor(Box::new(C::read(config)?))))
    }

    /// Adds a codec whose kind depends on its configuration, under all its names.
    pub fn add_any<C: FromConfig + Into<Codec>>(&mut self) -> &mut Self {
        self.add_all(C::NAMES, |config| C::read(config).map(Into::into))
    }

    /// Adds one name, with a function that reads its configuration.
    pub fn add_codec(&mut self, name: &'static str, read: fn(&Config<'_>) -> Option<Codec>) -> &mut Self {
        self.add_all(&[name], read)
    }

    /// Lets reading take `alias` for the codec `name`. That is a deviation.
    pub fn add_alias(&mut self, alias: &'static str, name: &'static str) -> &mut Self {
        self.codecs.insert(alias, Entry::Alias(name));
        self
    }

    /// Has the codec `name` refused with this reason, rather than as unknown.
    pub fn add_refusal(&mut self, name: &'static str, reason: &'static str) -> &mut Self {
        self.codecs.insert(name, Entry::Refused(reason));
        self
    }

    /// Adds a data type, with a function that reads its configuration.
    pub fn add_data_type(
        &mut self,
        name: &'static str,
        read: fn(&Config<'_>) -> Option<DataType>,
    ) -> &mut Self {
        self.data_types.insert(name, read);
        self
    }

    /// The names of the codecs, in order.
    pub fn codec_names(&self) -> impl Iterator<Item = &'static str> {
        self.codecs.iter().filter(|(_, entry)| matches!(entry, Entry::Codec(_))).map(|(name, _)| *name)
    }

    /// The limits that metadata is read under.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The limits, to change.
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    /// Reads one codec's entry in metadata: a bare name, a Zarr v3 object, or a Zarr v2 object with an `id`.
    pub fn codec(&self, metadata: &Value, strictness: Strictness) -> Result<Codec> {
        let is_v2 = metadata.get("id").is_some();
        Parser::run(self, metadata, strictness, |entry| if is_v2 { entry.v2_codec() } else { entry.codec() })
    }

    /// Reads a Zarr v3 list of codecs.
    pub fn chain(&self, metadata: &Value, strictness: Strictness) -> Result<CodecChain> {
        Parser::run(self, metadata, strictness, |list| list.chain())
    }

    /// Reads a Zarr v3 data type.
    pub fn data_type(&self, metadata: &Value, strictness: Strictness) -> Result<DataType> {
        Parser::run(self, metadata, strictness, |member| member.data_type())
    }

    fn add_all(&mut self, names: &[&'static str], read: Reader<Codec>) -> &mut Self {
        self.codecs.extend(names.iter().map(|name| (*name, Entry::Codec(read))));
        self
    }
}
