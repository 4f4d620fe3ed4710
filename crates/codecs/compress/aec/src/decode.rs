//! The decoder: blocks to a batch of mapped values, and each batch to samples.

use zcodecs_simd::dispatch;
use zcodecs_stream::{Fault, fault};

use crate::bits::Reader;
use crate::samples;
use crate::settings::{BATCH, Batch, GROUP, NAME, REMAINDER_OF_SEGMENT, SEGMENT_BLOCKS, Settings};

/// Decodes until `output` is full or the stream ends, and returns the length. It needs no allocator.
///
/// A stream does not say where in its last block the samples end, so `output` should have exactly their length.
pub fn decompress_in(data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize, Fault> {
    decode(data, output, &settings).map_err(|fault| fault.in_codec(&NAME))
}

pub fn decode(data: &[u8], output: &mut [u8], settings: &Settings) -> Result<usize, Fault> {
    // Every block has a one in it, so the zeros after the last are padding.
    let last = data.iter().rposition(|&byte| byte != 0);
    let end = last.map_or(0, |last| 8 * (last as u64 + 1) - u64::from(data[last].trailing_zeros()));
    dispatch(
        #[inline(always)]
        || {
            let reader = Reader { bytes: data, position: 0 };
            let (mut decoder, mut batch) = (Decoder { settings: *settings, reader, end }, [0; BATCH + GROUP]);
            let (size, mut written) = (settings.sample_size(), 0);
            let whole = output.len() - output.len() % size;
            for interval in output[..whole].chunks_mut(settings.interval_len() * size) {
                let len = decoder.interval(interval, &mut batch)?;
                written += len;
                if len < interval.len() {
                    break;
                }
            }
            if decoder.has_ended() { Ok(written) } else { Err(decoder.here(Fault::OUTPUT_FULL)) }
        },
    )
}

struct Decoder<'a> {
    settings: Settings,
    reader: Reader<'a>,
    /// The position after the stream's last one.
    end: u64,
}

