//! The registry that all targets read metadata with.

use std::sync::LazyLock;

use zcodecs::Registry;

/// Every codec, with limits that keep an honest chunk far below the allocator's cap.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = zcodecs::registry();
    let limits = registry.limits_mut();
    (limits.decoded_bytes, limits.padding_bytes) = (1 << 20, 1 << 16);
    (limits.item_bytes, limits.inner_chunks) = (1 << 16, 1 << 12);
    limits.elements = 1 << 20;
    registry
});
