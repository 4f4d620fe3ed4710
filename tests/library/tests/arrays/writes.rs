//! A write changes only what it names, and leaves each chunk old or new.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use zcodecs::array::{Control, Progress, blocking};
use zcodecs::json::{Value, json};
use zcodecs::{ArrayBytes, ArrayMetadata, ChunkGrid, DataType, ErrorKind, Indices, Selection};
use zcodecs::{
    BytesToBytesCodec, CodecChain, NamedCodec, Result, Scratch, bytes::BytesCodec, sharding::ShardingCodec,
};
use zcodecs_library_tests::{codec, little, scratch_with, shard, transpose, zstd};
use zcodecs_test_support::Random;

use crate::cases::{counting, metadata, read, write};
use crate::memory_store::Memory;

fn floats(store: &Memory, array: &ArrayMetadata) -> Vec<f64> {
    read(store, array, Selection::all(array.grid().shape()), &Control::default()).unwrap().to_vec().unwrap()
}

fn packing() -> Value {
    codec(
        "numcodecs.fixedscaleoffset",
        json!({ "offset": 273, "scale": 10, "dtype": "<f8", "astype": "<i2" }),
    )
}

#[test]
fn unwritten_elements_stay_the_fill_value_behind_a_filter() {
    let inner = shard(&[2], json!([little()]));
    for codecs in [
        json!([packing(), little()]),
        json!([packing(), inner]),
        json!([packing(), inner, zstd()]),
        json!([packing(), shard(&[6], json!([inner]))]),
        json!([shard(&[6], json!([packing(), inner]))]),
    ] {
        let (store, array) = (
            Memory::default(),
            metadata(ChunkGrid::new(&[10], &[12]).unwrap(), DataType::FLOAT64, 0f64, codecs.clone()),
        );
        let mut expected = vec![0.0; 10];
        // 273 is stored as 0, which is the shard's own fill value.
        for (range, value) in [(0..1, 280.0), (4..6, 273.0), (0..10, 273.0), (3..9, 0.0)] {
            let len = range.end - range.start;
            write(
                &store,
                &array,
                [range.start as u64..range.end as u64],
                &ArrayBytes::from_slice(&[len], &vec![value; len]).unwrap(),
            );
            expected[range].fill(value);
            assert_eq!(floats(&store, &array), expected, "{codecs}");
        }
    }
}

#[test]
fn untouched_lossy_inner_chunks_do_not_drift() {
    let lossy = shard(&[6, 6], json!([codec("zfp", json!({ "mode": "fixed_rate", "rate": 6.0 }))]));
    let reshape = codec("reshape", json!({ "shape": [24, 24] }));
    for codecs in [
        json!([lossy]),
        json!([lossy, zstd()]),
        json!([transpose(&[1, 0]), lossy]),
        json!([codec("scale_offset", json!({ "offset": 0.1, "scale": 3.3 })), lossy]),
        json!([shard(&[12, 24], json!([lossy]))]),
        json!([reshape, lossy]),
        json!([reshape, shard(&[12, 24], json!([lossy]))]),
    ] {
        let grid = ChunkGrid::new(&[24, 24], &[24, 24]).unwrap();
        let chain = zcodecs::registry().chain(&codecs, zcodecs::json::Strictness::Strict).unwrap();
        let (store, array) =
            (Memory::default(), ArrayMetadata::new(grid, DataType::FLOAT64, 0.1, chain).unwrap());
        let mut random = Random(1);
        let noise: Vec<_> = (0..576).map(|_| random.below(1000) as f64 / 7.0).collect();
        write(&store, &array, [0..24, 0..24], &ArrayBytes::from_slice(&[24, 24], &noise).unwrap());
        let before = floats(&store, &array);
        let ends = || Indices::stepped(0..24, 23);
        for selection in [
            Selection::points([vec![0, 23], vec![0, 23]]),
            Selection::axes([ends(), ends()]),
            [0..1, 0..24].into(),
        ] {
            write(
                &store,
                &array,
                selection.clone(),
                &ArrayBytes::from_slice(&selection.shape(), &vec![500.0; selection.count()]).unwrap(),
            );
        }
        let after = floats(&store, &array);
        assert_eq!(after[6 * 24..18 * 24], before[6 * 24..18 * 24], "{codecs}");
        assert!((after[0] - 500.0).abs() < 50.0, "{codecs}");
    }
}

