//! Bounds that keep methods out of a microcontroller's vtables, where each stays in flash whether or not it is called.

/// As a bound on `Self`, this allows a method on trait objects everywhere but on a microcontroller.
#[cfg(not(target_os = "none"))]
pub use core::marker::Send as Concrete;
#[cfg(target_os = "none")]
pub use core::marker::Sized as Concrete;

#[cfg(not(target_os = "none"))]
pub use core::fmt::Debug;
#[cfg(target_os = "none")]
pub use names_only::Debug;

/// A derived `Debug` reaches that of data types and strings, and so Unicode's tables: 9 KiB in all. Trait objects show
/// only a name instead.
#[cfg(target_os = "none")]
mod names_only {
    use core::fmt;

    use crate::codec::{BoundSerializer, Transform};
    use crate::{ArrayToArrayCodec, ArrayToBytesCodec, BytesToBytesCodec, NamedCodec};

    pub trait Debug {}

    impl<T> Debug for T {}

    macro_rules! show {
        ($($object:ident: $name:expr),+) => {$(
            impl fmt::Debug for dyn $object {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.write_str($name(self))
                }
            }
        )+};
    }

    show!(
        NamedCodec: Self::name,
        ArrayToArrayCodec: Self::name,
        ArrayToBytesCodec: Self::name,
        BytesToBytesCodec: Self::name,
        BoundSerializer: |_| "BoundSerializer",
        Transform: |_| "Transform"
    );
}
