//! A store in memory that notes its requests.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::task::Poll;

use zcodecs::array::{AsyncStore, Coalescing, Reply, Store};
use zcodecs::{ByteRange, Error, Result};

#[derive(Default)]
pub struct Memory {
    pub objects: Mutex<BTreeMap<String, Vec<u8>>>,
    pub requests: Mutex<Vec<(String, ByteRange, usize)>>,
    pub coalescing: Option<Coalescing>,
    /// Whether replies tell the object's length and version.
    pub is_terse: bool,
}

impl Memory {
    pub fn snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        self.objects.lock().unwrap().clone()
    }

    /// The number of requests and of bytes since the last call.
    pub fn traffic(&self) -> (usize, usize) {
        let requests = std::mem::take(&mut *self.requests.lock().unwrap());
        (requests.len(), requests.iter().map(|request| request.2).sum())
    }
}

pub fn cut(object: &[u8], range: &ByteRange) -> Vec<u8> {
    let span = range.within(object.len() as u64);
    object[span.start as usize..span.end as usize].into()
}

impl Store for Memory {
    type Error = Error;

    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>> {
        let objects = self.objects.lock().unwrap();
        let bytes = objects.get(key).map(|object| cut(object, range));
        self.requests.lock().unwrap().push((key.into(), range.clone(), bytes.as_ref().map_or(0, Vec::len)));
        Ok(bytes.map(Reply::new).map(|reply| match &objects[key] {
            _ if self.is_terse => reply,
            object => reply
                .with_object_len(object.len() as u64)
                .with_version(zcodecs::crc32::checksum(object).to_le_bytes()),
        }))
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.objects.lock().unwrap().insert(key.into(), bytes.into());
        Ok(())
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.objects.lock().unwrap().remove(key);
        Ok(())
    }

    fn coalescing(&self) -> Coalescing {
        self.coalescing.unwrap_or(Coalescing::REMOTE)
    }
}

/// Answers after a number of polls that depends on the request, so that replies overtake one another.
pub struct Slow<'a>(pub &'a Memory);

async fn delay(key: &str, salt: u64) {
    let mut polls = (key.bytes().map(u64::from).sum::<u64>() + salt) % 5;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        polls = polls.wrapping_sub(1);
        if polls == u64::MAX { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}

impl AsyncStore for Slow<'_> {
    type Error = Error;

    async fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>> {
        delay(key, range.within(1 << 20).start).await;
        self.0.get(key, range)
    }

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        delay(key, 0).await;
        self.0.put(key, &bytes)
    }

    async fn delete(&self, key: &str) -> Result<()> {
        self.0.delete(key)
    }

    fn coalescing(&self) -> Coalescing {
        self.0.coalescing()
    }
}
