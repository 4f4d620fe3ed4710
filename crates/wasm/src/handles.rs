//! State that outlives a call, which JavaScript knows by number.

use alloc::boxed::Box;
use alloc::vec::Vec;

use zcodecs::{Error, ErrorKind, Result, memory};

pub struct Handles<T>(Vec<Option<Box<T>>>);

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Keeps `state`, and returns its number.
    pub fn open(&mut self, state: T) -> Result<usize> {
        let number = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        if number == self.0.len() {
            memory::reserve(&mut self.0, 1)?;
            self.0.push(None);
        }
        self.0[number] = Some(Box::new(state));
        Ok(number)
    }

    pub fn get(&mut self, number: usize) -> Result<&mut T> {
        let state = self.0.get_mut(number).and_then(Option::as_deref_mut);
        state.ok_or_else(|| Error::new(ErrorKind::Usage, "the handle is closed"))
    }

    pub fn close(&mut self, number: usize) -> Option<Box<T>> {
        self.0.get_mut(number)?.take()
    }
}
