//! Strided copies and tilings, against plain index arithmetic.

use proptest::prelude::*;
use zcodecs::json::json;
use zcodecs::{ArrayBytes, ArrayView, ArrayViewMut, DataType, Error, ErrorKind, Tiling};
use zcodecs_library_tests::*;
use zcodecs_test_support::{noise, seeded};

fn shape_and_order() -> impl Strategy<Value = (Vec<usize>, Vec<usize>)> {
    let shape = prop_oneof![
        prop::collection::vec(1..7usize, 0..5),
        prop::collection::vec(1..300usize, 2),
        (1..4usize, 15..40usize, 15..70usize).prop_map(|(a, b, c)| vec![a, b, c])
    ];
    shape.prop_flat_map(|shape| {
        (Just(shape.clone()), Just((0..shape.len()).collect::<Vec<_>>()).prop_shuffle())
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn transposing_and_swapping_equal_index_arithmetic((shape, order) in shape_and_order(), kind in 0..7usize, swap: bool) {
        let (data_type, unit) = [
            (DataType::UINT8, 1), (DataType::INT16, 2), (DataType::FLOAT32, 4), (DataType::UINT64, 8),
            (DataType::COMPLEX64, 4), (DataType::COMPLEX128, 8), (DataType::RawBytes(3), 1),
        ][kind].clone();
        let spec = spec(&shape, data_type.clone());
        let chunk = ArrayBytes::from_bytes(&shape, data_type, noise(1, spec.byte_len().unwrap())).unwrap();
        let elements: Vec<_> = chunk.elements().collect();
        let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
        let sources = order.iter().fold(vec![0], |outer, &axis| {
            outer.iter().flat_map(|index| (0..shape[axis]).map(move |step| index + step * stride(axis))).collect()
        });
        let mut expected: Vec<u8> = sources.iter().flat_map(|&index| elements[index]).copied().collect();
        if swap {
            expected.chunks_mut(unit).for_each(<[u8]>::reverse);
        }
        let chain = bind(&json!([transpose(&order), if swap { big() } else { little() }]), &spec);
        prop_assert!(chain.encode(&chunk).unwrap() == expected);
        prop_assert!(chain.decode(&expected).unwrap() == chunk);
    }

    #[test]
    fn every_tile_is_written_once_on_any_number_of_threads(
        axes in prop::collection::vec((0..9usize, 1..30usize, 1..9usize), 1..4), threads in 1..5usize, fortran: bool,
    ) {
        let region: Vec<_> = axes.iter().map(|&(start, len, _)| start..start + len).collect();
        let (shape, cells): (Vec<_>, Vec<_>) = axes.iter().map(|&(_, len, cell)| (len, cell)).unzip();
        let stride = |axis: usize| if fortran { shape[..axis].iter().product() } else { shape[axis + 1..].iter().product() };
        let strides: Vec<usize> = (0..shape.len()).map(stride).collect();
        let label = |cell: &[usize]| cell.iter().fold(0u8, |label, &step| label.wrapping_mul(41).wrapping_add(step as u8));

        let mut bytes = vec![0xee; shape.iter().product()];
        let mut view = ArrayViewMut::strided(&mut bytes, &shape, &strides, 1).unwrap();
        let mut scratch = scratch_with(|options| options.concurrent_target = threads);
        let tiling = Tiling::new(&region, &cells).unwrap();
        tiling.write(&mut view, threads, &mut scratch, |tile, window, _| window.fill(&label(tile.cell()).into())).unwrap();
        for (index, &found) in bytes.iter().enumerate() {
            let cell: Vec<_> = (0..shape.len()).map(|a| (region[a].start + index / strides[a] % shape[a]) / cells[a]).collect();
            prop_assert_eq!(found, label(&cell));
        }
    }
}

#[test]
fn views_that_do_not_fit_are_refused() {
    let bytes = [0; 12];
    let errors = [
        ArrayView::new(&bytes, &[2, 2], 4).unwrap_err(),
        ArrayView::new(&bytes, &[usize::MAX, 2], 1).unwrap_err(),
        ArrayView::strided(&bytes, &[2, 2], &[8, 4], 1).unwrap_err(),
        ArrayView::strided(&bytes, &[3], &[usize::MAX], 1).unwrap_err(),
        ArrayView::new(&bytes, &[3], 4).unwrap().window(&[1..4]).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Usage));
}

#[test]
fn the_first_failing_task_is_reported_whatever_the_threads() {
    for threads in 1..5 {
        let mut scratch = scratch_with(|options| options.concurrent_target = threads);
        let outcome = scratch.for_each(threads, 0..500usize, |task, _| {
            if task % 7 == 5 { Err(Error::new(ErrorKind::Corrupt, task.to_string())) } else { Ok(()) }
        });
        assert_eq!(outcome.unwrap_err().message(), "5");
    }
}

#[test]
fn offsets_must_fit_their_elements() {
    let array =
        |data_type, offsets: &[usize]| ArrayBytes::from_offsets(&[3], data_type, b"-abc".into(), offsets);
    assert!(array(DataType::String, &[1, 3, 3, 4]).unwrap().elements().eq([&b"ab"[..], b"", b"c"]));
    for offsets in [&[0, 1, 4][..], &[0, 2, 1, 4], &[0, 1, 2, 5], &[]] {
        assert_eq!(array(DataType::String, offsets).unwrap_err().kind(), ErrorKind::Usage);
    }
    assert!(array(DataType::UINT8, &[1, 2, 3, 4]).is_err());
}
