//! Random access over `Read + Seek`.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use zcodecs_stream::fault;

use super::{FOOTER_LEN, MAX_FRAME_LEN, SeekTable};
use crate::format::NAME;
use crate::{Decoder, Dictionary};

/// The content of a seekable file, as `Read`, `BufRead` and `Seek`.
///
/// It holds the table, and the latest frame with its content. A frame is verified before any of it is given.
pub struct Reader<R> {
    inner: R,
    table: SeekTable,
    decoder: Decoder,
    dictionary: Option<Dictionary>,
    frame_limit: usize,
    position: u64,
    compressed: Vec<u8>,
    /// The latest frame's content, and where that starts.
    content: Vec<u8>,
    content_start: u64,
}

impl<R: Read + Seek> Reader<R> {
    /// Reads the table at the end of `inner`, all of which is the file.
    pub fn new(mut inner: R) -> io::Result<Self> {
        let (end, mut bytes) = (inner.seek(SeekFrom::End(0))?, Vec::new());
        fetch(&mut inner, end.saturating_sub(FOOTER_LEN as u64)..end, &mut bytes)?;
        fetch(&mut inner, end - SeekTable::stored_len(&bytes, end)?..end, &mut bytes)?;
        Ok(Self {
            inner,
            table: SeekTable::parse(&bytes, end)?,
            decoder: Decoder::new(),
            dictionary: None,
            frame_limit: MAX_FRAME_LEN,
            position: 0,
            compressed: Vec::new(),
            content: Vec::new(),
            content_start: 0,
        })
    }

    /// A reader that uses `dictionary` for every frame.
    pub fn with_dictionary(inner: R, dictionary: Dictionary) -> io::Result<Self> {
        Ok(Self { dictionary: Some(dictionary), ..Self::new(inner)? })
    }

    /// Sets the longest content of a frame, which is 1 GiB by default. Reading from a longer one is an error.
    pub fn frame_limit(&mut self, bytes: usize) -> &mut Self {
        self.frame_limit = bytes;
        self
    }

    /// Chooses whether checksums are verified, in the frames and in the table.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.decoder.validate_checksums(verify);
        self
    }

    /// The file's table.
    pub fn table(&self) -> &SeekTable {
        &self.table
    }

    /// The file, at an arbitrary position.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

fn fetch(inner: &mut (impl Read + Seek), range: Range<u64>, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    inner.seek(SeekFrom::Start(range.start))?;
    inner.take(range.end - range.start).read_to_end(bytes).map(drop)
}

impl<R: Read + Seek> BufRead for Reader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if !(self.content_start..self.content_start + self.content.len() as u64).contains(&self.position) {
            // Passing over these on the table's word alone could lose content unnoticed.
            for frame in self.table.empty_frames_at(self.position) {
                fetch(&mut self.inner, frame.compressed(), &mut self.compressed)?;
                frame.decompress(
                    &mut self.decoder,
                    &self.compressed,
                    self.dictionary.as_ref(),
                    &mut Vec::new(),
                )?;
            }
            let Some(frame) = self.table.frames(self.position..u64::MAX).next() else { return Ok(&[]) };
            let Range { start, end } = frame.content();
            if end - start > self.frame_limit as u64 {
                let fault = fault!(
                    Limit,
                    "a frame's content is over `frame_limit`",
                    ": it has {} bytes, and may have {}",
                    end - start,
                    self.frame_limit
                );
                return Err(fault.in_codec(&NAME).at_byte(frame.compressed().start).into());
            }
            fetch(&mut self.inner, frame.compressed(), &mut self.compressed)?;
            frame.decompress(
                &mut self.decoder,
                &self.compressed,
                self.dictionary.as_ref(),
                &mut self.content,
            )?;
            self.content_start = start;
        }
        Ok(&self.content[(self.position - self.content_start) as usize..])
    }

    fn consume(&mut self, len: usize) {
        self.position = self.position.saturating_add(len as u64);
    }
}

impl<R: Read + Seek> Read for Reader<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let len = if output.is_empty() { 0 } else { self.fill_buf()?.read(output)? };
        self.consume(len);
        Ok(len)
    }
}

/// Seeking reads nothing. Past the end there is nothing to read, as in a file.
impl<R> Seek for Reader<R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.table.content_len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position =
            position.ok_or(fault!(Usage, "the position is negative, or past 64 bits").in_codec(&NAME))?;
        Ok(self.position)
    }
}

impl<R: fmt::Debug> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("inner", &self.inner)
            .field("position", &self.position)
            .finish_non_exhaustive()
    }
}
