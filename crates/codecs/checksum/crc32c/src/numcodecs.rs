//! The Zarr `numcodecs.crc32c` codec.

zcodecs_core::located_checksum_codec! {
    /// The Zarr `numcodecs.crc32c` codec. By default it stores the checksum after the data.
    NumcodecsCrc32cCodec, "numcodecs.crc32c", End, crate::checksum
}
