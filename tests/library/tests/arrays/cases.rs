//! Random arrays and selections, and what NumPy's rules make of them.

use zcodecs::array::{Control, Store, blocking};
use zcodecs::json::{Strictness, Value, json};
use zcodecs::{
    ArrayBytes, ArrayMetadata, ChunkGrid, DataType, Edges, FillValue, Indices, Scratch, Selection,
};
use zcodecs_library_tests::{big, blosc, codec, little, shard, transpose, zstd};
use zcodecs_test_support::Random;

pub fn metadata(
    grid: ChunkGrid,
    data_type: DataType,
    fill: impl Into<FillValue>,
    codecs: Value,
) -> ArrayMetadata {
    let chain = zcodecs::registry().chain(&codecs, Strictness::Strict).unwrap();
    ArrayMetadata::new(grid, data_type, fill, chain).unwrap_or_else(|error| panic!("{codecs}: {error}"))
}

pub fn counting(shape: &[usize], first: i32) -> ArrayBytes {
    let values: Vec<i32> = (first..).take(shape.iter().product()).collect();
    ArrayBytes::from_slice(shape, &values).unwrap()
}

pub fn read<S: Store>(
    store: &S,
    array: &ArrayMetadata,
    selection: impl Into<Selection>,
    control: &Control,
) -> Result<ArrayBytes, S::Error> {
    let selection = selection.into();
    let mut values = ArrayBytes::zeroed(&selection.shape(), array.data_type().clone())?;
    blocking::read(store, array, &selection, &mut values.view_mut(), control, &mut Scratch::new())?;
    Ok(values)
}

pub fn write<S: Store<Error: std::fmt::Debug>>(
    store: &S,
    array: &ArrayMetadata,
    selection: impl Into<Selection>,
    values: &ArrayBytes,
) {
    blocking::write(
        store,
        array,
        &selection.into(),
        &values.view(),
        &Control::default(),
        &mut Scratch::new(),
    )
    .unwrap();
}

/// Lossless codecs for chunks whose lengths are multiples of `unit`.
fn random_codecs(random: &mut Random, unit: &[usize], is_text: bool, depth: usize) -> Value {
    let (mut codecs, mut unit) = (Vec::new(), unit.to_vec());
    for _ in 0..random.below(3) {
        match random.below(7) {
            0 if !is_text => codecs.push(codec("scale_offset", json!({ "offset": 3 }))),
            1 if !is_text => codecs.push(codec("numcodecs.delta", json!({ "dtype": "<i4" }))),
            2 if !unit.is_empty() => {
                codecs.push(codec("reshape", json!({ "shape": [-1] })));
                unit = vec![unit.iter().product()];
            }
            _ => {
                let mut order: Vec<_> = (0..unit.len()).collect();
                (1..order.len()).for_each(|axis| order.swap(axis, random.below(axis + 1)));
                unit = order.iter().map(|&axis| unit[axis]).collect();
                codecs.push(transpose(&order));
            }
        }
    }
    if depth < 2 && random.below(2 + depth * 2) == 0 {
        let divisor = |&len: &usize| (1 + random.below(len)..=len).find(|part| len % part == 0).unwrap();
        let inner: Vec<_> = unit.iter().map(divisor).collect();
        let mut shard = shard(&inner, random_codecs(random, &inner, is_text, depth + 1));
        shard["configuration"]["index_location"] = ["start", "end"][random.below(2)].into();
        codecs.push(shard);
        codecs.extend((random.below(6) == 0).then(zstd));
    } else {
        codecs.push(if is_text { json!("vlen-utf8") } else { [little, big][random.below(2)]() });
        codecs.extend(
            [None, None, Some(zstd()), Some(blosc()), Some(json!("crc32c"))]
                .into_iter()
                .nth(random.below(5))
                .unwrap(),
        );
    }
    codecs.into()
}

pub fn random_array(random: &mut Random) -> ArrayMetadata {
    // Some arrays are large enough for threads inside a shard, and for pieces of an uncompressed chunk.
    let (rank, is_large) = (random.below(4), random.below(12) == 0);
    let scale = if is_large { [1, 6000, 70, 16][rank] } else { 1 };
    let unit: Vec<_> = (0..rank).map(|_| scale * (1 + random.below(if is_large { 2 } else { 6 }))).collect();
    let shape: Vec<_> =
        unit.iter().map(|&len| (1 + random.below(len * if is_large { 3 } else { 5 })) as u64).collect();
    let is_rectilinear = random.below(3) == 0;
    let edges = unit.iter().map(|&len| match is_rectilinear && random.below(3) > 0 {
        true => Edges::from_lens((0..5).map(|_| len * (1 + random.below(3)))).unwrap(),
        false => Edges::regular(len * (1 + random.below(3))).unwrap(),
    });
    let grid = ChunkGrid::rectilinear(&shape, edges.collect()).unwrap();
    let is_text = !is_large && random.below(4) == 0;
    let codecs = random_codecs(random, &unit, is_text, 0);
    match is_text {
        true => metadata(grid, DataType::String, FillValue::from_bytes(b"none".to_vec()), codecs),
        false => metadata(grid, DataType::INT32, 7, codecs),
    }
}

/// A selection, and the index in C order of each of its elements.
pub fn random_selection(random: &mut Random, shape: &[u64]) -> (Selection, Vec<usize>) {
    let list = |random: &mut Random, len: u64, count| {
        (0..count).map(|_| random.below(len as usize) as u64).collect::<Vec<_>>()
    };
    if !shape.is_empty() && random.below(5) == 0 {
        let count = random.below(30);
        let lists: Vec<_> = shape.iter().map(|&len| list(random, len, count)).collect();
        let index = |point: usize| {
            lists.iter().zip(shape).fold(0, |index, (list, len)| index * len + list[point]) as usize
        };
        return (Selection::points(lists.clone()), (0..count).map(index).collect());
    }
    let (mut axes, mut indices) = (Vec::new(), vec![0]);
    for &len in shape {
        let start = random.below(len as usize) as u64;
        let (end, step) = (start + 1 + random.below((len - start) as usize) as u64, random.magnitude(4));
        let (axis, picked): (Indices, Vec<u64>) = match random.below(40) {
            0 => ((start..start).into(), Vec::new()),
            1..12 => ((0..len).into(), (0..len).collect()),
            12..20 => ((start..end).into(), (start..end).collect()),
            20..24 => (start.into(), vec![start]),
            24..32 => (Indices::stepped(start..end, step as u64), (start..end).step_by(step).collect()),
            _ => {
                let picked = list(random, len, step);
                (picked.clone().into(), picked)
            }
        };
        indices = indices
            .iter()
            .flat_map(|outer| picked.iter().map(move |index| outer * len as usize + *index as usize))
            .collect();
        axes.push(axis);
    }
    (Selection::axes(axes), indices)
}

/// Values of which some, or at times all, are the fill value.
pub fn random_values(random: &mut Random, array: &ArrayMetadata, selection: &Selection) -> ArrayBytes {
    let fills = [0, 2, 4][random.below(3)];
    let element = |_| match (random.below(4) < fills, random.below(1000) as i32) {
        (true, _) => array.fill_value().as_bytes().to_vec(),
        (_, number) if *array.data_type() == DataType::String => format!("é{number}").into_bytes(),
        (_, number) => number.to_le_bytes().to_vec(),
    };
    let elements: Vec<_> = (0..selection.count()).map(element).collect();
    ArrayBytes::from_elements(&selection.shape(), array.data_type().clone(), &elements).unwrap()
}
