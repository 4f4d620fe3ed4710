//! Reads and writes against a flat list of elements.

use std::sync::Mutex;

use futures::executor::block_on;
use zcodecs::array::{Chunk, Coalescing, Control, IndexCache, asynchronous, blocking};
use zcodecs::json::json;
use zcodecs::{ArrayBytes, ArrayViewMut, ChunkGrid, DataType, ErrorKind, Indices, Scratch, Selection};
use zcodecs_library_tests::{little, scratch_with, zstd};
use zcodecs_test_support::Random;

use crate::cases::{counting, metadata, random_array, random_selection, random_values, read, write};
use crate::memory_store::{Memory, Slow};

#[test]
fn any_selection_of_any_array_follows_numpys_rules() {
    for seed in 0..500 {
        let random = &mut Random(seed);
        let array = random_array(random);
        let (shape, context) =
            (array.grid().shape(), format!("seed {seed}: {}", array.to_v3_json().unwrap()));
        let mut model = vec![array.fill_value().as_bytes().to_vec(); shape.iter().product::<u64>() as usize];
        let coalescing = Some(Coalescing {
            max_gap: [0, 40, 1 << 20][random.below(3)],
            max_len: [64, u64::MAX][random.below(2)],
        });
        let (store, indexes) = (
            Memory { coalescing, is_terse: random.below(2) == 0, ..Memory::default() },
            Mutex::new(IndexCache::new(2000)),
        );
        for _ in 0..8 {
            let mut control = Control::default();
            (control.memory, control.indexes) = ([1, 4000, 1 << 30][random.below(3)], Some(&indexes));
            let scratch = &mut scratch_with(|options| options.concurrent_target = 1 + random.below(4));

            let (selection, indices) = random_selection(random, shape);
            let values = random_values(random, &array, &selection);
            match random.below(2) {
                0 => blocking::write(&store, &array, &selection, &values.view(), &control, scratch),
                _ => block_on(asynchronous::write(
                    &Slow(&store),
                    &array,
                    &selection,
                    &values.view(),
                    &control,
                    scratch,
                )),
            }
            .unwrap_or_else(|error| panic!("{error}, writing {selection:?} with {context}"));
            indices.iter().zip(values.elements()).for_each(|(&index, element)| model[index] = element.into());

            let (selection, indices) = random_selection(random, shape);
            let mut values = random_values(random, &array, &selection);
            match random.below(2) {
                0 => blocking::read(&store, &array, &selection, &mut values.view_mut(), &control, scratch),
                _ => block_on(asynchronous::read(
                    &Slow(&store),
                    &array,
                    &selection,
                    &mut values.view_mut(),
                    &control,
                    scratch,
                )),
            }
            .unwrap_or_else(|error| panic!("{error}, reading {selection:?} with {context}"));
            assert!(
                values.elements().eq(indices.iter().map(|&index| &model[index])),
                "{selection:?} with {context}"
            );
        }
        // Each chunk also decodes by itself, without the array layer.
        let objects = store.snapshot();
        for part in array.grid().parts(&shape.iter().map(|&len| 0..len).collect::<Vec<_>>()).unwrap() {
            let chain = array.bind(&array.grid().shape_at(part.coordinates()).collect::<Vec<_>>()).unwrap();
            let chunk = objects.get(&array.chunk_key(part.coordinates()));
            let chunk =
                chunk.map_or_else(|| ArrayBytes::filled(chain.spec()), |bytes| chain.decode(bytes)).unwrap();
            let indices = zcodecs_library_tests::indices(
                &shape.iter().map(|&len| len as usize).collect::<Vec<_>>(),
                part.in_region(),
            );
            let found = zcodecs_library_tests::slice(&chunk, part.in_chunk());
            assert!(
                found.elements().eq(indices.iter().map(|&index| &model[index])),
                "{part:?} with {context}"
            );
        }
    }
}

