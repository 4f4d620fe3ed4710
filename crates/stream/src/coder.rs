//! The `Encoder` and `Decoder` of a format that has no settings.

/// Defines a type whose one method calls `run(data, output, workspace)`, such as a format's `compress_in`.
///
/// With a `workspace`, which gives the length needed for `data`, the type keeps that between calls. Else it is empty.
#[doc(hidden)]
#[macro_export]
macro_rules! coder {
    ($(#[$about:meta])* $name:ident; $(#[$doc:meta])* $method:ident = $run:path; workspace = $len:expr;) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default)]
        pub struct $name {
            workspace: alloc::vec::Vec<u8>,
        }

        impl $name {
            /// One that has allocated nothing yet.
            pub const fn new() -> Self {
                Self { workspace: alloc::vec::Vec::new() }
            }

            $(#[$doc])*
            pub fn $method(&mut self, data: &[u8], output: &mut [u8]) -> $crate::Result<usize> {
                let len: fn(&[u8]) -> usize = $len;
                Ok($run(data, output, $crate::memory::room(&mut self.workspace, len(data))?)?)
            }
        }
    };
    ($(#[$about:meta])* $name:ident; $(#[$doc:meta])* $method:ident = $run:path;) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct $name;

        impl $name {
            /// A new one.
            pub const fn new() -> Self {
                Self
            }

            $(#[$doc])*
            #[inline]
            pub fn $method(&mut self, data: &[u8], output: &mut [u8]) -> $crate::Result<usize> {
                Ok($run(data, output, &mut [])?)
            }
        }
    };
}
