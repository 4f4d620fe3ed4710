//! What a codec runs with: the limits, and its thread's scratch.

use std::cell::Cell;
use std::sync::{PoisonError, RwLock};

use zarrs::array::{CodecError, CodecOptions};
use zcodecs::{Error, ErrorKind, Limits, Result, Scratch};

// For the whole process, because zarrs hands no options of ours to the codecs inside a shard.
static LIMITS: RwLock<Option<Limits>> = RwLock::new(None);

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

/// Sets the limits on decoded sizes for the whole process, arrays that are already open included.
pub fn set_limits(limits: Limits) {
    *LIMITS.write().unwrap_or_else(PoisonError::into_inner) = Some(limits);
}

pub(crate) fn limits() -> Limits {
    LIMITS.read().unwrap_or_else(PoisonError::into_inner).unwrap_or_default()
}

/// Lends this thread's scratch, set to zarrs' options.
pub(crate) fn with_scratch<T>(options: &CodecOptions, work: impl FnOnce(&mut Scratch) -> T) -> T {
    // The thread's own is gone if another thread-local value writes a chunk as it is dropped.
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    scratch.options_mut().validate_checksums = options.validate_checksums();
    // zarrs spreads chunks over the threads itself.
    scratch.options_mut().concurrent_target = 1;
    let outcome = work(&mut scratch);
    let _ = SCRATCH.try_with(|kept| kept.set(scratch));
    outcome
}

/// One of zarrs' sizes, which may not fit a 32-bit CPU.
pub(crate) fn to_usize(size: u64) -> Result<usize> {
    Limits::check("a size of the chunk", size.try_into().ok(), "address space", usize::MAX)
}

/// The variants are those that zarrs' own checksums and compressors give.
pub(crate) fn codec_error(error: Error) -> CodecError {
    match error.kind() {
        ErrorKind::Checksum => CodecError::InvalidChecksum,
        _ => std::io::Error::from(error).into(),
    }
}
