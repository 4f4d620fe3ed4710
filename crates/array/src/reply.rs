//! What a store answers.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::{ByteRange, Error, ErrorKind, Result};

/// The bytes of one range, and what else the store said of the object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub(crate) bytes: Vec<u8>,
    pub(crate) object: Object,
}

/// What tells one state of a stored object from another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Object {
    pub len: Option<u64>,
    pub version: Option<Vec<u8>>,
}

impl Object {
    pub fn differs_from(&self, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        differ(&self.len, &other.len) || differ(&self.version, &other.version)
    }
}

impl Reply {
    /// The bytes that were asked for. They are fewer only if the object ends sooner.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, object: Object::default() }
    }

    /// All of the object, whatever was asked for, as from a store that has no ranges.
    pub fn whole(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(bytes).with_object_len(len)
    }

    /// Gives the whole object's length, so that a short reply or a cut chunk is noticed.
    #[must_use]
    pub fn with_object_len(mut self, len: u64) -> Self {
        self.object.len = Some(len);
        self
    }

    /// Gives something that changes whenever the object does, such as an ETag, so that two states are never mixed.
    #[must_use]
    pub fn with_version(mut self, version: impl Into<Vec<u8>>) -> Self {
        self.object.version = Some(version.into());
        self
    }

    /// The bytes, as they came.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes of a reply for [`ByteRange::All`]. Fails if they are not as many as the object has.
    pub fn into_object(self) -> Result<Vec<u8>> {
        self.is_whole(&ByteRange::All).map(|_| self.bytes)
    }

    /// Whether this is all of the object. Fails if it is neither that nor all that the object has of `range`.
    pub(crate) fn is_whole(&self, range: &ByteRange) -> Result<bool> {
        let Some(len) = self.object.len else { return Ok(*range == ByteRange::All) };
        let (span, found) = (range.within(len), self.bytes.len() as u64);
        if found == len || found == span.end - span.start {
            return Ok(found == len);
        }
        let kind = if found < span.end - span.start { ErrorKind::Truncated } else { ErrorKind::Usage };
        Err(Error::new(kind, format!("the reply for bytes {span:?} of {len} has {found} bytes")))
    }
}
