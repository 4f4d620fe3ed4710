//! The encoder: samples to a batch of mapped values, and each block in its shortest option.

use zcodecs_simd::dispatch;
use zcodecs_stream::{Fault, fault};

use crate::bits::Writer;
use crate::samples;
use crate::settings::{BATCH, Batch, GROUP, NAME, REMAINDER_OF_SEGMENT, SEGMENT_BLOCKS, Settings};

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize, settings: Settings) -> usize {
    // No block is longer than its samples and an identifier, but for a lone zero block's two more bits.
    let block_bits = settings.block_len * settings.bits as usize + settings.id_bits() as usize + 2;
    let (count, interval_len) = (len / settings.sample_size(), settings.interval_len());
    let whole = (count / interval_len).saturating_mul((settings.interval_blocks * block_bits).div_ceil(8));
    whole.saturating_add((settings.blocks_for(count % interval_len) * block_bits).div_ceil(8))
}

/// Encodes the samples in `data`.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8], settings: Settings) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len(), settings), |output| {
        Ok(compress_in(data, output, settings)?)
    })
}

/// Encodes the samples in `data` without an allocator, and returns the encoded length. The rest of `output` may change
/// too. A sample that does not fit its bits is an error.
pub fn compress_in(data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize, Fault> {
    encode(data, output, &settings).map_err(|fault| fault.in_codec(&NAME))
}

pub fn encode(data: &[u8], output: &mut [u8], settings: &Settings) -> Result<usize, Fault> {
    let size = settings.sample_size();
    if !data.len().is_multiple_of(size) {
        return Err(fault!(Usage, "the data is not whole samples", ": {} bytes, by {}", data.len(), size));
    }
    dispatch(
        #[inline(always)]
        || {
            let mut encoder =
                Encoder { settings: *settings, writer: Writer::new(output), zeros: 0, reference: None };
            let mut batches = [[0; BATCH + GROUP]; 2];
            for interval in data.chunks(settings.interval_len() * size) {
                encoder.interval(interval, &mut batches)?;
            }
            encoder.writer.finish().ok_or(Fault::OUTPUT_FULL)
        },
    )
}

struct Encoder<'a> {
    settings: Settings,
    writer: Writer<'a>,
    /// The zero blocks that are not written yet.
    zeros: usize,
    /// The interval's reference, until it is written.
    reference: Option<u32>,
}

