//! The codecs `numcodecs.json2` and `numcodecs.msgpack2`.

use alloc::boxed::Box;
use alloc::format;

use serde_json::Value;
use zcodecs_core::codec::{BoundSerializer, Fidelity};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig};
use zcodecs_core::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, ChunkSpec, Error, ErrorKind, Limits, NamedCodec, Result,
    Scratch, Size,
};

use crate::json::Json;
use crate::msgpack::MessagePack;
use crate::{Syntax, chunk};

/// The codec `numcodecs.json2` or `numcodecs.msgpack2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectCodec {
    syntax: Syntax,
    /// They say how Python spells and reads an object, so they are only passed on.
    settings: serde_json::Map<alloc::string::String, Value>,
}

impl ObjectCodec {
    /// The codec for [the data type](Syntax::data_type) of `syntax`.
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, settings: serde_json::Map::new() }
    }

    /// How it spells objects.
    pub fn syntax(&self) -> Syntax {
        self.syntax
    }
}

impl NamedCodec for ObjectCodec {
    fn name(&self) -> &'static str {
        self.syntax.codec_name()
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(self.settings.clone().into())
    }
}

#[cfg(feature = "json")]
impl FromConfig for ObjectCodec {
    const NAMES: &'static [&'static str] = &[Syntax::Json.codec_name(), Syntax::MessagePack.codec_name()];

    fn read(config: &Config<'_>) -> Option<Self> {
        let syntax = Syntax::ALL.into_iter().find(|syntax| syntax.codec_name() == config.name())?;
        config.member("encoding").expect("UTF-8 or ASCII", |name| {
            let name = name.as_str()?.trim().replace(['-', '_'], "");
            ["utf8", "ascii"].iter().find(|known| known.eq_ignore_ascii_case(&name))
        });
        let mut settings = config.whole().and_then(Value::as_object).cloned().unwrap_or_default();
        settings.remove("id");
        Some(Self { syntax, settings })
    }
}

impl ArrayToBytesCodec for ObjectCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        if Syntax::of(decoded.data_type()) != Some(self.syntax) {
            let message =
                format!("needs the data type {}, not {}", self.syntax.type_name(), decoded.data_type());
            return Err(Error::new(ErrorKind::Config, message));
        }
        // The outermost list has two more items, and MessagePack counts them in 32 bits.
        if !(1..u32::MAX as usize - 1).contains(&decoded.element_count()) {
            return Err(Error::new(ErrorKind::Config, "a chunk must hold from 1 to 2^32 - 3 objects"));
        }
        Ok(Box::new(Bound(self.syntax)))
    }
}

#[derive(Debug)]
struct Bound(Syntax);

impl BoundSerializer for Bound {
    fn encoded_size(&self) -> Size {
        Size::Unknown
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_buffer(|buffer, _| match self.0 {
            Syntax::Json => chunk::encode::<Json>(chunk, output, buffer),
            Syntax::MessagePack => chunk::encode::<MessagePack>(chunk, output, buffer),
        })
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, _: &mut Scratch) -> Result<()> {
        match self.0 {
            Syntax::Json => chunk::decode::<Json>(encoded, chunk),
            Syntax::MessagePack => chunk::decode::<MessagePack>(encoded, chunk),
        }
    }
}
