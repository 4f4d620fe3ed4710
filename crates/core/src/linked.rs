//! Leaving the parts of a chain that a program never uses out of a microcontroller's flash.
//!
//! A chain is data, so the compiler cannot see that it has no filter, say. But the only calls that add a filter set
//! a flag, and all code for filters requires it. In a program without those calls nothing stores to the flag, so
//! link-time optimisation reads it as false and drops the code behind it. On other targets there are no flags.

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Array-to-array codecs.
pub static FILTERS: Part = Part::new();
/// Those that do more than permute axes.
pub static COPYING_FILTERS: Part = Part::new();
/// Bytes-to-bytes codecs.
pub static COMPRESSORS: Part = Part::new();
/// Decoding less than a whole chunk.
pub static REGIONS: Part = Part::new();
/// Reading a chunk from ranges that are fetched one by one.
pub static FETCHING: Part = Part::new();
/// Views of elements that vary in length.
pub static VARIABLE_LENGTH: Part = Part::new();
/// Data types that are made of others.
pub static COMPOSITE_TYPES: Part = Part::new();

const HAS_FLAGS: bool = cfg!(target_os = "none");

/// Whether the program has made a value that needs some code. Whatever hands that value to another thread orders the
/// flag too, so relaxed accesses are enough, and a Cortex-M0 has them.
pub struct Part(AtomicBool);

impl Part {
    const fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// For each call that makes such a value. It must not be reachable from code that every chain runs.
    #[inline(always)]
    pub fn link(&self) {
        if HAS_FLAGS {
            self.0.store(true, Relaxed);
        }
    }

    #[inline(always)]
    pub fn is_linked(&self) -> bool {
        !HAS_FLAGS || self.0.load(Relaxed)
    }

    /// Starts code that only such a value reaches. A missing [`link`](Self::link) thus never gives a wrong result.
    #[inline(always)]
    #[track_caller]
    pub fn require(&self) {
        assert!(self.is_linked());
    }
}

/// A field that ties a type to [`COMPOSITE_TYPES`]. As the first, it guards the derived clone and the drop of the others.
#[derive(Debug, PartialEq, Eq)]
pub struct Composite(());

impl Composite {
    pub fn new() -> Self {
        COMPOSITE_TYPES.link();
        Self(())
    }
}

impl Clone for Composite {
    #[inline(always)]
    fn clone(&self) -> Self {
        COMPOSITE_TYPES.require();
        Self(())
    }
}

impl Drop for Composite {
    #[inline(always)]
    fn drop(&mut self) {
        COMPOSITE_TYPES.require();
    }
}
