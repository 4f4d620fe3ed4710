//! Why a command stops.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use crate::escape::printable;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// Bad data or metadata, or a failed read or write. There is one line for each problem.
    Data(String),
    /// A wrong call.
    Usage(String),
    /// Whoever read our output has left, or the problems have been listed already.
    Silent,
}

impl Failure {
    pub fn into_usage(self) -> Self {
        Self::Usage(self.to_string())
    }

    /// For a callback of the array layer.
    pub fn into_io(self) -> io::Error {
        io::Error::other(self.to_string())
    }

    /// An error of the array layer. One about the data names only the chunk, and one about a file has its path.
    pub fn of_array(error: io::Error, folder: &Path) -> Self {
        error
            .downcast::<zcodecs::Error>()
            .map_or_else(Self::from, |error| Self::from(error).within(folder.display()))
    }

    pub fn within(self, place: impl Display) -> Self {
        let place = printable(&place.to_string());
        let placed = |text: String| text.lines().map(|line| format!("{place}: {line}\n")).collect();
        match self {
            Self::Data(text) => Self::Data(placed(text)),
            Self::Usage(text) => Self::Usage(placed(text)),
            Self::Silent => Self::Silent,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(text) | Self::Usage(text) => f.write_str(text),
            Self::Silent => Ok(()),
        }
    }
}

impl From<zcodecs::Error> for Failure {
    fn from(error: zcodecs::Error) -> Self {
        Self::Data(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::Silent } else { Self::Data(error.to_string()) }
    }
}

impl From<walkdir::Error> for Failure {
    fn from(error: walkdir::Error) -> Self {
        Self::Data(error.to_string())
    }
}

/// Adds the place to a failure.
pub trait Place<T>: Sized {
    fn within(self, place: impl Display) -> Result<T>;

    fn at(self, path: &Path) -> Result<T> {
        self.within(path.display())
    }
}

impl<T, E: Into<Failure>> Place<T> for Result<T, E> {
    fn within(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().within(place))
    }
}

/// What was asked for and cannot be had is a wrong call.
pub fn blame(error: zcodecs::Error) -> Failure {
    if error.kind() == zcodecs::ErrorKind::Usage { Failure::Usage(error.to_string()) } else { error.into() }
}
