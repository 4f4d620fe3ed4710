//! The range of an array's numbers.

use zcodecs_array::Store;
use zcodecs_core::json::{Value, json};
use zcodecs_core::{Result, Scratch};

use crate::bits::bits_of;
use crate::copy::{Area, Grain, Host, Plan};
use crate::guard::Guard;
use crate::task_list::{self, Kind};
use crate::{Node, StoredArray};

/// The least and the greatest of some numbers.
type Ends = [f64; 2];

const NOTHING: Ends = [f64::MAX, f64::MIN];

/// The finite numbers that stand for themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub all: Ends,
    /// Without those that a valid range makes missing.
    valid: Ends,
}

impl Default for Survey {
    fn default() -> Self {
        Self { all: NOTHING, valid: NOTHING }
    }
}

#[inline(always)]
fn widen(ends: &mut Ends, [least, greatest]: Ends) {
    *ends =
        [if least < ends[0] { least } else { ends[0] }, if greatest > ends[1] { greatest } else { ends[1] }];
}

impl Survey {
    /// Reads all of an array.
    pub fn of_array<S: Store>(
        node: &Node,
        array: &StoredArray<'_, S>,
        guard: &Guard,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<Self, S::Error> {
        let mut survey = match host.cluster() {
            Some(cluster) => {
                let results = cluster.run(task_list::for_parts(
                    Kind::Survey,
                    node,
                    None,
                    Some(guard),
                    &plan(array, array.area())?,
                ))?;
                results.iter().fold(Self::default(), Self::with_json)
            }
            None => Self::of_area(array, array.area(), guard, host, scratch)?,
        };
        if array.sparse.is_some() {
            survey.add(guard, array.metadata.fill_value().as_bytes());
        }
        Ok(survey)
    }

    pub fn of_area<S: Store>(
        array: &StoredArray<'_, S>,
        area: Area,
        guard: &Guard,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<Self, S::Error> {
        let mut survey = Self::default();
        plan(array, area)?.run(
            &mut |block, values, scratch| array.read(block, values, scratch),
            &mut |_, values, _| {
                survey.add(guard, values.as_bytes().unwrap_or_default());
                Ok(())
            },
            host,
            scratch,
        )?;
        Ok(survey)
    }

    pub fn add(&mut self, guard: &Guard, bytes: &[u8]) {
        let Some(size) = guard.scalar_size() else { return };
        for bits in bytes.chunks_exact(size).map(bits_of) {
            let number = guard.number(bits);
            if number.is_finite() && !guard.is_sentinel(bits, number) {
                widen(&mut self.all, [number; 2]);
                if guard.valid.contains(&number) {
                    widen(&mut self.valid, [number; 2]);
                }
            }
        }
    }

    /// `share` of the difference between the greatest and the least valid number.
    pub fn of_range(&self, share: f64) -> f64 {
        let [least, greatest] = self.valid;
        // Halved first, since the difference itself can overflow.
        ((greatest / 2.0 - least / 2.0) * share * 2.0).clamp(0.0, f64::MAX)
    }

    /// The largest magnitude.
    pub fn magnitude(&self) -> f64 {
        (-self.all[0]).max(self.all[1]).max(0.0)
    }

    pub fn to_json(self) -> Value {
        json!([self.all, self.valid])
    }

    fn with_json(mut self, other: &Value) -> Self {
        let ends = |index: usize| [0, 1].map(|end| other[index][end].as_f64().unwrap_or(NOTHING[end]));
        widen(&mut self.all, ends(0));
        widen(&mut self.valid, ends(1));
        self
    }
}

fn plan<S: Store>(array: &StoredArray<'_, S>, area: Area) -> Result<Plan> {
    array.plan(area, Grain::of_array(array.metadata)?)
}
