//! The seek table, and random access with no I/O of its own.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_stream::{Fault, fault};

use super::{FOOTER_MAGIC, HEADER_LEN, TABLE_MAGIC};
use crate::format::NAME;
use crate::xxh64::Xxh64;
use crate::{Decoder, Dictionary, Error, ErrorKind, Result, memory};

/// How many of a file's last bytes [`SeekTable::stored_len`] needs.
pub const FOOTER_LEN: usize = 9;

const HAS_CHECKSUMS: u8 = 0x80;
const RESERVED: u8 = 0x7c;

/// Where each frame of a seekable file lies, and which part of the content it holds.
///
/// ```
/// use zcodecs_zstd::seekable::{FOOTER_LEN, SeekTable, Settings, StreamEncoder};
/// use zcodecs_zstd::{Decoder, Encode, Flush};
///
/// let (content, mut file) = (b"0123456789".repeat(1000), vec![0; 1000]);
/// let mut encoder = StreamEncoder::new(Settings::from(3).with_frame_len(1024))?;
/// let len = encoder.encode(&content, &mut file, Flush::Finish)?.produced;
/// let fetch = |range: std::ops::Range<u64>| &file[range.start as usize..range.end as usize];
/// let end = len as u64;
///
/// let stored_len = SeekTable::stored_len(fetch(end - FOOTER_LEN as u64..end), end)?;
/// let table = SeekTable::parse(fetch(end - stored_len..end), end)?;
/// let (mut decoder, mut buffer) = (Decoder::new(), Vec::new());
/// for frame in table.frames(5000..5500) {
///     frame.decompress(&mut decoder, fetch(frame.compressed()), None, &mut buffer)?;
///     assert_eq!(buffer, content[frame.content().start as usize..frame.content().end as usize]);
/// }
/// # Ok::<(), zcodecs_zstd::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SeekTable {
    /// Where each frame starts in the file and in the content, and then where the last one ends.
    starts: Vec<[u64; 2]>,
    /// One for each frame, or none.
    checksums: Vec<u32>,
}

impl SeekTable {
    /// How many of the last bytes of a file of `file_len` bytes are its table. `tail` is its last [`FOOTER_LEN`]
    /// bytes, or more.
    pub fn stored_len(tail: &[u8], file_len: u64) -> Result<u64> {
        Ok(Footer::parse(tail, file_len)?.stored_len)
    }

    /// Reads the table of a file of `file_len` bytes. `tail` is its last [`stored_len`](Self::stored_len) bytes, or more.
    pub fn parse(tail: &[u8], file_len: u64) -> Result<Self> {
        let Footer { stored_len, entry_len } = Footer::parse(tail, file_len)?;
        let start = file_len - stored_len;
        let place = |fault: Fault| Error::from(fault.in_codec(&NAME).at_byte(start));
        let Some(before) = (tail.len() as u64).checked_sub(stored_len) else {
            return Err(place(fault!(
                Truncated,
                "part of the seek table is missing",
                ": it has {} bytes, and {} were given",
                stored_len,
                tail.len()
            )));
        };
        let (header, entries) = tail[before as usize..tail.len() - FOOTER_LEN].split_at(HEADER_LEN);
        if word(header, 0) != TABLE_MAGIC || u64::from(word(header, 1)) != stored_len - HEADER_LEN as u64 {
            return Err(place(fault!(Corrupt, "the seek table does not start where its footer says")));
        }
        let (entries, has_checksums) = (entries.chunks_exact(entry_len), entry_len > 8);
        let (mut starts, mut checksums, mut end) = (Vec::new(), Vec::new(), [0; 2]);
        memory::reserve(&mut starts, entries.len() + 1)?;
        memory::reserve(&mut checksums, if has_checksums { entries.len() } else { 0 })?;
        starts.push(end);
        for entry in entries {
            end = [0, 1].map(|side| end[side] + u64::from(word(entry, side)));
            starts.push(end);
            checksums.extend(has_checksums.then(|| word(entry, 2)));
        }
        // Two files that were joined end with a table of only the second, which would give the wrong bytes.
        if end[0] != start {
            return Err(place(fault!(
                Corrupt,
                "the seek table does not fit its file",
                ": its frames have {} bytes, but {} come before it",
                end[0],
                start
            )));
        }
        Ok(Self { starts, checksums })
    }

