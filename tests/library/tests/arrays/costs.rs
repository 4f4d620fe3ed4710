//! Requests, bytes and memory follow the job.

use zcodecs::array::{Coalescing, Control, Folder, Job, blocking};
use zcodecs::json::json;
use zcodecs::{ArrayBytes, ChunkGrid, DataType, Indices, Selection};
use zcodecs_library_tests::{allocations, little, scratch_with, shard, transpose, zstd};

use crate::cases::{counting, metadata, read, write};
use crate::memory_store::Memory;

#[test]
fn memory_follows_the_inner_chunks_of_a_huge_shard() {
    for len in [512, 1024] {
        let grid = ChunkGrid::new(&[len as u64; 3], &[len; 3]).unwrap();
        let array = metadata(
            grid,
            DataType::INT32,
            0,
            json!([transpose(&[2, 0, 1]), shard(&[64; 3], json!([little(), zstd()]))]),
        );
        let (store, scratch) =
            (Memory::default(), &mut scratch_with(|options| options.concurrent_target = 1));
        let (corners, mut values) = (Selection::points(vec![vec![0, len as u64 - 1]; 3]), counting(&[2], 0));
        let used = allocations(|| {
            for first in [5, 1] {
                blocking::write(
                    &store,
                    &array,
                    &corners,
                    &counting(&[2], first).view(),
                    &Control::default(),
                    scratch,
                )
                .unwrap();
            }
            blocking::read(&store, &array, &corners, &mut values.view_mut(), &Control::default(), scratch)
                .unwrap();
        });
        assert_eq!(values, counting(&[2], 1));
        assert!(used.peak < (8 << 20) + 8 * 16 * (len / 64).pow(3), "{used:?}");
    }
}

#[test]
fn a_shard_is_read_in_slabs_that_fit_the_budget() {
    let array = metadata(
        ChunkGrid::new(&[1024; 2], &[1024; 2]).unwrap(),
        DataType::INT32,
        0,
        json!([shard(&[64; 2], json!([little()]))]),
    );
    let (store, expected) = (Memory { is_terse: true, ..Memory::default() }, counting(&[1024; 2], 1));
    write(&store, &array, [0..1024, 0..1024], &expected);
    let (mut control, mut values) = (Control::default(), counting(&[1024; 2], 0));
    control.memory = 512 << 10;
    let scratch = &mut scratch_with(|options| options.concurrent_target = 1);
    let used = allocations(|| {
        blocking::read(&store, &array, &[0..1024, 0..1024].into(), &mut values.view_mut(), &control, scratch)
            .unwrap()
    });
    assert_eq!(values, expected);
    assert!(used.peak <= control.memory, "{used:?}");
    assert_eq!(store.traffic(), (17, store.snapshot()["c/0/0"].len()));
}

#[test]
fn a_job_hands_out_only_the_chunks_that_fit() {
    let array = metadata(ChunkGrid::new(&[1000], &[100]).unwrap(), DataType::INT32, 0, json!([little()]));
    let mut job = Job::new(&array, [0..1000].into()).unwrap().with_memory(2500);
    let reads: Vec<_> = std::iter::from_fn(|| job.next_read().unwrap()).collect();
    assert_eq!(reads.iter().map(|read| read.chunk().key()).collect::<Vec<_>>(), ["c/0", "c/1", "c/2"]);
    job.finish_read(&reads[1]);
    assert_eq!((std::iter::from_fn(|| job.next_read().unwrap()).count(), job.progress()), (1, (1, 10)));
}

#[test]
fn only_touched_chunks_are_planned() {
    let array =
        metadata(ChunkGrid::new(&[1 << 60; 2], &[2; 2]).unwrap(), DataType::INT32, 3, json!([little()]));
    let (store, far) = (Memory::default(), || Indices::stepped(0..1 << 60, 1 << 59));
    let values = read(&store, &array, Selection::axes([far(), far()]), &Control::default()).unwrap();
    assert_eq!((values.to_vec::<i32>().unwrap(), store.traffic().0), (vec![3; 4], 4));
}

