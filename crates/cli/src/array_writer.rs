//! Writing the chunks of a new array.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use zcodecs::{ArrayMetadata, ArrayView, ArrayViewMut, Scratch};

use crate::blocks::{Blocks, block_shape, whole};
use crate::failure::{Place, Result};

#[derive(Default)]
pub struct Totals {
    pub decoded_bytes: u64,
    pub stored_bytes: u64,
    pub reading: Duration,
    pub writing: Duration,
}

/// The blocks in which an array is written, from a source with chunks of `source_chunk` if it has any.
pub fn blocks_of(metadata: &ArrayMetadata, source_chunk: Option<&[usize]>, scratch: &Scratch) -> Blocks {
    let (grid, concurrency) = (metadata.grid(), metadata.chain().chunk_concurrency(scratch));
    Blocks::new(whole(grid.shape()), grid, source_chunk, metadata.data_type(), concurrency)
}

/// Stores in `folder` the chunks of the elements that `read` gives for each block. Errors call it `name`.
pub fn write_chunks(
    folder: &Path,
    name: &Path,
    metadata: &ArrayMetadata,
    blocks: &Blocks,
    scratch: &mut Scratch,
    mut read: impl FnMut(&[Range<u64>], &mut ArrayViewMut<'_>, &mut Scratch) -> Result<()>,
) -> Result<Totals> {
    let (grid, data_type) = (metadata.grid(), metadata.data_type());
    let concurrency = metadata.chain().chunk_concurrency(scratch);
    let (mut totals, stored_bytes) = (Totals::default(), AtomicU64::new(0));
    blocks.try_for_each(|block| {
        ArrayViewMut::with_temporary(&block_shape(block), data_type.size(), scratch, |values, scratch| {
            let start = Instant::now();
            read(block, values, scratch)?;
            totals.reading += start.elapsed();
            let values = values.as_view();
            totals.decoded_bytes += byte_len(&values);

            let start = Instant::now();
            scratch.for_each(concurrency, grid.parts(block)?, |tile, scratch| -> Result<()> {
                let key = metadata.chunk_key(tile.coordinates());
                let stored = write_chunk(
                    &folder.join(&key),
                    metadata,
                    &values.window(tile.in_region())?,
                    tile.in_chunk(),
                    scratch,
                );
                stored_bytes
                    .fetch_add(stored.within(format_args!("{}: chunk {key}", name.display()))?, Relaxed);
                Ok(())
            })?;
            totals.writing += start.elapsed();
            Ok(())
        })
    })?;
    Ok(Totals { stored_bytes: stored_bytes.into_inner(), ..totals })
}

/// The bytes in all the elements.
pub fn byte_len(values: &ArrayView<'_>) -> u64 {
    if let Some(size) = values.item_size() {
        return (size * values.shape().iter().product::<usize>()) as u64;
    }
    let mut total = 0;
    let Ok(()) = values.try_for_each(|element| {
        total += element.len() as u64;
        Ok::<(), std::convert::Infallible>(())
    });
    total
}

/// Writes the chunk that has `values` in `region` and the fill value elsewhere, and returns its stored size.
fn write_chunk(
    path: &Path,
    metadata: &ArrayMetadata,
    values: &ArrayView<'_>,
    region: &[Range<usize>],
    scratch: &mut Scratch,
) -> Result<u64> {
    let chain = metadata.chain();
    if chain.can_omit(values, scratch) {
        return Ok(0);
    }
    let store = |chunk: &ArrayView<'_>, scratch: &mut Scratch| {
        scratch.with_buffer(|buffer, scratch| {
            let encoded = chain.encode_with(chunk, buffer, scratch)?;
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            fs::write(path, encoded)?;
            Ok(encoded.len() as u64)
        })
    };
    if values.shape() == chain.spec().shape() {
        return store(values, scratch);
    }
    ArrayViewMut::with_temporary(chain.spec().shape(), values.item_size(), scratch, |padded, scratch| {
        padded.fill(metadata.fill_value())?;
        padded.window(region)?.copy_from(values)?;
        store(&padded.as_view(), scratch)
    })
}