    /// The length of all the content.
    pub fn content_len(&self) -> u64 {
        self.starts.last().map_or(0, |end| end[1])
    }

    /// The frames that hold some of this range of the content, in order.
    pub fn frames(&self, content: Range<u64>) -> impl Iterator<Item = Frame> {
        let first = self.starts.partition_point(|start| start[1] <= content.start) - 1;
        let frames =
            self.frames_from(first).take_while(move |frame| frame.start[1].max(content.start) < content.end);
        frames.filter(|frame| !frame.content().is_empty())
    }

    /// The frames at `position` in the content that are said to hold none of it, as skippable ones do.
    #[cfg(feature = "std")]
    pub(super) fn empty_frames_at(&self, position: u64) -> impl Iterator<Item = Frame> {
        let frames = self.frames_from(self.starts.partition_point(|start| start[1] < position));
        frames
            .take_while(move |frame| frame.end[1] == position)
            .filter(|frame| !frame.compressed().is_empty())
    }

    fn frames_from(&self, first: usize) -> impl Iterator<Item = Frame> {
        let bounds = self.starts[first..].array_windows().zip(first..);
        bounds.map(|(&[start, end], index)| Frame {
            start,
            end,
            checksum: self.checksums.get(index).copied(),
        })
    }
}

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index])
}

struct Footer {
    stored_len: u64,
    entry_len: usize,
}

impl Footer {
    fn parse(tail: &[u8], file_len: u64) -> Result<Self, Fault> {
        let place = |fault: Fault| fault.in_codec(&NAME).at_byte(file_len.saturating_sub(FOOTER_LEN as u64));
        let footer = tail.last_chunk::<FOOTER_LEN>().filter(|footer| word(&footer[5..], 0) == FOOTER_MAGIC);
        let footer = footer.ok_or(place(fault!(
            Corrupt,
            "the file does not end with a seek table: it is not seekable, or is cut short"
        )))?;
        if footer[4] & RESERVED != 0 {
            return Err(place(fault!(Unsupported, "a reserved bit of the seek table is set")));
        }
        let entry_len = if footer[4] & HAS_CHECKSUMS == 0 { 8 } else { 12 };
        let stored_len = u64::from(word(footer, 0)) * entry_len as u64 + (HEADER_LEN + FOOTER_LEN) as u64;
        if stored_len > file_len.min(u32::MAX.into()) {
            return Err(place(fault!(
                Corrupt,
                "the seek table cannot have its length",
                " of {} bytes, in a file of {}",
                stored_len,
                file_len
            )));
        }
        Ok(Self { stored_len, entry_len })
    }
}

/// One frame of a [`SeekTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    start: [u64; 2],
    end: [u64; 2],
    checksum: Option<u32>,
}

impl Frame {
    /// Where it lies in the file.
    pub fn compressed(&self) -> Range<u64> {
        self.start[0]..self.end[0]
    }

    /// Which part of the content it holds, which is below 4 GiB.
    pub fn content(&self) -> Range<u64> {
        self.start[1]..self.end[1]
    }

    /// Sets `buffer` to its content, given the `data` at [`compressed`](Self::compressed), and checks that against
    /// the table. The buffer grows as content comes out, and not by what the table says. An error leaves it empty.
    pub fn decompress(
        &self,
        decoder: &mut Decoder,
        data: &[u8],
        dictionary: Option<&Dictionary>,
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        let len = (self.end[1] - self.start[1]) as usize;
        let wrong_len =
            fault!(Corrupt, "the frame does not hold what the seek table says", ", which is {} bytes", len);
        let checksum = self.checksum.filter(|_| len > 0 && decoder.validates_checksums());
        let result = match decoder.decompress_unsized(data, buffer, len, dictionary) {
            Ok(found) if found == len => {
                match checksum.map(|stored| (stored, Xxh64::of(&buffer[..len]) as u32)) {
                    Some((stored, computed)) if stored != computed => Err(fault!(
                        Checksum,
                        "the seek table's checksum does not match",
                        ": stored {x}, computed {x}",
                        stored,
                        computed
                    )
                    .into()),
                    _ => Ok(()),
                }
            }
            Err(error) if error.kind() != ErrorKind::Limit => Err(error),
            _ => Err(wrong_len.into()),
        };
        buffer.truncate(if result.is_ok() { len } else { 0 });
        result
            .map_err(|error| error.in_codec(NAME).within(format_args!("the frame at byte {}", self.start[0])))
    }
}