impl Decoder<'_> {
    #[inline(always)]
    fn has_ended(&self) -> bool {
        self.reader.position >= self.end
    }

    #[inline(always)]
    fn here(&self, fault: Fault) -> Fault {
        fault.at_byte((self.reader.position / 8).min(self.reader.bytes.len() as u64))
    }

    /// Decodes one interval, or as much as the stream has of it. Returns the length.
    #[inline(always)]
    fn interval(&mut self, output: &mut [u8], batch: &mut Batch) -> Result<usize, Fault> {
        let settings = self.settings;
        let (size, max, has_reference) =
            (settings.sample_size(), settings.max_sample(), settings.has(Settings::PREPROCESS));
        let blocks = settings.blocks_for(output.len() / size);
        // `zeros` counts the blocks of a run that are still to come, and `before` is the last sample.
        let (mut block, mut zeros, mut before, mut written) = (0, 0, 0, 0);
        loop {
            let mut filled = 0;
            while block < blocks && filled + settings.block_len <= BATCH {
                if zeros == 0 {
                    if self.has_ended() {
                        break;
                    }
                    let reference = (has_reference && block == 0).then_some(&mut before);
                    zeros = self.block(block, reference, &mut batch[filled..])?;
                }
                if zeros > 0 {
                    let count = zeros.min(blocks - block).min((BATCH - filled) / settings.block_len);
                    batch[filled..][..count * settings.block_len].fill(0);
                    (zeros, block, filled) =
                        (zeros - count, block + count, filled + count * settings.block_len);
                } else {
                    (block, filled) = (block + 1, filled + settings.block_len);
                }
            }
            if self.reader.overran() {
                return Err(self.here(Fault::TRUNCATED));
            }
            let values = &mut batch[..filled];
            let all = values.iter().fold(0, |all, value| all | value);
            if all > max {
                return Err(self.here(fault!(Corrupt, "a sample has too many bits")));
            }
            match (has_reference, all) {
                (false, _) => {}
                (true, 0) => values.fill(before),
                (true, _) => before = samples::unmap(before, values, max),
            }
            samples::store(&settings, values, &mut output[written..]);
            written = output.len().min(written + filled * size);
            if block == blocks || filled == 0 {
                break;
            }
        }
        if settings.has(Settings::PAD_INTERVALS) {
            self.reader.position = self.reader.position.next_multiple_of(8);
        }
        Ok(written)
    }

    /// Decodes the coded data set (section 5.2) of the interval's `block` to the start of `values`, which has a group to
    /// spare. A reference's own value is 0. For a run of zero blocks it returns their number instead, and else 0.
    #[inline(always)]
    fn block(
        &mut self,
        block: usize,
        reference: Option<&mut u32>,
        values: &mut [u32],
    ) -> Result<usize, Fault> {
        let (settings, first) = (self.settings, usize::from(reference.is_some()));
        let id = self.reader.read(settings.id_bits());
        let is_extension = id == 0 && self.reader.read(1) == 1;
        if let Some(reference) = reference {
            *reference = self.reader.read(settings.bits) ^ settings.bias();
        }
        if id == 0 && !is_extension {
            return self.zero_blocks(block);
        }
        if is_extension {
            self.second_extension(&mut values[..settings.block_len])?;
        } else {
            let count = settings.block_len - first;
            let groups = &mut values[first..].as_chunks_mut::<GROUP>().0[..count.div_ceil(GROUP)];
            let counts = |index: usize| (count - index * GROUP).min(GROUP);
            let mut width = id - 1;
            if id == settings.verbatim_id() {
                groups.fill([0; GROUP]);
                width = settings.bits;
            } else {
                for (index, group) in groups.iter_mut().enumerate() {
                    self.reader.read_fs_group(counts(index), group);
                }
            }
            if width > 0 {
                for (index, group) in groups.iter_mut().enumerate() {
                    self.reader.append_group(counts(index), width, group);
                }
            }
        }
        if first == 1 {
            values[0] = 0;
        }
        Ok(0)
    }

    /// The length of a run of zero blocks that starts at `block` (section 3.5).
    #[inline(always)]
    fn zero_blocks(&mut self, block: usize) -> Result<usize, Fault> {
        let left = self.settings.interval_blocks - block;
        let count = match self.reader.read_fs() as usize {
            code @ ..REMAINDER_OF_SEGMENT => code + 1,
            REMAINDER_OF_SEGMENT => left.min(SEGMENT_BLOCKS - block % SEGMENT_BLOCKS),
            code => code,
        };
        if count > left && !self.reader.overran() {
            return Err(self.here(fault!(Corrupt, "a run of zero blocks passes the end of its interval")));
        }
        Ok(count)
    }

    /// Section 3.4.
    #[inline(always)]
    fn second_extension(&mut self, values: &mut [u32]) -> Result<(), Fault> {
        for pair in values.as_chunks_mut().0 {
            let code = self.reader.read_fs();
            *pair = PAIRS.get(code as usize).map_or_else(|| unpair(code), |pair| pair.map(u32::from));
        }
        if self.reader.overran() { Err(self.here(Fault::TRUNCATED)) } else { Ok(()) }
    }
}

/// The pairs of the codes that are shorter than a word. An encoder has a better option for nearly all others.
static PAIRS: [[u8; 2]; 64] = {
    let (mut pairs, mut code) = ([[0; 2]; 64], 0);
    while code < pairs.len() {
        let [a, b] = unpair(code as u32);
        pairs[code] = [a as u8, b as u8];
        code += 1;
    }
    pairs
};

/// The pair that the second extension codes as `code`.
#[cold]
const fn unpair(mut code: u32) -> [u32; 2] {
    let mut sum = 0;
    while code > sum {
        sum += 1;
        code -= sum;
    }
    [sum - code, code]
}
