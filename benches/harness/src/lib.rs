//! What the benchmark jobs are made of, and how they are verified and timed.

mod clock;
pub mod corpus;
mod job;
mod trial;

pub use corpus::Sample;
pub use job::{Coder, Contender, Direction, Job, ONE_CALL, Role};
pub use trial::Trial;
