//! The encoder. It finds entries by a hash of their bytes and not of their prefix's code, so the lookups along a
//! string do not wait for one another.

use core::hint::cold_path;

use zcodecs_simd::{dispatch, window_mut};
use zcodecs_stream::Fault;

use crate::format::{CLEAR, CODES, END, FIRST_ENTRY, MAX_WIDTH, MIN_WIDTH, NAME};

/// The table has at most `1 << TABLE_LOG` slots. Fewer collide more often, and more miss the cache.
const TABLE_LOG: u32 = 14;
/// The encoder clears instead of adding this entry. A decoder that is one behind then never reaches 13 bits.
const LAST_ENTRY: usize = CODES - 2;
/// 2^32 divided by the golden ratio.
const MULTIPLIER: u32 = 0x9e37_79b1;

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    // 12 bits for each byte, for a clear code after each 3,836 of them, and for the first and last codes.
    len.saturating_add(len / 2 + len / 2048 + 8)
}

/// Encodes `data`.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8]) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output)
    })
}

/// The workspace that [`compress_in`] needs: 64 KiB.
pub const fn compress_workspace_len() -> usize {
    size_of::<Table>()
}

/// Encodes `data` without an allocator, and returns the encoded length. The rest of `output` may change too.
pub fn compress_in(data: &[u8], output: &mut [u8], workspace: &mut [u8]) -> Result<usize, Fault> {
    let too_small = Fault::workspace(compress_workspace_len(), workspace.len()).in_codec(&NAME);
    let table = workspace.as_chunks_mut().0.first_chunk_mut().ok_or(too_small)?;
    dispatch(
        #[inline(always)]
        || encode(data, Writer { output, written: 0, bits: 0, count: 0 }, table),
    )
    .ok_or(Fault::OUTPUT_FULL.in_codec(&NAME))
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Encodes into the caller's buffers, and keeps its table between them.
    Encoder;
    /// Encodes `data`, and returns the encoded length. The rest of `output` may change too.
    compress = compress_in;
    workspace = |_| compress_workspace_len();
}

/// Open addressing. From its top, a slot has the prefix's code in 12 bits, the last byte, and the entry's own code
/// in 12 bits. An empty slot is 0. Under a quarter of them are ever used, so a search always ends.
type Table = [[u8; 4]; 1 << TABLE_LOG];

/// Writes codes with the most significant bit first.
struct Writer<'a> {
    output: &'a mut [u8],
    /// The whole bytes so far.
    written: usize,
    /// The low `count` bits, fewer than 8, follow them. They are in the output too.
    bits: u32,
    count: u32,
}

impl Writer<'_> {
    #[inline(always)]
    fn put(&mut self, code: usize, width: u32) -> Option<()> {
        (self.bits, self.count) = (self.bits << width | code as u32, self.count + width);
        let bytes = (self.bits << (32 - self.count)).to_be_bytes();
        if let Some(target) = window_mut(self.output, self.written) {
            *target = bytes;
        } else {
            cold_path();
            let target = self.output.get_mut(self.written..)?.get_mut(..self.count.div_ceil(8) as usize)?;
            target.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        }
        self.written += self.count as usize / 8;
        self.count %= 8;
        Some(())
    }
}

#[inline(always)]
fn encode(data: &[u8], mut writer: Writer, table: &mut Table) -> Option<usize> {
    let (mut entry, mut width) = (FIRST_ENTRY, MIN_WIDTH);
    writer.put(CLEAR, width)?;
    if let Some((&first, rest)) = data.split_first() {
        table.fill([0; 4]);
        // The added 1 tells runs of zeros apart by their length.
        let extended = |hash: u32, byte: u8| hash.wrapping_add(u32::from(byte) + 1).wrapping_mul(MULTIPLIER);
        let (mut code, mut hash) = (u32::from(first), extended(0, first));
        'bytes: for &byte in rest {
            hash = extended(hash, byte);
            let (key, mut index) = (code << 8 | u32::from(byte), (hash >> (32 - TABLE_LOG)) as usize);
            loop {
                let slot = u32::from_ne_bytes(table[index]);
                if slot == 0 {
                    break;
                }
                if slot >> MAX_WIDTH == key {
                    code = slot % CODES as u32;
                    continue 'bytes;
                }
                index = (index + 1) % table.len();
            }
            writer.put(code as usize, width)?;
            table[index] = (key << MAX_WIDTH | entry as u32).to_ne_bytes();
            (code, hash, entry) = (byte.into(), extended(0, byte), entry + 1);
            if entry == LAST_ENTRY.min(1 << width) {
                cold_path();
                if entry == LAST_ENTRY {
                    writer.put(CLEAR, width)?;
                    table.fill([0; 4]);
                    (entry, width) = (FIRST_ENTRY, MIN_WIDTH);
                } else {
                    width += 1;
                }
            }
        }
        writer.put(code as usize, width)?;
        // The decoder begins an entry for the last code too.
        width += u32::from(entry + 1 == 1 << width);
    }
    writer.put(END, width)?;
    Some(writer.written + usize::from(writer.count > 0))
}
