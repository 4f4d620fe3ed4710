//! A bound on the error, in a reader's units and in the stored ones.

use zcodecs_core::Result;

use crate::MaxError;
use crate::conventions::cf;
use crate::object::Object;
use crate::survey::Survey;

/// The attribute that says how far a value may be from the original, in the units that a reader shows.
pub(crate) const MAX_ERROR: &str = "max_absolute_error";

/// `bound` in stored units, for an array with these `attributes`.
pub(crate) fn tolerance_of<E>(
    bound: MaxError,
    attributes: &Object,
    survey: impl FnOnce() -> Result<Survey, E>,
) -> Result<f64, E> {
    Ok(match bound {
        MaxError::Absolute(error) => match cf::scale_factor(attributes) {
            1.0 => error,
            // A reader's product is rounded, so an error of just the bound can come out past it.
            factor => error / factor * (1.0 - 1e-6),
        },
        MaxError::OfRange(share) => survey()?.of_range(share),
    })
}
