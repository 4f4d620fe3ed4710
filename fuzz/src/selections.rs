//! The target for the array layer: any selection, and a store whose replies are late, short, too long or absent.

use std::collections::HashMap;

use zcodecs::array::{Coalescing, Job, Reply};
use zcodecs::{ArrayBytes, ArrayMetadata, ChunkGrid, Edges, Indices, Result, Scratch, Selection};

use crate::arrays::chunk_of;
use crate::chains::choose_array;
use crate::input::Input;

type Objects = HashMap<String, Vec<u8>>;

pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let is_sharded = input.flag();
    let Some(chosen) = choose_array(&mut input, is_sharded) else { return };
    let Ok(array) = with_more_chunks(&chosen.metadata, &mut input.split(8)) else { return };
    let (spec, shape) = (array.chain().spec(), array.grid().shape());
    let mut model = vec![spec.fill_value().as_bytes().to_vec(); shape.iter().product::<u64>() as usize];
    let mut objects = Objects::new();
    for _ in 0..2 {
        let (selection, indices) = any_selection(shape, &mut input.split(24));
        let Ok(values) = chunk_of(spec, &selection.shape(), input.split(7).0) else { return };
        if write(&array, selection, &values, &mut objects).is_err() {
            return;
        }
        indices.iter().zip(values.elements()).for_each(|(&index, element)| model[index] = element.into());
    }

    let (selection, indices) = any_selection(shape, &mut input.split(24));
    let mut store = Store { objects, choices: input, has_lied: false, is_undetectable: false };
    let outcome = read(&array, selection, &mut store);
    if !chosen.is_lossless || store.is_undetectable {
        return;
    }
    // A chunk of any NaNs is omitted under a fill value of NaN.
    let is_same = |(found, &index): (&[u8], &usize)| {
        found == model[index] || spec.is_fill_value(found) && spec.is_fill_value(&model[index])
    };
    match outcome {
        Ok(values) => {
            assert!(values.elements().zip(&indices).all(is_same), "other values in {}", chosen.document)
        }
        Err(error) => assert!(store.has_lied, "{error} in {}", chosen.document),
    }
}

/// Up to three chunks along the first two axes, of which some are twice as long.
pub fn with_more_chunks(array: &ArrayMetadata, choices: &mut Input) -> Result<ArrayMetadata> {
    let (mut shape, mut edges) = (Vec::new(), Vec::new());
    let is_small = array.chain().spec().element_count() <= 1024;
    for (axis, &len) in array.grid().chunk_shape().iter().enumerate() {
        let chunks = if axis < 2 && is_small { 1 + choices.index(3) } else { 1 };
        shape.push((len * chunks - choices.index(len)) as u64);
        let varies = chunks > 1 && choices.below(4) == 0;
        edges.push(if varies { Edges::from_lens([len, 2 * len]) } else { Edges::regular(len) }?);
    }
    let (grid, codecs) = (ChunkGrid::rectilinear(&shape, edges)?, array.codecs().clone());
    ArrayMetadata::with_limits(
        grid,
        array.data_type().clone(),
        array.fill_value().clone(),
        codecs,
        array.chain().limits(),
    )
}

/// A selection, and the index in C order of each of its elements.
pub fn any_selection(shape: &[u64], choices: &mut Input) -> (Selection, Vec<usize>) {
    let list = |choices: &mut Input, len: u64| [(); 3].map(|()| choices.index(len as usize) as u64).to_vec();
    if !shape.is_empty() && choices.below(4) == 0 {
        let lists: Vec<_> = shape.iter().map(|&len| list(choices, len)).collect();
        let index =
            |point: usize| lists.iter().zip(shape).fold(0, |index, (list, len)| index * len + list[point]);
        return (Selection::points(lists.clone()), (0..3).map(|point| index(point) as usize).collect());
    }
    let (mut axes, mut indices) = (Vec::new(), vec![0]);
    for (axis, &len) in shape.iter().enumerate() {
        let picked: Vec<u64>;
        if axis < 4 && choices.below(4) == 1 {
            picked = list(choices, len);
            axes.push(picked.clone().into());
        } else {
            let (start, step) = (choices.index(len as usize) as u64, choices.pick(&[1, 1, 2, 5]));
            let end = len - choices.index((len - start) as usize) as u64;
            picked = (start..end).step_by(step).collect();
            axes.push(Indices::stepped(start..end, step as u64));
        }
        indices =
            indices.iter().flat_map(|outer| picked.iter().map(move |index| outer * len + index)).collect();
    }
    (Selection::axes(axes), indices.into_iter().map(|index| index as usize).collect())
}

