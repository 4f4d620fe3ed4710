//! Decoding a stream that arrives in pieces.

use alloc::format;
use alloc::vec::Vec;
use core::hash::Hasher;
use core::{fmt, mem};

use twox_hash::XxHash64;
use zcodecs_core::{Error, ErrorKind, Result, memory};

use super::block::BlockDecoder;
use super::fault::Fault;
use super::frame::{self, BlockHeader, BlockKind, CHECKSUM_LEN, Frame, MAGIC_LEN, Start};
use super::ring::Ring;
use crate::Dictionary;
use crate::format::BLOCK_HEADER_LEN;

const DEFAULT_WINDOW_LIMIT: usize = 128 << 20;

/// The part of the stream that comes next.
#[derive(Clone, Copy)]
enum Part {
    /// A frame's header, which has at least this length.
    FrameHeader(usize),
    /// This much more of a skippable frame.
    Skipped(usize),
    BlockHeader,
    Block(BlockHeader),
    Checksum,
}

/// Decompresses a stream with no I/O of its own: the caller pushes bytes in, and passes on those that come out.
///
/// Its memory is the frame's window plus a fixed amount, and is allocated as the stream grows. Content comes
/// out before the checksum at its frame's end is verified. After an error every call gives that error again,
/// until [`reset`](Self::reset).
///
/// ```
/// let frame = zcodecs_zstd::compress(b"hello world", 1)?;
/// let mut decoder = zcodecs_zstd::StreamDecoder::new();
/// let mut content = Vec::new();
/// for mut piece in frame.chunks(5) {
///     while !piece.is_empty() {
///         content.extend_from_slice(decoder.push(&mut piece)?);
///     }
/// }
/// decoder.finish()?;
/// assert_eq!(content, b"hello world");
/// # Ok::<(), zcodecs_zstd::Error>(())
/// ```
pub struct StreamDecoder {
    dictionary: Option<Dictionary>,
    window_limit: usize,
    validate_checksums: bool,
    blocks: BlockDecoder,
    ring: Ring,
    /// The start of a part that has not arrived whole.
    held: Vec<u8>,
    next: Part,
    frame: Frame,
    /// How much of the frame's content has come out.
    decoded: u64,
    hasher: Option<XxHash64>,
    /// How much input has been taken, and where in it the latest header or checksum starts.
    taken: u64,
    part_start: u64,
    failure: Option<Error>,
}

impl Default for StreamDecoder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for StreamDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamDecoder").field("taken", &self.taken).finish_non_exhaustive()
    }
}

impl StreamDecoder {
    /// A decoder that verifies checksums and accepts windows up to 128 MiB. It allocates nothing yet.
    pub fn new() -> Self {
        Self {
            dictionary: None,
            window_limit: DEFAULT_WINDOW_LIMIT,
            validate_checksums: true,
            blocks: BlockDecoder::default(),
            ring: Ring::default(),
            held: Vec::new(),
            next: Part::FrameHeader(MAGIC_LEN),
            frame: Frame::default(),
            decoded: 0,
            hasher: None,
            taken: 0,
            part_start: 0,
            failure: None,
        }
    }

    /// A decoder that uses `dictionary` for every frame.
    pub fn with_dictionary(dictionary: Dictionary) -> Self {
        Self { dictionary: Some(dictionary), ..Self::new() }
    }

    /// Sets the largest window, in bytes, of the frames to come. A larger one gives [`ErrorKind::Limit`].
    pub fn window_limit(&mut self, bytes: usize) -> &mut Self {
        self.window_limit = bytes;
        self
    }

