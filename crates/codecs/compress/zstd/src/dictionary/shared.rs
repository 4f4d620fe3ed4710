//! Sharing a value, and making one on first use, with what the CPU has for it.

#[cfg(target_has_atomic = "ptr")]
mod imp {
    pub use alloc::sync::Arc as Shared;

    pub use once_cell::race::OnceBox as Cell;
}

/// Without compare-and-swap nothing can count references across threads, so there a clone is a copy.
#[cfg(not(target_has_atomic = "ptr"))]
mod imp {
    pub use alloc::boxed::Box as Shared;

    pub type Cell<T> = core::cell::OnceCell<Shared<T>>;
}

use alloc::boxed::Box;

pub use imp::Shared;

use crate::Result;

/// A value that is made when it is first needed. Threads that race each make one, and all but one are dropped.
pub struct Once<T>(imp::Cell<T>);

impl<T> Once<T> {
    pub fn get_or_make(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        if self.0.get().is_none() {
            _ = self.0.set(Box::new(make()?));
        }
        Ok(self.0.get().expect("it has been set"))
    }
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(imp::Cell::new())
    }
}

/// A copy makes its own value.
impl<T> Clone for Once<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
