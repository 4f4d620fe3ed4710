//! The Zarr `numcodecs.adler32` codec.

zcodecs_core::located_checksum_codec! {
    /// The Zarr `numcodecs.adler32` codec. By default it stores the checksum before the data.
    Adler32Codec, "numcodecs.adler32", Start, crate::checksum
}