#[test]
fn a_chunk_of_fill_values_is_deleted() {
    for codecs in [
        json!([little()]),
        json!([shard(&[2], json!([little()]))]),
        json!([codec("scale_offset", json!({ "offset": 2 })), little()]),
    ] {
        let (store, array) =
            (Memory::default(), metadata(ChunkGrid::new(&[4], &[4]).unwrap(), DataType::INT32, 9, codecs));
        write(&store, &array, [1..2], &counting(&[1], 1));
        assert_eq!(store.snapshot().len(), 1);
        write(&store, &array, [1..2], &counting(&[1], 9));
        assert!(store.snapshot().is_empty());
    }
}

#[test]
fn a_cancelled_or_failed_write_leaves_each_chunk_old_or_new() {
    let narrow = codec("cast_value", json!({ "data_type": "int16" }));
    let array = metadata(
        ChunkGrid::new(&[400], &[4]).unwrap(),
        DataType::INT32,
        0,
        json!([shard(&[2], json!([narrow, little()]))]),
    );
    // From element 201 on, the second lot do not fit.
    for (first, cancel_after, kind) in
        [(1000, 10, ErrorKind::Cancelled), (32_567, usize::MAX, ErrorKind::Value)]
    {
        let store = Memory::default();
        write(&store, &array, [0..400], &counting(&[400], 1));
        let (cancel, done) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
        let progress = |progress: Progress<'_>| {
            assert_eq!(progress.elements, 4);
            cancel.fetch_or(done.fetch_add(1, Relaxed) + 1 >= cancel_after, Relaxed);
        };
        let mut control = Control::default();
        control.cancel = Some(&cancel);
        control.progress = Some(&progress);
        let scratch = &mut scratch_with(|options| options.concurrent_target = 2);
        let error = blocking::write(
            &store,
            &array,
            &[0..400].into(),
            &counting(&[400], first).view(),
            &control,
            scratch,
        )
        .unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(
            kind == ErrorKind::Cancelled || error.place() == Some("chunk c/50, inner chunk [0]"),
            "{error}"
        );

        let values: Vec<i32> = read(&store, &array, [0..400], &Control::default()).unwrap().to_vec().unwrap();
        let starts: Vec<_> = values.iter().zip(0..).map(|(value, index)| value - index).collect();
        assert!(starts.chunks(4).all(|chunk| chunk == [1; 4] || chunk == [first; 4]));
        let new = starts.iter().filter(|&&start| start == first).count() / 4;
        assert!(new == done.into_inner() && new <= cancel_after.saturating_add(1).min(50), "{new}");
    }
}

/// Copies bytes, counts its calls, and cancels in the third.
#[derive(Clone, Debug, Default)]
struct Interrupt {
    calls: Arc<AtomicUsize>,
    cancel: Arc<AtomicBool>,
}

impl NamedCodec for Interrupt {
    fn name(&self) -> &'static str {
        "interrupt"
    }
}

impl BytesToBytesCodec for Interrupt {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        self.cancel.fetch_or(self.calls.fetch_add(1, Relaxed) == 2, Relaxed);
        output[..decoded.len()].copy_from_slice(decoded);
        Ok(decoded.len())
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        self.encode_into(encoded, output, scratch)
    }
}

#[test]
fn cancelling_stops_inside_a_shard() {
    let interrupt = Interrupt::default();
    let inner = CodecChain::new(BytesCodec::little()).with_compressor(interrupt.clone());
    let (codecs, len) = (CodecChain::new(ShardingCodec::new(&[1000], inner).unwrap()), 100_000);
    let array =
        ArrayMetadata::new(ChunkGrid::new(&[len], &[len as usize]).unwrap(), DataType::INT32, 0, codecs)
            .unwrap();
    let (store, mut control) = (Memory::default(), Control::default());
    write(&store, &array, [0..len], &counting(&[len as usize], 1));
    control.cancel = Some(&interrupt.cancel);
    for (start, writes) in [(0, true), (1, true), (0, false)] {
        interrupt.calls.store(0, Relaxed);
        interrupt.cancel.store(false, Relaxed);
        let (selection, mut values) = ([start..len].into(), counting(&[(len - start) as usize], 5));
        let scratch = &mut scratch_with(|options| options.concurrent_target = 2);
        let outcome = match writes {
            true => blocking::write(&store, &array, &selection, &values.view(), &control, scratch),
            false => blocking::read(&store, &array, &selection, &mut values.view_mut(), &control, scratch),
        };
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(interrupt.calls.load(Relaxed) < 50);
    }
    assert_eq!(read(&store, &array, [7..9], &Control::default()).unwrap(), counting(&[2], 8));
}
