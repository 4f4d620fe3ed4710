//! The fast parser: it takes the step that saves most by a rough count, unless the next byte offers more.

use super::finder::{Finder, repeat_len};
use super::packets::Step;
use crate::model::{History, MAX_MATCH};

/// Rough costs, in bits: of a literal, of a match without its distance, and of the first repeat. A match must save
/// something, so no step takes more than 14 binary decisions for each byte.
const BYTE: i32 = 5;
const MATCH: i32 = 3;
const REPEAT: i32 = 3;

/// The step at `position`. The finder has searched there already if the last step was a deferred match.
#[inline(always)]
pub fn next_step(finder: &mut Finder, history: &History, position: usize) -> Step {
    if finder.position == position {
        finder.find();
    }
    let (step, saving) = best_step(finder, history, position);
    if step.len > 1 && step.len() < finder.nice_len {
        finder.find();
        if best_step(finder, history, position + 1).1 > saving + 2 {
            return Step::LITERAL;
        }
    }
    finder.skip_to(position + step.len());
    step
}

/// The best step among the finder's matches and the repeats, and about how many bits it saves over literals.
#[inline(always)]
fn best_step(finder: &Finder, history: &History, position: usize) -> (Step, i32) {
    let mut best = (Step::LITERAL, 0);
    let mut offer = |step: Step, cost: i32| {
        let saving = BYTE * step.len as i32 - cost;
        if saving > best.1 {
            best = (step, saving);
        }
    };
    for (index, &distance) in (0..).zip(&history.repeats) {
        offer(Step::new(repeat_len(finder.data, position, distance, MAX_MATCH), distance), REPEAT + index);
    }
    for &step in finder.matches() {
        offer(step, MATCH + (u32::BITS - step.distance.leading_zeros()) as i32);
    }
    best
}
