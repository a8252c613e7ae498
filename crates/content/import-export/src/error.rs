//! What stops an import or an export as a whole. A bad record does not: it is a remark.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("{} is a pipe, a socket or a device", .0.display())]
    Special(PathBuf),
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
}

impl Error {
    /// The owner's next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Read(..) => "Check the path and its permissions.",
            Self::Special(_) => "Name a file or a folder, or pipe the data to `permit import -`.",
            Self::Exists(_) => "An export overwrites nothing: name a new path, or remove that one.",
            Self::Write(..) => "Check that the folder exists, may be written to and has room.",
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::AlreadyExists => Self::Exists(path.into()),
            _ => Self::Write(path.into(), error),
        }
    }
}
