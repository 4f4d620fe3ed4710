//! The block encoders: the fast one, and three parsers for the HC levels.

mod chains;
mod double;
mod lazy;
mod optimal;
mod sequences;

use zcodecs_kernels::greedy::{Effort, Search};
use zcodecs_kernels::output::Output;
use zcodecs_stream::{Fault, Hints, WORKSPACE_SLACK, Workspace, fault};

use crate::NAME;
use chains::Chains;
use sequences::Sequences;

/// Which encoder runs, and how hard it tries. One decoder reads them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// The fast encoder, with an acceleration: higher is faster and compresses less. As in liblz4, values
    /// below 1 count as 1, and values above 65537 as 65537.
    Fast(i32),
    /// The HC encoder, with a level from 1 to 12: higher is slower and compresses more.
    High(u8),
    /// The fast encoder with a table of 2 KiB, an eighth of the usual one, for a microcontroller.
    Small,
}

impl Default for Mode {
    fn default() -> Self {
        Self::Fast(1)
    }
}

/// A level as the `lz4` command counts them: the HC encoder from 3 to 12, and the fast one below, which accelerates
/// below 0. An encoder refuses a level above 12.
impl From<i32> for Mode {
    fn from(level: i32) -> Self {
        match level {
            ..3 => Self::Fast(1i32.saturating_sub(level.min(0))),
            _ => Self::High(level.try_into().unwrap_or(u8::MAX)),
        }
    }
}

/// Where liblz4 clamps it too, so that numcodecs' setting has the same range in both.
const MAX_ACCELERATION: i32 = 65537;
/// 512 entries of four bytes.
const SMALL_TABLE_LOG: u32 = 9;
/// One plane of a byte shuffle is often noise, and so is passed over sooner: 4% faster, and 0.1% larger. At a lower
/// acceleration, liblz4 finds enough in near-noise that this would fall behind it.
const PLANE_PROBES_PER_STRIDE: u32 = 28;
const MIN_PLANE_ACCELERATION: u32 = 4;
/// Several planes in one block go from noise to order by degrees. A long stride would miss the rare matches of those between,
/// which save up to 4%.
const SEVERAL_PLANES_PROBES_PER_STRIDE: u32 = 96;

const FIRST_CHAINED_LEVEL: u8 = 3;
/// For each HC level from [`FIRST_CHAINED_LEVEL`], how many candidates a search may visit. Each is about the least that
/// compresses as well as liblz4 at that level. The optimal parser makes up for some depth at level 10.
const DEPTHS: [u32; 10] = [5, 10, 18, 36, 72, 128, 192, 128, 512, 4096];
const FIRST_OPTIMAL_LEVEL: u8 = 10;

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(len / 255 + 16)
}

/// Encodes `data` as one block.
#[cfg(feature = "alloc")]
pub fn compress(data: &[u8], mode: impl Into<Mode>) -> crate::Result<alloc::vec::Vec<u8>> {
    zcodecs_stream::memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, mode)
    })
}

/// The workspace that [`compress_in`] needs for any input. Short inputs need less.
pub const fn compress_workspace_len(mode: Mode) -> usize {
    mode.tables_len(usize::MAX, false)
}

/// Encodes `data` as one block without an allocator, and returns its length. The rest of `output` may change too.
#[inline]
pub fn compress_in(
    data: &[u8],
    output: &mut [u8],
    mode: impl Into<Mode>,
    workspace: &mut [u8],
) -> Result<usize, Fault> {
    encode_block(data, output, mode.into(), Hints::NONE, workspace)
}

#[inline]
fn encode_block(
    data: &[u8],
    output: &mut [u8],
    mode: Mode,
    hints: Hints,
    workspace: &mut [u8],
) -> Result<usize, Fault> {
    mode.validate()
        .and_then(|()| encode(data, 0, hints, Output::new(output), mode, workspace))
        .map_err(|fault| fault.in_codec(&NAME))
}

/// Encodes blocks into the caller's buffers, and keeps its tables between them.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    tables: alloc::vec::Vec<u8>,
    hints: Hints,
}

