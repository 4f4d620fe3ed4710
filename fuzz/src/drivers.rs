//! Threads and the async driver, against one thread: arrays, shards, and blosc's blocks.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use zcodecs::array::{AsyncStore, Coalescing, Control, IndexCache, Reply, Store, asynchronous, blocking};
use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::{
    ArrayBytes, ArrayMetadata, ByteRange, BytesToBytesCodec, Error, ErrorKind, Result, Scratch, Selection,
};

use crate::arrays::{chunk_of, cycled};
use crate::chains::choose_array;
use crate::compressors::written;
use crate::input::Input;
use crate::selections::{any_selection, with_more_chunks};

/// The size of rayon's pool for this target. With four, two chunks can each have two threads.
pub const THREADS: usize = 4;

struct Objects(Mutex<BTreeMap<String, Vec<u8>>>, Coalescing);

impl Store for Objects {
    type Error = Error;

    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>> {
        Ok(self.0.lock().unwrap().get(key).map(|object| {
            let (len, span) = (object.len() as u64, range.within(object.len() as u64));
            Reply::new(object[span.start as usize..span.end as usize].to_vec()).with_object_len(len)
        }))
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.0.lock().unwrap().insert(key.into(), bytes.into());
        Ok(())
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.0.lock().unwrap().remove(key);
        Ok(())
    }

    fn coalescing(&self) -> Coalescing {
        self.1
    }
}

/// Is pending a few times, going by `seed`, so that replies overtake one another.
async fn wait(seed: usize) {
    let mut left = seed % 5;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        left.checked_sub(1).map_or(Poll::Ready(()), |fewer| {
            left = fewer;
            Poll::Pending
        })
    })
    .await;
}

impl AsyncStore for Objects {
    type Error = Error;

    async fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>> {
        wait(key.bytes().map(usize::from).sum::<usize>() + range.within(1 << 20).start as usize).await;
        Store::get(self, key, range)
    }

    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        wait(bytes.len()).await;
        Store::put(self, key, &bytes)
    }

    async fn delete(&self, key: &str) -> Result<()> {
        Store::delete(self, key)
    }

    fn coalescing(&self) -> Coalescing {
        self.1
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

/// Checksums are off, so that damage reaches the code behind them.
fn scratch_for(threads: usize, chunks_at_once: usize) -> Scratch {
    let mut scratch = Scratch::new();
    let options = scratch.options_mut();
    (options.concurrent_target, options.chunk_concurrent_minimum) = (threads, chunks_at_once);
    options.validate_checksums = false;
    scratch
}

/// One way to read and write an array, in a store of its own.
struct Driver<'a> {
    array: &'a ArrayMetadata,
    objects: Objects,
    control: Control<'a>,
    scratch: Scratch,
    is_async: bool,
}

impl Driver<'_> {
    fn write(&mut self, selection: &Selection, values: &ArrayBytes) -> Result<()> {
        let Self { array, objects, control, scratch, is_async } = self;
        match is_async {
            true => {
                block_on(asynchronous::write(objects, array, selection, &values.view(), control, scratch))
            }
            false => blocking::write(objects, array, selection, &values.view(), control, scratch),
        }
    }

    fn read(&mut self, selection: &Selection, filler: u8) -> Result<ArrayBytes> {
        let Self { array, objects, control, scratch, is_async } = self;
        let mut values = chunk_of(array.chain().spec(), &selection.shape(), &[filler])?;
        let target = &mut values.view_mut();
        match is_async {
            true => block_on(asynchronous::read(objects, array, selection, target, control, scratch)),
            false => blocking::read(objects, array, selection, target, control, scratch),
        }
        .map(|()| values)
    }
}

/// Both fail or both give the same, but that each thread has limits of its own.
#[track_caller]
fn assert_same<T: PartialEq>(one: &Result<T>, other: &Result<T>, what: &str) {
    let errors = [one, other].map(|outcome| outcome.as_ref().err());
    let is_limited = errors.iter().flatten().any(|error| error.kind() == ErrorKind::Limit);
    assert!(one.as_ref().ok() == other.as_ref().ok() || is_limited, "they differ: {errors:?} in {what}");
}

pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let scratch = scratch_for(1 + input.index(THREADS), 1 + input.index(THREADS));
    // Frames that are worth threads are large, and so slow.
    match input.below(32) {
        0 => blosc(input, scratch),
        kind => arrays(input, kind % 2 == 0, scratch),
    }
}

fn arrays(mut input: Input, is_sharded: bool, scratch: Scratch) {
    let Some(chosen) = choose_array(&mut input, is_sharded) else { return };
    let Ok(array) = &with_more_chunks(&chosen.metadata, &mut input.split(8)) else { return };
    let (shape, document) = (array.grid().shape(), &chosen.document);
    let coalescing =
        Coalescing { max_gap: input.pick(&[0, 9, 1 << 20]), max_len: input.pick(&[40, u64::MAX]) };
    let (indexes, mut control) = (Mutex::new(IndexCache::new(1 << 20)), Control::default());
    let driver = |control, scratch, is_async| Driver {
        array,
        objects: Objects(Mutex::default(), coalescing),
        control,
        scratch,
        is_async,
    };
    let mut plain = driver(control, scratch_for(1, 1), false);
    (control.memory, control.indexes) = (1 << input.below(28), input.flag().then_some(&indexes));
    let mut other = driver(control, scratch, input.below(4) == 0);

    for _ in 0..2 {
        let selection = any_selection(shape, &mut input.split(24)).0;
        let Ok(values) = chunk_of(array.chain().spec(), &selection.shape(), input.split(7).0) else { return };
        let outcomes = [&mut plain, &mut other].map(|driver| driver.write(&selection, &values));
        assert_same(&outcomes[0], &outcomes[1], document);
        if outcomes.iter().any(Result::is_err) {
            return;
        }
        let is_same = *plain.objects.0.get_mut().unwrap() == *other.objects.0.get_mut().unwrap();
        assert!(is_same, "other bytes are stored in {document}");
        let selection = any_selection(shape, &mut input.split(24)).0;
        assert_same(&plain.read(&selection, 0x5a), &other.read(&selection, 0x3c), document);
    }

    // Reads may be cut differently, so only one may meet the damage. If neither fails, they must agree.
    let (object, place, change) = (input.byte(), input.short(), input.byte());
    for driver in [&mut plain, &mut other] {
        let objects = driver.objects.0.get_mut().unwrap();
        let index = usize::from(object) % objects.len().max(1);
        if let Some(bytes) = objects.values_mut().nth(index).filter(|bytes| !bytes.is_empty()) {
            let place = place % bytes.len();
            bytes[place] ^= change;
        }
        driver.control.indexes = None;
    }
    let selection = any_selection(shape, &mut input).0;
    if let (Ok(one), Ok(other)) = (plain.read(&selection, 0x5a), other.read(&selection, 0x3c)) {
        assert!(one == other, "damage gives other values in {document}");
    }
}

fn blosc(mut input: Input, mut scratch: Scratch) {
    let compressor = input.pick(&[Compressor::Lz4, Compressor::Blosclz, Compressor::Zstd, Compressor::Zlib]);
    let shuffle = input.pick(&[Shuffle::None, Shuffle::Bytes, Shuffle::Bits]);
    let (item_size, block_size) = (Some(input.magnitude(4)), Some(input.magnitude(17)));
    let Ok(codec) = BloscCodec::new(compressor, 1, shuffle, block_size, item_size) else { return };
    let (len, place, change) = ((256 << 10) + 4 * input.short(), input.magnitude(16), input.byte());
    let (data, plain) = (cycled(&input.expand(18), len), &mut scratch_for(1, 1));

    let room = zcodecs::blosc::max_compressed_len(len);
    let encode =
        |scratch: &mut Scratch| written(room, 0xa5, |frame| codec.encode_into(&data, frame, scratch));
    let mut frame = encode(plain).unwrap();
    assert!(encode(&mut scratch).unwrap() == frame, "threads change the frame of {codec:?}");

    let decode = |frame: &[u8], filler, scratch: &mut Scratch| {
        written(len, filler, |output| codec.decode_into(frame, output, scratch))
    };
    assert!(decode(&frame, 0xa5, &mut scratch).unwrap() == data, "threads change the data of {codec:?}");
    let place = place % frame.len();
    frame[place] ^= change;
    assert_same(&decode(&frame, 0, plain), &decode(&frame, 0xa5, &mut scratch), "a damaged frame");
}
