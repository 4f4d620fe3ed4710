//! Bounds that keep methods out of a microcontroller's vtables, where each stays in flash whether or not it is called.

/// As a bound on `Self`, this allows a method on trait objects everywhere but on a microcontroller.
#[cfg(not(target_os = "none"))]
pub use core::marker::Send as Concrete;
#[cfg(target_os = "none")]
pub use core::marker::Sized as Concrete;

#[cfg(not(target_os = "none"))]
pub use core::fmt::Debug;

/// A derived `Debug` reaches that of data types and strings, and so Unicode's tables: 9 KiB in all. This one asks for
/// nothing, and trait objects show only a name.
#[cfg(target_os = "none")]
pub trait Debug {}

#[cfg(target_os = "none")]
impl<T> Debug for T {}