#[cfg(feature = "alloc")]
impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub const fn new() -> Self {
        Self { tables: alloc::vec::Vec::new(), hints: Hints::NONE }
    }

    /// Tells the fast search the layout of the array that later calls' data holds. Any decoder reads the result.
    pub const fn set_hints(&mut self, hints: Hints) -> &mut Self {
        self.hints = hints;
        self
    }

    /// Encodes `data` as one block, and returns its length. The rest of `output` may change too.
    #[inline]
    pub fn compress(
        &mut self,
        data: &[u8],
        output: &mut [u8],
        mode: impl Into<Mode>,
    ) -> crate::Result<usize> {
        let mode = mode.into();
        let tables = zcodecs_stream::memory::room(
            &mut self.tables,
            mode.tables_len(data.len(), self.hints != Hints::NONE),
        )?;
        Ok(encode_block(data, output, mode, self.hints, tables)?)
    }
}

impl Mode {
    #[inline]
    pub(crate) const fn validate(self) -> Result<(), Fault> {
        match self {
            Self::High(level @ (0 | 13..)) => {
                Err(fault!(Config, "the HC level must be from 1 to 12", ", not {}", level))
            }
            _ => Ok(()),
        }
    }

    /// For the fast encoders.
    #[inline]
    const fn effort(self, len: usize, is_array: bool) -> Effort {
        match self {
            Self::Fast(acceleration @ 1..MAX_ACCELERATION) => {
                Effort::usual(len, acceleration as u32, is_array)
            }
            Self::Fast(MAX_ACCELERATION..) => Effort::usual(len, MAX_ACCELERATION as u32, is_array),
            Self::Small => Effort {
                table_log: SMALL_TABLE_LOG,
                hashed_len: 4,
                acceleration: 1,
                probes_per_stride: 64,
                retries: false,
            },
            _ => Effort::usual(len, 1, is_array),
        }
    }

    /// The workspace for `len` bytes, with their prefix.
    #[inline]
    pub(crate) const fn tables_len(self, len: usize, is_array: bool) -> usize {
        match self {
            Self::High(..FIRST_CHAINED_LEVEL) => double::tables_len(len),
            Self::High(FIRST_CHAINED_LEVEL..FIRST_OPTIMAL_LEVEL) => WORKSPACE_SLACK + chains::tables_len(len),
            Self::High(_) => WORKSPACE_SLACK + chains::tables_len(len) + optimal::steps_len(len),
            _ => self.effort(len, is_array).table_len(len),
        }
    }
}

/// Appends the block of `data` from `start` on, whose matches may reach before that. `mode` is valid.
#[inline]
pub fn encode(
    data: &[u8],
    start: usize,
    hints: Hints,
    output: Output,
    mode: Mode,
    mut workspace: &mut [u8],
) -> Result<usize, Fault> {
    let is_array = hints != Hints::NONE;
    let needed = mode.tables_len(data.len(), is_array);
    let too_small = Fault::workspace(needed, workspace.len());
    let Mode::High(level) = mode else {
        let mut effort = mode.effort(data.len(), is_array);
        if effort.acceleration >= MIN_PLANE_ACCELERATION && hints.shuffled_len() == Some(data.len()) {
            effort.probes_per_stride = PLANE_PROBES_PER_STRIDE;
        } else if hints.shuffled_len().is_some_and(|len| len < data.len()) {
            effort.probes_per_stride = SEVERAL_PLANES_PROBES_PER_STRIDE;
        }
        let search = Search::new(data, workspace.get_mut(..needed).ok_or(too_small)?, effort, hints);
        return Ok(search.encode::<Sequences>(start, output)?);
    };
    if level < FIRST_CHAINED_LEVEL {
        return Ok(double::encode(workspace.get_mut(..needed).ok_or(too_small)?, data, start, output)?);
    }
    let tables = &mut workspace.bytes(needed - WORKSPACE_SLACK)?;
    let chains =
        Chains::new(tables, data, DEPTHS[usize::from(level - FIRST_CHAINED_LEVEL)]).ok_or(too_small)?;
    Ok(if level < FIRST_OPTIMAL_LEVEL {
        lazy::encode(chains, data, start, output)?
    } else {
        optimal::encode(chains, optimal::steps(tables).ok_or(too_small)?, data, start, output)?
    })
}
