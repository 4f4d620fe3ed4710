//! szip, which is HDF5's filter 4, as libaec has it.
//!
//! Each scanline is one reference sample interval, filled up to whole blocks, and the last is filled up to a whole
//! scanline. Pixels of 32 or 64 bits are byte-shuffled first, and then coded as samples of 8 bits. HDF5 puts the
//! decoded length in front of the stream, which is the business of the Zarr codec.

use zcodecs_shuffle::no_alloc::{shuffle, unshuffle};
use zcodecs_stream::{Fault, fault};

use crate::{decode, encode};

const NAME: &str = "szip";

/// The bits of the options that change the stream. The others concern only the original library.
const MOST_SIGNIFICANT_FIRST: u32 = 16;
const NEAREST_NEIGHBOUR: u32 = 32;

/// The parameters of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    samples: crate::Settings,
    /// The size of a pixel, if its bytes are shuffled.
    shuffled: Option<usize>,
}

impl Settings {
    /// The four values that HDF5 keeps for the filter, in its order.
    pub fn new(
        options_mask: u32,
        pixels_per_block: u32,
        bits_per_pixel: u32,
        pixels_per_scanline: u32,
    ) -> Result<Self, Fault> {
        let flag = |option, flag| if options_mask & option != 0 { flag } else { 0 };
        let flags = crate::Settings::ANY_BLOCK_SIZE
            | flag(MOST_SIGNIFICANT_FIRST, crate::Settings::BIG_ENDIAN)
            | flag(NEAREST_NEIGHBOUR, crate::Settings::PREPROCESS);
        if pixels_per_block == 0 || pixels_per_block % 2 == 1 {
            let fault =
                fault!(Config, "a block must have an even number of pixels", ", not {}", pixels_per_block);
            return Err(fault.in_codec(&NAME));
        }
        let shuffled = matches!(bits_per_pixel, 32 | 64).then_some(bits_per_pixel as usize / 8);
        let (bits, blocks) =
            (shuffled.map_or(bits_per_pixel, |_| 8), pixels_per_scanline.div_ceil(pixels_per_block));
        let samples = crate::Settings::new(bits, pixels_per_block, blocks, flags)?;
        Ok(Self {
            samples: crate::Settings { scanline: Some(pixels_per_scanline as usize), ..samples },
            shuffled,
        })
    }

    /// The workspace that either direction needs for `len` decoded bytes: as many for pixels of 32 or 64 bits, and else
    /// none.
    pub const fn workspace_len(&self, len: usize) -> usize {
        if self.shuffled.is_some() { len } else { 0 }
    }

    fn planes<'a>(
        &self,
        len: usize,
        workspace: &'a mut [u8],
    ) -> Result<Option<(usize, &'a mut [u8])>, Fault> {
        let size = self.shuffled.unwrap_or(self.samples.sample_size());
        if !len.is_multiple_of(size) {
            return Err(fault!(Usage, "the data is not whole pixels", ": {} bytes, by {}", len, size));
        }
        let too_small = Fault::workspace(len, workspace.len());
        self.shuffled.map(|size| Ok((size, workspace.get_mut(..len).ok_or(too_small)?))).transpose()
    }
}

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize, settings: Settings) -> usize {
    encode::max_compressed_len(len, settings.samples)
}

/// Encodes `data` without an allocator, and returns the encoded length. The rest of `output` may change too.
pub fn compress_in(
    data: &[u8],
    output: &mut [u8],
    settings: Settings,
    workspace: &mut [u8],
) -> Result<usize, Fault> {
    let mut encode = || match settings.planes(data.len(), workspace)? {
        Some((size, planes)) => {
            shuffle(data, planes, size)?;
            encode::encode(planes, output, &settings.samples)
        }
        None => encode::encode(data, output, &settings.samples),
    };
    encode().map_err(|fault| fault.in_codec(&NAME))
}

/// Decodes to exactly `output`, without an allocator. A stream does not say how long its data is.
pub fn decompress_in(
    data: &[u8],
    output: &mut [u8],
    settings: Settings,
    workspace: &mut [u8],
) -> Result<(), Fault> {
    let fill = |output: &mut [u8]| match decode::decode(data, output, &settings.samples)? {
        len if len == output.len() => Ok(()),
        _ => Err(Fault::TRUNCATED.at_byte(data.len() as u64)),
    };
    let mut decode = || match settings.planes(output.len(), workspace)? {
        Some((size, planes)) => fill(planes).and_then(|()| unshuffle(planes, output, size)),
        None => fill(output),
    };
    decode().map_err(|fault| fault.in_codec(&NAME))
}
