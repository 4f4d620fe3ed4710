//! What a row of the table is made of.

use crate::corpus::Sample;

/// Turns an input into an output buffer's first bytes, and returns how many. A decoder's buffer has the
/// exact size, and an encoder's has ample room.
pub type Coder = Box<dyn FnMut(&[u8], &mut [u8]) -> usize>;

/// Sets up a [`Coder`], with the contexts that it reuses, for one array.
pub type Setup = Box<dyn Fn(&Sample) -> Coder>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Encode,
    Decode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ours,
    /// Our figure is relative to the fastest of these.
    Peer,
    /// Measured and printed only.
    Shown,
}

/// The contender that does a stream's work in one call. The table gives the stream's speed as a share of it.
pub const ONE_CALL: &str = "one call";

pub struct Contender {
    pub name: &'static str,
    pub role: Role,
    pub setup: Setup,
}

/// One row of the table.
pub struct Job {
    pub name: String,
    pub direction: Direction,
    /// The peer's opposite direction: it writes what decoders are given, and reads what encoders write.
    pub counterpart: Setup,
    pub contenders: Vec<Contender>,
    pub applies_to: fn(&Sample) -> bool,
    /// Whether results are held to the first peer's, because the original does not come back.
    pub lossy: bool,
}

fn boxed<C>(setup: impl Fn(&Sample) -> C + 'static) -> Setup
where
    C: FnMut(&[u8], &mut [u8]) -> usize + 'static,
{
    Box::new(move |sample| Box::new(setup(sample)))
}

impl Job {
    pub fn new<C>(
        name: impl Into<String>,
        direction: Direction,
        counterpart: impl Fn(&Sample) -> C + 'static,
    ) -> Self
    where
        C: FnMut(&[u8], &mut [u8]) -> usize + 'static,
    {
        let counterpart = boxed(counterpart);
        Self {
            name: name.into(),
            direction,
            counterpart,
            contenders: Vec::new(),
            applies_to: |_| true,
            lossy: false,
        }
    }

    pub fn with<C>(mut self, role: Role, name: &'static str, setup: impl Fn(&Sample) -> C + 'static) -> Self
    where
        C: FnMut(&[u8], &mut [u8]) -> usize + 'static,
    {
        self.contenders.push(Contender { name, role, setup: boxed(setup) });
        self
    }

    pub fn only(self, applies_to: fn(&Sample) -> bool) -> Self {
        Self { applies_to, ..self }
    }

    pub fn lossy(self) -> Self {
        Self { lossy: true, ..self }
    }
}