    /// Chooses whether the checksums of the frames to come are verified.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.validate_checksums = verify;
        self
    }

    /// Takes bytes off the front of `input` until it is empty or a block is complete, and returns that block's
    /// content. Call it until `input` is empty.
    pub fn push(&mut self, input: &mut &[u8]) -> Result<&[u8]> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        match self.advance(input) {
            Ok(len) => Ok(self.latest(len)),
            Err(error) => Err(self.failure.insert(error.in_codec("zstd").at_byte(self.part_start)).clone()),
        }
    }

    /// Checks that the stream can end here, after one or more whole frames. Call it at the end of the input:
    /// nothing else tells a stream that was cut short from a whole one.
    pub fn finish(&self) -> Result<()> {
        let error = match self.next {
            _ if let Some(error) = &self.failure => error.clone(),
            _ if self.taken == 0 => frame::empty(),
            Part::FrameHeader(_) if self.held.is_empty() => return Ok(()),
            Part::FrameHeader(_) => frame::truncated("a frame header"),
            Part::Skipped(_) => frame::truncated("a skippable frame"),
            Part::BlockHeader => frame::truncated("a block header"),
            Part::Block(_) => frame::truncated("a block"),
            Part::Checksum => frame::truncated("a checksum"),
        };
        Err(error.in_codec("zstd").at_byte(self.part_start))
    }

    /// Drops the current stream, and keeps the settings, the dictionary and every allocation for another.
    pub fn reset(&mut self) {
        self.held.clear();
        (self.next, self.taken, self.part_start, self.failure) = (Part::FrameHeader(MAGIC_LEN), 0, 0, None);
    }

    /// The last `len` bytes of what the latest push returned.
    pub(super) fn latest(&self, len: usize) -> &[u8] {
        self.ring.latest(len)
    }

    /// Returns the length of the content that it has decoded.
    fn advance(&mut self, input: &mut &[u8]) -> Result<usize> {
        loop {
            let len = match self.next {
                Part::FrameHeader(len) | Part::Skipped(len) => len,
                Part::BlockHeader => BLOCK_HEADER_LEN,
                Part::Block(header) => header.body_len(),
                Part::Checksum => CHECKSUM_LEN,
            };
            let piece;
            (piece, *input) = input.split_at((len - self.held.len()).min(input.len()));
            self.taken += piece.len() as u64;
            let decoded = match self.next {
                Part::Skipped(_) if piece.len() < len => {
                    self.next = Part::Skipped(len - piece.len());
                    return Ok(0);
                }
                Part::FrameHeader(_) => self.hold(piece, len)?.then(|| self.read_held()).transpose()?,
                _ if piece.len() == len => Some(self.read(piece)?),
                _ => self.hold(piece, len)?.then(|| self.read_held()).transpose()?,
            };
            match decoded {
                Some(0) => {}
                other => return Ok(other.unwrap_or(0)),
            }
        }
    }

    /// Keeps a piece of a part, and returns whether that now has its `len` bytes.
    fn hold(&mut self, piece: &[u8], len: usize) -> Result<bool> {
        memory::reserve(&mut self.held, piece.len())?;
        self.held.extend_from_slice(piece);
        Ok(self.held.len() == len)
    }

    fn read_held(&mut self) -> Result<usize> {
        let held = mem::take(&mut self.held);
        let result = self.read(&held);
        self.held = held;
        // A frame's header tells its length bit by bit.
        if !matches!(self.next, Part::FrameHeader(len) if len > MAGIC_LEN) {
            self.held.clear();
        }
        result
    }

    /// Reads a whole part, and returns the length of its content.
    fn read(&mut self, bytes: &[u8]) -> Result<usize> {
        let mut len = 0;
        self.next = match self.next {
            Part::FrameHeader(_) => match Start::parse(bytes)? {
                Start::Incomplete(len) => Part::FrameHeader(len),
                Start::Skippable { len, .. } => Part::Skipped(len as usize),
                Start::Frame { frame, .. } => {
                    self.start_frame(frame)?;
                    Part::BlockHeader
                }
            },
            Part::Skipped(_) => Part::FrameHeader(MAGIC_LEN),
            Part::BlockHeader => Part::Block(BlockHeader::parse(bytes, &self.frame)?),
            Part::Block(header) => {
                len = self.read_block(header, bytes)?;
                match (header.is_last, self.frame.has_checksum) {
                    (false, _) => Part::BlockHeader,
                    (true, true) => Part::Checksum,
                    (true, false) => Part::FrameHeader(MAGIC_LEN),
                }
            }
            Part::Checksum => {
                if let Some(hasher) = &self.hasher {
                    frame::check_checksum(bytes, hasher.finish())?;
                }
                Part::FrameHeader(MAGIC_LEN)
            }
        };
        if matches!(self.next, Part::FrameHeader(MAGIC_LEN) | Part::BlockHeader | Part::Checksum) {
            self.part_start = self.taken;
        }
        Ok(len)
    }

    fn start_frame(&mut self, frame: Frame) -> Result<()> {
        frame.check_dictionary(self.dictionary.as_ref())?;
        let (window, limit) = (frame.window.min(frame.content_len.unwrap_or(u64::MAX)), self.window_limit);
        if window > limit as u64 {
            let message = format!(
                "the frame needs a window of {window} bytes, past the limit `window_bytes` of {limit}; \
                 raise that with `window_limit` in Rust, or `--long` in the command"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.ring.start_frame(window as usize, frame.max_block_len());
        self.blocks.start_frame(self.dictionary.as_ref());
        self.hasher = (frame.has_checksum && self.validate_checksums).then(XxHash64::default);
        (self.frame, self.decoded) = (frame, 0);
        Ok(())
    }

    fn read_block(&mut self, header: BlockHeader, body: &[u8]) -> Result<usize> {
        let dictionary = self.dictionary.as_ref();
        let most = self.frame.max_block_len();
        // A short message should not pay for a full block, so the room starts as a guess.
        let mut room = match header.kind {
            BlockKind::Compressed => self.decoded.max(4 * body.len() as u64 + 256).min(most as u64) as usize,
            _ => header.len,
        };
        let end = loop {
            let output = self.ring.output(room, dictionary.map_or(&[], Dictionary::content))?;
            match self.blocks.decode(header, body, output, dictionary) {
                Err(Fault::Full) if room < most => room = most.min(8 * room),
                Err(Fault::Full) => return Err(frame::oversized_block()),
                result => break result?,
            }
        };
        let len = end - mem::replace(&mut self.ring.position, end);
        self.decoded += len as u64;
        self.frame.check_len(self.decoded, if header.is_last { self.decoded } else { u64::MAX })?;
        if let Some(hasher) = &mut self.hasher {
            hasher.write(self.ring.latest(len));
        }
        Ok(len)
    }
}
