//! The keys under which chunks are stored: Zarr v3's chunk key encodings `default` and `v2`.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use zcodecs_core::json::{Member, Value, json, named};

/// How a chunk's coordinates become its key. The default gives keys such as `c/1/2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkKeyEncoding {
    /// Whether keys start with `c`, as they do in Zarr v3.
    prefixed: bool,
    separator: &'static str,
}

impl Default for ChunkKeyEncoding {
    fn default() -> Self {
        Self { prefixed: true, separator: "/" }
    }
}

const SEPARATORS: [(&str, &str); 2] = [("/", "/"), (".", ".")];

impl ChunkKeyEncoding {
    /// Reads Zarr v3's `chunk_key_encoding`.
    pub(crate) fn read(member: &Member<'_>) -> Option<Self> {
        let prefixed = member.extension_name()?.choice(&[("default", true), ("v2", false)])?;
        member.configuration("", |config| {
            let separator = config.member("separator").choice(&SEPARATORS);
            Some(Self { prefixed, separator: separator.unwrap_or(if prefixed { "/" } else { "." }) })
        })
    }

    /// Reads Zarr v2's `dimension_separator`.
    pub(crate) fn read_v2(member: Member<'_>) -> Self {
        Self { prefixed: false, separator: member.nullable().choice(&SEPARATORS).unwrap_or(".") }
    }

    /// An encoding that gives `key` to some chunk with `rank` axes.
    pub(crate) fn of_key(key: &str, rank: usize) -> Option<Self> {
        let encoding =
            Self { prefixed: key.starts_with('c'), separator: if key.contains('.') { "." } else { "/" } };
        encoding.decode(key, rank).map(|_| encoding)
    }

    pub(crate) fn to_json(self) -> Value {
        named(if self.prefixed { "default" } else { "v2" }, Some(json!({ "separator": self.separator })))
    }

    /// The key of the chunk at `coordinates`. It holds only digits, separators and the `c`.
    pub fn encode(self, coordinates: &[u64]) -> String {
        let mut key = String::new();
        self.encode_into(coordinates, &mut key);
        key
    }

    /// [`encode`](Self::encode) into a reused string.
    pub fn encode_into(self, coordinates: &[u64], key: &mut String) {
        key.clear();
        key.push_str(match (self.prefixed, coordinates) {
            (true, _) => "c",
            (false, []) => "0",
            (false, _) => "",
        });
        for coordinate in coordinates {
            let separator = if key.is_empty() { "" } else { self.separator };
            write!(key, "{separator}{coordinate}").expect("a string takes any text");
        }
    }

    /// The coordinates, if `key` is that of a chunk with `rank` axes.
    pub fn decode(self, key: &str, rank: usize) -> Option<Vec<u64>> {
        let parts = key.split(self.separator).skip(self.prefixed.into()).take(rank);
        let coordinates: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        // Encoding again refuses other spellings of a number, such as `01` and `+1`, and any other prefix or
        // ending.
        (coordinates.len() == rank && self.encode(&coordinates) == key).then_some(coordinates)
    }
}
