//! The Zarr `numcodecs.crc32` codec.

zcodecs_core::located_checksum_codec! {
    /// The Zarr `numcodecs.crc32` codec. By default it stores the checksum before the data.
    Crc32Codec, "numcodecs.crc32", Start, crate::checksum
}
