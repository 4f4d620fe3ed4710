//! Reading and writing a block of a file of fixed-size items.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use zcodecs_dataset::copy::{element_count, shape_of};

/// Items in C order, from `start` on.
pub struct GridFile {
    pub file: File,
    pub start: u64,
    pub shape: Vec<u64>,
    pub item_size: usize,
}

impl GridFile {
    pub fn read(&self, block: &[Range<u64>], bytes: &mut [u8]) -> io::Result<()> {
        self.for_each_run(block, |mut file, run| file.read_exact(&mut bytes[run]))
    }

    pub fn write(&self, block: &[Range<u64>], bytes: &[u8]) -> io::Result<()> {
        self.for_each_run(block, |mut file, run| file.write_all(&bytes[run]))
    }

    /// The bytes of one block.
    pub fn block_len(&self, block: &[Range<u64>]) -> usize {
        element_count(&shape_of(block)) as usize * self.item_size
    }

    /// How many items of `block` lie side by side in the file, and the number of axes before theirs.
    pub fn run(&self, block: &[Range<u64>]) -> (u64, usize) {
        let lengths = shape_of(block);
        let outer = lengths.iter().zip(&self.shape).rposition(|(len, whole)| len != whole).unwrap_or(0);
        (element_count(&lengths[outer..]), outer)
    }

    /// Seeks to each stretch of adjacent items, and says where it lies in the block.
    fn for_each_run(
        &self,
        block: &[Range<u64>],
        mut visit: impl FnMut(&File, Range<usize>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (lengths, (items, outer)) = (shape_of(block), self.run(block));
        let run_len = items as usize * self.item_size;
        for run in 0..element_count(&lengths[..outer]) {
            let (mut offset, mut stride, mut rest) = (self.start, self.item_size as u64, run);
            for axis in (0..block.len()).rev() {
                let count = if axis < outer { lengths[axis] } else { 1 };
                offset += (block[axis].start + rest % count) * stride;
                (rest, stride) = (rest / count, stride * self.shape[axis]);
            }
            (&self.file).seek(SeekFrom::Start(offset))?;
            visit(&self.file, run as usize * run_len..(run as usize + 1) * run_len)?;
        }
        Ok(())
    }
}
