//! The header of a frame.

use crate::format::{FRAME_MAGIC, MAX_FRAME_HEADER_LEN, MIN_WINDOW_LOG};

/// What is known of a frame's length at its start.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Stated(usize),
    /// Known, but left out of the header, as in any other frame of a stream.
    Unstated(usize),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub extent: Extent,
    pub window: usize,
    pub dictionary_id: u32,
    pub checksum: bool,
}

impl Header {
    pub fn write(self, output: &mut [u8]) -> usize {
        // A frame that fits its window is a single segment, whose length stands for the window.
        let (single_segment, window) = match self.extent {
            Extent::Stated(len) => (len <= self.window, self.window),
            Extent::Unstated(len) => (false, len.next_power_of_two()),
            Extent::Unknown => (false, self.window),
        };
        let (size_flag, size_len, size) = match self.extent {
            Extent::Stated(len) => match len as u64 {
                len @ ..256 => (0, 1, len),
                len @ 256..65_792 => (1, 2, len - 256),
                len @ 65_792..=0xffff_ffff => (2, 4, len),
                len => (3, 8, len),
            },
            _ => (0, 0, 0),
        };
        let (id_flag, id_len) = match self.dictionary_id {
            0 => (0, 0),
            1..0x100 => (1, 1),
            0x100..0x1_0000 => (2, 2),
            _ => (3, 4),
        };
        let descriptor =
            size_flag << 6 | u64::from(single_segment) << 5 | u64::from(self.checksum) << 2 | id_flag;
        let fields = [
            (u64::from(FRAME_MAGIC), 4),
            (descriptor, 1),
            (u64::from(window.ilog2().saturating_sub(MIN_WINDOW_LOG)) << 3, usize::from(!single_segment)),
            (u64::from(self.dictionary_id), id_len),
            (size, size_len),
        ];
        // Each field is stored as a whole word, and the next overwrites its excess.
        let mut bytes = [0; MAX_FRAME_HEADER_LEN + 8];
        let len = fields.into_iter().fold(0, |at, (value, len)| {
            bytes[at..at + 8].copy_from_slice(&value.to_le_bytes());
            at + len
        });
        output[..MAX_FRAME_HEADER_LEN].copy_from_slice(&bytes[..MAX_FRAME_HEADER_LEN]);
        len
    }
}