#[test]
fn near_ranges_are_one_request_and_a_whole_shard_needs_no_index() {
    let array = metadata(
        ChunkGrid::new(&[64, 64], &[64, 64]).unwrap(),
        DataType::INT32,
        0,
        json!([shard(&[8, 8], json!([little(), "crc32c"]))]),
    );
    for (max_gap, max_len, requests) in [(0, u64::MAX, 9), (7 * 260, u64::MAX, 2), (7 * 260, 25 * 260, 3)] {
        let store = Memory { coalescing: Some(Coalescing { max_gap, max_len }), ..Memory::default() };
        write(&store, &array, [0..64, 0..64], &counting(&[64, 64], 1));
        read(&store, &array, [0..64, 3..4], &Control::default()).unwrap();
        assert_eq!(store.traffic().0, requests);
        read(&store, &array, [1..63, 1..63], &Control::default()).unwrap();
        assert_eq!(store.traffic().0, 1);
    }
}

#[test]
fn a_pencil_through_an_uncompressed_file_fetches_only_its_elements() {
    let plain = json!([little()]);
    for (codecs, overhead) in [
        (plain.clone(), 0),
        (json!([transpose(&[0, 2, 1]), little()]), 0),
        (json!([shard(&[4, 64, 64], plain)]), 36),
    ] {
        let array = metadata(ChunkGrid::new(&[8, 64, 64], &[8, 64, 64]).unwrap(), DataType::INT32, 0, codecs);
        let store = Memory { coalescing: Some(Coalescing::LOCAL), ..Memory::default() };
        write(&store, &array, [0..8, 0..64, 0..64], &counting(&[8, 64, 64], 0));
        let pencil = read(&store, &array, [0..8, 1..2, 2..3], &Control::default()).unwrap();
        assert!(pencil.to_vec::<i32>().unwrap().into_iter().eq((0..8).map(|step| step * 4096 + 66)));
        assert_eq!(store.traffic().1, 32 + overhead);
    }
}

#[test]
fn a_whole_read_allocates_nothing_for_each_chunk() {
    let inner = json!([little(), zstd()]);
    for (is_sharded, codecs) in [(false, inner.clone()), (true, json!([shard(&[8, 8], inner)]))] {
        let counts = [32, 128].map(|len| {
            let grid =
                ChunkGrid::new(&[len as u64, 64], &if is_sharded { [len, 64] } else { [8, 8] }).unwrap();
            let (array, folder) =
                (metadata(grid, DataType::INT32, 0, codecs.clone()), tempfile::tempdir().unwrap());
            let (store, all) = (Folder::new(folder.path()), Selection::all(array.grid().shape()));
            write(&store, &array, all.clone(), &counting(&[len, 64], 1));
            let (mut values, scratch) =
                (counting(&[len, 64], 0), &mut scratch_with(|options| options.concurrent_target = 1));
            let mut read = || {
                blocking::read(&store, &array, &all, &mut values.view_mut(), &Control::default(), scratch)
                    .unwrap()
            };
            read();
            allocations(read).count
        });
        // The lists of touched cells double a few times more, for 96 more chunks.
        assert!(counts[1] <= counts[0] + 16, "{counts:?}");
    }
}

#[test]
fn large_buffers_are_given_back() {
    let array = metadata(
        ChunkGrid::new(&[5 << 20], &[5 << 20]).unwrap(),
        DataType::INT32,
        0,
        json!([little(), zstd()]),
    );
    let (store, scratch) = (Memory::default(), &mut scratch_with(|options| options.concurrent_target = 1));
    let one = ArrayBytes::from_slice(&[1], &[1]).unwrap();
    let used = allocations(|| {
        blocking::write(&store, &array, &[0..1].into(), &one.view(), &Control::default(), scratch).unwrap()
    });
    assert!(used.peak > 20 << 20 && used.held < 1 << 20, "{used:?}");
}
