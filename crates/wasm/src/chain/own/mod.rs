//! Codecs that users write in JavaScript. js/own-codecs.ts has the other side.

mod kinds;

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Value, json};
use spin::mutex::SpinMutex;
use zcodecs::json::Config;
use zcodecs::{Codec, Error, ErrorKind, NamedCodec, Registry, Result, memory};

use crate::exchange::{Outcome, append, lock};
use crate::request::{member, misuse};

/// A request and its bytes on their way to a codec, and then the answer. The exchange is busy with the outer call.
static MAILBOX: SpinMutex<Vec<u8>> = SpinMutex::new(Vec::new());
/// A registry's names live for good, so each is leaked once.
static NAMES: SpinMutex<Vec<&'static str>> = SpinMutex::new(Vec::new());

#[allow(unsafe_code, reason = "it takes and gives only numbers, and JavaScript lets no exception through it")]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Answers the request in the mailbox's first `split` bytes. Returns the length of the answer, which has replaced
    /// the request, or the negated length of an error's text.
    safe fn answer(split: usize, len: usize) -> Outcome;
}

export! {
    /// Where the mailbox's first `len` bytes lie, or null if memory is short.
    fn mailbox(len: usize) -> *mut u8 {
        memory::room(&mut lock(&MAILBOX), len).map_or(core::ptr::null_mut(), <[u8]>::as_mut_ptr)
    }
}

/// The built-in codecs, and those that `request` lists by name and kind.
pub fn registry(request: &Value) -> Result<Registry> {
    let (mut registry, codecs): (_, Vec<(String, String)>) = (zcodecs::registry(), member!(request, "own")?);
    for (name, kind) in codecs {
        let read: fn(&Config<'_>) -> Option<Codec> = match &*kind {
            "array_to_array" => |config| Some(Codec::Filter(Box::new(Own::read(config)?))),
            "array_to_bytes" => |config| Some(Codec::Serializer(Box::new(Own::read(config)?))),
            "bytes_to_bytes" => |config| Some(Codec::Compressor(Box::new(Own::read(config)?))),
            _ => {
                let kinds = "array_to_array, array_to_bytes or bytes_to_bytes";
                return Err(misuse(format_args!("the kind of the codec {name:?} is {kind:?}, not {kinds}")));
            }
        };
        let names = &mut *lock(&NAMES);
        let position = names.iter().position(|known| *known == name).unwrap_or_else(|| {
            names.push(name.leak());
            names.len() - 1
        });
        registry.add_codec(names[position], read);
    }
    Ok(registry)
}

#[derive(Clone, Debug)]
struct Own {
    name: &'static str,
    configuration: Option<Value>,
}

impl Own {
    fn read(config: &Config<'_>) -> Option<Self> {
        let mut configuration = config.whole().cloned();
        // Zarr v2 puts the name among the settings.
        if let (Some(Value::Object(settings)), true) =
            (&mut configuration, config.name().starts_with("numcodecs."))
        {
            settings.remove("id");
        }
        Some(Self { name: config.name(), configuration })
    }

    /// Calls one of the codec's methods, on the bytes that `write` appends. `chunks` describes what it takes and gives.
    fn call(
        &self,
        method: &str,
        chunks: &Value,
        write: &mut dyn FnMut(&mut Vec<u8>) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let request = json!({ "name": self.name, "configuration": self.configuration, "method": method, "chunks": chunks });
        let mut message = format!("{request}").into_bytes();
        let split = message.len();
        write(&mut message)?;
        let len = message.len();
        *lock(&MAILBOX) = message;
        let outcome = answer(split, len);
        let mut message = core::mem::take(&mut *lock(&MAILBOX));
        message.truncate(outcome.unsigned_abs());
        if outcome >= 0 {
            return Ok(message);
        }
        Err(Error::new(failure_of(method), String::from_utf8_lossy(&message).into_owned()))
    }

    fn call_on_bytes(&self, method: &str, chunks: &Value, bytes: &[u8]) -> Result<Vec<u8>> {
        self.call(method, chunks, &mut |message| append(message, bytes).map(drop))
    }
}

fn failure_of(method: &str) -> ErrorKind {
    match method {
        "decode" => ErrorKind::Corrupt,
        "encode" => ErrorKind::Value,
        _ => ErrorKind::Config,
    }
}

impl NamedCodec for Own {
    fn name(&self) -> &'static str {
        self.name
    }

    fn config(&self) -> Option<Value> {
        self.configuration.clone()
    }
}
