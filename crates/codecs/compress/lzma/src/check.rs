//! The integrity checks of xz.

use sha2::{Digest as _, Sha256};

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
}

/// A check on its way through a block.
#[derive(Default)]
pub enum Digest {
    #[default]
    None,
    Crc32(crc32fast::Hasher),
    Crc64(u64),
    Sha256(Sha256),
}

impl Digest {
    pub fn new(check: Check) -> Self {
        match check {
            Check::None => Self::None,
            Check::Crc32 => Self::Crc32(crc32fast::Hasher::new()),
            Check::Crc64 => Self::Crc64(0),
            Check::Sha256 => Self::Sha256(Sha256::new()),
        }
    }

    pub fn update(&mut self, data: &[u8]) {
        match self {
            Self::None => {}
            Self::Crc32(hasher) => hasher.update(data),
            Self::Crc64(crc) => *crc = crc64(*crc, data),
            Self::Sha256(hasher) => hasher.update(data),
        }
    }

    /// What is stored, in the first [`Check::len`] bytes, if anything was computed.
    pub fn finish(&mut self) -> Option<[u8; 32]> {
        let mut bytes = [0; 32];
        match core::mem::take(self) {
            Self::None => return None,
            Self::Crc32(hasher) => bytes[..4].copy_from_slice(&hasher.finalize().to_le_bytes()),
            Self::Crc64(crc) => bytes[..8].copy_from_slice(&crc.to_le_bytes()),
            Self::Sha256(hasher) => bytes.copy_from_slice(&hasher.finalize()),
        }
        Some(bytes)
    }
}
