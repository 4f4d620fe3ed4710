//! Choosing an array's codecs by trying them on a sample. Only sizes decide, so the choice is the same on every run.

mod candidate;
mod packing;
mod search;

use alloc::vec::Vec;

use zcodecs_array::Store;
use zcodecs_core::{DataType, FloatType, Result, Scratch};

use crate::copy::{Host, element_count, item_bytes, total_volume};
use crate::guard::Guard;
use crate::layout::{Blank, NewArray};
use crate::survey::Survey;
use crate::{Layout, Sample, StoredArray};
use packing::Packing;
use search::Search;

/// A search makes up to about this many trials, so with this share of an array it encodes no more than the copy does.
const TRIALS: u64 = 24;
/// A smaller sample misses the far matches that decide whether to shuffle. A larger one changes few choices.
const SAMPLE_BYTES: [u64; 2] = [128 << 10, 4 << 20];
/// The sample comes from at least this many places.
const PLACES: u64 = 2;

/// What the choice must respect.
pub(crate) struct Wishes<'a> {
    pub layout: &'a Layout,
    /// Which values are missing, and how far the others may move.
    pub guard: &'a Guard,
    /// The array's range, if values may move.
    pub survey: Option<Survey>,
}

/// The largest step to whose multiples numbers can be rounded with no arithmetic error, if that saves anything.
pub(crate) fn exact_step(data_type: &DataType, tolerance: f64) -> Option<f64> {
    match data_type {
        DataType::Float(FloatType::Float32 | FloatType::Float64) => {
            // A power of two leaves zeros in the low bits, which any compressor finds.
            Some(f64::from_bits((2.0 * tolerance).to_bits() & f64::INFINITY.to_bits()))
                .filter(|step| step.is_normal())
        }
        DataType::Int(_) => {
            Some(2.0 * tolerance.floor() + 1.0).filter(|step| *step > 1.0 && step.is_finite())
        }
        _ => None,
    }
}

/// The forms to try in turn, for chunks or inner chunks of the shape `unit`. The last can hold any values.
pub(crate) fn choose<S: Store>(
    source: &StoredArray<'_, S>,
    blank: &Blank<'_>,
    unit: &[usize],
    wishes: &Wishes<'_>,
    host: &mut dyn Host<S::Error>,
    scratch: &mut Scratch,
) -> Result<Vec<NewArray>, S::Error> {
    let (data_type, guard) = (blank.data_type, wishes.guard);

    let stored = source.sparse.as_deref().map(total_volume);
    let stored = stored.unwrap_or(element_count(blank.grid.shape())).saturating_mul(item_bytes(data_type));
    let bytes = (stored / TRIALS).clamp(SAMPLE_BYTES[0], SAMPLE_BYTES[1]);
    let mut sample = Sample::of(source, unit, bytes / PLACES, bytes, host, scratch)?;

    let packing = match wishes.survey {
        _ if !wishes.layout.may_pack() => None,
        Some(survey) => Packing::within(data_type, guard, survey.magnitude()),
        None => Packing::of_decimals(&sample, guard),
    };
    let step = wishes
        .survey
        .and_then(|_| packing.as_ref().map(Packing::step).or(exact_step(data_type, guard.tolerance)));
    if let Some(step) = step {
        sample.round(guard, step);
    }

    let mut search = Search::new(&sample, packing.as_ref(), wishes, blank);
    let best = search.run(scratch)?;
    let mut choices = Vec::new();
    for candidate in best {
        let is_packed = candidate.is_packed;
        match blank.with_codecs(&search.codecs(&candidate)) {
            Ok(array) if is_packed => {
                choices.push(NewArray {
                    guard: Some(if step.is_some() { guard.clone() } else { Guard::IDENTICAL }),
                    ..array
                });
            }
            Ok(array) => choices.push(NewArray { guard: step.map(|step| guard.rounding_to(step)), ..array }),
            Err(_) if is_packed => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(choices)
}
