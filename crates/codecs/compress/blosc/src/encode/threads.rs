//! Encoding a frame's blocks on several threads.

use zcodecs_core::{Scratch, memory};

use super::block::BlockEncoder;
use super::plan::Plan;
use super::sample::choose_plan;
use super::write_frame;
use crate::format::{WORD, threads_for};
use crate::{Result, Settings};

/// [`Encoder::compress`](super::Encoder::compress) on the threads of `scratch`, with the same result.
pub fn compress_with(
    data: &[u8],
    output: &mut [u8],
    settings: Settings,
    scratch: &mut Scratch,
) -> Result<usize> {
    let plan = scratch.with_buffer(|buffer, scratch| {
        scratch.with_state(|encoder: &mut BlockEncoder, _| choose_plan(settings, data, encoder, buffer))
    })?;
    write_on_threads(&plan, data, output, scratch)
}

fn write_on_threads(plan: &Plan, data: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
    let threads = threads_for(data.len(), plan.block_count(), scratch);
    if threads < 2 || plan.only_stores() {
        return scratch.with_state(|encoder: &mut BlockEncoder, _| {
            write_frame(plan, data, output, |index, room| encoder.encode(plan, plan.block(data, index), room))
        });
    }
    // Each block gets a slot that holds it even if it is stored, with its length in front.
    let slot_len = WORD + plan.block_len + plan.streams * WORD;
    scratch.with_buffer(|buffer, scratch| {
        let slots = memory::room(buffer, slot_len.saturating_mul(plan.block_count()))?;
        scratch.for_each(threads, slots.chunks_mut(slot_len).enumerate(), |(index, slot), scratch| {
            let (len, room) = slot.split_at_mut(WORD);
            let block = plan.block(data, index);
            let written =
                scratch.with_state(|encoder: &mut BlockEncoder, _| encoder.encode(plan, block, room));
            written
                .map(|written| len.copy_from_slice(&written.map_or(u32::MAX, |len| len as u32).to_le_bytes()))
        })?;
        write_frame(plan, data, output, |index, room| {
            let copied = slots[index * slot_len..].split_first_chunk().and_then(|(&len, streams)| {
                let streams = streams.get(..u32::from_le_bytes(len) as usize)?;
                room.get_mut(..streams.len())?.copy_from_slice(streams);
                Some(streams.len())
            });
            Ok(copied)
        })
    })
}
