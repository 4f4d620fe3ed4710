//! What the writer of a frame chooses.

use super::header::Descriptor;
use crate::Mode;

/// The most input in one block. Larger blocks compress a little better, and an encoder holds two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockSize {
    /// 64 KiB.
    #[default]
    Kib64 = 64 << 10,
    /// 256 KiB.
    Kib256 = 256 << 10,
    /// 1 MiB.
    Mib1 = 1 << 20,
    /// 4 MiB, as the `lz4` command has it.
    Mib4 = 4 << 20,
}

/// How a frame is written. The default is the fast encoder, independent blocks of 64 KiB, which every reader takes,
/// and a checksum of the content. A [`Mode`] or a level alone converts to that frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) mode: Mode,
    descriptor: Descriptor,
}

impl Settings {
    /// The default frame, with this encoder.
    pub const fn new(mode: Mode) -> Self {
        let block_len = BlockSize::Kib64 as usize;
        Self {
            mode,
            descriptor: Descriptor { is_legacy: false, has_checksum: true, block_len, ..Descriptor::LEGACY },
        }
    }

    /// Sets the block size.
    #[must_use]
    pub const fn with_block_size(mut self, size: BlockSize) -> Self {
        self.descriptor.block_len = size as usize;
        self
    }

    /// Sets whether matches may reach into earlier blocks, which helps small blocks and frequent flushes.
    #[must_use]
    pub const fn with_linked_blocks(mut self, is_linked: bool) -> Self {
        self.descriptor.is_linked = is_linked;
        self
    }

    /// Sets whether the frame ends with a checksum of its content.
    #[must_use]
    pub const fn with_checksum(mut self, has_checksum: bool) -> Self {
        self.descriptor.has_checksum = has_checksum;
        self
    }

    /// Sets whether a checksum follows each block.
    #[must_use]
    pub const fn with_block_checksums(mut self, has_checksums: bool) -> Self {
        self.descriptor.has_block_checksums = has_checksums;
        self
    }

    /// States the content's length in the header. Content of another length is an error.
    #[must_use]
    pub const fn with_content_size(mut self, len: u64) -> Self {
        self.descriptor.content_size = Some(len);
        self
    }

    /// Sets whether this is a legacy frame, as `lz4 -l` writes for Linux's boot images. That has blocks of 8 MiB and
    /// nothing else: no other setting but the mode counts, and it cannot flush.
    #[must_use]
    pub const fn with_legacy_format(mut self, is_legacy: bool) -> Self {
        self.descriptor.is_legacy = is_legacy;
        self
    }

    pub(super) const fn descriptor(&self) -> Descriptor {
        if self.descriptor.is_legacy { Descriptor::LEGACY } else { self.descriptor }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Mode::default())
    }
}

impl From<Mode> for Settings {
    fn from(mode: Mode) -> Self {
        Self::new(mode)
    }
}

impl From<i32> for Settings {
    fn from(level: i32) -> Self {
        Self::new(level.into())
    }
}
