//! Shard indexes that are kept between reads.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::reply::Object;

/// A shard's index as it is stored, and which state of the shard it belongs to.
#[derive(Clone, Debug)]
pub struct ShardIndex {
    pub(crate) bytes: Vec<u8>,
    pub(crate) object: Object,
}

/// The indexes of one store's shards, by key. Those that were used longest ago make room for new ones.
///
/// A kept index is checked against the version of each [`Reply`](crate::Reply), and fetched again if that has changed. If
/// the store gives no versions, [`forget`](Self::forget) a shard that something else has written.
#[derive(Debug)]
pub struct IndexCache {
    /// Each with the time of its last use.
    indexes: BTreeMap<String, (ShardIndex, u64)>,
    by_use: BTreeMap<u64, String>,
    clock: u64,
    bytes: usize,
    max_bytes: usize,
}

impl IndexCache {
    /// Keeps at most about `max_bytes`. An index has 16 bytes for each inner chunk.
    pub fn new(max_bytes: usize) -> Self {
        Self { indexes: BTreeMap::new(), by_use: BTreeMap::new(), clock: 0, bytes: 0, max_bytes }
    }

    /// The index of the shard at `key`, if it is kept.
    pub fn get(&self, key: &str) -> Option<ShardIndex> {
        self.indexes.get(key).map(|(index, _)| index.clone())
    }

    /// Keeps what a read has used, or forgets the shard's index if the read has none.
    pub fn set(&mut self, key: &str, index: Option<ShardIndex>) {
        self.forget(key);
        let Some(index) = index.filter(|index| size(key, index) <= self.max_bytes) else { return };
        self.bytes += size(key, &index);
        self.clock += 1;
        self.indexes.insert(key.into(), (index, self.clock));
        self.by_use.insert(self.clock, key.into());
        while self.bytes > self.max_bytes
            && let Some((_, oldest)) = self.by_use.pop_first()
        {
            self.forget(&oldest);
        }
    }

    /// Forgets the index of the shard at `key`.
    pub fn forget(&mut self, key: &str) {
        if let Some((index, used)) = self.indexes.remove(key) {
            self.by_use.remove(&used);
            self.bytes -= size(key, &index);
        }
    }
}

/// With both maps' entries, so that tiny indexes are bounded too.
fn size(key: &str, index: &ShardIndex) -> usize {
    index.bytes.len() + 2 * (key.len() + size_of::<(String, u64)>()) + size_of::<ShardIndex>()
}
