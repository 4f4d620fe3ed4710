//! How an array is cut into blocks, and moving their elements: "Blocks" in FORMAT.md.

use crate::word::Word;

/// For an edge block with 1, 2, 3 or 4 elements along an axis, the element that fills each position. No entry
/// passes the last element, so every index that a [`Cursor`] gives is inside the array.
const PADDING: [[usize; 4]; 4] = [[0, 0, 0, 0], [0, 1, 1, 0], [0, 1, 2, 0], [0, 1, 2, 3]];

/// An array's shape. The product of its lengths fits a `usize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// In C order, after a 1 for each missing dimension.
    pub lengths: [usize; 4],
    pub rank: usize,
}

impl Grid {
    pub fn shape(&self) -> &[usize] {
        &self.lengths[4 - self.rank..]
    }

    pub fn element_count(&self) -> usize {
        self.lengths.iter().product()
    }

    pub fn block_len(&self) -> u32 {
        1 << (2 * self.rank)
    }

    pub fn block_count(&self) -> u64 {
        self.lengths.iter().map(|length| length.div_ceil(4) as u64).product()
    }
}

/// A position in the sequence of blocks, each of `N` elements.
pub struct Cursor<const N: usize> {
    /// These four have the fastest axis first.
    lengths: [usize; 4],
    strides: [usize; 4],
    corner: [usize; 4],
    /// What each of the block's four positions along each axis adds to an element's index.
    offsets: [[usize; 4]; 4],
}

impl<const N: usize> Cursor<N> {
    const RANK: usize = N.ilog2() as usize / 2;

    /// At the first block of an array that is not empty.
    #[inline(always)]
    pub fn new(grid: &Grid) -> Self {
        let [w, z, y, x] = grid.lengths;
        let (lengths, strides) = ([x, y, z, w], [1, x, x * y, x * y * z]);
        let mut cursor = Self { lengths, strides, corner: [0; 4], offsets: [[0; 4]; 4] };
        for axis in 0..Self::RANK {
            cursor.place(axis, 0);
        }
        cursor
    }

    /// Moves the block's corner along `axis` to `start`, which is below that axis's length.
    #[inline(always)]
    fn place(&mut self, axis: usize, start: usize) {
        self.corner[axis] = start;
        let steps = &PADDING[(self.lengths[axis] - start - 1).min(3)];
        // Spelt out, so that the compiler knows it.
        let stride = if axis == 0 { 1 } else { self.strides[axis] };
        for (offset, step) in self.offsets[axis].iter_mut().zip(steps) {
            *offset = (start + step) * stride;
        }
    }

    /// Moves to the next block, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        for axis in 0..Self::RANK {
            if self.lengths[axis] - self.corner[axis] > 4 {
                self.place(axis, self.corner[axis] + 4);
                return true;
            }
            self.place(axis, 0);
        }
        false
    }

    /// The index in the array that the slower axes give a row of the block. `row` has two bits for each of
    /// them.
    #[inline(always)]
    fn row_start(&self, row: usize) -> usize {
        (1..Self::RANK).map(|axis| self.offsets[axis][row >> (2 * axis - 2) & 3]).sum()
    }

    /// The index in the array of the element at `position` in the block.
    #[inline(always)]
    pub fn element(&self, position: usize) -> usize {
        self.row_start(position / 4) + self.offsets[0][position % 4]
    }

    /// Whether each row is four neighbours in the array, and so one load or store.
    #[inline(always)]
    fn has_whole_rows(&self) -> bool {
        self.lengths[0] - self.corner[0] >= 4
    }

    /// Reads the block from an array whose elements have `SIZE` bytes.
    #[inline(always)]
    pub fn gather<W: Word, const SIZE: usize>(&self, array: &[u8], block: &mut [W; N]) {
        let elements = array.as_chunks::<SIZE>().0;
        let load = |element: &[u8; SIZE]| {
            let mut bytes = [0; 8];
            bytes[..SIZE].copy_from_slice(element);
            W::of(u64::from_le_bytes(bytes))
        };
        if self.has_whole_rows() {
            for (row, words) in block.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let source = &elements[self.row_start(row) + self.corner[0]..][..4];
                *words = [load(&source[0]), load(&source[1]), load(&source[2]), load(&source[3])];
            }
        } else {
            for (position, word) in block.iter_mut().enumerate() {
                *word = load(&elements[self.element(position)]);
            }
        }
    }

    /// Writes the block. Padding lands on earlier elements, so going backwards leaves the real ones.
    #[inline(always)]
    pub fn scatter<W: Word, const SIZE: usize>(&self, block: &[W; N], array: &mut [u8]) {
        let elements = array.as_chunks_mut::<SIZE>().0;
        let store =
            |element: &mut [u8; SIZE], word: W| element.copy_from_slice(&word.wide().to_le_bytes()[..SIZE]);
        if self.has_whole_rows() {
            for (row, &words) in block.as_chunks::<4>().0.iter().enumerate().rev() {
                let target = &mut elements[self.row_start(row) + self.corner[0]..][..4];
                for column in 0..4 {
                    store(&mut target[column], words[column]);
                }
            }
        } else {
            for (position, &word) in block.iter().enumerate().rev() {
                store(&mut elements[self.element(position)], word);
            }
        }
    }
}