#[test]
fn threads_fill_a_buffer_with_any_strides() {
    let array =
        metadata(ChunkGrid::new(&[20, 30], &[3, 4]).unwrap(), DataType::INT32, 0, json!([little(), zstd()]));
    let store = Memory::default();
    write(&store, &array, [0..20, 0..30], &counting(&[20, 30], 1));
    // Fortran order, padded rows, and rows that interleave.
    for strides in [[4, 80], [200, 4], [8 * 7, 8 * 20 + 4]] {
        let mut bytes = vec![0; 8000];
        let mut view = ArrayViewMut::strided(&mut bytes, &[20, 30], &strides, 4).unwrap();
        let scratch = &mut scratch_with(|options| options.concurrent_target = 3);
        blocking::read(&store, &array, &[0..20, 0..30].into(), &mut view, &Control::default(), scratch)
            .unwrap();
        let mut expected = vec![0; 8000];
        for index in 0..600 {
            expected[index / 30 * strides[0] + index % 30 * strides[1]..][..4]
                .copy_from_slice(&(index as i32 + 1).to_le_bytes());
        }
        assert_eq!(bytes, expected, "{strides:?}");
    }
}

#[test]
fn a_caller_can_cut_its_own_chunks() {
    let array = metadata(ChunkGrid::new(&[8], &[4]).unwrap(), DataType::INT32, -1, json!([little()]));
    let (store, control, scratch) = (Memory::default(), Control::default(), &mut Scratch::new());
    let chunk = |key, in_chunk: Vec<u64>, in_values: Vec<u64>| {
        Chunk::new(key, array.chain(), Selection::points([in_chunk]), Selection::axes([in_values.into()]))
            .unwrap()
    };
    let chunks = [chunk("c/1", vec![3, 0], vec![0, 2]), chunk("c/0", vec![1], vec![1])];
    blocking::write_chunks(&store, &chunks, &counting(&[3], 1).view(), &control, scratch).unwrap();
    assert_eq!(
        read(&store, &array, [0..8], &control).unwrap().to_vec::<i32>().unwrap(),
        [-1, 2, -1, -1, 3, -1, -1, 1]
    );
    let mut values = counting(&[3], 50);
    blocking::read_chunks(&store, &chunks, &mut values.view_mut(), &control, scratch).unwrap();
    assert_eq!(values, counting(&[3], 1));
}

#[test]
fn a_bad_selection_is_refused_by_its_axis() {
    let array = metadata(ChunkGrid::new(&[4, 6], &[2, 2]).unwrap(), DataType::INT32, 0, json!([little()]));
    let array = zcodecs::array::Array::new(Memory::default(), array);
    for (selection, message) in [
        (Selection::from([0..4]), "has 1 axes instead of 2"),
        (Selection::from([0..4, 2..7]), "has the index 6 along axis 1, whose length is 6"),
        (Selection::axes([vec![1, 9].into(), 0.into()]), "has the index 9 along axis 0"),
        (Selection::axes([0.into(), Indices::stepped(0..3, 0)]), "has a step of 0 along axis 1"),
        (Selection::axes([0.into(), Indices::Slice { start: 1, step: u64::MAX, len: 3 }]), "along axis 1"),
        (Selection::points([vec![1, 2], vec![3]]), "has 2 points, but 1 along axis 1"),
    ] {
        let error = array.read(selection).unwrap_err();
        assert!(error.kind() == ErrorKind::Usage && error.message().contains(message), "{error}");
    }
    assert_eq!(array.write([0..2, 0..2], &counting(&[2, 3], 0)).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(
        array.write([0..1, 0..1], &ArrayBytes::from_slice(&[1, 1], &[1f32]).unwrap()).unwrap_err().kind(),
        ErrorKind::Usage
    );
    assert!(array.store().snapshot().is_empty());
}

#[test]
fn shards_with_threads_of_their_own_share_a_buffer() {
    // One band of shards, and several. There are more threads than the pool has, so some tasks start late.
    for shape in [[128, 1536], [384, 512]] {
        let codecs = json!([zcodecs_library_tests::shard(&[32, 128], json!([little()]))]);
        let (size, store) = (shape.map(|len| len as u64), Memory::default());
        let array = metadata(ChunkGrid::new(&size, &[128, 512]).unwrap(), DataType::INT32, 0, codecs);
        let expected = counting(&shape, 1);
        write(&store, &array, Selection::all(&size), &expected);
        let scratch = &mut scratch_with(|options| options.concurrent_target = 12);
        for _ in 0..50 {
            let mut values = counting(&shape, 0);
            blocking::read(
                &store,
                &array,
                &Selection::all(&size),
                &mut values.view_mut(),
                &Control::default(),
                scratch,
            )
            .unwrap();
            assert!(values == expected);
        }
    }
}
