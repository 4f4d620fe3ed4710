//! Copying matches inside a decoder's output.
