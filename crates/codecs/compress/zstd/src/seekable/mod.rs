//! The seekable format: independent frames, and then a skippable one with a table of their sizes.
//!
//! Any Zstandard decoder reads such a file from its start. With the table, a range of the content needs only the
//! frames that hold it. [`Reader`] does that over `Read + Seek`, and [`SeekTable`] for a caller that fetches the
//! bytes by its own means.
//!
//! ```
//! use std::io::{Cursor, Read, Seek, SeekFrom, Write};
//! use zcodecs_zstd::seekable::{Reader, Settings, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), Settings::from(3).with_frame_len(4096))?;
//! (0..10_000).try_for_each(|line| writeln!(writer, "line {line:04}"))?;
//! let (mut reader, mut line) = (Reader::new(Cursor::new(writer.finish()?))?, [0; 10]);
//! reader.seek(SeekFrom::Start(77_770))?;
//! reader.read_exact(&mut line)?;
//! assert_eq!(&line, b"line 7777\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod encoder;
#[cfg(feature = "std")]
mod reader;
mod table;

pub use encoder::{Settings, StreamEncoder};
#[cfg(feature = "std")]
pub use reader::Reader;
pub use table::{FOOTER_LEN, Frame, SeekTable};

/// Compresses what is written to it into a seekable file. The table is written by `finish`.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

/// The skippable frame that holds the table.
const TABLE_MAGIC: u32 = crate::format::SKIPPABLE_MAGIC | 0xe;
/// The last four bytes of a file.
const FOOTER_MAGIC: u32 = 0x8f92_eab1;
/// The magic number and the length of a skippable frame.
const HEADER_LEN: usize = 8;
/// The longest content that other writers and readers allow a frame.
const MAX_FRAME_LEN: usize = 1 << 30;
