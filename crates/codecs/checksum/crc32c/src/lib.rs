//! CRC-32C and the Zarr `crc32c` codec.
#![no_std]
#![forbid(unsafe_code)]
