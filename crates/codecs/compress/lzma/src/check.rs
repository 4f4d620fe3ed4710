//! The integrity checks of xz.

use sha2::{Digest, Sha256};

use crate::crc64::crc64;

/// What an xz stream stores to verify each block's decoded bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// Nothing.
    None,
    /// CRC-32.
    Crc32,
    /// CRC-64, the usual choice.
    Crc64,
    /// SHA-256.
    Sha256,
}

impl Check {
    pub(crate) fn id(self) -> u8 {
        match self {
            Self::None => 0,
            Self::Crc32 => 1,
            Self::Crc64 => 4,
            Self::Sha256 => 10,
        }
    }

    pub(crate) fn from_id(id: u8) -> Option<Self> {
        [Self::None, Self::Crc32, Self::Crc64, Self::Sha256].into_iter().find(|check| check.id() == id)
    }

    pub(crate) fn len(self) -> usize {
        match self {
            Self::None => 0,
            Self::Crc32 => 4,
            Self::Crc64 => 8,
            Self::Sha256 => 32,
        }
    }

    /// What is stored for `data`, in the first [`Check::len`] bytes.
    pub(crate) fn digest(self, data: &[u8]) -> [u8; 32] {
        let mut bytes = [0; 32];
        match self {
            Self::None => {}
            Self::Crc32 => bytes[..4].copy_from_slice(&crc32fast::hash(data).to_le_bytes()),
            Self::Crc64 => bytes[..8].copy_from_slice(&crc64(data).to_le_bytes()),
            Self::Sha256 => bytes.copy_from_slice(&Sha256::digest(data)),
        }
        bytes
    }
}
