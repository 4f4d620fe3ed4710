//! Replies that are late, short, too long, absent, or of another version.

use std::sync::Mutex;

use zcodecs::array::{Coalescing, Control, IndexCache, Job, Reply, Store};
use zcodecs::json::json;
use zcodecs::{
    ArrayBytes, ArrayMetadata, ByteRange, ChunkGrid, DataType, ErrorKind, Result, Scratch, Selection,
};
use zcodecs_library_tests::{little, shard, zstd};
use zcodecs_test_support::Random;

use crate::cases::{counting, metadata, random_array, random_selection, random_values, read, write};
use crate::memory_store::{Memory, cut};

/// Starts all the chunks that the job allows, and answers their requests in a random order.
fn drive(
    array: &ArrayMetadata,
    selection: Selection,
    random: &mut Random,
    mut answer: impl FnMut(&str, &ByteRange, &mut Random) -> Option<Reply>,
) -> Result<ArrayBytes> {
    let (mut values, scratch) =
        (ArrayBytes::zeroed(&selection.shape(), array.data_type().clone())?, &mut Scratch::new());
    let job = Job::new(array, selection)?.with_coalescing(Coalescing { max_gap: 0, max_len: 99 });
    let (mut job, mut reads) = (job.with_memory(1 << random.below(20)), Vec::new());
    loop {
        while let Some(read) = job.next_read()? {
            reads.push(read);
        }
        if reads.is_empty() {
            assert_eq!(job.progress().0, job.progress().1);
            return Ok(values);
        }
        let mut read = reads.swap_remove(random.below(reads.len()));
        let ranges = read.needs(scratch)?;
        if !ranges.is_empty() {
            let range = &ranges[random.below(ranges.len())];
            read.supply(range, answer(read.chunk().key(), range, random))?;
        }
        read.decode_into(&mut values.view_mut(), scratch)?;
        if read.is_done() { job.finish_read(&read) } else { reads.push(read) }
    }
}

#[test]
fn a_bad_reply_is_an_error_and_never_other_values() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..400 {
        let random = &mut Random(seed);
        let (store, array) = (Memory::default(), random_array(random));
        let all = Selection::all(array.grid().shape());
        write(&store, &array, all.clone(), &random_values(random, &array, &all));
        let (objects, selection) = (store.snapshot(), random_selection(random, array.grid().shape()).0);
        let expected = read(&store, &array, selection.clone(), &Control::default()).unwrap();
        let mut asked = Vec::new();
        let outcome = drive(&array, selection, random, |key, range, random| {
            let object = objects.get(key)?;
            let (mut bytes, is_first) = (cut(object, range), !asked.contains(&key.to_owned()));
            asked.push(key.to_owned());
            match random.below(30) {
                0 => drop(bytes.pop()),
                1 => bytes.extend(object),
                2 if !is_first => return None,
                3..8 => return Some(Reply::whole(object.clone())),
                _ => {}
            }
            Some(Reply::new(bytes).with_object_len(object.len() as u64))
        });
        match outcome {
            Ok(values) => {
                assert_eq!(values, expected, "seed {seed}");
                accepted += 1;
            }
            Err(error) => {
                assert!(
                    error.place().is_some_and(|place| place.starts_with("chunk ")),
                    "seed {seed}: {error}"
                );
                refused += 1;
            }
        }
    }
    assert!(refused > 30 && accepted > 200, "{refused} and {accepted}");
}

fn sharded() -> ArrayMetadata {
    metadata(
        ChunkGrid::new(&[400], &[400]).unwrap(),
        DataType::INT32,
        -1,
        json!([shard(&[100], json!([little(), zstd()]))]),
    )
}

#[test]
fn a_shard_that_vanishes_between_requests_is_an_error() {
    let (store, array) = (Memory::default(), sharded());
    write(&store, &array, [0..400], &counting(&[400], 0));
    let error = drive(&array, [0..2].into(), &mut Random(0), |key, range, _| {
        let reply = store.get(key, range).unwrap();
        store.delete(key).unwrap();
        reply
    });
    assert_eq!(error.unwrap_err().to_string(), "chunk c/0: was deleted between two requests");
}

#[test]
fn two_versions_of_a_shard_are_never_mixed() {
    let (store, array) = (Memory::default(), sharded());
    write(&store, &array, [0..400], &counting(&[400], 0));
    let replaced = |times: i32| {
        let mut requests = 0;
        drive(&array, [299..301].into(), &mut Random(0), |key, range, _| {
            let reply = store.get(key, range).unwrap();
            requests += 1;
            if requests <= times {
                write(&store, &array, [0..400], &counting(&[400], requests * 100_000));
            }
            reply
        })
    };
    assert_eq!(replaced(1).unwrap(), counting(&[2], 100_299));
    assert_eq!(replaced(999).unwrap_err().kind(), ErrorKind::Changed);
}

#[test]
fn a_kept_index_spares_a_request_until_its_shard_changes() {
    let (store, array, indexes) = (Memory::default(), sharded(), Mutex::new(IndexCache::new(1 << 20)));
    let mut control = Control::default();
    control.indexes = Some(&indexes);
    let element = |index: u64| {
        store.traffic();
        (
            read(&store, &array, [index..index + 1], &control).unwrap().to_vec::<i32>().unwrap()[0],
            store.traffic().0,
        )
    };
    write(&store, &array, [0..200], &counting(&[200], 0));
    assert_eq!([element(5), element(105), element(305)], [(5, 2), (105, 1), (-1, 1)]);
    // Another writer fills an inner chunk that the kept index has as absent, and then moves the others.
    write(&store, &array, [300..400], &counting(&[100], 300));
    assert_eq!(element(305), (305, 2));
    write(&store, &array, [0..100], &ArrayBytes::from_slice(&[100], &[8; 100]).unwrap());
    assert_eq!([element(105), element(5)], [(105, 3), (8, 1)]);
    store.delete("c/0").unwrap();
    assert_eq!(element(5), (-1, 2));
}
