//! Choosing by a sample whether to bitshuffle, where c-blosc would not.

use alloc::vec::Vec;

use zcodecs_stream::memory;

use super::block::BlockEncoder;
use super::plan::Plan;
use crate::format::{MAX_SPLIT_ITEM_SIZE, WORD};
use crate::{Compressor, NAME, Result, Settings, Shuffle};

/// The sample is this many pieces, spread evenly, since an array's parts differ.
const PIECES: usize = 4;
/// It is this share of the data. It is compressed twice, so it adds twice that to the time.
const SHARE: usize = 24;
/// Anything shorter shows little but the compressor's overhead.
const MIN_PIECE_LEN: usize = 256;

/// The plan that `settings` ask for, or where that has doubts and a sample bears them out, one that leaves unshuffled
/// what c-blosc would: its last block, which may be all.
pub fn choose_plan(
    settings: Settings,
    data: &[u8],
    encoder: &mut BlockEncoder,
    buffer: &mut Vec<u8>,
) -> Result<Plan> {
    let plan = Plan::new(settings, data.len())?;
    let group = 8 * plan.item_size;
    let spacing = data.len() / PIECES / group * group;
    let block_len = if settings.block_size == 0 { plan.c_blosc_block_len() } else { settings.block_size };
    if !plan.doubts_bitshuffle() || spacing == 0 {
        return Ok(plan);
    }
    let piece_len = (spacing / SHARE).max(MIN_PIECE_LEN).next_multiple_of(group).min(spacing);
    let len = PIECES * piece_len;
    // The room holds the sample even if every stream is stored.
    let (sample, room) = memory::room(buffer, 2 * len + MAX_SPLIT_ITEM_SIZE * WORD)?.split_at_mut(len);
    for (piece, part) in sample.chunks_mut(piece_len).zip(data.chunks(spacing)) {
        piece.copy_from_slice(&part[(spacing - piece_len) / 2 / group * group..][..piece_len]);
    }
    let mut encoded_len = |settings: Settings| {
        let mut plan = Plan::new(settings.with_block_size(len), len)?;
        // BloscLZ's first levels store whatever seems to shrink little, which would show nothing.
        if plan.compressor == Compressor::Blosclz {
            plan.level = plan.level.max(3);
        }
        encoder.encode(&plan, sample, room).map_err(|error| error.in_codec(NAME))
    };
    let unshuffled = Settings { shuffle: Shuffle::None, ..settings };
    // Unshuffled data gains more from history than a sample shows, and to do as c-blosc does is safe, so that gets an
    // eighth's benefit of the doubt. Short planes cost more for their length, so bitshuffle gets a few bytes for each.
    match (encoded_len(unshuffled)?, encoded_len(settings)?) {
        (Some(without), Some(with)) if without / 8 * 7 + 4 * group < with => Plan::new(
            if data.len() <= block_len { unshuffled } else { settings.with_block_size(block_len) },
            data.len(),
        ),
        _ => Ok(plan),
    }
}