fn write(
    array: &ArrayMetadata,
    selection: Selection,
    values: &ArrayBytes,
    objects: &mut Objects,
) -> Result<()> {
    let (mut job, mut buffer, mut scratch) = (Job::new(array, selection)?, Vec::new(), Scratch::new());
    while let Some(chunk) = job.next_write()? {
        let old = objects.remove(chunk.key()).filter(|_| chunk.needs_old());
        if let Some(bytes) = chunk.encode(old.as_deref(), &values.view(), &mut buffer, &mut scratch)? {
            objects.insert(chunk.key().into(), bytes.into());
        }
        job.finish_write(&chunk);
    }
    Ok(())
}

/// Starts all the chunks that the job allows, and answers their requests in any order.
fn read(array: &ArrayMetadata, selection: Selection, store: &mut Store) -> Result<ArrayBytes> {
    let mut values = chunk_of(array.chain().spec(), &selection.shape(), &[0x5a])?;
    let coalescing = Coalescing {
        max_gap: store.choices.pick(&[0, 9, 1 << 20]),
        max_len: store.choices.pick(&[40, u64::MAX]),
    };
    let mut job =
        Job::new(array, selection)?.with_coalescing(coalescing).with_memory(1 << store.choices.below(20));
    let (mut reads, mut scratch) = (Vec::new(), Scratch::new());
    scratch.options_mut().validate_checksums = false;
    loop {
        while let Some(read) = job.next_read()? {
            reads.push(read);
        }
        if reads.is_empty() {
            return Ok(values);
        }
        let mut read = reads.swap_remove(store.choices.index(reads.len()));
        let mut ranges = read.needs(&mut scratch)?;
        while !ranges.is_empty() {
            let range = ranges.swap_remove(store.choices.index(ranges.len()));
            let reply = store.get(read.chunk().key(), &range);
            read.supply(&range, reply)?;
            read.decode_into(&mut values.view_mut(), &mut scratch)?;
        }
        read.decode_into(&mut values.view_mut(), &mut scratch)?;
        if read.is_done() { job.finish_read(&read) } else { reads.push(read) }
    }
}

struct Store<'a> {
    objects: Objects,
    choices: Input<'a>,
    has_lied: bool,
    /// Whether a lie could pass for the truth, so that any values may come of it.
    is_undetectable: bool,
}

impl Store<'_> {
    fn get(&mut self, key: &str, range: &zcodecs::ByteRange) -> Option<Reply> {
        let object = self.objects.get(key)?;
        let (span, mut len) = (range.within(object.len() as u64), Some(object.len() as u64));
        let (mut bytes, mut version) = (object[span.start as usize..span.end as usize].to_vec(), 0);
        let choice = self.choices.byte();
        match choice {
            0..200 => {}
            200..210 => len = None,
            210..220 => bytes.clone_from(object),
            220..226 => version = 1,
            226..232 => drop(bytes.pop()),
            232..238 => bytes.resize(bytes.len() + object.len() + 1, 0),
            238..242 => len = Some(self.choices.magnitude(15) as u64),
            242..246 => (len, bytes) = (None, self.choices.split(40).0.into()),
            _ => {
                bytes.iter_mut().rev().nth(self.choices.short()).into_iter().for_each(|byte| *byte ^= choice)
            }
        }
        self.has_lied |= choice >= 220;
        self.is_undetectable |= choice >= 238;
        let reply = Reply::new(bytes).with_version([version]);
        (choice < 254).then(|| len.into_iter().fold(reply, Reply::with_object_len))
    }
}
