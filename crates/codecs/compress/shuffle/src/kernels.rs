//! The four loops that both shuffles are made of, and their portable form.

/// The most planes that a kernel handles in one call. Longer items take several calls.
pub const MAX_PLANES: usize = 16;

/// A plane holds one byte of every item, and a row one bit of every byte of a plane.
///
/// The planes of one call have one length, which is the number of items. `items` starts at the byte that
/// belongs in the first plane, and may run on past the last item.
pub trait Kernels {
    /// Sets `planes[p][i]` to `items[i * item_size + p]`.
    fn split_bytes(&self, items: &[u8], item_size: usize, planes: &mut [&mut [u8]]);

    /// Undoes `split_bytes`. It may spoil other bytes among the [`MAX_PLANES`] that start with an item's
    /// first, so callers go through items forwards and through an item's planes backwards.
    fn join_bytes(&self, planes: &[&[u8]], items: &mut [u8], item_size: usize);

    /// Spreads a plane, whose length is a multiple of 8, over 8 rows that start `pitch` bytes apart.
    fn split_bits(&self, plane: &[u8], rows: &mut [u8], pitch: usize);

    /// Undoes `split_bits`.
    fn join_bits(&self, rows: &[u8], pitch: usize, plane: &mut [u8]);

    /// Does a whole bitshuffle, if there is a quicker way for such items than through the loops above.
    fn try_bitshuffle(&self, _items: &[u8], _rows: &mut [u8], _item_size: usize) -> bool {
        false
    }

    /// Undoes `try_bitshuffle`.
    fn try_bitunshuffle(&self, _rows: &[u8], _items: &mut [u8], _item_size: usize) -> bool {
        false
    }
}

/// Kernels for any CPU.
#[derive(Clone, Copy)]
pub struct Scalar;

impl Scalar {
    /// `split_bytes` for the items from `first` on.
    pub fn split_bytes_from(first: usize, items: &[u8], item_size: usize, planes: &mut [&mut [u8]]) {
        for (byte, plane) in planes.iter_mut().enumerate() {
            for (index, target) in plane.iter_mut().enumerate().skip(first) {
                *target = items[index * item_size + byte];
            }
        }
    }

    /// `join_bytes` for the items from `first` on.
    pub fn join_bytes_from(first: usize, planes: &[&[u8]], items: &mut [u8], item_size: usize) {
        for (byte, plane) in planes.iter().enumerate() {
            for (index, &value) in plane.iter().enumerate().skip(first) {
                items[index * item_size + byte] = value;
            }
        }
    }
}

impl Kernels for Scalar {
    fn split_bytes(&self, items: &[u8], item_size: usize, planes: &mut [&mut [u8]]) {
        Self::split_bytes_from(0, items, item_size, planes);
    }

    fn join_bytes(&self, planes: &[&[u8]], items: &mut [u8], item_size: usize) {
        Self::join_bytes_from(0, planes, items, item_size);
    }

    fn split_bits(&self, plane: &[u8], rows: &mut [u8], pitch: usize) {
        for (index, &group) in plane.as_chunks().0.iter().enumerate() {
            for (row, byte) in transposed(group).into_iter().enumerate() {
                rows[row * pitch + index] = byte;
            }
        }
    }

    fn join_bits(&self, rows: &[u8], pitch: usize, plane: &mut [u8]) {
        for (index, group) in plane.as_chunks_mut().0.iter_mut().enumerate() {
            *group = transposed(core::array::from_fn(|row| rows[row * pitch + index]));
        }
    }
}

/// Exchanges bit `j` of byte `k` with bit `k` of byte `j`, by mirroring ever larger squares.
#[inline]
pub fn transposed(bytes: [u8; 8]) -> [u8; 8] {
    let mut matrix = u64::from_le_bytes(bytes);
    for (distance, corners) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)] {
        let difference = (matrix ^ matrix >> distance) & corners;
        matrix ^= difference | difference << distance;
    }
    matrix.to_le_bytes()
}