impl Encoder<'_> {
    #[inline(always)]
    fn interval(&mut self, mut data: &[u8], [loaded, values]: &mut [Batch; 2]) -> Result<(), Fault> {
        let settings = self.settings;
        let (size, max, block_len) = (settings.sample_size(), settings.max_sample(), settings.block_len);
        let (blocks, mut block) = (settings.blocks_for(data.len() / size), 0);
        while block < blocks {
            let len = ((blocks - block) * block_len).min(BATCH - BATCH % block_len);
            let count = len.min(data.len() / size);
            // The first slot keeps the sample before the batch.
            samples::load(&settings, data, &mut loaded[1..=count]);
            data = &data[count * size..];
            if loaded[1..=count].iter().fold(0, |all, sample| all | sample) > max {
                return Err(fault!(Value, "a sample does not fit its bits", ", which are {}", settings.bits));
            }
            if settings.has(Settings::PREPROCESS) {
                if block == 0 {
                    (loaded[0], self.reference) = (loaded[1], Some(loaded[1] ^ settings.bias()));
                }
                for ((value, before), sample) in values[..count].iter_mut().zip(&*loaded).zip(&loaded[1..]) {
                    *value = samples::map(*before, *sample, max);
                }
                loaded[0] = loaded[count];
            } else {
                values[..count].copy_from_slice(&loaded[1..=count]);
            }
            // Zeros fill up a block at the least cost.
            values[count..len].fill(0);
            for values in values[..len].chunks_exact(block_len) {
                block += 1;
                // With their length known, the loops over the usual blocks are whole vectors.
                match block_len {
                    8 => self.block(&values[..8]),
                    16 => self.block(&values[..16]),
                    32 => self.block(&values[..32]),
                    _ => self.block(values),
                }
                if block % SEGMENT_BLOCKS == 0 || block == settings.interval_blocks {
                    self.write_zero_blocks(true);
                }
            }
        }
        self.write_zero_blocks(false);
        if settings.has(Settings::PAD_INTERVALS) {
            self.writer.align();
        }
        Ok(())
    }

    /// Writes an identifier, and the reference if that is due.
    #[inline(always)]
    fn start(&mut self, id: u32, id_bits: u32) {
        self.writer.write(id.into(), id_bits);
        if let Some(reference) = self.reference.take() {
            self.writer.write(reference.into(), self.settings.bits);
        }
    }

    /// Section 3.5.
    #[inline(always)]
    fn write_zero_blocks(&mut self, ends_segment: bool) {
        let code = match core::mem::take(&mut self.zeros) {
            0 => return,
            count @ ..=REMAINDER_OF_SEGMENT => count - 1,
            _ if ends_segment => REMAINDER_OF_SEGMENT,
            count => count,
        };
        self.start(0, self.settings.id_bits() + 1);
        self.writer.write_fs(code as u32);
    }

    /// Chooses a block's option (section 3.7), and writes it. A reference's own value is 0.
    #[inline(always)]
    fn block(&mut self, values: &[u32]) {
        let sum: u64 = values.iter().map(|&value| u64::from(value)).sum();
        if sum == 0 {
            self.zeros += 1;
            return;
        }
        self.write_zero_blocks(false);
        let (settings, first) = (self.settings, usize::from(self.reference.is_some()));
        let count = (values.len() - first) as u32;
        let (mut id, mut len) = (settings.verbatim_id(), count * settings.bits);
        if let Some(max_k) = settings.verbatim_id().checked_sub(2) {
            let (k, split_len) = best_split(values, sum, count, max_k);
            (id, len) = if split_len < len { (k + 1, split_len) } else { (id, len) };
        }
        // A pair saves at most a bit, and costs more once its sum is 2, so only small sums can gain.
        if sum <= values.len() as u64 {
            let codes = values.as_chunks().0.iter().map(|[a, b]| (a + b) * (a + b + 1) / 2 + b);
            if 1 + codes.clone().map(|code| code + 1).sum::<u32>() < len {
                self.start(1, settings.id_bits() + 1);
                return codes.for_each(|code| self.writer.write_fs(code));
            }
        }
        self.start(id, settings.id_bits());
        if first == 0 { self.write_values(values, id) } else { self.write_values(&values[1..], id) }
    }

    /// Sections 3.3 and 3.6.
    #[inline(always)]
    fn write_values(&mut self, values: &[u32], id: u32) {
        let mut width = self.settings.bits;
        if id != self.settings.verbatim_id() {
            width = id - 1;
            self.writer.write_fs_all(values, width);
        }
        if width > 0 {
            self.writer.write_all(values, width);
        }
    }
}

/// The best number of low bits to split off `count` values with this `sum`, and the length in bits that it gives.
///
/// One more low bit costs `count` bits and saves about half of the FS codes' zeros, so the best is within one of the
/// mean's logarithm. Even if `max_k` holds it back, a value then has under 32 zeros on average, so no sum overflows.
#[inline(always)]
fn best_split(values: &[u32], sum: u64, count: u32, max_k: u32) -> (u32, u32) {
    let middle = (sum + u64::from(count) / 2).ilog2().saturating_sub((values.len() - 1).ilog2() + 1);
    let lowest = middle.saturating_sub(1).min(max_k.saturating_sub(2));
    let lens = [0, 1, 2].map(|more| {
        let k = (lowest + more).min(max_k);
        // The length goes above `k`, so that the least number has the best of both.
        (values.iter().map(|value| value >> k).sum::<u32>() + count * (k + 1)) << 5 | k
    });
    let best = lens[0].min(lens[1]).min(lens[2]);
    (best & 31, best >> 5)
}
