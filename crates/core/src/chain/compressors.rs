//! Running the bytes-to-bytes codecs of a chain.

use alloc::boxed::Box;

use crate::codec::{Budget, ByteSpec};
use crate::memory::room;
use crate::{BytesToBytesCodec, Error, ErrorKind, Limits, Result, Scratch, Size};

/// Takes the bytes that a stage has produced.
pub(super) type Consumer<'a> = &'a mut dyn FnMut(&[u8], &mut Scratch) -> Result<()>;

#[derive(Debug)]
pub(super) struct CompressorStage {
    pub codec: Box<dyn BytesToBytesCodec>,
    /// The size of what it is handed when encoding.
    pub decoded: Size,
    /// What it may decode to when the size is not exact.
    budget: Budget,
}

impl CompressorStage {
    /// The stage, and the description of its encoded bytes.
    pub fn new(
        mut codec: Box<dyn BytesToBytesCodec>,
        decoded: ByteSpec,
        limits: &Limits,
    ) -> Result<(Self, ByteSpec)> {
        let item_size = codec.bind(decoded, limits)?;
        let size = match decoded.size {
            Size::Exact(len) if codec.has_static_size() => Size::Exact(codec.max_encoded_len(len)),
            Size::Exact(len) | Size::AtMost(len) => Size::AtMost(codec.max_encoded_len(len)),
            Size::Unknown => Size::Unknown,
        };
        let budget = Budget::new(decoded.size, limits);
        let encoded = ByteSpec::new(size, item_size).with_hints(decoded.hints_after(&*codec));
        Ok((Self { codec, decoded: decoded.size, budget }, encoded))
    }

    pub fn named(&self, error: Error) -> Error {
        error.in_codec(self.codec.name())
    }

    /// Decodes to exactly `output`.
    pub fn decode_exact(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        let expected = output.len();
        match self.codec.decode_into(encoded, output, scratch) {
            Ok(len) => check_len("decodes to", len as u64, expected),
            Err(error) if error.kind() == ErrorKind::OutputTooSmall => Err(Error::detailed(
                ErrorKind::Corrupt,
                "decodes to more bytes than expected",
                format_args!("decodes to more than the {expected} bytes expected"),
            )),
            Err(error) => Err(error),
        }
        .map_err(|error| self.named(error))
    }

    /// Whether `encoded` states its size. Fails if that is not `expected`.
    pub fn declares(&self, encoded: &[u8], expected: usize) -> Result<bool> {
        let check =
            |declared: Option<u64>| declared.map(|len| check_len("decodes to", len, expected)).transpose();
        self.codec
            .declared_len(encoded)
            .and_then(check)
            .map(|found| found.is_some())
            .map_err(|e| self.named(e))
    }

    /// Lends the decoded bytes: a part of `encoded` if the codec only frames them, and else a buffer of the
    /// scratch's.
    pub fn decode_then(&self, encoded: &[u8], scratch: &mut Scratch, consume: Consumer<'_>) -> Result<()> {
        if let Some(decoded) = self.codec.decode_in_place(encoded, scratch) {
            return consume(decoded.map_err(|error| self.named(error))?, scratch);
        }
        let Size::Exact(len) = self.decoded else {
            return self.budget.decode_then(&*self.codec, encoded, scratch, consume);
        };
        scratch.with_buffer(|buffer, scratch| {
            if buffer.len() < len {
                // A chunk that says it is wrong is not worth an allocation.
                self.declares(encoded, len)?;
            }
            self.decode_exact(encoded, room(buffer, len)?, scratch)?;
            consume(&buffer[..len], scratch)
        })
    }
}

/// Runs `stages` in reverse, and hands the result on.
pub(super) fn decompress(
    stages: &[CompressorStage],
    encoded: &[u8],
    scratch: &mut Scratch,
    consume: Consumer<'_>,
) -> Result<()> {
    match stages.split_last() {
        None => consume(encoded, scratch),
        Some((last, rest)) => last
            .decode_then(encoded, scratch, &mut |bytes, scratch| decompress(rest, bytes, scratch, consume)),
    }
}

/// Runs `first` and then `rest`, with the last stage writing to `output`.
pub(super) fn compress(
    first: &CompressorStage,
    rest: &[CompressorStage],
    decoded: &[u8],
    output: &mut [u8],
    scratch: &mut Scratch,
) -> Result<usize> {
    let encode = |output: &mut [u8], scratch: &mut Scratch| {
        first.codec.encode_into(decoded, output, scratch).map_err(|error| first.named(error))
    };
    let Some((next, rest)) = rest.split_first() else {
        return encode(output, scratch);
    };
    scratch.with_buffer(|buffer, scratch| {
        // Sized for the worst chunk, so that a warm buffer never has to grow.
        let most = first.decoded.bound().unwrap_or(0).max(decoded.len());
        let len = encode(room(buffer, first.codec.max_encoded_len(most))?, scratch)?;
        compress(next, rest, &buffer[..len], output, scratch)
    })
}

pub(super) fn check_len(verb: &str, found: u64, expected: usize) -> Result<()> {
    if found == expected as u64 {
        return Ok(());
    }
    Err(Error::detailed(
        ErrorKind::Corrupt,
        "the size is not that of the chunk",
        format_args!("{verb} {found} bytes instead of {expected}"),
    ))
}
